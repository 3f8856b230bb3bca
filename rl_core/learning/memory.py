"""The moves that a learner remembers, to learn from again."""

from random import Random

from rl_core.learning.learner import Setup


class Memory:
    """Counts every outcome seen, so that it stays small and is right in a world with slips."""

    def __init__(self, setup: Setup) -> None:
        self._tried: list[tuple[int, int]] = []
        # Each pair's total, and its outcomes (r, s') with their counts. Tuples never change, so
        # copies of a run share them.
        self._seen = setup.ops.rows(setup.world.model.n_states)

    def add(self, s: int, a: int, r: float, s2: int) -> None:
        total, outcomes = self._seen[s][a] or (0, ())
        if not total:
            self._tried.append((s, a))
        counts = dict(outcomes)
        counts[r, s2] = counts.get((r, s2), 0) + 1
        self._seen[s][a] = total + 1, tuple(counts.items())

    def recall(self, random: Random) -> tuple[int, int, float, int]:
        """Any action tried so far, with an outcome that is as likely as it has been."""
        s, a = self._tried[int(random.random() * len(self._tried))]
        total, outcomes = self._seen[s][a]
        draw = random.random() * total
        for (r, s2), count in outcomes:  # noqa: B007
            draw -= count
            if draw < 0:
                break
        return s, a, r, s2
