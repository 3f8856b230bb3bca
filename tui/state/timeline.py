"""One panel's run, as the rest of the app sees it. A small world's work is done on the spot."""

from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

from rl_core.errors import InputError
from rl_core.runs.run import Run
from rl_core.runs.spec import LearnerSpec
from rl_core.worlds.directions import Cell
from rl_core.worlds.world import World
from tui.state.arrows import Arrows, arrows_of
from tui.state.clock import Clock
from tui.state.endings import Endings
from tui.state.progress import Progress
from tui.state.runner import Order, Runner
from tui.state.scenario import Position, Scenario
from tui.state.snapshot import Look, Snapshot

T = TypeVar("T")


def identity(scenario: Scenario, spec: LearnerSpec) -> tuple[object, ...]:
    """The parts of a scenario that decide a run, other than driven moves."""
    return scenario.world, spec, scenario.seed, scenario.given, scenario.initial


class Timeline:
    solving = False

    def __init__(self, scenario: Scenario, spec: LearnerSpec, clock: Clock) -> None:
        self.identity, self.spec, self._clock = identity(scenario, spec), spec, clock
        self.whole_world, error = scenario.world, ""
        try:
            self.whole_world = spec.world_for(scenario.world)
        except InputError as refusal:
            error = str(refusal)
        self.runner = Runner(scenario, self.whole_world, spec, clock)
        self.runner.error = error
        self.endings = Endings()
        self.before: Arrows | None = None
        """From before the last change, to show which arrows it turned."""
        self._snapshot: Snapshot | None = None
        self.follow(scenario)

    @property
    def run(self) -> Run | None:
        """The live run, which may be moving on another thread. The screen reads `snapshot`."""
        return self.runner.run

    @property
    def progress(self) -> Progress | None:
        return Progress.of(self.run) if self.run else None

    @property
    def snapshot(self) -> Snapshot:
        if self._snapshot is None:
            self._snapshot = self.runner.snapshot(self.order.look)
        return self._snapshot

    @property
    def error(self) -> str:
        return self.runner.error

    @property
    def world(self) -> World:
        """As it is where the run stands."""
        return progress.world if (progress := self.progress) else self.whole_world

    @property
    def drawn_world(self) -> World:
        """The one on screen. Unlike `world`, its model never takes long to get."""
        return self.world

    @property
    def position(self) -> Position:
        return (progress.trials, progress.move) if (progress := self.progress) else (0, 0)

    @property
    def ended(self) -> str:
        """Why it can go no further, or ""."""
        return self.error or (progress.ended if (progress := self.progress) else "")

    @property
    def is_judging(self) -> bool:
        """Whether a worker has the chart of policy loss in hand."""
        return False

    def arrows(self) -> Arrows | None:
        return arrows_of(reading) if (reading := self.snapshot.reading) else None

    def follow(self, scenario: Scenario) -> None:
        """Take the parts of the scenario that may change during a run."""
        cells = self._cells_to_read(scenario.cursor) if scenario.cursor else ()
        look = Look(scenario.view, scenario.chart == "policy_loss", cells)
        self.order = Order(scenario.position, scenario.driven, len(scenario.learners), look)
        self._snapshot = None

    def _cells_to_read(self, cursor: Cell) -> tuple[Cell, ...]:
        return (cursor,)

    def seek(self, goal: Position, deadline: float) -> bool:
        """Work toward `goal` until the deadline. True once it is there, or as near as it can be."""
        self._snapshot = None
        return self.runner.seek(
            self.order._replace(goal=goal), lambda: self._clock.now() > deadline
        )

    def ask(self, question: Callable[[Run], T]) -> Future[T]:
        """Of the live run, once it has arrived."""
        assert self.run
        answer: Future[T] = Future()
        answer.set_result(question(self.run))
        return answer

    def judge_some(self) -> None:
        """Work out some more of the chart of policy loss."""
        self.runner.history.judge_some()

    def close(self) -> None:
        self.endings.stop(for_good=True)
