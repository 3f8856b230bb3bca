"""One panel's run, which can be taken to any position, forward or back, a slice at a time."""

from collections.abc import Mapping
from concurrent.futures import Future
from contextlib import suppress
from typing import NamedTuple

from rl_core.errors import InputError
from rl_core.exact.solution import solve
from rl_core.learning.explanation import Explanation
from rl_core.runs import metrics
from rl_core.runs.moving import mover_of
from rl_core.runs.reading import Reading
from rl_core.runs.run import NO_LIMIT, Move, Run
from rl_core.runs.spec import LearnerSpec
from rl_core.runs.starting import start
from rl_core.worlds.world import World
from tui.names import SOLVED_AT_ONCE
from tui.state.arrows import Arrows
from tui.state.background import in_background
from tui.state.checkpoints import Checkpoints
from tui.state.clock import Clock
from tui.state.endings import Endings
from tui.state.freeing import release_memory
from tui.state.history import History
from tui.state.scenario import Position, Scenario

STRIDE_SECONDS = 0.003
CHECKPOINT_SECONDS = 0.003
READS_RECORDED = 1000
"""A few milliseconds of recording, which is some hundred updates."""


def identity(scenario: Scenario, spec: LearnerSpec) -> tuple[object, ...]:
    """The parts of a scenario that decide a run, other than driven moves."""
    return scenario.world, spec, scenario.seed, scenario.given, scenario.initial


class Observation(NamedTuple):
    reading: Reading | None = None
    move: Move | None = None
    explanation: Explanation = Explanation()
    error: str = ""


class Timeline:
    def __init__(self, scenario: Scenario, spec: LearnerSpec, clock: Clock) -> None:
        self.identity, self.spec, self._clock = identity(scenario, spec), spec, clock
        self.whole_world, self.error = scenario.world, ""
        try:
            self.whole_world = spec.world_for(scenario.world)
        except InputError as error:
            self.error = str(error)
        self.run: Run | None = None
        self.history = History(self.whole_world)
        self.endings = Endings()
        self.before: Arrows | None = None
        """From before the last change, to show which arrows it turned."""
        self._scenario, self._driven = scenario, scenario.driven
        self.checkpoints = Checkpoints()
        self._stride, self._unsaved_seconds, self._copy_seconds = 1, 0.0, 0.0
        self._is_large = self.world.width * self.world.height > SOLVED_AT_ONCE
        self._solving: Future[None] | None = None

    @property
    def world(self) -> World:
        """As it is where the run stands."""
        return self.run.world if self.run else self.whole_world

    @property
    def solving(self) -> bool:
        return self._is_large and not (self._solving and self._solving.done())

    @property
    def position(self) -> Position:
        return (self.run.trials, self.run.move) if self.run else (0, 0)

    @property
    def ended(self) -> str:
        """Why it can go no further, or ""."""
        return self.error or (self.run.ended if self.run else "")

    def close(self) -> None:
        self.endings.stop(for_good=True)
        if self._solving:
            self._solving.cancel()

    def observe(self) -> Observation:
        """What there is to show: nothing while it solves, or after a student's learner fails."""
        if not self.run or self.error:
            return Observation(error=self.error)
        try:
            return Observation(self.run.read(), self.run.last_move(), self.run.explain())
        except InputError as error:
            return Observation(error=str(error))

    def arrows(self) -> Arrows | None:
        with suppress(InputError):
            if self.run and not self.error:
                return Arrows(self.world.model.state_at, self.run.read().best)
        return None

    def drive(self, driven: Mapping[int, str]) -> None:
        """Take a new map of driven moves, and forget all that followed the first one changed."""
        changed = {number for number, _ in driven.items() ^ self._driven.items()}
        self._driven = driven
        if not changed or not self.run:
            return
        self.history.forget_from(min(changed))
        self.checkpoints.forget_from(min(changed))
        if self.run.moves >= min(changed):
            self._resume(self.checkpoints.last_before(self.position))

    def seek(self, goal: Position, deadline: float) -> bool:
        """Work toward `goal` until the deadline. True once it is there, or as near as it can be.

        If the goal's trial ends before the goal's move, it waits at that trial's end.
        """
        if self._is_large:
            # Started only now, when the lab has let go of the world before.
            self._solving = self._solving or in_background(self._solve)
            if not self._clock.wait_for(self._solving, deadline):
                return False
        try:
            is_there = bool(self.error) or self._seek(goal, deadline)
            if self.run and is_there:
                self.run.take_change()  # so that an edit from this trial on is seen at once
            return is_there
        except InputError as error:
            self._fail(error)
            return True

    def _fail(self, error: InputError) -> None:
        self.error, self.run = str(error), None

    def _solve(self) -> None:
        release_memory()  # the last world's
        passive = self.spec.kind.passive
        for world in (self.whole_world, *self.whole_world.later):
            metrics.judged_states(world, passive)
            for solution in (solve(world), metrics.truth_for(world, passive)):
                _ = solution.endless, solution.reachable, solution.visited, world.model.lists
            _ = mover_of(world.model).outcome_lists
        release_memory()  # the solver's

    def _begin(self) -> Run:
        scenario = self._scenario
        run = start(
            self.whole_world,
            self.spec,
            scenario.seed,
            scenario.given.trials if scenario.given else None,
            scenario.initial.table if scenario.initial and self.spec.kind.takes_initial else None,
        )
        run.explaining = READS_RECORDED
        self.checkpoints.keep(run)
        self.history.record(run)
        return run

    def _resume(self, checkpoint: Run | None) -> Run:
        self.run = None  # so that two large runs are never held at once
        self.run = checkpoint.copy() if checkpoint else self._begin()
        return self.run

    def _nearest_run(self, goal: Position) -> Run:
        """The present run, unless it has passed the goal or a checkpoint is nearer."""
        checkpoint = self.checkpoints.last_before(goal)
        if self.run and self._is_at(self.run, goal):
            return self.run
        if self.run and self.position < goal and (checkpoint or self.run).moves <= self.run.moves:
            return self.run
        return self._resume(checkpoint)

    def _seek(self, goal: Position, deadline: float) -> bool:
        run = self._nearest_run(goal)
        run.driven = self._driven
        while not self._is_at(run, goal):
            began = self._clock.now()
            if run.trials < goal[0]:
                trials, moves = min(goal[0], self.history.next_trial) - run.trials, NO_LIMIT
            else:
                trials, moves = 1, goal[1] - run.move
            moves_before = run.moves
            run.advance(trials, moves, self._stride)
            self._pace(run, run.moves - moves_before, self._clock.now() - began)
            self.history.record(run)
            if self._clock.now() > deadline and not self._is_at(run, goal):
                self.history.record(run.step())  # unlike a stride, this leaves a move to explain
                return self._is_at(run, goal)
        return True

    def _is_at(self, run: Run, goal: Position) -> bool:
        position = (run.trials, run.move)
        waiting = position == (goal[0] + 1, 0) and run.last_length <= goal[1]
        return position == goal or waiting or (position < goal and bool(run.ended))

    def _pace(self, run: Run, moves: int, seconds: float) -> None:
        """Fit the stride to the learner's speed, and lay checkpoints a few milliseconds apart."""
        if seconds > STRIDE_SECONDS and not self.spec.plans:
            self._stride = max(1, moves // 2)
        elif moves == self._stride:
            self._stride *= 2
        self._unsaved_seconds += seconds
        if self._unsaved_seconds > max(CHECKPOINT_SECONDS, 8 * self._copy_seconds):
            began = self._clock.now()
            self.checkpoints.keep(run)
            self._unsaved_seconds, self._copy_seconds = 0.0, self._clock.now() - began
