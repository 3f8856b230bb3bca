"""Does every learner really learn every built-in world with its default settings?"""

import numpy as np

from rl_core import BUILT_IN, LEARNERS, compare, load_world, solve
from rl_core.runs import metrics

TRIALS = 5000
RUNS = {"q-learning": 101}
"""It is quick, and in some worlds its runs split between two outcomes. Others get 11."""


def shortfall(world, learner):
    """The median policy loss over the start's utility, or RMS error over the RMS of the truth."""
    curves = compare(world, [learner], RUNS.get(learner, 11), TRIALS, jobs=2).results[0].curves
    if "policy_loss" in curves:
        return curves["policy_loss"].median[-1] / abs(solve(world).u[world.model.starts].mean())
    from_zero = metrics.rms_error(world, True, np.zeros((1, world.model.n_states)))[0]
    return curves["rms_error"].median[-1] / from_zero


def main():
    print(f"  Medians after {TRIALS:,} trials; ! marks 0.1 or more")
    print(" " * 18, *(f"{name[:11]:>11}" for name in LEARNERS))
    for name in BUILT_IN:
        shares = [shortfall(load_world(name), learner) for learner in LEARNERS]
        print(
            f"  {name:<16}", *(f"{s:10.3f}{'!' if s >= 0.1 else ' '}" for s in shares), flush=True
        )
