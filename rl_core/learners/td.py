"""Temporal-difference learning (Russell & Norvig; Sutton & Barto, section 6.1).

U(s) ← U(s) + α(N(s)) [ r + γ U(s') - U(s) ]
"""

from rl_core.arrays import Floats
from rl_core.learning.explanation import Explanation, Update
from rl_core.learning.learner import PassiveLearner
from rl_core.learning.ops import Each
from rl_core.learning.step_size import ALPHA, StepSize


class TD(PassiveLearner):
    """Nudges each cell that it leaves toward the reward plus the next estimate."""

    title = "TD"
    settings = (ALPHA,)
    batches = True
    alpha: StepSize

    def prepare(self) -> None:
        self.n = self.ops.table(self.n_states)

    def learn(self, s: Each, a: Each, r: Each, s2: Each) -> None:
        u, n = self.u, self.n
        n[s] += 1.0
        alpha = self.alpha(n[s])
        self.last = s, s2, u[s], alpha, r, u[s2]
        u[s] += alpha * (r + self.gamma * u[s2] - u[s])

    def explain(self, u: Floats) -> Explanation:
        s, s2, old, alpha, r, next_u = self.last
        here, there = f"U{self.model.name(s)}", f"U{self.model.name(s2)}"
        rule = f"{here} + α [ r + γ {there} - {here} ]"
        numbers = (old, alpha, r, self.gamma, next_u, old)
        return Explanation((Update(here, rule, "{} + {} [ {} + {}×{} - {} ]", numbers, self.u[s]),))
