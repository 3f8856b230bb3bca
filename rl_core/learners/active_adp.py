"""Active adaptive dynamic programming, with an exploration function f (Russell & Norvig).

U(s) ← max over a of f( R(s,a) + γ Σ M(s,a,s') U(s'), N(s,a) )
where f(u, n) is R+ while n < Ne, and u after that; or with explore=bonus, u + k/(n+1)

It differs from the book in two ways. After each move it makes a few sweeps from the last U, and
does not solve to the end. And at discount 1 it now and then plans afresh: see `plan_afresh_if_due`.
"""

import numpy as np

from rl_core.arrays import Floats, best_of
from rl_core.learners.parts import about
from rl_core.learners.parts.explanation import Explanation, Update, backup
from rl_core.learners.parts.exploration import (
    BY_TRIES,
    exploration_function,
    exploration_settings,
    with_bonus,
)
from rl_core.learners.parts.learned_model import LearnedModel
from rl_core.learners.parts.learner import CellKnowledge, Estimates
from rl_core.learners.parts.ops import Each
from rl_core.learners.parts.q_learner import QLearner
from rl_core.settings import Setting
from rl_core.worlds.world import World

SWEEPS = Setting("sweeps", 2, "Sweeps of value iteration after each move", 1, 1000, 1, whole=True)
RESTART_EVERY, MAX_FRESH_SWEEPS = 100, 400


class ActiveADP(QLearner):
    """Counts where each action leads, and plans in that model after every move."""

    title, family = "Active ADP", about.LEARNED_MODEL
    settings = (*exploration_settings("optimistic"), SWEEPS)
    check = "its values depend on how far it plans after a move, which the books leave open"
    alpha = None  # type: ignore[assignment]  # a model needs no step size
    solves = batches = True
    bonus_in_target = "k"
    sweeps: int
    act = QLearner.act_by_values

    def make_tables(self) -> None:
        """A learned model `m`, and arrays `u[s]` and `q[a, s]` for planning in it."""
        self.begin_exploring()
        self.max = np.maximum.reduce  # over the actions
        self.m, array = LearnedModel(self.setup), self.setup.ops.array
        self.u, self.q = array(self.n_states), array(self.n_actions, self.n_states)
        if self.explore == "optimistic":
            self.u[:] = self.q[:] = self.r_plus

    def learn(self, s: Each, a: Each, r: Each, s2: Each) -> None:
        self.m.count(s, a, r, s2)
        self.plan_afresh_if_due(s, a, r)
        u = self.u
        for _ in range(self.sweeps):
            q, u = self.sweep(self.m, u)
        self.q[:], self.u[:] = q, u

    def sweep(self, m: LearnedModel, u: Floats) -> tuple[Floats, Floats]:
        """For every action and state at once."""
        q = self.f(m.reward + self.gamma * m.expected(u), m.tries)
        return q, self.max(q)

    def f(self, u: Floats, n: Floats) -> Floats:
        """The exploration function, for a whole table."""
        values: Floats = exploration_function(self, u, n)
        return values

    def meet_exit(self, s: Each, utility: Each) -> None:
        self.m.add_exit(s, utility)
        self.u[s] = utility

    def plan_afresh_if_due(self, s: Each, a: Each, r: Each) -> None:
        """At discount 1, a loop of moves that pay 0 keeps any value alive, even an outdated R+. So
        when such a move stops being optimistic, and at every hundredth try, U starts again at 0."""
        if self.gamma < 1 or not self.setup.ops.any(is_free := r == 0):
            return
        n = np.minimum(self.m.tries[a, s], 2**53 - 1)  # an exit's tries are inf, and inf % n is NaN
        if self.setup.ops.any(is_due := is_free & ((n == self.n_e) | (n % RESTART_EVERY == 0))):
            runs = np.extract(is_due, s) // self.n_states
            states = (runs[:, None] * self.n_states + np.arange(self.n_states)).ravel()
            m, u = self.m.part(states), np.zeros(len(states))
            for sweeps in range(1, MAX_FRESH_SWEEPS + 1):
                before, u = u, self.sweep(m, u)[1]
                if sweeps % 8 == 0 and np.array_equal(before, u):
                    break
            self.u[states] = u

    def start_from(self, u: Floats) -> None:
        self.u[:] = np.tile(u, self.setup.ops.runs)
        if self.explore != "optimistic":
            self.q[:] = self.m.reward[:] = self.u

    # When the world changes.

    def move_to(self, world: World) -> None:
        differs = self.setup.world.model.is_exit != world.model.is_exit
        self.m.outdated ^= set(np.flatnonzero(differs).tolist())
        super().move_to(world)

    def forget_cell(self, s: int) -> None:
        """Nothing to do: the model resets the cell's counts when the agent next comes there."""

    # How it is shown.

    def read_action_values(self, s: Each) -> Each:
        return self.setup.ops.column(self.q, s)

    def read_q(self) -> Floats:
        return np.array(self.q).T

    def read_estimates(self) -> Estimates:
        q, is_optimist = self.read_q(), self.explore == "optimistic"
        optimistic = self._still_optimistic(self.m.tries.T) if is_optimist else None
        return Estimates(np.array(self.u), best_of(q), q, optimistic)

    def read_cell(self, s: int) -> CellKnowledge:
        m = self.m
        chances = [m.successors.by_next_state(s, row) for row in m.chances[:, :, s].T]
        return CellKnowledge(m.tries[:, s].copy(), m.reward[:, s].copy(), chances, is_counted=True)

    def read_cost(self) -> int:
        return self.sweeps * super().read_cost()

    def read_backup(self, s: int, u: Floats) -> Explanation:
        model, m, is_optimist = self.setup.world.model, self.m, self.explore in BY_TRIES
        a = int(self.q[:, s].argmax())
        arrow, n, here = model.arrow(a, s), m.tries[a, s], model.entry("U" + "+" * is_optimist, s)
        value = "f( R + γ Σ M U+(s'), N )" if is_optimist else "R + γ Σ M U(s')"
        rule = f"max over a of  {value}, by {arrow}"
        arrow = arrow.replace("{", "{{").replace("}", "}}")  # in a working, {} is a number
        if self.explore == "optimistic" and n < self.n_e:
            working = f"R+, as {arrow} has had {{}} of its {{}} tries"
            return Explanation((Update(here, rule, working, (n, self.n_e), self.r_plus, s),))
        if n == 0:
            untried = float(self.f(m.reward[a, s], n))
            return Explanation(
                (Update(here, rule, f"what untried {arrow} starts at", (), untried, s),)
            )
        next_u = dict(zip(m.successors.graph.dest[s].tolist(), m.last_u[:, s], strict=True))
        chances = m.successors.by_next_state(s, m.chances[:, a, s])
        update = backup(
            model, s, rule, m.reward[a, s], chances, next_u, ("M", "U+" if is_optimist else "U")
        )
        if self.explore == "bonus":
            update = with_bonus(update, self.k, n)
        return Explanation((update,))
