"""The moves that a learner remembers, to learn from again: the model of Dyna and its relatives."""

from bisect import bisect
from collections.abc import Iterable
from copy import copy
from math import floor
from random import Random
from typing import Any, Self

from rl_core.learners.parts.learner import Setup
from rl_core.worlds.model import EXIT_ACTION
from rl_core.worlds.world import World

Pair = tuple[int, int]
Move = tuple[int, int, float, int]
"""(s, a, r, s')"""
IMPOSSIBLE = 1e-12
"""A streak of outcomes less likely than this is taken to mean that the world has changed."""
_UNTRIED: Any = (0, None, 1.0)


class Memory:
    """Counts every outcome seen, so that it stays small and is right in a world with slips.

    Old counts would hide a change in the world, so a pair (s, a) has its counts reset when they
    cannot explain its outcomes. In a deterministic world one new outcome is enough, which gives the
    book's model of the last outcome. Otherwise it takes a streak that is all but `IMPOSSIBLE`.
    """

    def __init__(self, setup: Setup) -> None:
        self._now, self._end, self._n_actions = 0, setup.model.end, setup.model.n_actions
        self._place: dict[Pair, int] = {}
        """Each pair's index in the two lists below, which are in the order of the first tries."""
        self._seen: list[tuple[tuple[Move, ...], tuple[float, ...]]] = []
        """The different moves that a pair has made, and the running totals of their counts."""
        self._latest: list[tuple[int, Move | None, float]] = []
        """By pair: the time and move of its last try, and the chance of that move's streak."""

    def __deepcopy__(self, memo: object) -> Self:
        """The entries never change, so a copy can share them."""
        twin = object.__new__(type(self))
        vars(twin).update({name: copy(part) for name, part in vars(self).items()})
        return twin

    def add(self, s: int, a: int, r: float, s2: int, world: World) -> None:
        """Count a move. `world` is only asked whether it is deterministic."""
        move, place = (s, a, r, s2), self._place.get((s, a))
        if place is None:
            place = self._make_room(move)
        (moves, totals), (time, last, chance) = self._seen[place], self._latest[place]
        self._now += 1
        if not time or (move not in moves and _is_free_of_chance(world)):
            moves, totals, chance = (move,), (1.0,), 1.0
        else:
            if move not in moves:
                moves, totals = (*moves, move), (*totals, totals[-1])
            at = moves.index(move)
            totals = (*totals[:at], *[total + 1 for total in totals[at:]])
            count = totals[at] - (totals[at - 1] if at else 0)
            chance = (chance if move == last else 1.0) * count / totals[-1]
            if chance < IMPOSSIBLE:
                moves, totals, chance = (move,), (1.0,), 1.0
        self._seen[place], self._latest[place] = (moves, totals), (self._now, move, chance)

    def _make_room(self, move: Move) -> int:
        self._place[move[:2]] = len(self._seen)
        self._seen.append(((move,), (1.0,)))
        self._latest.append(_UNTRIED)
        return len(self._seen) - 1

    def suppose_untried_actions_stay(self, s: int) -> None:
        """Remember the untried actions in `s` as leading back to `s`, for no reward."""
        first = self._place.get((s, EXIT_ACTION))
        if first is not None and (last := self._latest[first][1]) and last[3] == self._end:
            return  # an exit has no other actions
        for a in range(self._n_actions):
            if (s, a) not in self._place:
                self._make_room((s, a, 0.0, s))

    def forget(self, s: int) -> None:
        """Forget all the moves from `s`."""
        kept = {pair: place for pair, place in self._place.items() if pair[0] != s}
        self._seen = [self._seen[place] for place in kept.values()]
        self._latest = [self._latest[place] for place in kept.values()]
        self._place = {pair: place for place, pair in enumerate(kept)}

    def recall(self, how_many: int, random: Random) -> list[Move]:
        """Sample remembered pairs uniformly, each with an outcome drawn by its counts."""
        seen, size, uniform, recalled = self._seen, float(len(self._seen)), random.random, []
        for _ in range(how_many):
            moves, totals = seen[floor(uniform() * size)]
            recalled.append(moves[bisect(totals, uniform() * totals[-1])])
        return recalled

    def pairs(self) -> Iterable[Pair]:
        return self._place

    def moves_since(self, s: int, a: int) -> int:
        """The number of moves since the pair was last tried, or since the run began."""
        return self._now - self._latest[self._place[s, a]][0]


class TwoWayMemory(Memory):
    """Can also be read backward, from a state to the pairs that have led to it."""

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._sources: dict[int, tuple[Pair, ...]] = {}
        self._chances: dict[Pair, tuple[tuple[float, float, int], ...]] = {}

    def add(self, s: int, a: int, r: float, s2: int, world: World) -> None:
        super().add(s, a, r, s2, world)
        moves, totals = self._seen[self._place[s, a]]
        counted = zip(moves, (0, *totals), totals, strict=False)
        self._chances[s, a] = tuple(
            [((total - before) / totals[-1], *move[2:]) for move, before, total in counted]
        )
        if (s, a) not in (sources := self.leading_to(s2)):
            self._sources[s2] = (*sources, (s, a))

    def forget(self, s: int) -> None:
        super().forget(s)
        for a in range(self._n_actions):
            self._chances.pop((s, a), None)
        for s2, sources in self._sources.items():
            self._sources[s2] = tuple(pair for pair in sources if pair[0] != s)

    def outcomes(self, s: int, a: int) -> tuple[tuple[float, float, int], ...]:
        """Each (chance, r, s'), by the counts."""
        return self._chances.get((s, a), ())

    def leading_to(self, s2: int) -> tuple[Pair, ...]:
        """Each (s, a) that has ever led to `s2`, even if it no longer does."""
        return self._sources.get(s2, ())


def _is_free_of_chance(world: World) -> bool:
    return bool((world.model.chances.max(axis=2) == 1).all())
