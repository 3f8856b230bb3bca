"""Q-learning (Russell & Norvig; Sutton & Barto, section 6.5).

Q(s,a) ← Q(s,a) + α(N(s,a)) [ r + γ max over a' of Q(s',a') - Q(s,a) ]

It acts ε-greedily, unless its `explore` setting says otherwise.
"""

from rl_core.learners.parts import about
from rl_core.learners.parts.ops import Each
from rl_core.learners.parts.q_learner import QLearner


class QLearning(QLearner):
    """Learns each action's value from the best action in the next cell, with no model."""

    title, family = "Q-learning", about.Q_VALUES
    check = about.Check(("alpha",))
    on_policy = False
    batches = True

    def learn(self, s: Each, a: Each, r: Each, s2: Each) -> None:
        q, n = self.q, self.n
        n[s][a] += 1.0
        q[s][a] += self.alpha(n[s][a]) * (r + self.gamma * self.max(q[s2]) - q[s][a])

    def read_sheet(self) -> about.Sheet:
        equation = "Q(s,a) ← Q(s,a) + α [ r + γ max Q(s',·) - Q(s,a) ]"
        return about.Sheet((equation,), about.MAX_Q, {"q": "Q"})
