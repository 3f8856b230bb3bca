"""Iterative policy evaluation (Sutton & Barto, section 4.1).

U(s) ← Σ π(a|s) [ R(s,a) + γ Σ P(s'|s,a) U(s') ]
until a sweep changes nothing

With order=together, every U(s') is the last sweep's. In place, it is the newest that there is.
"""

from rl_core.learners.parts import about
from rl_core.learners.parts.explanation import Update, true_backup
from rl_core.learners.parts.planner import ORDER, WholeTablePlanner


class PolicyEvaluation(WholeTablePlanner):
    """Sweeps toward the utilities of the world's policy, from all zeros."""

    title, family = "Policy evaluation", about.TRUE_MODEL
    settings = (ORDER,)
    check = about.Check(("order",))
    passive = True

    def sweep(self) -> None:
        u, r = self.u, self.r
        for s in self.groups():  # all the states at once, or a few at a time
            q = r[s] + self.gamma * self.expected(u, s)
            u[s] = (self.pi[s] * q).sum(axis=1)

    def read_update(self, s: int) -> Update:
        rule = "R + γ Σ P(s'|s,π) U(s')"
        return true_backup(self.setup.world.model, s, self.pi[s], self.seen_by(s), rule)

    def read_sheet(self) -> about.Sheet:
        return about.sheet_of_sweeps("U(s) ← Σ π(a|s) Q(s,a)", self.order)
