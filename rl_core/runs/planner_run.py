"""A planner's sweeps, behind the same interface as trials."""

import copy

import numpy as np

from rl_core.arrays import Floats, Ints, best_of
from rl_core.explain.rehearsal import Rehearsal
from rl_core.learners.parts.explanation import Explanation, changed
from rl_core.learners.parts.learner import Estimates
from rl_core.learners.parts.planner import Planner, WholeTablePlanner
from rl_core.runs.learner_spec import LearnerSpec
from rl_core.runs.run import NO_LIMIT, Run
from rl_core.worlds.world import World

CONVERGED = 1e-10
MOST_RECORDED_STATES = 400
"""Explaining one cell means recording a whole sweep, which is too slow in a larger world."""


class PlanRun(Run):
    """A sweep is worked out whole, and then shown a cell at a time."""

    unit = "sweep"
    learner: Planner

    def __init__(self, world: World, spec: LearnerSpec, seed: int, initial: Floats | None) -> None:
        super().__init__(world, spec, seed, initial)
        with spec.guard():
            self._old_u = self._new_u = self.learner.read_utilities()
            self._old_policy = self._new_policy = self.learner.read_policy()
        self._is_done = False
        self._before_sweep: Planner | None = None
        self._rehearsal: Rehearsal | None = None

    @property
    def ended(self) -> str:
        if self.will_change:
            return ""
        if self.converged:
            return "Converged: another sweep would change nothing."
        return "Stopped: its sweep says that it is done." if self._is_done and not self.move else ""

    @property
    def converged(self) -> bool:
        return self._is_done and not self.move and (self.learner.solves or self._stays_put())

    def _begin_in_a_new_world(self) -> None:
        self._is_done = False
        self._old_u = self._new_u = self.learner.read_utilities()
        self._old_policy = self._new_policy = self.learner.read_policy()

    def _stays_put(self) -> bool:
        return bool(abs(self._new_u - self._old_u).max() < CONVERGED)

    def estimates(self) -> Estimates:
        model, swept = self.world.model, self.move or self.world.model.n_states
        u = np.concatenate([self._new_u[:swept], self._old_u[swept:]])
        if self._old_policy is not None and self._new_policy is not None:
            return Estimates(
                u, np.concatenate([self._new_policy[:swept], self._old_policy[swept:]])
            )
        if not isinstance(self.learner, WholeTablePlanner):
            worth = np.where(model.is_exit, model.exit_utility, u)
        else:  # in mid-sweep, a cell's arrow is the action that its update chose
            worth = self.learner.seen_by(self.s) if self.move else u
        return Estimates(u, best_of(model.averaged.look_ahead(worth)))

    def visits(self) -> Ints:
        return self.trials + (np.arange(self.world.model.n_states) < self.move)

    def _advance(self, until_trial: int, moves: int, stride: int) -> None:
        size, moves = self.world.model.n_states, stride
        while moves and self.trials < until_trial and not self.ended:
            if self.move == 0:
                self._sweep()
            count = min(moves, size - self.move)
            self.s, self.moves, moves = self.move + count - 1, self.moves + count, moves - count
            self.move = (self.move + count) % size
            if self.move == 0:
                self.trials, self.last_length = self.trials + 1, size

    def _sweep(self) -> None:
        learner, small = self.learner, self.world.model.n_states <= MOST_RECORDED_STATES
        self._before_sweep = self._rehearsal = None
        if self.explaining and small and not learner.solves:
            self._before_sweep = copy.deepcopy(learner, learner.setup.ops.copies())
        verdict = learner.sweep()
        self._old_u, self._new_u = self._new_u, learner.read_utilities()
        self._old_policy, self._new_policy = self._new_policy, learner.read_policy()
        self._is_done = bool(verdict) if isinstance(verdict, bool | np.bool_) else self._stays_put()

    def _explain(self) -> Explanation:
        model, s = self.world.model, self.s
        if self.learner.solves:
            return self._backup(s, self._old_u.item(s))
        if model.is_exit[s]:
            return Explanation(note="An exit's utility comes with the last reward.")
        updates = self._recorded().updates if model.n_states <= MOST_RECORDED_STATES else ()
        unfollowed = changed(model.entry("U", s), s, self._old_u[s], self._new_u[s])
        return Explanation(tuple(u for u in updates if u.written == s) or (unfollowed,))

    def _recorded(self) -> Explanation:
        """The explanation of the whole of the present sweep."""
        if self._rehearsal is None:
            self.explaining, before = self.explaining or NO_LIMIT, self._before_sweep
            if before is None:
                again = self.afresh()
                again.advance(self.trials - (self.move == 0)).take_change()
                before = again.learner
            self._rehearsal = Rehearsal(before, type(before).sweep, NO_LIMIT, trusted=False)
            self._rehearsal.check_result(self.learner)
        return self._rehearsal.explanation
