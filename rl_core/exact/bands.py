"""Value iteration for large worlds, one band of cells at a time, outward from the best exit.

A cell's utility depends mostly on cells nearer the exit, so a band settles in a few dozen sweeps
and is then left alone. Sweeping the whole grid instead takes as many sweeps as the grid is long.
"""

import numpy as np

from rl_core.arrays import Bools, Floats, Ints
from rl_core.mdp import MDP

BAND, OVERLAP = 40, 14
"""In moves from the exit. The overlap keeps cells not yet settled from spoiling the band."""
MAX_PASSES, MAX_ROUNDS, SWEEPS_A_ROUND = 4, 40, 4
SETTLED = 1e-11
MAX_ERROR = 1e-7


def sweep_in_bands(mdp: MDP, allowed: Bools) -> tuple[Floats, bool]:
    """Optimal utilities, and whether they are proven to be within MAX_ERROR."""
    distance = _distances(mdp)
    far = int(distance.max()) + 1
    # Even distances, then odd ones, then exits: each half-sweep reads what the other just wrote.
    key = np.where(mdp.is_exit, 2 * far, distance % 2 * far + distance)
    order = np.argsort(key.astype(np.min_scalar_type(2 * far)), kind="stable")
    edges = np.searchsorted(key[order], np.arange(2 * far + 1)).tolist()
    place = np.empty_like(order)
    place[order] = np.arange(len(order))
    dest = place[mdp.dest.T.take(order, axis=1)]
    reward = np.where(allowed, mdp.reward, -np.inf).T.take(order, axis=1)
    steps, kind = mdp.discount * mdp.chances, mdp.kind[order]
    step = steps[0]
    u, distance = mdp.exit_utility[order], distance[order]
    worst = min(float(np.median(mdp.reward[:, 0])), 0.0)

    def between(near: int, beyond: int) -> list[slice]:
        near, beyond = min(near, far), min(beyond, far)
        return [slice(edges[half + near], edges[half + beyond]) for half in (0, far)]

    def guess(near: int, beyond: int) -> None:
        """Start low: values rise to their limit at once, but sink only a step's cost a sweep."""
        known = np.concatenate([u[part] for part in between(max(near - 1, 0), near)])
        edge = min(known.min() if len(known) else mdp.exit_utility.min(), 0.0)
        for part in between(near, beyond):
            u[part] = edge + 2 * worst * (distance[part] - near + 1)

    def others_in(part: slice) -> list[tuple[Floats, Ints]]:
        return [(steps[k], np.flatnonzero(kind[part] == k)) for k in range(1, len(steps))]

    def settle(near: int) -> None:
        halves = [
            (u[part], dest[:, part].copy(), reward[:, part].copy(), others_in(part))
            for part in between(near, near + BAND + OVERLAP)
        ]
        kept = between(near, near + BAND)
        for _ in range(MAX_ROUNDS):
            before = [u[part].copy() for part in kept]
            for values, successors, rewards, others in halves * SWEEPS_A_ROUND:
                next_u = u.take(successors, mode="wrap")
                q = step.dot(next_u)
                for own_step, states in others:
                    q[:, states] = own_step.dot(next_u[:, states])
                q += rewards
                np.maximum.reduce(q, out=values)
            changes = (
                abs(u[part] - old).max(initial=0) for part, old in zip(kept, before, strict=True)
            )
            if max(changes) < SETTLED:
                return

    for number in range(MAX_PASSES):
        for near in range(0, far, BAND):
            if number == 0:
                guess(near + OVERLAP if near else 0, near + BAND + OVERLAP + 1)
            settle(near)
        if _error_bound(mdp, allowed, u[place]) < MAX_ERROR:
            return u[place], True
    return u[place], False


def _error_bound(mdp: MDP, allowed: Bools, u: Floats) -> float:
    """The largest Bellman residual, times the most moves over which it can add up."""
    residual = float(abs(np.where(allowed, mdp.look_ahead(u), -np.inf).max(axis=1) - u).max())
    if mdp.discount < 1:
        return residual / (1 - mdp.discount)
    floor = ~mdp.is_exit
    inner = floor & ~mdp.is_exit[mdp.dest].any(axis=1)
    cost = -float(mdp.reward.max(axis=1)[inner].max(initial=-np.inf))
    # Every move costs at least `cost`, apart from what an exit pays, so a good trial is short.
    if cost <= 2 * residual or (mdp.pay[~mdp.is_exit[mdp.dest]] > -cost / 2).any():
        return np.inf
    prize = max(float(mdp.exit_utility.max()), float(mdp.pay.max()), 0.0)
    return residual * (4 * (2 * prize - float(u.min())) / cost + 1)


def _distances(mdp: MDP) -> Ints:
    """Roughly the moves to the best exit. Only speed depends on it, so it assumes two-way moves."""
    distance = np.full(mdp.n_states, -1)
    distance[mdp.is_exit] = 0
    beside = np.flatnonzero(mdp.is_exit[mdp.dest].any(axis=1) & ~mdp.is_exit)
    exits = mdp.dest[beside]
    prize = np.where(mdp.is_exit[exits], mdp.pay[beside] + mdp.exit_utility[exits], -np.inf)
    frontier = beside[(prize == prize.max(initial=-np.inf)).any(axis=1)]
    dest, writer, moves = np.ascontiguousarray(mdp.dest), np.empty_like(distance), 0
    numbers = np.arange(mdp.dest.size)
    while len(frontier):
        distance[frontier] = moves
        near = dest.take(frontier, axis=0).ravel()
        near = near[distance[near] < 0]
        writer[near] = numbers[: len(near)]
        frontier, moves = near[writer[near] == numbers[: len(near)]], moves + 1
    distance[distance < 0] = moves
    return distance
