"""TD(λ) (Sutton & Barto, section 12.2, with one feature for each cell).

δ = r + γ U(s') - U(s)
E(x) ← γ λ E(x) for every cell x, and then E(s) ← E(s) + 1, or 1 if traces are replacing
U(x) ← U(x) + α(N(x)) δ E(x) for every cell x

The trace E says how lately a cell was visited, and λ how far back an error reaches.
"""

from rl_core.learners.parts import about
from rl_core.learners.parts.own_views import Layer
from rl_core.learners.parts.passive_learner import PassiveLearner
from rl_core.learners.parts.step_size import ALPHA, StepSize
from rl_core.learners.parts.traces import (
    LAMBDA,
    TRACES,
    Traces,
    counted_by_error,
    traces_in_words,
    traces_variant,
)


class TDLambda(PassiveLearner):
    """TD in which each error also corrects the cells visited shortly before."""

    title, family = "TD(λ)", about.PASSIVE
    settings = (ALPHA, LAMBDA, TRACES)
    check = about.Check(("alpha", "lambda", "traces"), tolerance=about.ROUGHLY)
    batches_settings = True
    alpha: StepSize
    lambda_: float
    traces: str

    def prepare(self) -> None:
        self.n, self.e = self.by_state(), Traces()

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

    def read_variant(self) -> str:
        return traces_variant(self.lambda_, self.traces)

    def read_layer_trace(self) -> Layer:
        return self.e.layer(self.n_states)

    def read_sheet(self) -> about.Sheet:
        return about.Sheet(
            ("δ = r + γ U(s') - U(s)", "U(x) ← U(x) + α δ E(x)"),
            traces_in_words(self.lambda_, self.traces, "E(s)"),
            {"u": "U"},
            counting=counted_by_error("N(s)"),
        )
