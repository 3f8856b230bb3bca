"""Learning speed beside aima3, a Gymnasium loop, gymnax and numba."""

import collections
import collections.abc
import sys
from functools import partial
from pathlib import Path

import gymnasium
import numpy as np

from rl_core import compare, load_world, start, train
from rl_core.experiments.executor import Workers
from tests.benchmarks.timing import process, report, side_by_side
from tests.helpers import GRIDLAB

WORLD = load_world("4x3")
RUNS, TRIALS, MOVES_EACH = 1000, 1200, 10_000
"""1,200 trials of Q-learning in this world come to about 10,000 moves."""


def aima(kind, trials):
    collections.Sequence = collections.abc.Sequence  # it predates Python 3.10
    from aima3 import mdp, rl

    world = mdp.sequential_decision_environment
    policy = mdp.best_policy(world, mdp.value_iteration(world))

    def work():
        agent = getattr(rl, kind)(policy, world)
        for _ in range(trials):
            rl.run_single_trial(agent, world)

    return work


def gymnasium_loop(moves):
    """Tabular Q-learning as Gymnasium's tutorial has it, on the lake, its nearest world."""
    env, rng = gymnasium.make("FrozenLake-v1"), np.random.default_rng(0)

    def work():
        q, (s, _) = np.zeros((16, 4)), env.reset(seed=0)
        for _ in range(moves):
            a = env.action_space.sample() if rng.random() < 0.1 else int(np.argmax(q[s]))
            s2, r, ended, cut, _ = env.step(a)
            q[s, a] += 0.1 * (r + (not ended) * np.max(q[s2]) - q[s, a])
            s = env.reset()[0] if ended or cut else s2

    return work


def gymnax_batch():
    """The same rule, compiled and warm, in FourRooms: gymnax has no 4x3 world."""
    import gymnax
    import jax
    import jax.numpy as jnp

    env, params = gymnax.make("FourRooms-misc")

    def index(observation):
        return (observation[0] * 13 + observation[1]).astype(int)

    def move(carry, key):
        q, n, observation, state = carry
        coin, pick, luck = jax.random.split(key, 3)
        s, explores = index(observation), jax.random.uniform(coin) < 0.1
        a = jnp.where(explores, jax.random.randint(pick, (), 0, 4), q[s].argmax())
        observation, state, r, done = env.step(luck, state, a, params)[:4]
        n = n.at[s, a].add(1)
        error = r + (1 - done) * q[index(observation)].max() - q[s, a]
        return (q.at[s, a].add(10 / (9 + n[s, a]) * error), n, observation, state), None

    def run(key):
        first = (jnp.zeros((169, 4)), jnp.zeros((169, 4)), *env.reset(key, params))
        return jax.lax.scan(move, first, jax.random.split(key, MOVES_EACH))[0][0]

    compiled, keys = jax.jit(jax.vmap(run)), jax.random.split(jax.random.key(0), RUNS)
    compiled(keys).block_until_ready()
    return lambda: compiled(keys).block_until_ready()


def rates(what, unit, ours, our_count, theirs, their_count, target, repeats=5):
    mine, peer = side_by_side(ours, theirs, repeats=repeats)
    mine, peer = our_count / mine, their_count / peer
    report(what, f"{mine:,.0f} against {peer:,.0f} {unit}/s", mine / peer, at_least=target)


def main():
    for name in ("td", "lms"):
        ours = lambda name=name: train(WORLD, name, 50_000)  # noqa: E731
        rates(
            f"one run of {name}, beside aima3's TD",
            "trials",
            ours,
            50_000,
            aima("PassiveTDAgent", 10_000),
            10_000,
            4,
        )
    rates(
        "one run of adp, beside aima3's",
        "trials",
        lambda: train(WORLD, "adp", 50_000),
        50_000,
        aima("PassiveADPAgent", 200),
        200,
        200,
    )
    rates(
        "one run of q-learning, beside a Gymnasium loop",
        "moves",
        lambda: start(WORLD, "q-learning").advance(moves=300_000),
        300_000,
        gymnasium_loop(30_000),
        30_000,
        8,
    )
    maze = load_world("random-maze:30x30")
    (took,) = side_by_side(lambda: start(maze, "active-adp").advance(moves=10_000), repeats=3)
    report("active-adp in a 30x30 maze", "", round(10 / took), unit="k moves/s")

    script = process(sys.executable, str(Path(__file__).with_name("numba_peer.py")))
    flags = f"compare 4x3 --learner q-learning --runs {RUNS} --trials {TRIALS}".split()
    mine, peer = side_by_side(process(GRIDLAB, *flags), script)
    report(
        "10M moves of q-learning as a process, beside numba",
        f"{mine:.2f} against {peer:.2f} s",
        peer / mine,
        at_least=1,
    )

    moves = RUNS * np.mean(
        [start(WORLD, "q-learning", seed).advance(TRIALS).moves for seed in range(50)]
    )
    with Workers(2) as workers:  # forked now, before JAX starts its threads
        ours, sarsa = (
            partial(compare, WORLD, [name], RUNS, TRIALS, jobs=2, executor=workers)
            for name in ("q-learning", "sarsa")
        )
        mine, later = side_by_side(ours, sarsa)
        rate = moves / mine / 1e6
        report("1,000 runs of q-learning, two cores", "", rate, unit="M moves/s")
        report("  sarsa's time beside it", "", later / mine, at_most=1.5)
        rates(
            "1,000 runs of q-learning, beside gymnax",
            "moves",
            ours,
            moves,
            gymnax_batch(),
            RUNS * MOVES_EACH,
            4,
        )
