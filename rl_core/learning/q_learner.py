"""What Q-learning and its relatives share: a table of action values, and how it is nudged."""

from functools import reduce
from operator import add, mul

import numpy as np

from rl_core.arrays import TIE, Floats
from rl_core.learning.explanation import Explanation, Update
from rl_core.learning.exploration import ActiveLearner, exploration_settings
from rl_core.learning.ops import Each
from rl_core.learning.step_size import ALPHA, StepSize


class QLearner(ActiveLearner):
    """Keeps Q(s,a) in `q[s][a]`. Every action of an exit holds the exit's utility."""

    settings = (ALPHA, *exploration_settings("epsilon"))
    alpha: StepSize

    def _allocate(self) -> None:
        super()._allocate()
        self.q, self.n = self.ops.rows(self.n_states), self.ops.rows(self.n_states)
        self.last: tuple[Each, ...] = ()

    def start_from(self, u: Floats) -> None:
        for s, utility in enumerate(u.tolist() * self.ops.runs):
            self.meet_exit(s, utility)

    def meet_exit(self, s: Each, utility: Each) -> None:
        self.q[s] = [utility] * self.n_actions

    def action_values(self, s: Each) -> Each:
        return list(map(self.f, self.q[s], self.n[s])) if self.is_optimist else [*self.q[s]]

    def expected_value(self, s: Each) -> Each:
        """Q(s,a), averaged over the actions as this learner would choose them."""
        q, looks = list(self.q[s]), self.action_values(s)
        good_enough = self.ops.max(looks) - TIE
        best = [look >= good_enough for look in looks]
        # Not `sum`: from Python 3.12 it rounds floats differently from arrays.
        greedy = reduce(add, map(mul, best, q)) / sum(best)
        return greedy + self.chance_of_random * (reduce(add, q) / self.n_actions - greedy)

    def update(self, s: Each, a: Each, r: Each, next_value: Each, count: float = 1.0) -> None:
        """Q(s,a) ← Q(s,a) + α(N(s,a)) [ r + γ next_value - Q(s,a) ]"""
        q, n = self.q[s], self.n[s]
        n[a] = tries = n[a] + count
        old, alpha = q[a], self.alpha(tries)
        q[a] = new = old + alpha * (r + self.gamma * next_value - old)
        self.last = s, a, old, alpha, r, next_value, new

    def q_values(self) -> Floats:
        q, optimistic = self.ops.whole(self.q), self.optimistic()
        return np.asfortranarray(q if optimistic is None else np.where(optimistic, self.r_plus, q))

    def tries(self) -> Floats:
        return self.ops.whole(self.n)

    def utilities(self) -> Floats:
        u: Floats = self.q_values().max(axis=1)
        return u

    def describe(self, next_value: str, record: tuple[Each, ...] = ()) -> Update:
        """An `update`, by default the last, with this name for its `next_value`."""
        s, a, old, alpha, r, value, new = record or self.last
        pair = f"Q({self.model.name(s)},{self.model.arrow(a)})"
        rule = f"{pair} + α [ r + γ {next_value} - {pair} ]"
        numbers = (old, alpha, r, self.gamma, value, old)
        return Update(pair, rule, "{} + {} [ {} + {}×{} - {} ]", numbers, new)

    def explain(self, u: Floats) -> Explanation:
        return Explanation((self.describe("next"),) if self.last else ())
