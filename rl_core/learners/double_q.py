"""Double Q-learning (van Hasselt, 2010; Sutton & Barto, section 6.7).

Q1(s,a) ← Q1(s,a) + α(N1(s,a)) [ r + γ Q2(s', argmax over a' of Q1(s',a')) - Q1(s,a) ]
or, on the toss of a coin, the same with 1 and 2 changing places

It acts on Q, the mean of the two.
"""

import numpy as np

from rl_core.arrays import Floats
from rl_core.learners.parts import about
from rl_core.learners.parts.ops import Table, overwrite
from rl_core.learners.parts.own_views import Layer
from rl_core.learners.parts.q_learner import QLearner


class DoubleQ(QLearner):
    """One table picks the best next action and the other values it, so luck is not counted on."""

    title, family = "Double Q", about.Q_VALUES
    check = "it picks a table and breaks ties at random, so two correct ones differ"

    def prepare(self) -> None:
        self.q1, self.n1 = self.by_action(), self.by_action()
        self.q2, self.n2 = self.by_action(), self.by_action()

    def learn(self, s: int, a: int, r: float, s2: int) -> None:
        if self.random.random() < 0.5:
            self.update(self.q1, self.n1, self.q2, s, a, r, s2)
        else:
            self.update(self.q2, self.n2, self.q1, s, a, r, s2)
        self.n[s][a] += 1.0
        self.q[s][a] = (self.q1[s][a] + self.q2[s][a]) / 2

    def update(self, q: Table, n: Table, other: Table, s: int, a: int, r: float, s2: int) -> None:
        best = self.argmax(q[s2])
        n[s][a] += 1.0
        q[s][a] += self.alpha(n[s][a]) * (r + self.gamma * other[s2][best] - q[s][a])

    def argmax(self, values: list[float]) -> int:
        """Ties are broken at random, as they are in acting."""
        die = self.random.getrandbits(30)
        return int(self.choose_among(values, any_will_do=False, die=die))

    def start_from(self, u: Floats) -> None:
        super().start_from(u)
        for table in (self.q1, self.q2):
            overwrite(table, self.setup.ops.whole(self.q))

    def read_layer_gap(self) -> Layer:
        """Q1 - Q2 for the greedy action, in the cells where it has acted."""
        q, q1, q2, n = map(self.setup.ops.whole, (self.q, self.q1, self.q2, self.n))
        gaps = (q1 - q2)[np.arange(self.n_states), q.argmax(axis=1)]
        has_acted = n.any(axis=1) & ~self.setup.model.is_exit
        return Layer("Q1 - Q2", np.where(has_acted, gaps, np.nan), "difference")

    def read_sheet(self) -> about.Sheet:
        return about.Sheet(
            ("Q1(s,a) ← Q1(s,a) + α [ r + γ Q2(s',a') - Q1(s,a) ]",),
            "a' is the action with the largest Q1 in s'. A coin decides which table learns from a "
            "move. If it is Q2, then 1 and 2 change places.",
            {"q1": "Q1", "q2": "Q2"},
            {"n1": "N1", "n2": "N2"},
            "Before each update, add 1 to that entry's count, N1 or N2. Then n is the count.",
            picks_a_table=True,
        )
