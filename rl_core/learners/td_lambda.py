"""TD(λ) (Sutton & Barto, section 12.2, with one feature for each cell).

δ = r + γ U(s') - U(s)
E(x) ← γ λ E(x) for every cell x, and then E(s) ← E(s) + 1, or 1 if traces are replacing
U(x) ← U(x) + α(N(x)) δ E(x) for every cell x

The trace E says how lately a cell was visited, and λ how far back an error reaches.
"""

from rl_core.learning.passive import PassiveLearner
from rl_core.learning.step_size import ALPHA, StepSize
from rl_core.learning.traces import LAMBDA, TRACES, WithTraces


class TDLambda(WithTraces, PassiveLearner):
    """TD in which each error also corrects the cells visited shortly before."""

    title = "TD(λ)"
    settings = (ALPHA, LAMBDA, TRACES)
    alpha: StepSize

    def prepare(self) -> None:
        self.n = self.by_state()

    def learn(self, s: int, a: int, r: float, s2: int) -> None:
        u, n, e, alpha = self.u, self.n, self.e, self.alpha
        n[s] += 1.0
        delta = r + self.gamma * u[s2] - u[s]
        e.fade(self.gamma * self.lambda_)
        e.visit(s, self.traces)
        for x, trace in e.items():
            u[x] += alpha(n[x]) * delta * trace

    def end_trial(self, s: int) -> None:
        self.e.clear()
