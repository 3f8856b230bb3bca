"""One panel's run, which can be taken to any position, forward or back, a slice at a time."""

from collections.abc import Mapping
from concurrent.futures import wait
from time import perf_counter

from rl_core import metrics
from rl_core.errors import InputError
from rl_core.exact.solution import solve
from rl_core.learners.catalogue import LearnerSpec
from rl_core.learners.explanation import Explanation
from rl_core.reading import Reading
from rl_core.runs.base import Move, Run
from rl_core.runs.starting import start
from tui.lab.background import in_background
from tui.lab.history import History
from tui.lab.scenario import Position, Scenario
from tui.names import SOLVED_AT_ONCE

STRIDE_SECONDS = 0.002
CHECKPOINT_SECONDS = 0.003
CHECKPOINT_STATES = 200_000
"""Checkpoints hold about this many states in all."""


def identity(scenario: Scenario, spec: LearnerSpec) -> tuple[object, ...]:
    """The parts of a scenario that decide a run, other than driven moves."""
    return scenario.world, spec, scenario.seed, scenario.given, scenario.initial


class Timeline:
    def __init__(self, scenario: Scenario, spec: LearnerSpec) -> None:
        self.identity, self.spec = identity(scenario, spec), spec
        self.world, self.error = scenario.world, ""
        try:
            self.world = spec.world_for(scenario.world)
        except InputError as error:
            self.error = str(error)
        self.run: Run | None = None
        self.history = History(self.world)
        self.before: Reading | None = None
        """From before the last change, to show which arrows it turned."""
        self._scenario, self._driven = scenario, scenario.driven
        self._checkpoints: list[Run] = []
        self._stride, self._unsaved_seconds, self._copy_seconds = 1, 0.0, 0.0
        large = self.world.width * self.world.height > SOLVED_AT_ONCE
        self._solving = in_background(self._solve) if large else None

    @property
    def solving(self) -> bool:
        return self._solving is not None and not self._solving.done()

    @property
    def position(self) -> Position:
        return (self.run.trials, self.run.move) if self.run else (0, 0)

    @property
    def ended(self) -> str:
        """Why it can go no further, or ""."""
        return self.error or (self.run.ended if self.run else "")

    def close(self) -> None:
        if self._solving:
            self._solving.cancel()

    def observe(self) -> tuple[Reading | None, Move | None, Explanation]:
        """What there is to show: nothing while it solves, or after a student's learner fails."""
        if self.run and not self.error:
            try:
                return self.run.read(), self.run.last_move(), self.run.explain()
            except InputError as error:
                self._fail(error)
        return None, None, Explanation()

    def drive(self, driven: Mapping[int, str]) -> None:
        """Take a new map of driven moves, and forget all that followed the first one changed."""
        changed = {number for number, _ in driven.items() ^ self._driven.items()}
        self._driven = driven
        if not changed or not self.run:
            return
        self.history.forget_from(min(changed))
        self._checkpoints = [run for run in self._checkpoints if run.moves < min(changed)]
        if self.run.moves >= min(changed):
            self.run = self._checkpoints[-1].copy()

    def seek(self, goal: Position, deadline: float) -> bool:
        """Work toward `goal` until the deadline. True once it is there, or as near as it can be.

        If the goal's trial ends before the goal's move, it waits at that trial's end.
        """
        if self._solving and not wait([self._solving], max(deadline - perf_counter(), 0)).done:
            return False
        try:
            return bool(self.error) or self._seek(goal, deadline)
        except InputError as error:
            self._fail(error)
            return True

    def _fail(self, error: InputError) -> None:
        self.error, self.run = str(error), None

    def _solve(self) -> None:
        passive = self.spec.kind.passive
        metrics.judged_states(self.world, passive)
        for solution in (solve(self.world), metrics.truth_for(self.world, passive)):
            _ = solution.endless, solution.reachable, solution.visited, self.world.model.lists
        _ = self.world.model.graph.slot

    def _begin(self) -> Run:
        scenario = self._scenario
        run = start(
            self.world,
            self.spec,
            scenario.seed,
            scenario.given.trials if scenario.given else None,
            scenario.initial.table if scenario.initial and self.spec.kind.takes_initial else None,
        )
        self._checkpoints = [run.copy()]
        self.history.record(run)
        return run

    def _seek(self, goal: Position, deadline: float) -> bool:
        run = self.run = self.run or self._begin()
        if self._is_at(run, goal):
            run.driven = self._driven
            return True
        nearest = next(c for c in reversed(self._checkpoints) if (c.trials, c.move) <= goal)
        if self.position > goal or nearest.moves > run.moves:
            run = self.run = nearest.copy()
        run.driven = self._driven
        while not self._is_at(run, goal):
            began = perf_counter()
            if run.trials < goal[0]:
                trials, moves = min(goal[0], self.history.next_trial) - run.trials, self._stride
            else:
                trials, moves = 1, min(self._stride, goal[1] - run.move)
            moves_before = run.moves
            run.advance(trials, moves)
            self._pace(run, run.moves - moves_before, perf_counter() - began)
            self.history.record(run)
            if perf_counter() > deadline:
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
            began = perf_counter()
            self._checkpoints.append(run.copy())
            self._thin_checkpoints(run.moves)
            self._unsaved_seconds, self._copy_seconds = 0.0, perf_counter() - began

    def _thin_checkpoints(self, now: int) -> None:
        """Keep them close together near the present, and ever further apart away from it."""
        kept = self._checkpoints
        kept.sort(key=lambda run: run.moves)
        if len(kept) > min(max(CHECKPOINT_STATES // self.world.model.n_states, 5), 48):

            def gap_left(i: int) -> float:
                return (kept[i + 1].moves - kept[i - 1].moves) / (abs(kept[i].moves - now) + 1)

            del kept[min(range(1, len(kept) - 1), key=gap_left)]
