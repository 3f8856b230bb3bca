"""Q-learning (Russell & Norvig; Sutton & Barto, section 6.5).

Q(s,a) ← Q(s,a) + α(N(s,a)) [ r + γ max over a' of Q(s',a') - Q(s,a) ]
"""

from rl_core.arrays import Floats
from rl_core.learning.explanation import Explanation
from rl_core.learning.ops import Each
from rl_core.learning.q_learner import QLearner


class QLearning(QLearner):
    """Learns each action's value from the best action in the next cell, with no model."""

    title = "Q-learning"
    batches = True

    def learn(self, s: Each, a: Each, r: Each, s2: Each) -> None:
        self.update(s, a, r, self.ops.max(self.q[s2]))

    def next_value(self, s: int) -> float:
        return float(max(self.q[s]))

    def explain(self, u: Floats) -> Explanation:
        return Explanation((self.describe("max Q(s',·)"),))
