"""Active adaptive dynamic programming, with an exploration function f (Russell & Norvig).

U(s) ← max over a of f( R(s,a) + γ Σ M(s,a,s') U(s'), N(s,a) )
where f(u, n) is R+ while n < Ne, and u after that; or with explore=bonus, u + k/(n+1)
"""

from rl_core.arrays import Floats
from rl_core.learning.exploration import exploration_settings
from rl_core.learning.learned_model import LearnedModel
from rl_core.learning.model_based import ActiveModelLearner
from rl_core.learning.ops import Each
from rl_core.settings import Setting

SWEEPS = Setting("sweeps", 2, "Sweeps of value iteration after each move", 1, 1000, 1, whole=True)


class ActiveADP(ActiveModelLearner):
    """Counts where each action leads, and plans in that model after every move."""

    title = "Active ADP"
    settings = (*exploration_settings("optimistic"), SWEEPS)
    batches = True

    def learn(self, s: Each, a: Each, r: Each, s2: Each) -> None:
        self.m.count(s, a, r, s2)
        self.drop_stale_values(s, a, r)  # only at γ = 1, where a free loop would keep R+ alive
        u = self.u
        for _ in range(self.sweeps):
            q, u = self.sweep(self.m, u)
        self.q[:], self.u[:] = q, u

    def sweep(self, m: LearnedModel, u: Floats) -> tuple[Floats, Floats]:
        """For every action and state at once."""
        q = self.f(m.reward + self.gamma * m.expected(u), m.tries)
        return q, self.max(q)
