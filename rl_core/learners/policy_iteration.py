"""Policy iteration (Russell & Norvig; Sutton & Barto, section 4.3).

Evaluation:   solve U(s) = R(s,π(s)) + γ Σ P(s'|s,π(s)) U(s') for all cells
Improvement:  π(s) ← the actions a with the largest R(s,a) + γ Σ P(s'|s,a) U(s')
"""

import numpy as np

from rl_core.learning.planner import WholeTablePlanner
from rl_core.settings import Setting

START = Setting(
    "start", "random", "The first policy: random, or the world's own", choices=("random", "given")
)


class PolicyIteration(WholeTablePlanner):
    """Evaluates its policy exactly and improves it, until nothing improves."""

    title = "Policy iteration"
    settings = (START,)
    takes_initial = False
    start: str

    def prepare(self) -> None:
        """π marks the actions that it takes, each as likely as the others."""
        self.pi = self.pi > 0 if self.start == "given" else np.ones_like(self.r, dtype=bool)

    def sweep(self) -> bool:
        self.u = self.solve(self.pi)  # evaluation
        improved = self.greedy()  # improvement
        policy_is_stable = np.array_equal(improved, self.pi)
        self.pi = improved
        return policy_is_stable
