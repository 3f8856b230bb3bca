"""One-step actor-critic (Sutton & Barto, section 13.5).

δ = r + γ U(s') - U(s)
θ ← θ + α γ^t δ ∇ ln π(a|s)      the actor, at move t of a trial
U(s) ← U(s) + β δ                the critic

As in REINFORCE, π(a|s) goes as exp θ(s,a).
"""

from rl_core.learners.parts import about
from rl_core.learners.parts.policy_learner import GRADIENT_IN_WORDS, SOFTMAX, SoftmaxLearner


class ActorCritic(SoftmaxLearner):
    """Makes an action likelier when it turns out better than a TD critic expected."""

    title, family = "Actor-critic", about.POLICY_SEARCH
    check = about.Check(("alpha", "beta"), has_steep_rewards=False)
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

    def read_sheet(self) -> about.Sheet:
        actor, critic = "θ(s,b) ← θ(s,b) + α γ^t δ [ I - π(s,b) ]", "U(s) ← U(s) + β δ"
        return about.Sheet(
            ("δ = r + γ U(s') - U(s)", actor, critic, SOFTMAX),
            GRADIENT_IN_WORDS,
            {"theta": "θ", "u": "U"},
            counting=about.counted_by_move("N(s)"),
            decimals=4,
        )
