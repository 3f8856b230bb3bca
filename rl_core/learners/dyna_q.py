"""Dyna-Q (Sutton & Barto, section 8.2), with a model that counts every outcome seen.

Q-learning's update on each real move, and then on `planning` remembered ones
"""

from rl_core.arrays import Floats
from rl_core.learners.q_learning import QLearning
from rl_core.learning.explanation import Explanation
from rl_core.numbers import counted
from rl_core.settings import Setting

PLANNING = Setting(
    "planning", 10, "Remembered moves replayed after each real one", 0, 1000, 5, True
)


class DynaQ(QLearning):
    """Q-learning that also replays moves from memory."""

    title = "Dyna-Q"
    settings = (PLANNING,)
    planning: int

    def prepare(self) -> None:
        self.tried: list[tuple[int, int]] = []
        # Each pair's outcomes (r, s') with their counts. A new dict replaces a changed one, so
        # that checkpoints can share the rest.
        self.seen = self.ops.rows(self.n_states)

    def learn(self, s: int, a: int, r: float, s2: int) -> None:
        super().learn(s, a, r, s2)
        outcomes = self.seen[s][a] or {}
        if not outcomes:
            self.tried.append((s, a))
        self.seen[s][a] = {**outcomes, (r, s2): outcomes.get((r, s2), 0) + 1}

        real = self.last
        for _ in range(self.planning):
            s, a = self.tried[int(self.random.random() * len(self.tried))]
            r, s2 = self.recall(s, a)
            self.update(s, a, r, max(self.q[s2]), count=0.0)
        self.last = real

    def recall(self, s: int, a: int) -> tuple[float, int]:
        """An outcome of this action, as likely as it has been."""
        draw = self.random.random() * self.n[s][a]
        outcome: tuple[float, int]
        for outcome, count in self.seen[s][a].items():  # noqa: B007
            draw -= count
            if draw < 0:
                break
        return outcome

    def explain(self, u: Floats) -> Explanation:
        note = f"Then the same update on {counted(self.planning, 'remembered move')}."
        return Explanation(super().explain(u).updates, note)
