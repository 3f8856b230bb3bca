"""What Q-learning and its relatives share: a table of action values, and how it is nudged."""

import numpy as np

from rl_core.arrays import TIE, Floats
from rl_core.learners.explanation import Explanation, Update
from rl_core.learners.exploration import ActiveLearner, exploration_settings
from rl_core.learners.ops import Each
from rl_core.learners.step_size import ALPHA, StepSize


class QLearner(ActiveLearner):
    """Keeps Q(s,a) in `q[s * n_actions + a]`. Every action of an exit holds its utility."""

    settings = (ALPHA, *exploration_settings("epsilon"))
    alpha: StepSize

    def _allocate(self) -> None:
        super()._allocate()
        self.q = self.ops.table(self.n_states * self.n_actions)
        self.n = self.ops.table(self.n_states * self.n_actions)
        self.last: tuple[Each, ...] = ()

    def start_from(self, u: Floats) -> None:
        self.q[:] = np.tile(np.repeat(u, self.n_actions), self.ops.runs).tolist()

    def meet_exit(self, s: Each, utility: Each) -> None:
        first = s * self.n_actions
        for a in range(self.n_actions):
            self.q[first + a] = utility

    def action_values(self, s: Each) -> Each:
        values = self.ops.row(self.q, s)
        if self.is_optimist:
            return [self.f(*pair) for pair in zip(values, self.ops.row(self.n, s), strict=True)]
        return values

    def best_value(self, s: Each) -> Each:
        """max over a of Q(s,a)"""
        return self.ops.max(self.ops.row(self.q, s))

    def expected_value(self, s: Each) -> Each:
        """Q(s,a), averaged over the actions as this learner would choose them."""
        q, looks = self.ops.row(self.q, s), self.action_values(s)
        good_enough = self.ops.max(looks) - TIE
        best = [look >= good_enough for look in looks]
        greedy = sum(b * value for b, value in zip(best, q, strict=True)) / sum(best)
        return greedy + self.chance_of_random * (sum(q) / self.n_actions - greedy)

    def update(self, s: Each, a: Each, r: Each, next_value: Each, real: bool = True) -> None:
        """Q(s,a) ← Q(s,a) + α(N(s,a)) [ r + γ next_value - Q(s,a) ]"""
        sa = s * self.n_actions + a
        self.n[sa] = n = self.n[sa] + real
        old, alpha = self.q[sa], self.alpha(n)
        self.q[sa] = new = old + alpha * (r + self.gamma * next_value - old)
        self.last = s, a, old, alpha, r, next_value, new

    def q_values(self) -> Floats:
        q = np.array(self.q, dtype=float).reshape(-1, self.n_actions)
        optimistic = self.optimistic()
        return np.asfortranarray(q if optimistic is None else np.where(optimistic, self.r_plus, q))

    def tries(self) -> Floats:
        return np.array(self.n, dtype=float).reshape(-1, self.n_actions)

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
