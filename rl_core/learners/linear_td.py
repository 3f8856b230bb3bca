"""Semi-gradient TD with linear features (Russell & Norvig; Sutton & Barto, section 9.4).

U(s) = Σ w_i x_i(s)
w_i ← w_i + α(N(s)) [ r + γ U(s') - U(s) ] x_i(s)

`u[s]` works that sum out each time that it is read. An exit has no
features, so U(s') is 0 there, and r includes what the exit is worth.
"""

from rl_core.learning.linear import LinearPassiveLearner


class LinearTD(LinearPassiveLearner):
    """TD on a few weights, so that each update moves every cell that looks alike."""

    title = "Linear TD"

    def learn(self, s: int, a: int, r: float, s2: int) -> None:
        u, w, n = self.u, self.w, self.n
        n[s] += 1.0
        error = r + self.gamma * u[s2] - u[s]
        for i, x_i in self.x[s]:
            w[i] += self.alpha(n[s]) * error * x_i
