"""Expected SARSA (Sutton & Barto, section 6.6).

Q(s,a) ← Q(s,a) + α(N(s,a)) [ r + γ Σ π(a'|s') Q(s',a') - Q(s,a) ]
"""

from rl_core.arrays import Floats
from rl_core.learning.explanation import Explanation
from rl_core.learning.ops import Each
from rl_core.learning.q_learner import QLearner


class ExpectedSarsa(QLearner):
    """Learns from the average of the actions that it might take next."""

    title = "Expected SARSA"
    batches = True

    def learn(self, s: Each, a: Each, r: Each, s2: Each) -> None:
        self.update(s, a, r, next_value=self.expected_value(s2))

    def next_value(self, s: int) -> float:
        return float(self.expected_value(s))

    def explain(self, u: Floats) -> Explanation:
        return Explanation((self.describe("Σ π Q(s',·)"),))
