"""The moves that a learner remembers, to learn from again: the model of Dyna and its relatives."""

from collections.abc import Iterator
from random import Random
from typing import Any

from rl_core.learning.learner import Setup
from rl_core.worlds.exit_moves import EXIT_ACTION
from rl_core.worlds.world import World

Move = tuple[int, int, float, int]
"""(s, a, r, s')"""
IMPOSSIBLE = 1e-12
"""Luck that is less likely than this is taken to mean that the world has changed."""
_UNTRIED: Any = (0, (), 0, None, 1.0)


class Memory:
    """Counts every outcome seen, so that it stays small and is right in a world with slips.

    Counts would outvote the news that a world has changed, so it forgets what a pair (s, a) used
    to do when that cannot explain what it does now. In a world with no chance in it, one move
    shows that, and this is the book's model of the last outcome. In any other it takes the same
    outcome so many times in a row that, by the counts, it is all but impossible.
    """

    def __init__(self, setup: Setup) -> None:
        self._pairs: list[tuple[int, int]] = []
        self._now, self._end = 0, setup.model.end
        # For each pair: its tries; its outcomes (r, s') with their counts; the time and outcome of
        # its last try; and the chance of as many of that outcome in a row as there have been.
        # Tuples never change, so copies of a run share them.
        self._seen = setup.ops.rows(setup.model.n_states)

    def add(self, s: int, a: int, r: float, s2: int, world: World) -> None:
        """`world` is only asked whether it has any chance in it."""
        if not (seen := self._seen[s][a]):
            self._pairs.append((s, a))
        tries, outcomes, _, last, chance = seen or _UNTRIED
        counts, outcome = dict(outcomes) if tries else {}, (r, s2)
        counts[outcome] = count = counts.get(outcome, 0) + 1
        tries += 1
        chance = (chance if outcome == last else 1.0) * count / tries
        if chance < IMPOSSIBLE or (count == 1 < tries and _is_free_of_chance(world)):
            tries, counts, chance = 1, {outcome: 1}, 1.0
        self._now += 1
        self._seen[s][a] = tries, tuple(counts.items()), self._now, outcome, chance

    def suppose_untried_actions_stay(self, s: int) -> None:
        """Until they are tried, they are recalled as leading back to `s`, for no reward."""
        if (first := self._seen[s][EXIT_ACTION]) and first[3] and first[3][1] == self._end:
            return  # an exit has no other actions
        for a, seen in enumerate(self._seen[s]):
            if not seen:
                self._pairs.append((s, a))
                self._seen[s][a] = 0, (((0.0, s), 1),), 0, None, 1.0

    def forget(self, s: int) -> None:
        """All the moves from `s`."""
        self._pairs = [pair for pair in self._pairs if pair[0] != s]
        self._seen[s] = [0.0] * len(self._seen[s])

    def recall(self, how_many: int, random: Random) -> list[Move]:
        """Any actions tried so far, each with an outcome that is as likely as it has been."""
        pairs, seen, uniform, moves = self._pairs, self._seen, random.random, []
        size = len(pairs)
        for _ in range(how_many):
            s, a = pairs[int(uniform() * size)]
            tries, outcomes, _, _, _ = seen[s][a]
            draw = uniform() * tries
            for (r, s2), count in outcomes:  # noqa: B007
                if draw < count:
                    break
                draw -= count
            moves.append((s, a, r, s2))
        return moves

    def pairs(self) -> Iterator[tuple[int, int]]:
        return iter(self._pairs)

    def moves_since(self, s: int, a: int) -> int:
        """Since the pair was last tried, or since the run began."""
        return int(self._now - self._seen[s][a][2])


class TwoWayMemory(Memory):
    """Can also be read backward, from a state to the pairs that have led to it."""

    def __init__(self, setup: Setup) -> None:
        super().__init__(setup)
        self._sources = setup.ops.table(setup.model.n_states)
        self._chances = setup.ops.rows(setup.model.n_states)

    def add(self, s: int, a: int, r: float, s2: int, world: World) -> None:
        super().add(s, a, r, s2, world)
        tries, outcomes, _, _, _ = self._seen[s][a]
        self._chances[s][a] = tuple([(count / tries, *outcome) for outcome, count in outcomes])
        if (s, a) not in (sources := self.leading_to(s2)):
            self._sources[s2] = (*sources, (s, a))

    def forget(self, s: int) -> None:
        super().forget(s)
        self._chances[s][:] = self._seen[s]

    def outcomes(self, s: int, a: int) -> tuple[tuple[float, float, int], ...]:
        """Each (chance, r, s'), by the counts."""
        return self._chances[s][a] or ()

    def leading_to(self, s2: int) -> tuple[tuple[int, int], ...]:
        """Each (s, a) that ever has, even if it no longer does."""
        return self._sources[s2] or ()


def _is_free_of_chance(world: World) -> bool:
    return bool((world.model.chances.max(axis=2) == 1).all())
