"""Expected SARSA (Sutton & Barto, section 6.6).

Q(s,a) ← Q(s,a) + α(N(s,a)) [ r + γ Σ π(a'|s') Q(s',a') - Q(s,a) ]
"""

from rl_core.learning.ops import Each
from rl_core.learning.q_learner import QLearner


class ExpectedSarsa(QLearner):
    """Learns from the average of the actions that it might take next."""

    title = "Expected SARSA"
    on_policy = True
    batches = True

    def learn(self, s: Each, a: Each, r: Each, s2: Each) -> None:
        q, n = self.q, self.n
        expected = self.dot(self.pi(s2), q[s2])
        n[s][a] += 1.0
        q[s][a] += self.alpha(n[s][a]) * (r + self.gamma * expected - q[s][a])
