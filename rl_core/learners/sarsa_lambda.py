"""SARSA(λ) (Sutton & Barto, section 12.7, with one feature for each cell and action).

δ = r + γ Q(s',a') - Q(s,a)
E(x,b) ← γ λ E(x,b) for every pair, and then E(s,a) ← E(s,a) + 1, or 1 if traces are replacing
Q(x,b) ← Q(x,b) + α(N(x,b)) δ E(x,b) for every pair

As in SARSA, each update waits one move, until a' is known.
"""

from rl_core.learners.parts import about
from rl_core.learners.parts.own_views import Layer
from rl_core.learners.parts.traces import (
    LAMBDA,
    TRACES,
    Traces,
    counted_by_error,
    traces_in_words,
    traces_variant,
)
from rl_core.learners.sarsa import NEXT_ACTION, Sarsa


class SarsaLambda(Sarsa):
    """SARSA in which each error also corrects the actions taken shortly before."""

    title, family = "SARSA(λ)", about.Q_VALUES
    settings = (*Sarsa.settings, LAMBDA, TRACES)
    check = about.Check(("alpha", "lambda", "traces"), "any next action", tolerance=about.ROUGHLY)
    lambda_: float
    traces: str

    def prepare(self) -> None:
        super().prepare()
        self.e = Traces()

    def update(self, s: int, a: int, r: float, next_q: float) -> None:
        q, n, e, alpha = self.q, self.n, self.e, self.alpha
        n[s][a] += 1.0
        delta = r + self.gamma * next_q - q[s][a]
        e.fade(self.gamma * self.lambda_)
        e.visit((s, a), self.traces)
        for (x, b), trace in e.items():
            q[x][b] += alpha(n[x][b]) * delta * trace

    def end_trial(self, s: int) -> None:
        super().end_trial(s)
        self.e.clear()

    def read_variant(self) -> str:
        return f"{traces_variant(self.lambda_, self.traces)}, {super().read_variant()}"

    def read_layer_trace(self) -> Layer:
        return self.e.layer(self.n_states)

    def read_sheet(self) -> about.Sheet:
        return about.Sheet(
            ("δ = r + γ Q(s',a') - Q(s,a)", "Q(x,b) ← Q(x,b) + α δ E(x,b)"),
            f"{NEXT_ACTION} {traces_in_words(self.lambda_, self.traces, 'E(s,a)')}",
            {"q": "Q"},
            counting=counted_by_error("N(s,a)"),
        )
