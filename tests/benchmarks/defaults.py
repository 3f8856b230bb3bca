"""Does every learner really learn every built-in world with its default settings?"""

from operator import itemgetter

from rl_core import BUILT_IN, LEARNERS, best_fit_error, load_world, solve, start

RUNS, TRIALS = 5, 5000
MOST_MOVES = 300_000
"""A learner that is stuck takes every trial to its cut-off."""


def shortfall(world, learner, seed):
    """Policy loss over the start's utility, or the share of the first RMS error that is left, and
    the cause."""
    run = start(world, learner, seed)
    first = run.read().rms_error
    last = run.advance(TRIALS, MOST_MOVES).read()
    cause = last.why[0].cause if last.why else None
    if not last.passive:
        return last.policy_loss / abs(solve(run.world).u[run.world.model.starts].mean()), cause
    return (last.rms_error - (best_fit_error(run) or 0)) / first, cause


def main():
    print(f"  Pairs that fall short by a tenth or more, in the median of {RUNS} runs:")
    worlds = {name: load_world(name) for name in BUILT_IN}
    for learner in LEARNERS:
        shares = {
            name: sorted(
                (shortfall(world, learner, seed) for seed in range(RUNS)), key=itemgetter(0)
            )[RUNS // 2]
            for name, world in worlds.items()
        }
        hard = (
            f"{name} {share:.2g} ({cause})"
            for name, (share, cause) in shares.items()
            if not share < 0.1
        )
        print(f"  {learner:<22}{', '.join(hard)}", flush=True)
