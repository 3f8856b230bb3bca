"""Value iteration for large worlds, one band of cells at a time, outward from the best exit.

A cell's utility depends mostly on cells nearer the exit, so a band settles in a few dozen sweeps
and is then left alone. Sweeping the whole grid instead takes as many sweeps as the grid is long.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np

from rl_core.arrays import Bools, Floats, Ints
from rl_core.mdp import MDP

# States in order of their distance from the best exit, so that a band of them is two slices.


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
    """The MDP's layout. The last is cached, since breaking ties mostly needs the same again."""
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
        near = dest.take(frontier, axis=0).ravel()
        near = near[unseen[near]]
        writer[near] = numbers = np.arange(len(near))  # keeps one copy of each repeated state
        frontier, moves = near[writer[near] == numbers], moves + 1
    distance[unseen] = moves
    return distance


# The iteration.

SWEEPS_A_ROUND, MAX_PASSES = 4, 4
SETTLED = 1e-11
MAX_ERROR = 1e-7


class Bands(NamedTuple):
    width: int
    """In moves from the exit."""
    overlap: int
    """Cells beyond the band are swept with it, so that those not yet settled cannot spoil it."""
    max_rounds: int


NARROW = Bands(16, 32, 24)
"""These waste few sweeps on cells that have settled, but need moves that mostly lead on."""
WIDE = Bands(40, 14, 40)


class Swept(NamedTuple):
    u: Floats
    q: Floats
    offered: Floats
    """Q, with -∞ for the actions that are not allowed."""
    proven: bool
    """Whether `u` is sure to be within MAX_ERROR of the optimum."""


def sweep_in_bands(mdp: MDP, allowed: Bools) -> Swept:
    for u in _passes(mdp, allowed):
        q = mdp.look_ahead(u)
        offered = _only(allowed, q)
        residual = float(abs(offered.max(axis=1) - u).max())
        if proven := _error_bound(mdp, u, residual) < MAX_ERROR:
            break
    return Swept(u, q, offered, proven)


def _passes(mdp: MDP, allowed: Bools) -> Iterator[Floats]:
    """The utilities after one pass in narrow bands, if they all settle, and then in wide ones."""
    far = layout_of(mdp).far
    # With a second exit, many cells lead away from the best one.
    if np.count_nonzero(mdp.is_exit) == 1 and far > WIDE.width + WIDE.overlap:
        values = _Values(mdp, allowed)
        if all(values.settle(near, NARROW, is_new=True) for near in range(0, far, NARROW.width)):
            yield values.by_state()
    values = _Values(mdp, allowed)
    for number in range(MAX_PASSES):
        for near in range(0, far, WIDE.width):
            values.settle(near, WIDE, is_new=number == 0)
        yield values.by_state()


class _Values:
    """Utilities on their way to the optimum, in the order of a `Layout`."""

    def __init__(self, mdp: MDP, allowed: Bools) -> None:
        self.mdp, self.layout = mdp, layout_of(mdp)
        self.steps, self.kind = mdp.discount * mdp.chances, mdp.kind[self.layout.order]
        self.reward = _only(allowed, mdp.reward).T.take(self.layout.order, axis=1)
        self.usual_reward = min(np.sort(mdp.reward[:, 0]).item(mdp.n_states // 2), 0.0)
        self.u: Floats = mdp.exit_utility[self.layout.order]

    def by_state(self) -> Floats:
        return self.u[self.layout.place]

    def settle(self, near: int, bands: Bands, is_new: bool) -> bool:
        """Sweep the band that begins at this distance, and say whether it came to rest."""
        beyond = near + bands.width + bands.overlap
        if is_new:
            self._guess(near + bands.overlap if near else 0, beyond + 1)
        sweeps = [self._sweep_of(part) for part in self.layout.between(near, beyond)]
        band = [self.u[part] for part in self.layout.between(near, near + bands.width)]
        after = np.concatenate(band)
        for _ in range(bands.max_rounds):
            for sweep in sweeps * SWEEPS_A_ROUND:
                sweep()
            before, after = after, np.concatenate(band)
            if abs(after - before).max(initial=0) < SETTLED:
                return True
        return False

    def _guess(self, near: int, beyond: int) -> None:
        """Start low: values rise to their limit at once, but sink only a step's cost a sweep."""
        u, layout = self.u, self.layout
        known = np.concatenate([u[part] for part in layout.between(max(near - 1, 0), near)])
        edge = min(known.min() if len(known) else self.mdp.exit_utility.min(), 0.0)
        for part in layout.between(near, beyond):
            u[part] = edge + 2 * self.usual_reward * (layout.distance[part] - (near - 1))

    def _sweep_of(self, part: slice) -> Callable[[], None]:
        """One Bellman update of these places."""
        u, values, (step, *own_steps) = self.u, self.u[part], self.steps
        dest, reward = self.layout.dest[:, part].copy(), self.reward[:, part].copy()
        others = [(own, np.flatnonzero(self.kind[part] == k)) for k, own in enumerate(own_steps, 1)]

        next_u, q = np.empty(dest.shape), np.empty(reward.shape)

        def sweep() -> None:
            u.take(dest, out=next_u, mode="wrap")  # "wrap" is quickest: no bounds error
            step.dot(next_u, q)
            for own_step, places in others:
                q[:, places] = own_step.dot(next_u[:, places])
            np.add(q, reward, q)
            np.maximum.reduce(q, out=values)

        return sweep


def _only(allowed: Bools, values: Floats) -> Floats:
    return values if allowed.all() else np.where(allowed, values, -np.inf)


def _error_bound(mdp: MDP, u: Floats, residual: float) -> float:
    """The largest Bellman residual, times the most moves over which it can add up."""
    if mdp.discount < 1:
        return residual / (1 - mdp.discount)
    inner = ~mdp.is_exit & ~mdp.into_exit.any(axis=1)
    cost = -float(mdp.reward.max(axis=1)[inner].max(initial=-np.inf))
    # Every move costs at least `cost`, apart from what an exit pays, so a good trial is short.
    if cost <= 2 * residual or ((mdp.pay > -cost / 2) & ~mdp.into_exit).any():
        return np.inf
    prize = max(float(mdp.exit_utility.max()), float(mdp.pay.max()), 0.0)
    return residual * (4 * (2 * prize - float(u.min())) / cost + 1)
