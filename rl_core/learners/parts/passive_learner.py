"""Learners that follow the world's policy, and estimate its utilities."""

import numpy as np

from rl_core.arrays import Bools
from rl_core.learners.parts.learner import Estimates, Learner
from rl_core.learners.parts.ops import Each, as_bits, picks
from rl_core.learners.parts.state_tables import as_array
from rl_core.solver.solution import evaluate, solve
from rl_core.worlds.world import World


class PassiveLearner(Learner):
    """Follows the world's policy, and keeps its estimates in `u[s]`."""

    passive = True

    def make_tables(self) -> None:
        super().make_tables()
        self.__take_up_the_policy()

    def move_to(self, world: World) -> None:
        super().move_to(world)
        self.__take_up_the_policy()

    def __take_up_the_policy(self) -> None:
        ops = self.setup.ops
        self.__policy = np.tile(policy := policy_followed(self), (ops.runs, 1))
        ops.constants.append(self.__policy)
        self.__pick = ops.shared_rows(picks(self.n_actions), as_bits(policy))

    def act(self, s: Each, coin: Each, die: Each) -> Each:
        return self.__pick[s][die]

    def read_estimates(self) -> Estimates:
        return Estimates(as_array(self.u, "u", len(self.__policy)), self.__policy)

    def read_reason(self, s: int, a: int, coin: float) -> str:
        return "Optimal policy" if self.knows_the_answer else "Given policy"


def policy_followed(learner: Learner) -> Bools:
    best = (solve if learner.knows_the_answer else evaluate)(learner.setup.world).best
    # With learned exits, add a row for the end state, where any action will do.
    return best if learner.setup.model.end < 0 else np.vstack([best, np.ones_like(best[:1])])
