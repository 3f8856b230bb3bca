"""Semi-gradient TD with linear features (Russell & Norvig; Sutton & Barto, section 9.4).

U(s) = Σ w_i x_i(s)
w_i ← w_i + α(N(s)) [ r + γ U(s') - U(s) ] x_i(s)

`u[s]` works that sum out each time that it is read. An exit has no
features, so U(s') is 0 there, and r includes what the exit is worth.
"""

from rl_core.learners.parts import about
from rl_core.learners.parts.features import FEATURES
from rl_core.learners.parts.linear_learner import LINEAR_ALPHA, LinearLearner, WeightedU
from rl_core.learners.parts.ops import Table
from rl_core.learners.parts.passive_learner import PassiveLearner


class LinearTD(LinearLearner, PassiveLearner):
    """TD on a few weights, so that each update moves every cell that looks alike."""

    title, family = "Linear TD", about.FEATURES
    settings = (FEATURES, LINEAR_ALPHA)
    check = about.Check(("alpha", "features"))

    def make_tables(self) -> None:
        super().make_tables()
        self.n = self.by_state()

    @property
    def u(self) -> Table:
        return self.worked_out("u", WeightedU(self.x, self.w))

    def learn(self, s: int, a: int, r: float, s2: int) -> None:
        u, w, n = self.u, self.w, self.n
        n[s] += 1.0
        error = r + self.gamma * u[s2] - u[s]
        for i, x_i in self.x[s]:
            w[i] += self.alpha(n[s]) * error * x_i

    def read_sheet(self) -> about.Sheet:
        return about.Sheet(
            ("U(s) = Σ w_i x_i(s)", "w_i ← w_i + α [ r + γ U(s') - U(s) ] x_i(s)"),
            about.ONE_BRACKET,
            {"w": "w"},
            counting=about.counted_by_move("N(s)"),
            decimals=4,
        )
