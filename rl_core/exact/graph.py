"""Which state can follow which, and searches over that."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rl_core.arrays import Bools, Floats, Ints
from rl_core.exact.dissection import Front, dissect


@dataclass(frozen=True, eq=False)
class Graph:
    dest: Ints
    """[state, direction]"""
    xy: Ints
    """[x or y, state]"""

    @cached_property
    def slot(self) -> Ints:
        """[state, direction]: the first direction that leads to the same successor."""
        slot: Ints = (self.dest[:, :, None] == self.dest[:, None, :]).argmax(axis=2)
        return slot

    @cached_property
    def fronts(self) -> list[Front]:
        states = np.arange(len(self.dest))[:, None]
        distinct = (self.slot == np.arange(4)) & (self.dest != states)
        edges = np.flatnonzero(distinct)
        return dissect(edges, edges // 4, self.dest.ravel()[edges], self.xy)

    def merged(self, chance: Floats) -> Floats:
        """Chances by direction, summed into one slot for each successor."""
        merged = chance.copy()
        for direction in (1, 2, 3):
            repeats = np.flatnonzero(self.slot[:, direction] != direction)
            merged[..., repeats, self.slot[repeats, direction]] += chance[..., repeats, direction]
            merged[..., repeats, direction] = 0
        return merged

    def merged_at(self, state: int, chance: Floats) -> Floats:
        """The same for one state."""
        merged: Floats = chance @ np.eye(4)[self.slot[state]]
        return merged

    def reachable(self, possible: Bools, sources: Ints) -> Bools:
        """The states that the `possible` [state, direction] moves can reach from `sources`."""
        states, directions = np.nonzero(possible)
        search = _Search(states, self.dest[states, directions], len(self.dest))
        search.flood(sources.tolist())
        return np.array(search.seen)

    def leading_to(self, possible: Bools, goals: Bools) -> Bools:
        """[copy, state]: whether the `possible` [copy, state, direction] moves can reach a goal."""
        found = goals.copy()
        # A few whole-array rounds settle many small copies at once; the search finishes the rest.
        for _ in range(12 if len(self.dest) <= 100 else 0):
            for direction in range(4):
                found |= found[:, self.dest[:, direction]] & possible[:, :, direction]
            if found.all():
                return found
        unsettled = ~found.all(axis=1)
        search = self._backwards(possible[unsettled] & ~found[unsettled, :, None])
        search.flood(np.flatnonzero(found[unsettled]).tolist())
        found[unsettled] = np.reshape(search.seen, (-1, len(self.dest)))
        return found

    def one_of_each_loop(self, possible: Bools, trapped: Bools) -> Bools:
        """One state from each closed class among the `trapped` [copy, state]."""
        chosen = np.zeros_like(trapped)
        copies = np.flatnonzero(trapped.any(axis=1))
        if not len(copies):
            return chosen
        search = self._backwards(possible[copies] & trapped[copies, :, None])
        # Each closed class yields one root. Any other root leads to a class whose root is later.
        roots = [s for s in np.flatnonzero(trapped[copies]).tolist() if search.flood([s])]
        search.seen = [False] * len(search.seen)
        copy, state = np.divmod([s for s in reversed(roots) if search.flood([s])], len(self.dest))
        chosen[copies[copy], state] = True
        return chosen

    def _backwards(self, possible: Bools) -> "_Search":
        copy, state, direction = np.nonzero(possible)
        first = copy * len(self.dest)
        size = len(possible) * len(self.dest)
        return _Search(first + self.dest[state, direction], first + state, size)


class _Search:
    """A search in plain Python, whose cost does not grow with the length of a maze's paths."""

    def __init__(self, tails: Ints, heads: Ints, size: int) -> None:
        self.heads: list[int] = heads[np.argsort(tails, kind="stable")].tolist()
        self.first: list[int] = [0, *np.bincount(tails, minlength=size).cumsum().tolist()]
        self.seen = [False] * size

    def flood(self, sources: Iterable[int]) -> bool:
        """Mark all that the sources reach, and say whether any source was new."""
        heads, first, seen = self.heads, self.first, self.seen
        queue = [node for node in sources if not seen[node]]
        for node in queue:
            seen[node] = True
        for node in queue:
            for head in heads[first[node] : first[node + 1]]:
                if not seen[head]:
                    seen[head] = True
                    queue.append(head)
        return bool(queue)
