"""Expected SARSA (Sutton & Barto, section 6.6).

Q(s,a) ← Q(s,a) + α(N(s,a)) [ r + γ Σ π(a'|s') Q(s',a') - Q(s,a) ]
"""

from rl_core.learners.parts import about
from rl_core.learners.parts.exploration import BY_TRIES, chance_of_random
from rl_core.learners.parts.ops import Each
from rl_core.learners.parts.q_learner import QLearner
from rl_core.numbers import written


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
        if self.explore in BY_TRIES:
            cause = "π depends on every action's tries"
            return f"with explore={self.explore}, {cause}; use explore=epsilon"
        if self.epsilon_schedule:
            return "π would change from trial to trial; give epsilon as a constant"
        if self.explore == "softmax":
            policy = f"The chances go as exp(Q/τ), with τ = {written(self.temperature)}."
        else:
            policy = (
                f"All actions share ε = {written(chance_of_random(self))} equally, "
                "and those with the largest Q also share 1 - ε."
            )
        return about.Sheet(
            ("Q(s,a) ← Q(s,a) + α [ r + γ Σ π Q(s',·) - Q(s,a) ]",),
            f"Σ π Q(s',·) weights each action's Q in s' by its chance π. {policy}",
            {"q": "Q"},
        )
