"""The (state, action) pairs that wait for an update, the most urgent first."""

from collections.abc import Iterator
from heapq import heapify, heappop, heappush


class PriorityQueue:
    """Holds each pair at most once, with the highest priority given to it since it was popped."""

    def __init__(self) -> None:
        self._priority: dict[tuple[int, int], float] = {}
        # heapq cannot raise a priority, so `push` adds a second entry and `pop` skips stale ones.
        self._heap: list[tuple[float, tuple[int, int]]] = []

    def __len__(self) -> int:
        return len(self._priority)

    def push(self, pair: tuple[int, int], priority: float) -> None:
        if priority > self._priority.get(pair, 0.0):
            self._priority[pair] = priority
            heappush(self._heap, (-priority, pair))
            if len(self._heap) > 4 * len(self._priority):
                self._heap = [(-priority, pair) for pair, priority in self._priority.items()]
                heapify(self._heap)

    def pop(self) -> tuple[int, int]:
        while True:
            negated, pair = heappop(self._heap)
            if self._priority.get(pair) == -negated:
                del self._priority[pair]
                return pair

    def drop(self, s: int) -> None:
        """Remove all the pairs of a state."""
        self._priority = {pair: p for pair, p in self._priority.items() if pair[0] != s}

    def by_state(self) -> Iterator[tuple[int, float]]:
        return ((s, priority) for (s, _), priority in self._priority.items())

    def __deepcopy__(self, memo: object) -> "PriorityQueue":
        """The entries never change, so a copy can share them."""
        copy = PriorityQueue()
        copy._priority, copy._heap = self._priority.copy(), self._heap.copy()
        return copy
