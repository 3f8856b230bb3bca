"""The agent that needs no learning.

U(s) = max over a of R(s,a) + γ Σ P(s'|s,a) U(s'), solved exactly before the first move
"""

import numpy as np

from rl_core.arrays import Floats
from rl_core.learners.parts import about
from rl_core.learners.parts.explanation import Explanation, best_backup
from rl_core.learners.parts.learner import Estimates
from rl_core.learners.parts.passive_learner import PassiveLearner
from rl_core.solver.solution import solve


class Optimal(PassiveLearner):
    """Knows the world, and follows the exact policy."""

    title, family = "Optimal", about.OTHERS
    check = "it is given the answer, and learns nothing"
    passive = False  # it acts like a passive learner, but is judged against the optimum
    knows_the_answer = solves = batches = True
    takes_initial = False

    def read_estimates(self) -> Estimates:
        truth, runs = solve(self.setup.world), (self.setup.ops.runs, 1)
        return Estimates(
            np.tile(truth.u, runs[0]), np.tile(truth.best, runs), np.tile(truth.q, runs)
        )

    def read_backup(self, s: int, u: Floats) -> Explanation:
        truth = solve(self.setup.world)
        return Explanation((best_backup(truth.model, s, u, int(truth.best[s].argmax())),))

    def read_cost(self) -> int:
        return 0
