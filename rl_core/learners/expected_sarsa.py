"""Expected SARSA (Sutton & Barto, section 6.6).

Q(s,a) ← Q(s,a) + α(N(s,a)) [ r + γ Σ π(a'|s') Q(s',a') - Q(s,a) ]
"""

from rl_core.learners.parts import about
from rl_core.learners.parts.exploration import sheet_with_chances
from rl_core.learners.parts.ops import Each
from rl_core.learners.parts.q_learner import QLearner


class ExpectedSarsa(QLearner):
    """Learns from the average of the actions that it might take next."""

    title, family = "Expected SARSA", about.Q_VALUES
    check = about.Check(("alpha", "epsilon"))
    on_policy = True
    batches = True

    def learn(self, s: Each, a: Each, r: Each, s2: Each) -> None:
        q, n = self.q, self.n
        expected = self.dot(self.pi(s2), q[s2])
        n[s][a] += 1.0
        q[s][a] += self.alpha(n[s][a]) * (r + self.gamma * expected - q[s][a])

    def read_sheet(self) -> about.Sheet | str:
        equation = "Q(s,a) ← Q(s,a) + α [ r + γ Σ π Q(s',·) - Q(s,a) ]"
        words = "Σ π Q(s',·) weights each action's Q in s' by its chance π."
        return sheet_with_chances(about.Sheet((equation,), words, {"q": "Q"}), self)
