"""A timeline in a large world, where any step may be slow.

Each slice of its work is a job for a worker, and ends with a snapshot. The screen goes on showing
the last one until the next is taken up.
"""

from collections.abc import Callable
from concurrent.futures import Future
from functools import partial
from math import inf
from typing import Any, NamedTuple, TypeVar

from rl_core.runs.run import Run
from rl_core.runs.spec import LearnerSpec
from rl_core.worlds.directions import DIRECTIONS, STEP_OF, Cell
from rl_core.worlds.world import World
from tui.state.background import ANALYSES, CHORES, RUNS
from tui.state.clock import Clock
from tui.state.giving_way import give_way, giving_way
from tui.state.preparing import is_compiled, is_solved, solve_ahead, stand_in_for
from tui.state.progress import Progress
from tui.state.runner import Order
from tui.state.scenario import Position, Scenario
from tui.state.snapshot import Snapshot
from tui.state.survey import survey
from tui.state.timeline import Timeline

T = TypeVar("T")
SLICE_SECONDS = 0.03
STRIDE_SECONDS = 0.001
"""A job gives way to a frame between strides."""
SLICES_A_SNAPSHOT = 4
"""Where a snapshot is slow to take, a slice lasts this many times as long."""
QUICK_SECONDS = 0.006
"""A key's frame waits for a job only if snapshots take less than this."""
SECONDS_A_CELL = 2e-7
"""A guess at how long the first will take."""


class Outcome(NamedTuple):
    """Of a slice."""

    order: Order | None = None
    is_there: bool = False
    progress: Progress | None = None
    snapshot: Snapshot = Snapshot()
    error: str = ""


class LargeTimeline(Timeline):
    def __init__(
        self, scenario: Scenario, spec: LearnerSpec, clock: Clock, last_drawn: World | None
    ) -> None:
        super().__init__(scenario, spec, clock)
        self.runner.stride_seconds = min(STRIDE_SECONDS, self.runner.stride_seconds)
        self.solving = not is_solved(self.whole_world, spec.kind.passive)
        self._stand_in = stand_in_for(self.whole_world, last_drawn) if last_drawn else None
        self._outcome = Outcome()
        self._job: Future[Outcome] | None = None
        self._compiling: Future[object] | None = None
        self._judging: Future[None] | None = None
        self._question: Future[Any] | None = None
        self._is_worth_a_wait = self._is_closed = self._has_begun = self._is_prepared = False
        self._snapshot_seconds = self.whole_world.width * self.whole_world.height * SECONDS_A_CELL

    @property
    def progress(self) -> Progress | None:
        return self._outcome.progress

    @property
    def snapshot(self) -> Snapshot:
        return self._outcome.snapshot

    @property
    def error(self) -> str:
        return self._outcome.error

    @property
    def drawn_world(self) -> World:
        return self._stand_in or self.world

    @property
    def is_busy(self) -> bool:
        return self._job is not None

    @property
    def is_judging(self) -> bool:
        return self._judging is not None and not self._judging.done()

    @property
    def is_there(self) -> bool:
        return not self._job and self._outcome.is_there and self._outcome.order == self.order

    def fell_short_of(self, goal: Position) -> bool:
        order = self._outcome.order
        return order is not None and order.goal == goal and not self._outcome.is_there

    def _cells_to_read(self, cursor: Cell) -> tuple[Cell, ...]:
        """With those that the cursor may go to before the next snapshot comes."""
        steps = (STEP_OF[way] for way in DIRECTIONS)
        return cursor, *((cursor[0] + dx, cursor[1] + dy) for dx, dy in steps)

    def seek(self, goal: Position, deadline: float) -> bool:
        """It only sends the job. `wait` and `take_up` do the rest."""
        self.order = self.order._replace(goal=goal)
        if not (self._job or self.is_there):
            self._compiling = self._compiling or CHORES.submit(lambda: self.whole_world.model)
            self._job = RUNS.submit(partial(self._do_slice, self.order))
            is_same_moment = self._outcome.is_there and self.position == goal
            self._is_worth_a_wait = is_same_moment or self._snapshot_seconds < QUICK_SECONDS
        return self.is_there

    def wait(self, until: float) -> bool:
        """Whether its job is done. It waits only for one that is new and likely to be quick."""
        until, self._is_worth_a_wait = until if self._is_worth_a_wait else -inf, False
        return self._job is None or self._clock.wait_for(self._job, until)

    def drop_stand_in(self) -> bool:
        """If it has one that is no longer needed."""
        if is_due := self._stand_in is not None and is_compiled(self.whole_world):
            self._stand_in = None
        return is_due

    def take_up(self) -> None:
        """Put the outcome of a finished job on show."""
        job, self._job = self._job, None
        if job:
            self._outcome, self.solving, self._stand_in = job.result(), False, None

    def ask(self, question: Callable[[Run], T]) -> Future[T]:
        run = self.run
        assert run
        answer = self._question = RUNS.submit(lambda: question(run))
        self._clock.wait_for(answer, -inf)
        return answer

    def judge_some(self) -> None:
        if not self.is_judging:
            if self._judging:
                self._judging.result()  # for any exception
            self._judging = ANALYSES.submit(self.runner.history.judge_some)
            self._clock.wait_for(self._judging, -inf)

    def close(self) -> None:
        super().close()
        self._is_closed = True
        was_running = self._job is not None and not self._job.cancel()
        for job in (self._compiling, self._judging):
            if job:
                job.cancel()
        for students_job in self.students_jobs():
            RUNS.interrupt_if_stuck(students_job)
        if was_running or self._has_begun:
            RUNS.submit(self.runner.let_go)  # even freeing a large run takes long

    def students_jobs(self) -> list[Future[Any]]:
        """Those that may be running a student's code."""
        jobs = [job for job in (self._job, self._question) if job and not job.done()]
        return jobs if self._is_prepared and not self.spec.is_built_in else []

    def _do_slice(self, order: Order) -> Outcome:
        """On the worker's thread."""
        runner, clock = self.runner, self._clock
        if not self._has_begun:
            self._has_begun = True
            assert self._compiling
            self._compiling.result()
            solve_ahead(self.whole_world, self.spec.kind.passive, lambda: self._is_closed)
            self._is_prepared = True
        if self._is_closed:
            return Outcome()
        began, is_numpys_work = clock.now(), self.spec.plans and self.spec.is_built_in

        def is_time_up() -> bool:
            if not is_numpys_work:
                give_way()
            is_awaited = self.order != order or self._is_closed
            longer = 0 if is_awaited else SLICES_A_SNAPSHOT * self._snapshot_seconds
            return clock.now() - began > max(SLICE_SECONDS, longer)

        with giving_way(at_every_call=is_numpys_work):
            is_there = runner.seek(order, is_time_up)
        if self._is_closed:
            return Outcome()
        began, order = clock.own_time(), order._replace(look=self.order.look)
        snapshot = runner.snapshot(order.look)
        if snapshot.reading:
            survey(snapshot.reading, snapshot.view)
        if snapshot.reading is not self.snapshot.reading:
            self._snapshot_seconds = clock.own_time() - began
        progress = Progress.of(runner.run) if runner.run else None
        return Outcome(order, is_there, progress, snapshot, runner.error)
