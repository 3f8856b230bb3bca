"""One-step actor-critic (Sutton & Barto, section 13.5).

δ = r + γ U(s') - U(s)
θ ← θ + α γ^t δ ∇ ln π(a|s)      the actor, at move t of a trial
U(s) ← U(s) + β δ                the critic

As in REINFORCE, π(a|s) goes as exp θ(s,a).
"""

from rl_core.learning.softmax_policy import SoftmaxLearner


class ActorCritic(SoftmaxLearner):
    """Makes an action likelier when it turns out better than a TD critic expected."""

    title = "Actor-critic"
    baseline = True  # it always keeps a U
    takes_initial = True

    def prepare(self) -> None:
        self.t = 0

    def learn(self, s: int, a: int, r: float, s2: int) -> None:
        theta, u, n, gamma = self.theta, self.u, self.n, self.gamma
        n[s] += 1.0
        delta = r + gamma * u[s2] - u[s]
        for b, slope in self.gradient_of_ln_pi(s, a):
            theta[s][b] += self.alpha(n[s]) * gamma**self.t * delta * slope
        u[s] += self.beta(n[s]) * delta
        self.t += 1

    def end_trial(self, s: int) -> None:
        self.t = 0
