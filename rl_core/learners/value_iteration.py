"""Value iteration (Russell & Norvig; Sutton & Barto, section 4.4).

U(s) ← max over a of R(s,a) + γ Σ P(s'|s,a) U(s')
until a sweep changes nothing

With order=together, every U(s') is the last sweep's. In place, it is the newest that there is.
"""

from rl_core.learners.parts import about
from rl_core.learners.parts.explanation import Update, best_backup
from rl_core.learners.parts.planner import ORDER, WholeTablePlanner


class ValueIteration(WholeTablePlanner):
    """Sweeps the Bellman update over every cell, from all zeros."""

    title, family = "Value iteration", about.TRUE_MODEL
    settings = (ORDER,)
    check = about.Check(("order",))

    def sweep(self) -> None:
        u, r = self.u, self.r
        for s in self.groups():  # all the states at once, or a few at a time
            q = r[s] + self.gamma * self.expected(u, s)
            u[s] = q.max(axis=1)

    def read_update(self, s: int) -> Update:
        return best_backup(self.setup.world.model, s, self.seen_by(s))

    def read_sheet(self) -> about.Sheet:
        return about.sheet_of_sweeps("U(s) ← max over a of Q(s,a)", self.order)
