"""Which state can follow which, and searches over that."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rl_core.arrays import Bools, Floats, Ints
from rl_core.exact.dissection import Front, dissect
from rl_core.mdp import MDP, first_alike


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
        return dissect(edges, edges // count, self.dest.ravel()[edges], self.xy, count)

    def merged(self, chance: Floats) -> Floats:
        """Chances by outcome, summed into one slot for each successor."""
        merged = chance.copy()
        for outcome in range(1, self.dest.shape[1]):
            repeats = np.flatnonzero(self.slot[:, outcome] != outcome)
            merged[..., repeats, self.slot[repeats, outcome]] += chance[..., repeats, outcome]
            merged[..., repeats, outcome] = 0
        return merged

    def reachable(self, possible: Bools, sources: Ints) -> Bools:
        """The states that the `possible` [state, outcome] moves can reach from `sources`."""
        states, outcomes = np.nonzero(possible)
        search = _Search(states, self.dest[states, outcomes], len(self.dest))
        search.flood(sources.tolist())
        return np.array(search.seen)

    def leading_to(self, possible: Bools, goals: Bools) -> Bools:
        """[copy, state]: whether the `possible` [copy, state, outcome] moves can reach a goal."""
        found = goals.copy()
        # A few whole-array rounds settle many small copies at once; the search finishes the rest.
        for _ in range(12 if len(self.dest) <= 100 else 0):
            for outcome in range(self.dest.shape[1]):
                found |= found[:, self.dest[:, outcome]] & possible[:, :, outcome]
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
        copy, state, outcome = np.nonzero(possible)
        first = copy * len(self.dest)
        size = len(possible) * len(self.dest)
        return _Search(first + self.dest[state, outcome], first + state, size)


def graph_of(mdp: MDP) -> Graph:
    graph: Graph = mdp.cache.setdefault("graph", Graph(mdp.dest, mdp.xy))
    return graph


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
