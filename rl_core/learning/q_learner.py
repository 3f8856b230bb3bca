"""What Q-learning and its relatives start with: a table of action values, and a way to explore."""

from dataclasses import replace
from itertools import repeat
from typing import ClassVar

import numpy as np

from rl_core.arrays import Floats, best_of
from rl_core.learning.exploration import (
    BY_TRIES,
    ActiveLearner,
    K,
    chance_of_random,
    exploration_function,
    exploration_settings,
)
from rl_core.learning.learner import (
    CellKnowledge,
    Estimates,
    as_array,
    check_that_kept,
    is_property,
)
from rl_core.learning.ops import Each, Table
from rl_core.learning.softmax import softmax
from rl_core.learning.step_size import ALPHA, StepSize


class QLearner(ActiveLearner):
    """Keeps Q(s,a) in `q[s][a]`, and has `n[s][a]` for counting tries."""

    # Here a bonus sways only the choice, and does not add up along a path. So it must be larger.
    settings = (ALPHA, *exploration_settings("epsilon"), replace(K, default=10))
    on_policy: ClassVar[bool | None] = None
    """Whether its target is what it would do next, or what is best. The inspector shows that."""
    alpha: StepSize
    n: Table

    def make_tables(self) -> None:
        super().make_tables()
        if not is_property(self, "q"):
            self.q = self.by_action()
        if not hasattr(self, "n"):
            self.n = self.by_action()

    def start_from(self, u: Floats) -> None:
        check_that_kept(self, "q")
        if self.setup.ops.is_large:
            self.q.overwrite(u[:, None])
            return
        for s, utility in enumerate(u.tolist() * self.setup.ops.runs):
            self.q[s] = [utility] * self.n_actions

    def act(self, s: Each, coin: Each, die: Each) -> Each:
        if self.explore == "epsilon":  # the usual case, two calls sooner
            return self.choose_among(self.q[s], coin < self.epsilon, die)
        return ActiveLearner.act(self, s, coin, die)

    def pi(self, s: Each) -> Each:
        """π(a|s): the chance that `act` takes each action."""
        if self.explore == "epsilon":
            return self.chances_among(self.q[s], self.epsilon)
        values = self.read_action_values(s)
        if self.explore == "softmax":
            return softmax(values, self.temperature)
        return self.chances_among(values, chance_of_random(self))

    def read_action_values(self, s: Each) -> Each:
        if self.explore not in BY_TRIES:
            return self.q[s]
        return [*map(exploration_function, repeat(self), self.q[s], self.__tries()[s])]

    def __tries(self) -> Table:
        if type(self.n) in (int, float):
            raise TypeError(
                f"explore={self.explore} counts tries in self.n[s][a], so that name is taken"
            )
        return self.n

    def read_estimates(self) -> Estimates:
        q, optimistic = self.__whole(self.q, "q"), None
        if self.explore == "optimistic":
            optimistic = self._still_optimistic(self.__whole(self.__tries(), "n"))
            q = np.where(optimistic, self.r_plus, q)
        q = np.asfortranarray(q)
        return Estimates(q.max(axis=1), best_of(q), q, optimistic)

    def read_cell(self, s: int) -> CellKnowledge:
        is_counted = any(self.n is table for table in self.setup.ops.tables)
        worth = None
        if self.on_policy is not None:
            worth = self.dot(QLearner.pi(self, s), self.q[s]) if self.on_policy else max(self.q[s])
        return CellKnowledge(np.array(self.n[s]) if is_counted else None, worth=worth)

    def __whole(self, table: Table, name: str) -> Floats:
        ops, model = self.setup.ops, self.setup.model
        if ops.made(table):
            return ops.whole(table)
        return as_array(table, name, model.n_states, model.n_actions)
