"""States in order of their distance from the best exit, so that a band of them is two slices."""

from typing import NamedTuple

import numpy as np

from rl_core.arrays import Ints
from rl_core.mdp import MDP


class Layout(NamedTuple):
    """Even distances, odd ones, then exits: each half-sweep reads what the other just wrote."""

    order: Ints
    """The state at each place."""
    place: Ints
    """The place of each state."""
    distance: Ints
    """[place]"""
    dest: Ints
    """[outcome, place]: the next place."""
    edges: list[int]
    """The place where each distance begins in the first half, and then in the second."""

    @property
    def far(self) -> int:
        """Beyond all distances."""
        return len(self.edges) // 2

    def between(self, near: int, beyond: int) -> list[slice]:
        near, beyond = min(near, self.far), min(beyond, self.far)
        return [slice(self.edges[half + near], self.edges[half + beyond]) for half in (0, self.far)]


def layout_of(mdp: MDP) -> Layout:
    """The last one is kept, since breaking ties mostly needs the same again."""
    nearest = _beside_the_best_exit(mdp)
    key = nearest.tobytes(), mdp.is_exit.tobytes()
    kept: tuple[object, Layout] | None = mdp.cache.get("layout")
    if kept is None or kept[0] != key:
        kept = mdp.cache["layout"] = key, _laid_out(mdp, _distances(mdp, nearest))
    return kept[1]


def _laid_out(mdp: MDP, distance: Ints) -> Layout:
    far = int(distance.max()) + 1
    key = (distance & 1) * far + distance
    key[mdp.is_exit] = 2 * far
    order = np.argsort(key.astype(np.min_scalar_type(2 * far)), kind="stable")
    edges = np.searchsorted(key[order], np.arange(2 * far + 1)).tolist()
    place = np.empty_like(order)
    place[order] = np.arange(len(order))
    return Layout(order, place, distance[order], place.take(mdp.dest.T.take(order, axis=1)), edges)


def _beside_the_best_exit(mdp: MDP) -> Ints:
    beside = np.flatnonzero(mdp.into_exit.any(axis=1) & ~mdp.is_exit)
    exits = mdp.dest[beside]
    prize = np.where(mdp.is_exit[exits], mdp.pay[beside] + mdp.exit_utility[exits], -np.inf)
    nearest: Ints = beside[(prize == prize.max(initial=-np.inf)).any(axis=1)]
    return nearest


def _distances(mdp: MDP, frontier: Ints) -> Ints:
    """Roughly the moves to the frontier. Only speed depends on it, so it assumes two-way moves."""
    distance = np.zeros(mdp.n_states, np.intp)
    unseen, moves = ~mdp.is_exit, 0
    dest, writer = np.ascontiguousarray(mdp.dest), np.empty_like(distance)
    while len(frontier):
        distance[frontier], unseen[frontier] = moves, False
        near = dest.take(frontier, axis=0)
        near = near[unseen[near]]
        writer[near] = numbers = np.arange(len(near))  # of those that are alike, one is left
        frontier, moves = near[writer[near] == numbers], moves + 1
    distance[unseen] = moves
    return distance
