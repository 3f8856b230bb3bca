"""Learners that follow the world's policy, and estimate its utilities."""

import numpy as np

from rl_core.arrays import Bools
from rl_core.exact.solution import evaluate, solve
from rl_core.learning import die
from rl_core.learning.learner import Estimates, Learner, as_array
from rl_core.learning.ops import Each


class PassiveLearner(Learner):
    """Follows the world's policy, and keeps its estimates in `u[s]`."""

    passive = True

    def make_tables(self) -> None:
        super().make_tables()
        ops, picks = self.setup.ops, die.picks(self.n_actions)
        sets, which = np.unique(die.as_bits(policy_followed(self)), return_inverse=True)
        self.__picks = ops.constant(picks[sets], by_run=False)
        self.__first_pick = ops.constant(which * picks.shape[1])

    def act(self, s: Each, coin: Each, die: Each) -> Each:
        return self.__picks[self.__first_pick[s] + die]

    def read_estimates(self) -> Estimates:
        policy = np.tile(policy_followed(self), (self.setup.ops.runs, 1))
        return Estimates(as_array(self.u, "u", len(policy)), policy)

    def read_reason(self, s: int, a: int, coin: float) -> str:
        return "Optimal policy" if self.knows_the_answer else "Given policy"


def policy_followed(learner: Learner) -> Bools:
    return (solve if learner.knows_the_answer else evaluate)(learner.setup.world).best
