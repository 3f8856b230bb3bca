"""Value iteration (Russell & Norvig; Sutton & Barto, section 4.4).

U'(s) ← max over a of R(s,a) + γ Σ P(s'|s,a) U(s')
"""

import numpy as np

from rl_core.arrays import Bools, Floats, best_of
from rl_core.learning.explanation import Update, true_backup
from rl_core.learning.planner import Planner


class ValueIteration(Planner):
    """Sweeps the Bellman update over every cell, from all zeros."""

    title = "Value iteration"

    def sweep(self) -> tuple[Floats, Bools]:
        q = self.model.look_ahead(self.u)
        return q.max(axis=1), best_of(q)

    def policy(self) -> Bools:
        return best_of(self.model.look_ahead(self.u))

    def working(self, s: int) -> Update:
        a = int(self.arrows[s].argmax())
        rule = f"max over a of  R + γ Σ P(s'|s,a) U(s'), by {self.model.arrow(a)}"
        return true_backup(self.model, s, np.eye(self.n_actions)[a], self.old_u, rule, self.u[s])
