"""Searches along moves, each of which goes from its tail to its head."""

from collections.abc import Iterable

import numpy as np

from rl_core.arrays import Bools, Ints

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
        """Those that no earlier one reaches."""
        roots, seen = [], np.zeros(len(self._first), bool).data
        for state in states:
            if not seen[state]:
                roots.append(state)
                self.flood([state], seen)
        return roots
