"""REINFORCE, or Monte Carlo policy gradient (Sutton & Barto, sections 13.3 and 13.4).

θ ← θ + α γ^t [ G - U(s) ] ∇ ln π(a|s)
U(s) ← U(s) + β [ G - U(s) ]
for each move t of a trial, whose reward-to-go was G. Without a baseline, there is no U.

π(a|s) goes as exp θ(s,a). So the gradient is 1 - π for the action taken, and -π for the others.
"""

from rl_core.learners.parts import about
from rl_core.learners.parts.policy_learner import GRADIENT_IN_WORDS, SOFTMAX, SoftmaxLearner
from rl_core.settings import Setting

BASELINE = Setting(
    "baseline", False, "Whether it learns U, and takes it from G", choices=("false", "true")
)


class Reinforce(SoftmaxLearner):
    """At a trial's end, makes each action that it took likelier by the reward that followed."""

    title, family = "REINFORCE", about.POLICY_SEARCH
    settings = (BASELINE,)
    check = "its result depends on the order of a trial's updates, so two correct ones differ"
    keeps_moves_in, takes_initial = "trial", "baseline"

    def prepare(self) -> None:
        self.trial: list[tuple[int, int, float]] = []

    def learn(self, s: int, a: int, r: float, s2: int) -> None:
        self.trial.append((s, a, r))

    def end_trial(self, s: int) -> None:
        theta, u, n, gamma = self.theta, self.u, self.n, self.gamma
        trial, self.trial = self.trial, []
        g = u[s] if self.baseline else 0.0  # if the trial was cut off, U stands for the rest
        moves = []
        for s, a, r in reversed(trial):
            g = r + gamma * g
            moves.append((s, a, g))

        for t, (s, a, g) in enumerate(reversed(moves)):
            n[s] += 1.0
            error = g - u[s] if self.baseline else g
            for b, slope in self.gradient_of_ln_pi(s, a):
                theta[s][b] += self.alpha(n[s]) * gamma**t * error * slope
            if self.baseline:
                u[s] += self.beta(n[s]) * error

    def read_sheet(self) -> about.Sheet:
        error = "[ G - U(s) ]" if self.baseline else "G"
        actor = f"θ(s,b) ← θ(s,b) + α γ^t {error} [ I - π(s,b) ]"
        critic = [f"U(s) ← U(s) + β {error}"] if self.baseline else []
        return about.Sheet(
            (actor, *critic, about.RETURN, SOFTMAX),
            f"{about.AT_THE_END} Then take the trial's moves in order. {GRADIENT_IN_WORDS}",
            {"theta": "θ", "u": "U"} if self.baseline else {"theta": "θ"},
            counting=about.counted_by_move("N(s)"),
            decimals=4,
        )
