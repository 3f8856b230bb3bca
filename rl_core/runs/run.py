"""One learner in one world, stepped by move or by trial."""

import copy
import sys
from collections.abc import Mapping
from contextlib import nullcontext
from dataclasses import dataclass, replace
from operator import index
from typing import Self

import numpy as np

from rl_core.arrays import Floats, Ints
from rl_core.explain import probes
from rl_core.explain.acting import Habits, Tries
from rl_core.learners.parts.explanation import Explanation, changed, confirmed
from rl_core.learners.parts.learner import (
    CellKnowledge,
    Estimates,
    copy_memo,
    has_own_rule,
    new_exits,
)
from rl_core.learners.parts.ops import LARGE, Ops
from rl_core.learners.parts.own_views import Layer, layer_of
from rl_core.learners.parts.state_tables import as_array
from rl_core.plotting import PlotsAGrid
from rl_core.runs.learner_spec import LearnerSpec
from rl_core.runs.reading import Reading
from rl_core.side_effects import SharedLuck
from rl_core.solver.truth import Aim
from rl_core.worlds.world import World

NO_LIMIT = sys.maxsize
PATH_KEPT = 500
SOLVERS_MARGIN = 2e-6
"""The solver's utilities are right to 1e-6, so the two sides of an equation may differ by this."""


@dataclass(frozen=True)
class Move:
    s: int
    action: int | None
    """None in a given trial that names no actions."""
    outcome: int
    reward: float
    s2: int
    why: str
    leaves_exit: bool = False
    """Whether it is the move out of a learned exit. Then it has no action, and `s2` is `s`."""


class Run(PlotsAGrid):
    """What all runs share. `start` picks the kind."""

    unit = "trial"
    is_given = False
    has_a_limit = False
    """Whether it is a watched program's run, with a limit on moves such as Gymnasium's."""

    def __init__(self, world: World, spec: LearnerSpec, seed: int, initial: Floats | None) -> None:
        self.whole_world, self.spec, self.seed = world, spec, seed
        self.initial = spec.initial_in(world, initial)
        self.highest_start = 0.0 if self.initial is None else float(np.nanmax(self.initial))
        """The largest of its first estimates."""
        self.world = world
        """The world after the changes so far. `whole_world` is the one that the run began in."""
        self._changes_at = [change.after_trials for change in world.changes]
        self._changed_at_move = -1
        self._shared_luck = None if spec.is_built_in else SharedLuck(seed)
        # A student's tables are plain lists in every world.
        is_large = world.model.n_states > LARGE
        ops = Ops(world.model.n_actions, is_large=is_large and spec.is_built_in)
        with self._shared_luck.in_use() if self._shared_luck else nullcontext():
            self.learner = spec.build(world, ops, seed, initial)
        self.trials = 0
        """Trials finished."""
        self.move = 0
        """Moves made in the present trial."""
        self.moves = 0
        self.tries = Tries(world.model.n_states, world.model.n_actions, is_large)
        self.path: list[int] = []
        """This trial's latest ways (see `Model.lists`), or the last trial's until it has any."""
        self.s = 0
        """The state that the next move starts from."""
        self.last_return, self.last_length = float("nan"), 0
        self.total_return = 0.0
        """The sum of the returns of all the finished trials."""
        self.cut_off = 0
        """How many trials were cut off."""
        self.driven: Mapping[int, str] = {}
        """The actions that a person chose, by move number from 1."""
        self.explaining = 0
        """If not 0, each `advance` records its last move for `explain`, and gives that up after so
        many reads of a table."""
        self._reading: Reading | None = None

    @property
    def ended(self) -> str:
        """Why the run can go no further, or "" if it can."""
        return ""

    def advance(
        self, trials: int = NO_LIMIT, moves: int = NO_LIMIT, stride: int = NO_LIMIT
    ) -> Self:
        """Go on until so many more trials have ended or so many more moves are made.

        It pauses early after `stride` moves, and then does not record its last move.
        """
        if trials > 0 and moves > 0 and not self.ended:
            if self._reading:  # it is likely to be read again, so keep large tables quick to read
                self.learner.setup.ops.put_back()
            luck = self._shared_luck.in_use() if self._shared_luck else nullcontext()
            with self.spec.guard(), luck:
                self._advance_through_changes(self.trials + index(trials), index(moves), stride)
            del self.path[:-PATH_KEPT]
        return self

    def _advance_through_changes(self, until_trial: int, moves: int, stride: int) -> None:
        last, pause = self.moves + moves, self.moves + min(moves, stride)
        while self.trials < until_trial and self.moves < pause and not self.ended:
            self.take_change()
            self._drop_reading()
            self._advance(
                min([until_trial, *self._changes_at[:1]]), last - self.moves, pause - self.moves
            )

    @property
    def will_change(self) -> bool:
        return bool(self._changes_at)

    @property
    def has_just_changed(self) -> bool:
        return self._changed_at_move == self.moves

    def take_change(self) -> None:
        """Apply any change of the world that is due. Otherwise the next move applies it."""
        if self._changes_at[:1] == [self.trials]:
            self._changes_at, self._changed_at_move = self._changes_at[1:], self.moves
            before, self.world = self.world, self.whole_world.after(self.trials)
            self.path = []
            self._drop_reading()
            self.tries.change_world(self.trials, new_exits(before, self.world))
            with self.spec.guard():
                self.learner.move_to(self.world)
            self._begin_in_a_new_world()

    def _begin_in_a_new_world(self) -> None:
        raise NotImplementedError

    def step(self) -> Self:
        return self.advance(moves=1)

    def _advance(self, until_trial: int, moves: int, stride: int) -> None:
        raise NotImplementedError

    def estimates(self) -> Estimates:
        return self.learner.read_estimates().of_the_map(self.learner.setup)

    def read(self) -> Reading:
        """The learner's estimates now, with their error."""
        if self._reading is None:
            with self.spec.guard():
                self._reading = Reading(self)
        return self._reading

    def _drop_reading(self) -> None:
        if self._reading:
            self._reading.is_past, self._reading = True, None

    def afresh(self) -> Self:
        """The same run, at its beginning."""
        again = type(self)(self.whole_world, self.spec, self.seed, self.initial)
        again.driven = self.driven
        return again

    def replayed(self) -> "Run":
        """For a reading's shallow copy of a run: the run as it was, before its learner went on."""
        return self

    def visits(self) -> Ints:
        return np.asarray(self.tries.in_all().sum(axis=1))

    def habits(self) -> Habits:
        return Habits()

    def aim(self, now: bool = False, estimates: Estimates | None = None) -> Aim:
        """What the learner is trying to learn: in the end, or with its exploring as it is `now`."""
        return Aim(self.learner.passive)

    @property
    def on_policy(self) -> bool | None:
        """For a Q learner, whether its target is what it would do next, or what is best."""
        return None

    @property
    def mistakes(self) -> tuple[str, ...]:
        """The mistakes in its rule, if that has been read from a record."""
        return ()

    @property
    def has_a_grave_mistake(self) -> bool:
        """Whether a mistake spoils most of its updates, and not only those at a trial's end."""
        return False

    @property
    def aims_at_the_truth(self) -> bool:
        """False if it has its own rewards, or an unknown discount. Then only its arrows count."""
        return True

    def step_size_at(self, s: int, a: int) -> float:
        """NaN if it cannot be told."""
        return probes.step_size_at(self.learner, self.spec, s, a)

    @property
    def has_met_no_reward(self) -> bool:
        return False

    def knowledge_of(self, s: int) -> CellKnowledge:
        """What the learner knows of one state. gridlab's own counts stand in for a student's."""
        known, q = self.learner.read_cell(s), self.read().q
        if self.spec.is_built_in or self.learner.solves or q is None:
            return known
        aim = self.aim(now=True)
        aim = aim if aim.followed is None else replace(aim, followed=aim.followed[[s]])
        tries = np.array([counts[s] for counts in self.tries.by_action], float)
        return replace(known, tries=tries, worth=aim.worth(q[[s]]).item())

    def layer(self, name: str) -> Layer:
        """One of the learner's own views, by a name from `spec.layers`."""
        with self.spec.guard():
            layer = self._layer(name)
            cells, size = self.world.model.n_states, self.learner.setup.model.n_states
            if isinstance(layer.values, list | np.ndarray) and len(layer.values) == cells:
                size = cells  # the layer leaves out the end state, which follows a learned exit
            return layer._replace(values=as_array(layer.values, name, size)[:cells])

    def _layer(self, name: str) -> Layer:
        return layer_of(self.learner, name)

    @property
    def explains_at_once(self) -> bool:
        """Whether `explain` and `last_move` can answer without replaying the run."""
        return True

    def last_move(self) -> Move | None:
        return None

    def actions_on_path(self) -> list[int | None]:
        """Empty in a run that does not keep them, as its seed can tell them."""
        return []

    def explain(self) -> Explanation:
        """What the learner did with its last move."""
        if not self.moves:
            return Explanation()
        if self.has_just_changed:
            return Explanation(note="The world has changed.")
        with self.spec.guard():
            if own := getattr(type(self.learner), "explain", None):
                explanation = own(self.learner, self._learners_utilities())
                if not isinstance(explanation, Explanation):
                    raise TypeError("explain must return an rl_core.Explanation")
                updates = (confirmed(each, None, each.value) for each in explanation.updates)
                explanation = replace(explanation, updates=tuple(updates))
            else:
                explanation = self._explain()
        return explanation.without_state(self.learner.setup.model.end)

    def _learners_utilities(self) -> Floats:
        u = self.read().u
        return u if self.learner.setup.model.end < 0 else np.append(u, 0.0)

    def _explain(self) -> Explanation:
        raise NotImplementedError

    def _backup(self, s: int, old: float | None = None) -> Explanation:
        """For a learner that solves whole tables: its Bellman backup, if that gives its U(s)."""
        u, learner = self.read().u, self.learner
        if has_own_rule(type(learner)):
            return Explanation((changed(self.world.model.entry("U", s), s, old, u.item(s)),))
        found = learner.read_backup(s, u)
        updates = (confirmed(each, old, u.item(s), SOLVERS_MARGIN) for each in found.updates)
        return replace(found, updates=tuple(updates))

    def copy(self) -> Self:
        """An independent run with the same past and the same future."""
        memo = copy_memo(self.learner, self.spec.is_built_in) | {id(self.path): self.path[:]}
        memo |= {id(self.driven): self.driven, id(self.initial): self.initial}
        with self.spec.guard():
            return copy.deepcopy(self, memo)

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "_reading": None, "_luck": None}

    def __repr__(self) -> str:
        return f"{self.spec} after {self.trials} {self.unit}s\n{self.read()!r}"
