"""SARSA(λ) (Sutton & Barto, section 12.7, with one feature for each cell and action).

δ = r + γ Q(s',a') - Q(s,a)
E(x,b) ← γ λ E(x,b) for every pair, and then E(s,a) ← E(s,a) + 1, or 1 if traces are replacing
Q(x,b) ← Q(x,b) + α(N(x,b)) δ E(x,b) for every pair

As in SARSA, each update waits one move, until a' is known.
"""

from rl_core.learners.sarsa import Sarsa
from rl_core.learning.traces import LAMBDA, TRACES, WithTraces


class SarsaLambda(WithTraces, Sarsa):
    """SARSA in which each error also corrects the actions taken shortly before."""

    title = "SARSA(λ)"
    settings = (*Sarsa.settings, LAMBDA, TRACES)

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
