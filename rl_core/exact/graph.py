"""Which state can follow which, and what that leads to."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rl_core.arrays import Bools, Floats, Ints
from rl_core.exact.dissection import Front, dissect
from rl_core.exact.search import Search, reached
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
        """Their tails and heads, with the copies' states numbered end to end."""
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
