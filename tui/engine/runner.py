"""Owns one live run, and takes it to any position, forward or back, a slice at a time."""

from collections.abc import Callable, Mapping
from dataclasses import replace

from rl_core.errors import InputError
from rl_core.runs.run import NO_LIMIT, Run
from rl_core.worlds.world import World
from tui.engine.chart_history import History
from tui.engine.checkpoints import Checkpoints
from tui.lab.messages import Snapshot
from tui.lab.scenario import Position, Scenario

STRIDE_SECONDS = 0.003
CHECKPOINT_SECONDS = 0.003
READS_RECORDED = 1000
"""The most table reads recorded for an equation: some hundred updates, or a few milliseconds."""


class Runner:
    def __init__(self, scenario: Scenario, world: World, clock: Callable[[], float]) -> None:
        """`scenario` has one learner. `world` is its world, with any settings of the learner's."""
        self.scenario, self.world, self.spec = scenario, world, scenario.learner
        self._clock = clock
        self.run: Run | None = None
        self.history, self.checkpoints = History(), Checkpoints()
        self.stopped_for = ""
        """Why the learner must not run, if it has hung or crashed an earlier worker."""
        self._error, self._failed_before = "", (0, 0)
        self._driven = scenario.driven
        self._stride, self._unsaved_seconds, self._copy_seconds = 1, 0.0, 0.0

    def bare(self) -> Snapshot:
        """A snapshot with only the map, and any error."""
        return Snapshot(self.spec, self.world, self.stopped_for or self._error)

    def seek(
        self, goal: Position, driven: Mapping[int, str], is_time_up: Callable[[], bool]
    ) -> bool:
        """Work toward the goal for a while. True once it is there, or as near as it can be.

        If the goal's trial ends before the goal's move, it waits at that trial's end.
        """
        self._drive(driven)
        if self.stopped_for or (self._error and goal >= self._failed_before):
            self.run = None
            return True
        self._error = ""
        try:
            run = self._nearest_run(goal)
            if is_there := self._advance(run, goal, is_time_up):
                run.take_change()  # so that a change of the world at this trial shows at once
            return is_there
        except InputError as error:
            self.run, self._error, self._failed_before = None, str(error), goal
            return True

    def _drive(self, driven: Mapping[int, str]) -> None:
        """Take a new map of driven moves, and forget all that followed the first one changed."""
        changed = [] if driven is self._driven else driven.items() ^ self._driven.items()
        self._driven = driven
        if changed:
            first, self._error = min(number for number, _ in changed), ""
            self.history.forget_from(first)
            self.checkpoints.forget_from(first)
            if self.run and self.run.moves >= first:
                self.run = None

    def _begin(self) -> Run:
        initial = self.scenario.initial if self.spec.takes_initial else None
        run = replace(self.scenario, world=self.world, initial=initial).start(self.scenario.seed)
        run.explaining = READS_RECORDED
        self.checkpoints.keep(run)
        self.history.record(run)
        return run

    def _nearest_run(self, goal: Position) -> Run:
        """The present run, unless it has passed the goal or a checkpoint is nearer."""
        checkpoint = self.checkpoints.last_before(goal)
        if self.run and _is_at(self.run, goal):
            return self.run
        is_before = self.run and (self.run.trials, self.run.move) < goal
        if self.run and is_before and (checkpoint or self.run).moves <= self.run.moves:
            return self.run
        self.run = None  # so that two large runs are never held at once
        self.run = checkpoint.copy() if checkpoint else self._begin()
        return self.run

    def _advance(self, run: Run, goal: Position, is_time_up: Callable[[], bool]) -> bool:
        run.driven = self._driven
        # A sweep is worked out whole, so a shorter stride would save no time.
        least = run.world.model.n_states if self.spec.plans else 1
        may_end_early = self.spec.plans or self.scenario.given
        while not _is_at(run, goal):
            began = self._clock()
            if run.trials < goal[0]:
                trials, moves = min(goal[0], self.history.next_trial) - run.trials, NO_LIMIT
            else:
                trials, moves = 1, goal[1] - run.move
            moves_before, self._stride = run.moves, max(self._stride, least)
            if run.trials + trials < goal[0] and not may_end_early:
                run.explaining = 0  # this stop is for the chart, and its move is never shown
            run.advance(trials, moves, self._stride)
            run.explaining = READS_RECORDED
            self._pace(run, run.moves - moves_before, self._clock() - began)
            self.history.record(run)
            if is_time_up() and not _is_at(run, goal):
                if not self.spec.plans:
                    self.history.record(run.step())  # one step records a move to explain
                return _is_at(run, goal)
        return True

    def _pace(self, run: Run, moves: int, seconds: float) -> None:
        """Fit the stride (moves between looks at the clock) to the learner, and checkpoint."""
        if seconds > STRIDE_SECONDS:
            self._stride = max(1, moves // 2)
        elif moves == self._stride:
            self._stride *= 2
        self._unsaved_seconds += seconds
        if self._unsaved_seconds > max(CHECKPOINT_SECONDS, 8 * self._copy_seconds):
            began = self._clock()
            self.checkpoints.keep(run)
            self._unsaved_seconds, self._copy_seconds = 0.0, self._clock() - began


def _is_at(run: Run, goal: Position) -> bool:
    position = (run.trials, run.move)
    waiting = position == (goal[0] + 1, 0) and run.last_length <= goal[1]
    return position == goal or waiting or (position < goal and bool(run.ended))
