"""The graph of an MDP's moves: searches along it, and an order for eliminating its states."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rl_core.arrays import Bools, Floats, Ints
from rl_core.mdp import MDP, first_alike

# Searches along moves, each of which goes from its tail to its head.

MIN_PROGRESS = 0.02
"""A whole-array round must settle this share of the moves left, or plain Python is quicker."""


def reached(tails: Ints, heads: Ints, sources: Bools) -> Bools:
    """The `sources`, and all that they lead to. States are numbered as in `sources.flat`."""
    found = sources.flatten()
    while len(arrivals := heads[found[tails] & ~found[heads]]):
        if len(arrivals) < MIN_PROGRESS * len(heads) + 8:
            Search(tails, heads, len(found)).flood(arrivals.tolist(), found.data)
            break
        found[arrivals] = True
        left = np.flatnonzero(~found[heads])
        tails, heads = tails[left], heads[left]
    return found.reshape(sources.shape)


class Search:
    """A search in plain Python, whose cost does not grow with the length of a maze's paths."""

    def __init__(self, tails: Ints, heads: Ints, size: int) -> None:
        # Views, since making a list of a large array would hold up the app's own thread.
        self._heads = heads[np.argsort(tails, kind="stable")].data
        self._first = np.bincount(tails + 1, minlength=size + 1).cumsum().data

    def flood(self, sources: list[int], seen: memoryview) -> None:
        """Mark all that the sources reach without passing a state that is `seen` already."""
        heads, first, queue = self._heads, self._first, sources.copy()
        for state in queue:
            seen[state] = True
        for state in queue:
            for head in heads[first[state] : first[state + 1]]:
                if not seen[head]:
                    seen[head] = True
                    queue.append(head)

    def roots(self, states: Iterable[int]) -> list[int]:
        """Those of `states` that no earlier one reaches."""
        roots, seen = [], np.zeros(len(self._first), bool).data
        for state in states:
            if not seen[state]:
                roots.append(state)
                self.flood([state], seen)
        return roots


# An order in which to eliminate states that keeps a grid's equations sparse.
#
# Nested dissection (George, 1973): cut the grid in two, eliminate each half, then the cut.

LEAF_STATES = 72


class Front(NamedTuple):
    """States eliminated together, in a dense matrix over `own` followed by `rest`."""

    own: Ints
    rest: Ints
    """The states still to be eliminated that these touch."""
    edges: Ints
    places: Ints
    """Where each of `edges` goes in the flattened matrix."""
    children: list[Ints]
    """Where the `rest` of each child goes. Children are the latest fronts without a parent."""


def dissect(edges: Ints, tails: Ints, heads: Ints, xy: Ints, neighbours: int) -> list[Front]:
    """The fronts, children first. No ordinary cell has more than so many `neighbours`."""
    size = xy.shape[1]
    popularity = np.bincount(heads, minlength=size)
    fronts: list[Front] = []
    # Scratch space by state, shared by all the calls below.
    side, position = np.zeros(size, np.int8), np.zeros(size, np.intp)
    outside, cut = 0, 3

    def divide(states: Ints, touching: Ints) -> Ints:
        """Order `states`, given the edges not yet placed that touch them."""
        tail, head = tails[touching], heads[touching]
        own, rests = states, []
        if len(states) > LEAF_STATES:
            spots = xy[:, states]
            along = spots[np.ptp(spots, axis=1).argmax()]
            side[states] = 1 + (along > (along.min() + along.max()) // 2)
            crosses = side[tail] * side[head] == 2
            a, b = tail[crosses], head[crosses]
            # A start or a jump's target that many cells lead to is cut once, for all of them.
            side[np.where((popularity[b] > neighbours) | (side[b] == 1), b, a)] = cut
            state_side, tail_side, head_side = side[states], side[tail], side[head]
            side[states] = outside
            own, left_over = states[state_side == cut], np.ones(len(touching), bool)
            for half in (1, 2):
                inside = (tail_side == half) | (head_side == half)
                left_over &= ~inside
                rests.append(divide(states[state_side == half], touching[inside]))
            touching, tail, head = touching[left_over], tail[left_over], head[left_over]
        near = np.sort(np.concatenate([tail, head, *rests]))
        near = near[np.diff(near, prepend=-1) > 0]  # np.unique imports numpy.ma, which is slow
        side[own] = cut
        rest: Ints = near[side[near] == outside]
        side[own] = outside
        width = len(own) + len(rest)
        position[own], position[rest] = np.arange(len(own)), np.arange(len(own), width)
        places = position[tail] * width + position[head]
        fronts.append(Front(own, rest, edges[touching], places, [position[r] for r in rests]))
        return rest

    divide(np.arange(size), np.arange(len(edges)))
    return fronts


# The graph of an MDP.


@dataclass(frozen=True, eq=False)
class Graph:
    dest: Ints
    """[state, outcome]"""
    xy: Ints
    """[x or y, state]"""

    @cached_property
    def slot(self) -> Ints:
        return first_alike(self.dest)

    @cached_property
    def fronts(self) -> list[Front]:
        states = np.arange(len(self.dest))[:, None]
        count = self.dest.shape[1]
        edges = np.flatnonzero((self.slot == np.arange(count)) & (self.dest != states))
        return dissect(edges, edges // count, self._heads[edges], self.xy, count)

    def merged(self, chance: Floats) -> Floats:
        """Chances by outcome, summed into one slot for each successor."""
        merged = chance.copy()
        for outcome in range(1, self.dest.shape[1]):
            repeats = np.flatnonzero(self.slot[:, outcome] != outcome)
            merged[..., repeats, self.slot[repeats, outcome]] += chance[..., repeats, outcome]
            merged[..., repeats, outcome] = 0
        return merged

    def reachable(self, possible: Bools, sources: Ints) -> Bools:
        """The states that the `possible` [..., state, outcome] moves can reach from `sources`.

        With many copies, `sources` numbers their states end to end.
        """
        found = np.zeros(possible.shape[:-1], bool)
        found.flat[sources] = True
        return reached(*self._moves(possible), found)

    def leading_to(self, possible: Bools, goals: Bools) -> Bools:
        """[copy, state]: whether the `possible` [copy, state, outcome] moves can reach a goal."""
        tails, heads = self._moves(possible)
        return reached(heads, tails, goals)

    def one_of_each_loop(self, possible: Bools, trapped: Bools) -> Bools:
        """One state from each closed class among the `trapped` [copy, state]."""
        chosen = np.zeros_like(trapped)
        if trapped.any():
            tails, heads = self._moves(possible & trapped[..., None])
            search = Search(heads, tails, trapped.size)
            # Each closed class yields one root. Any other leads to a class whose root is later.
            roots = search.roots(np.flatnonzero(trapped).tolist())
            chosen.flat[search.roots(reversed(roots))] = True
        return chosen

    def _moves(self, possible: Bools) -> tuple[Ints, Ints]:
        """The possible moves' tails and heads, with the copies' states numbered end to end."""
        size, count = self.dest.shape
        moves = np.flatnonzero(possible)
        copy = moves // (size * count)
        return moves // count, self._heads[moves - copy * size * count] + copy * size

    @cached_property
    def _heads(self) -> Ints:
        return self.dest.ravel()


def graph_of(mdp: MDP) -> Graph:
    graph: Graph = mdp.cache.setdefault("graph", Graph(mdp.dest, mdp.xy))
    return graph
