"""Dyna-Q (Sutton & Barto, section 8.2), with a model that counts every outcome seen.

Q-learning's update on each real move, and then on `planning` remembered ones
"""

from rl_core.arrays import Floats
from rl_core.learners.explanation import Explanation
from rl_core.learners.q_table import QLearner
from rl_core.numbers import counted
from rl_core.settings import Setting

PLANNING = Setting(
    "planning", 10, "Remembered moves replayed after each real one", 0, 1000, 5, True
)


class DynaQ(QLearner):
    """Q-learning that also replays moves from memory."""

    title = "Dyna-Q"
    settings = (*QLearner.settings, PLANNING)
    planning: int

    def prepare(self) -> None:
        self.tried: list[int] = []
        # Each pair's outcomes (r, s') with their counts. A new dict replaces a changed one, so
        # that checkpoints can share the rest.
        self.seen = self.ops.table(self.n_states * self.n_actions)

    def learn(self, s: int, a: int, r: float, s2: int) -> None:
        self.update(s, a, r, next_value=self.best_value(s2))
        sa = s * self.n_actions + a
        if not self.seen[sa]:
            self.tried.append(sa)
        outcomes = self.seen[sa] or {}
        self.seen[sa] = {**outcomes, (r, s2): outcomes.get((r, s2), 0) + 1}

        real = self.last
        for _ in range(self.planning):
            sa = self.tried[int(self.random.random() * len(self.tried))]
            r, s2 = self.recall(sa)
            self.update(*divmod(sa, self.n_actions), r, self.best_value(s2), real=False)
        self.last = real

    def recall(self, sa: int) -> tuple[float, int]:
        """An outcome of this state and action, as likely as it has been."""
        draw = self.random.random() * self.n[sa]
        outcome: tuple[float, int]
        for outcome, count in self.seen[sa].items():  # noqa: B007
            draw -= count
            if draw < 0:
                break
        return outcome

    def explain(self, u: Floats) -> Explanation:
        note = f"Then the same update on {counted(self.planning, 'remembered move')}."
        return Explanation((self.describe("max Q(s',·)"),), note)
