"""Exact solutions beside QuantEcon's modified policy iteration, each with its own build."""

from dataclasses import replace
from functools import partial

import numpy as np
from quantecon.markov import DiscreteDP
from scipy.sparse import csr_matrix

from rl_core import load_world, solve
from tests.benchmarks.timing import report, seconds, side_by_side
from tests.helpers import random_world


def quantecon(side):
    size = side * side
    row, column = np.divmod(np.arange(size), side)
    steps = ((-1, 0), (0, 1), (1, 0), (0, -1))
    dest = np.stack(
        [
            np.clip(row + dr, 0, side - 1) * side + np.clip(column + dc, 0, side - 1)
            for dr, dc in steps
        ],
        axis=1,
    )
    dest = np.vstack([dest, np.full(4, size)])
    dest[side - 1] = size
    reward = np.full(size + 1, -0.04)
    reward[side - 1], reward[size] = 1, 0
    columns = dest[:, (np.arange(4)[:, None] + [0, 1, 3]) % 4].ravel()
    pairs = 4 * (size + 1)
    chances = csr_matrix((np.tile([0.8, 0.1, 0.1], pairs), columns, np.arange(0, 3 * pairs + 1, 3)))
    states, actions = np.divmod(np.arange(pairs), 4)
    problem = DiscreteDP(np.repeat(reward, 4), chances, 0.99, states, actions)
    return problem.solve("mpi", epsilon=1e-6, max_iter=10_000).v[:-1]


def ours(side, discount, arrows=False):
    truth = solve(load_world(f"open:{side}x{side}", discount=discount))
    return truth.best if arrows else truth.u


def cluttered(seed):
    """The seconds to solve it with its arrows."""
    world = replace(random_world(seed, 100, 100), discount=1)
    return seconds(lambda: solve(world).best)


def main():
    for side, target in ((100, 2), (300, 4)):
        np.testing.assert_allclose(ours(side, 0.99), quantecon(side), atol=1e-6)
        works = (partial(ours, side, 0.99), partial(ours, side, 0.99, True), partial(ours, side, 1))
        mine, with_arrows, undiscounted, peer = (
            1000 * t for t in side_by_side(*works, partial(quantecon, side), repeats=9)
        )
        size = f"open {side}x{side}"
        report(
            f"{size}, discount 0.99: U and Q",
            f"{mine:.1f} against {peer:.1f} ms",
            peer / mine,
            at_least=target,
        )
        report(
            "  with ties broken by fewest moves",
            f"{with_arrows:.1f} ms",
            peer / with_arrows,
            at_least=target,
        )
        report(
            f"{size}, discount 1, against 0.99",
            f"{undiscounted:.1f} ms",
            undiscounted / mine,
            at_most=2,
        )
    times = [cluttered(seed) for seed in range(20)]
    figures = f"median {np.median(times):.2f} s"
    report("cluttered 100x100, discount 1: worst of 20", figures, max(times), unit=" s")
