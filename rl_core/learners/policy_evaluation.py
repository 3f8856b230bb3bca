"""Iterative policy evaluation (Sutton & Barto, section 4.1).

U'(s) ← Σ π(a|s) [ R(s,a) + γ Σ P(s'|s,a) U(s') ]
until a sweep changes nothing
"""

from rl_core.learning.planner import WholeTablePlanner


class PolicyEvaluation(WholeTablePlanner):
    """Sweeps toward the utilities of the world's policy, from all zeros."""

    title = "Policy evaluation"
    passive = True

    def sweep(self) -> None:
        q = self.r + self.gamma * self.expected(self.u)  # for every state and action at once
        self.u = (self.pi * q).sum(axis=1)
