"""What Q-learning and its relatives start with: a table of action values, and a way to explore."""

from dataclasses import replace
from itertools import repeat

import numpy as np

from rl_core.arrays import TIE, Bools, Floats, best_of
from rl_core.learners.parts.exploration import (
    BY_TRIES,
    K,
    chance_of_random,
    default_r_plus,
    drawn,
    exploration_function,
    exploration_settings,
    softmax,
)
from rl_core.learners.parts.learner import (
    CellKnowledge,
    Estimates,
    Learner,
    check_that_kept,
    has_own_act,
    is_property,
)
from rl_core.learners.parts.ops import Each, Table
from rl_core.learners.parts.state_tables import as_array, row_in
from rl_core.learners.parts.step_size import ALPHA, Schedule, StepSize, step_size_in
from rl_core.numbers import brief


class QLearner(Learner):
    """Keeps Q(s,a) in `q[s][a]`, and has `n[s][a]` for counting tries.

    It chooses its own actions by their values, and reads its settings afresh for each move.
    """

    # k is larger than in active ADP: here the bonus is not backed up, and only sways the choice.
    settings = (ALPHA, *exploration_settings("epsilon"), replace(K, default=10))
    alpha: StepSize
    explore: str
    epsilon: float
    r_plus: Each
    n_e: int
    temperature: float
    k: float
    epsilon_schedule: Schedule | None = None
    q: Table
    n: Table

    def make_tables(self) -> None:
        self.begin_exploring()
        if not is_property(self, "q"):
            self.q = self.by_action()
        if not hasattr(self, "n"):  # a student's setting may have taken the name
            self.n = self.by_action()

    def begin_exploring(self) -> None:
        self.choose_among, self.chances_among = self.setup.ops.choose, self.setup.ops.chances
        if self.explore == "optimistic" and self.r_plus == "auto":
            self.r_plus = default_r_plus(self.setup.world)
        if isinstance(schedule := step_size_in(getattr(self, "epsilon", None)), Schedule):
            self.epsilon_schedule, self.epsilon = schedule, schedule(1)

    def start_from(self, u: Floats) -> None:
        """`u` is by state, or else it is Q, as [state, action]."""
        check_that_kept(self, "q")
        q = np.broadcast_to(u.reshape(len(u), -1), (len(u), self.n_actions))
        if self.setup.ops.is_large:
            self.q.overwrite(q)
            return
        for s, row in enumerate(q.tolist() * self.setup.ops.runs):
            self.q[s] = row[:]

    def act(self, s: Each, coin: Each, die: Each) -> Each:
        q = self.q
        # A short cut, for speed. A plain dict may lack the row.
        if self.explore == "epsilon" and type(q) is not dict and type(row := q[s]) is list:
            return self.choose_among(row, coin < self.epsilon, die)
        return self.act_by_values(s, coin, die)

    def act_by_values(self, s: Each, coin: Each, die: Each) -> Each:
        if self.explore == "softmax":
            return drawn(softmax(self.read_action_values(s), self.temperature), coin)
        return self.choose_among(self.read_action_values(s), coin < chance_of_random(self), die)

    def pi(self, s: Each) -> Each:
        """π(a|s): the chance that `act` takes each action."""
        q = self.q
        if self.explore == "epsilon" and type(q) is not dict and type(row := q[s]) is list:
            return self.chances_among(row, self.epsilon)
        values = self.read_action_values(s)
        if self.explore == "softmax":
            return softmax(values, self.temperature)
        return self.chances_among(values, chance_of_random(self))

    def read_action_values(self, s: Each) -> Each:
        """What each action in `s` looks worth, optimism or bonus included."""
        values = row_in(self.q, s, self.n_actions)
        if self.explore not in BY_TRIES:
            return values
        tries = row_in(self.__tries(), s, self.n_actions)
        return [*map(exploration_function, repeat(self), values, tries)]

    def __tries(self) -> Table:
        if type(self.n) in (int, float):
            raise TypeError(
                f"explore={self.explore} counts tries in self.n[s][a], so that name is taken"
            )
        return self.n

    def read_q(self) -> Floats:
        """[state, action]: the table that its updates read, with no optimism added."""
        return self.__whole(self.q, "q")

    def read_estimates(self) -> Estimates:
        q, optimistic = self.read_q(), None
        if self.explore == "optimistic":
            optimistic = self._still_optimistic(self.__whole(self.__tries(), "n"))
            q = np.where(optimistic, self.r_plus, q)
        q = np.asfortranarray(q)
        return Estimates(q.max(axis=1), best_of(q), q, optimistic)

    def read_cell(self, s: int) -> CellKnowledge:
        is_counted, worth = self.setup.ops.made(self.n), None
        if self.on_policy is not None:
            row = row_in(self.q, s, self.n_actions)
            worth = self.dot(QLearner.pi(self, s), row) if self.on_policy else max(row)
        return CellKnowledge(np.array(self.n[s]) if is_counted else None, worth=worth)

    def _still_optimistic(self, tries: Floats) -> Bools:
        floor = ~np.tile(self.setup.model.is_exit, self.setup.ops.runs)
        return (tries < self.n_e) & floor[:, None]

    def read_variant(self) -> str:
        if has_own_act(type(self)):
            return ""
        if self.explore == "optimistic":
            return f"optimistic: R+ {brief(self.r_plus)}, Ne {self.n_e}"
        if self.explore == "softmax":
            return f"softmax: τ {self.temperature:.3g}"
        if self.explore == "bonus":
            return f"bonus: k {self.k:g}"
        if self.explore != "epsilon":
            return self.explore
        schedule = f"{self.epsilon_schedule}, now " if self.epsilon_schedule else ""
        return f"ε {schedule}{self.epsilon:.3g}"

    def read_reason(self, s: int, a: int, coin: float) -> str:
        if coin < chance_of_random(self):
            return "At random" if self.explore == "random" else "Exploring (ε)"
        values = list(self.read_action_values(s))
        if self.explore == "softmax":
            return f"By chance ({softmax(values, self.temperature)[a]:.0%})"
        if self.explore == "optimistic" and values[a] == self.r_plus:
            return "Optimistic (R+)"
        ties = sum(value >= values[a] - TIE for value in values)
        best = "Best with bonus" if self.explore == "bonus" else "Best"
        return f"Tie of {ties}" if ties > 1 else f"{best} ({brief(values[a])})"

    def __whole(self, table: Table, name: str) -> Floats:
        ops, model = self.setup.ops, self.setup.model
        if ops.made(table):
            return ops.whole(table)
        return as_array(table, name, model.n_states, model.n_actions)
