"""Q-learning with linear features (Russell & Norvig; CS188's approximate Q-learning).

Q(s,a) = Σ w_i x_i(s,a)
w_i ← w_i + α(N(s,a)) [ r + γ max over a' of Q(s',a') - Q(s,a) ] x_i(s,a)

`q[s][a]` works that sum out each time that it is read.
With the built-in features, each action has weights of its own.
"""

from rl_core.learners.parts import about
from rl_core.learners.parts.features import FEATURES
from rl_core.learners.parts.linear_learner import LINEAR_ALPHA, LinearLearner, WeightedQ
from rl_core.learners.parts.ops import Table
from rl_core.learners.parts.q_learner import QLearner


class LinearQ(LinearLearner, QLearner):
    """Q-learning on a few weights, so that each update moves every cell that looks alike."""

    title, family = "Linear Q", about.FEATURES
    settings = (FEATURES, *QLearner.settings, LINEAR_ALPHA)
    check = about.Check(("alpha", "features"))
    on_policy = False

    @property
    def q(self) -> Table:
        return self.worked_out("q", WeightedQ(self.x, self.w, self.n_actions))

    def x_of(self, s: int, a: int) -> list[tuple[int, float]]:
        """Each (i, x_i) that is not 0."""
        return self.x[s * self.n_actions + a]

    def learn(self, s: int, a: int, r: float, s2: int) -> None:
        q, w, n = self.q, self.w, self.n
        n[s][a] += 1.0
        error = r + self.gamma * max(q[s2]) - q[s][a]
        for i, x_i in self.x_of(s, a):
            w[i] += self.alpha(n[s][a]) * error * x_i

    def read_sheet(self) -> about.Sheet:
        own = "Each action has weights of its own, and only those of a change."
        return about.Sheet(
            ("Q(s,a) = Σ w_i x_i(s)", "w_i ← w_i + α [ r + γ max Q(s',·) - Q(s,a) ] x_i(s)"),
            f"{own} {about.MAX_Q} {about.ONE_BRACKET}",
            {"w": "w"},
            counting=about.counted_by_move("N(s,a)"),
            decimals=4,
        )
