"""Dyna-Q (Sutton & Barto, section 8.2).

Q(s,a) ← Q(s,a) + α(N(s,a)) [ r + γ max over a' of Q(s',a') - Q(s,a) ]
on each real move, and then on `planning` remembered ones, each as likely as it has been
"""

from rl_core.learning.memory import Memory
from rl_core.learning.q_learner import QLearner
from rl_core.settings import Setting

PLANNING = Setting(
    "planning", 10, "Remembered moves replayed after each real one", 0, 1000, 5, whole=True
)


class DynaQ(QLearner):
    """Q-learning that also replays moves from memory."""

    title = "Dyna-Q"
    settings = (PLANNING,)
    on_policy = False
    planning: int

    def prepare(self) -> None:
        self.memory = Memory(self.setup)

    def learn(self, s: int, a: int, r: float, s2: int) -> None:
        self.n[s][a] += 1.0
        self.update(s, a, r, s2)
        self.memory.add(s, a, r, s2)
        for _ in range(self.planning):
            self.update(*self.memory.recall(self.random))

    def update(self, s: int, a: int, r: float, s2: int) -> None:
        q, n = self.q, self.n
        q[s][a] += self.alpha(n[s][a]) * (r + self.gamma * self.max(q[s2]) - q[s][a])
