"""The agent that needs no learning."""

import numpy as np

from rl_core.arrays import Bools, Floats
from rl_core.exact.solution import solve
from rl_core.learning.explanation import Explanation, true_backup
from rl_core.learning.learner import PassiveLearner
from rl_core.learning.ops import Each


class Optimal(PassiveLearner):
    """Knows the world, and follows the exact policy."""

    title = "Optimal"
    passive = False  # it acts like a passive learner, but is judged against the optimum
    knows_the_answer = True
    takes_initial = False
    batches = True

    def _policy_to_follow(self) -> Bools:
        return solve(self.world).best

    def learn(self, s: Each, a: Each, r: Each, s2: Each) -> None:
        self.last = s

    def utilities(self) -> Floats:
        return np.tile(solve(self.world).u, self.ops.runs)

    def q_values(self) -> Floats:
        return np.tile(solve(self.world).q, (self.ops.runs, 1))

    def solved_a_move(self) -> int:
        return 0

    def why(self, a: int) -> str:
        return "Optimal policy"

    def explain(self, u: Floats) -> Explanation:
        s, truth = int(self.last), solve(self.world)
        best = np.eye(self.n_actions)[truth.best[s].argmax()]
        rule = "max over a of  R + γ Σ P(s'|s,a) U(s')"
        return Explanation((true_backup(self.model, s, best, truth.u, rule, truth.u[s]),))
