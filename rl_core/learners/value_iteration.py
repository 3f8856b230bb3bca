"""Value iteration (Russell & Norvig; Sutton & Barto, section 4.4).

U'(s) ← max over a of R(s,a) + γ Σ P(s'|s,a) U(s')
until a sweep changes nothing
"""

from rl_core.learning.planner import WholeTablePlanner


class ValueIteration(WholeTablePlanner):
    """Sweeps the Bellman update over every cell, from all zeros."""

    title = "Value iteration"

    def sweep(self) -> None:
        q = self.r + self.gamma * self.expected(self.u)  # for every state and action at once
        self.u = q.max(axis=1)
