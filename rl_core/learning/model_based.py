"""What the two ADP learners start with, and how the Bellman backup explains them."""

from dataclasses import replace

import numpy as np

from rl_core.arrays import Floats, best_of
from rl_core.learning.backups import backup
from rl_core.learning.explanation import Explanation, Update
from rl_core.learning.exploration import BY_TRIES, ActiveLearner, exploration_function, with_bonus
from rl_core.learning.learned_model import CountedChances, KnownChances, LearnedModel
from rl_core.learning.learner import CellKnowledge, Estimates
from rl_core.learning.ops import Each
from rl_core.learning.passive import PassiveLearner, policy_followed
from rl_core.worlds.world import World

RESTART_EVERY = 100
MAX_FRESH_SWEEPS = 400


class PassiveModelLearner(PassiveLearner):
    """Has the chances `m`, which its setting `model` says are known or learned."""

    solves, takes_initial = True, False
    model: str

    def make_tables(self) -> None:
        super().make_tables()
        self.n, self.earned = self.by_state(), self.by_state()
        self.m: Each = CountedChances(self.setup) if self.model == "learned" else self._known()

    def _known(self) -> KnownChances:
        return KnownChances(self.setup, policy_followed(self).astype(float))

    def move_to(self, world: World) -> None:
        was_exit = self.setup.world.model.is_exit
        super().move_to(world)
        for s in np.flatnonzero(was_exit & ~world.model.is_exit).tolist():
            self.forget_cell(s)
        if self.model == "known":
            self.m = self._known()

    def forget_cell(self, s: int) -> None:
        self.n[s] = self.earned[s] = 0.0
        if self.model == "learned":
            self.m.forget(s)

    def meet_exit(self, s: Each, utility: Each) -> None:
        """An exit is a cell that pays its utility, and leads nowhere."""
        self.earned[s] = utility

    def utilities(self) -> Floats:
        raise NotImplementedError

    def read_estimates(self) -> Estimates:
        return replace(super().read_estimates(), u=self.utilities())

    def read_cell(self, s: int) -> CellKnowledge:
        reward = self.earned[s] / max(self.n[s], 1)
        is_counted = self.model == "learned"
        return CellKnowledge(None, np.array([reward]), [self.m.row(s)], is_counted=is_counted)

    def read_variant(self) -> str:
        return f"{self.model} model"

    def read_backup(self, s: int, u: Floats) -> Explanation:
        model, reward = self.setup.world.model, self.earned[s] / self.n[s]
        rule = f"R + γ Σ M U(s'), solved for all cells with the {self.read_variant()}"
        update = backup(model, s, rule, reward, self.m.row(s), u, ("M", "U"))
        if self.model == "learned" and self.m.is_trapped(s) and reward:
            note = f"No way out of this loop is known yet, so {update.target} stays at 0."
            return Explanation(note=note)
        return Explanation((update,))


class ActiveModelLearner(ActiveLearner):
    """Has a learned model `m`, and arrays `u[s]` and `q[a, s]` for planning in it."""

    solves = True
    sweeps: int

    def make_tables(self) -> None:
        super().make_tables()
        self.max = np.maximum.reduce  # over the actions
        self.m, array = LearnedModel(self.setup), self.setup.ops.array
        self.u, self.q = array(self.n_states), array(self.n_actions, self.n_states)
        if self.explore == "optimistic":
            self.u[:] = self.q[:] = self.r_plus

    def start_from(self, u: Floats) -> None:
        super().start_from(u)
        if self.explore != "optimistic":
            self.q[:] = self.m.reward[:] = self.u

    def move_to(self, world: World) -> None:
        differs = self.setup.world.model.is_exit != world.model.is_exit
        self.m.outdated ^= set(np.flatnonzero(differs).tolist())
        super().move_to(world)

    def forget_cell(self, s: int) -> None:
        """Its model does that, when it finds the exit."""

    def meet_exit(self, s: Each, utility: Each) -> None:
        self.m.add_exit(s, utility)
        self.u[s] = utility

    def f(self, u: Floats, n: Floats) -> Floats:
        """The exploration function, for a whole table."""
        values: Floats = exploration_function(self, u, n)
        return values

    def sweep(self, m: LearnedModel, u: Floats) -> tuple[Floats, Floats]:
        """The next Q and U."""
        raise NotImplementedError

    def drop_stale_values(self, s: Each, a: Each, r: Each) -> None:
        """At discount 1 a loop that costs nothing keeps any value alive, so plan afresh from 0."""
        if self.gamma < 1 or not self.setup.ops.any(is_free := r == 0):
            return
        n = np.minimum(self.m.tries[a, s], 2**53 - 1)  # an exit's are infinite, and have no %
        runs = (
            np.extract(is_free & ((n == self.n_e) | (n % RESTART_EVERY == 0)), s) // self.n_states
        )
        if len(runs):
            states = (runs[:, None] * self.n_states + np.arange(self.n_states)).ravel()
            m, u = self.m.part(states), np.zeros(len(states))
            for sweeps in range(1, MAX_FRESH_SWEEPS + 1):
                before, u = u, self.sweep(m, u)[1]
                if sweeps % 8 == 0 and np.array_equal(before, u):
                    break
            self.u[states] = u

    def read_action_values(self, s: Each) -> Each:
        return self.setup.ops.column(self.q, s)

    def read_estimates(self) -> Estimates:
        q, is_optimist = np.array(self.q).T, self.explore == "optimistic"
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
        arrow, n, here = model.arrow(a), m.tries[a, s], f"U{'+' * is_optimist}{model.name(s)}"
        value = "f( R + γ Σ M U+(s'), N )" if is_optimist else "R + γ Σ M U(s')"
        rule = f"max over a of  {value}, by {arrow}"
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
