"""Iterative policy evaluation (Sutton & Barto, section 4.1).

U'(s) ← Σ π(a|s) [ R(s,a) + γ Σ P(s'|s,a) U(s') ]
"""

from rl_core.arrays import Bools, Floats, shares
from rl_core.exact.solution import evaluate
from rl_core.learning.explanation import Update, true_backup
from rl_core.learning.planner import Planner


class PolicyEvaluation(Planner):
    """Sweeps toward the utilities of the world's policy, from all zeros."""

    title = "Policy evaluation"
    passive = True

    def prepare(self) -> None:
        self.arrows = evaluate(self.world).best.copy()
        self.pi = shares(self.arrows)

    def sweep(self) -> tuple[Floats, Bools]:
        return (self.pi * self.model.look_ahead(self.u)).sum(axis=1), self.arrows

    def working(self, s: int) -> Update:
        rule = "R + γ Σ P(s'|s,π) U(s')"
        return true_backup(self.model, s, self.pi[s], self.old_u, rule, self.u[s])
