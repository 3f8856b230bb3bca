"""What passes between the lab and the worker: an order goes out, and a reply comes back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

import numpy as np

from rl_core.arrays import Floats
from rl_core.experiments.sampling import Windows
from rl_core.learners.parts.explanation import Explanation
from rl_core.learners.parts.learner import CellKnowledge
from rl_core.learners.parts.own_views import Layer
from rl_core.runs.learner_spec import LearnerSpec
from rl_core.runs.reading import Reading
from rl_core.runs.run import Move, Run
from rl_core.solver.exit_chances import Ending
from rl_core.worlds.grid import Cell
from rl_core.worlds.world import World
from tui.lab.scenario import Advance, Position, Scenario
from tui.render.arrows import Arrows, Step

Question = Callable[[Run | None], object]
"""Of the run in focus, or of None if that has failed. It must be a function that pickles."""
MOST_WEIGHTS = 16


class Order(NamedTuple):
    scenario: Scenario
    is_playing: bool = False
    wants_dial: bool = False
    question: Question | None = None
    """To be answered once the runs have arrived."""
    stopped: Mapping[str, str] = {}
    """By its name, why a learner must not be run again."""


class Progress(NamedTuple):
    """How far a run has got. Each is the attribute of `Run` that has its name."""

    unit: str
    trials: int
    move: int
    moves: int
    s: int
    has_just_changed: bool
    ended: str

    @classmethod
    def of(cls, run: Run) -> "Progress":
        return cls(*(getattr(run, name) for name in cls._fields))


class Points(NamedTuple):
    trials: Floats
    values: Floats


class Curves(NamedTuple):
    """All that a chart may show of a run so far. It has only the metrics that the learner has."""

    metrics: Mapping[str, Points] = {}
    """For return and moves, the totals of all the trials up to each."""
    pinned: Mapping[Cell, Points] = {}
    changes: tuple[int, ...] = ()

    def means(self, metric: str, width: int) -> tuple[Floats, Floats, int]:
        """A moving mean of return or moves: where its points go, their values, and how many
        trials the last is of. That one reaches back to a known total, so it may be a few more."""
        trials, totals = self.metrics[metric].trials.astype(int), self.metrics[metric].values
        if not trials[-1]:
            return np.zeros(0), np.zeros(0), 0
        starts = trials[np.searchsorted(trials, np.maximum(trials[1:] - width, 0), "right") - 1]
        windows = Windows(starts, trials[1:], self.changes)
        means = windows.means(trials.tolist(), totals)
        return windows.places, means, int(windows.ends[-1] - windows.starts[-1])


@dataclass(frozen=True)
class Snapshot:
    """All that the screen shows of one panel at one moment.

    It has no reading while the world is being solved, or after its learner has failed.
    """

    spec: LearnerSpec
    world: World
    error: str = ""
    reading: Reading | None = None
    progress: Progress | None = None
    curves: Curves = field(default_factory=Curves)
    move: Move | None = None
    path: list[Step] = field(default_factory=list)
    explanation: Explanation = field(default_factory=Explanation)
    warnings: list[str] = field(default_factory=list)
    layer: Layer | None = None
    """The learner's own, if the view is one."""
    cells: Mapping[int, CellKnowledge] = field(default_factory=dict)
    """Of the states near the cursor."""
    weights: Mapping[str, float] = field(default_factory=dict)
    """Unless there are more than `MOST_WEIGHTS`."""
    best_fit_error: float | None = None
    before: Arrows | None = None
    """To show which arrows the last change has turned."""
    endings: Mapping[int, Ending] = field(default_factory=dict)
    """From the cursor's state, once that is worked out."""


class Dial(NamedTuple):
    points: list[float]
    """The step rewards at which the optimal policy changes."""
    is_unbounded: bool
    """Whether the present one is past them all, where utilities are infinite."""


class Reply(NamedTuple):
    """After one slice of work on an order."""

    position: Position = (0, 0)
    pending: tuple[Advance, ...] = ()
    before: Position | None = None
    """These three are the scenario's, with as many of its advances made as there was time for."""
    snapshots: tuple[Snapshot, ...] = ()
    """One for each panel, or none if there is nothing new to show."""
    reached: Position = (0, 0)
    """Where the snapshots are. Runs that have ended stand short of the position."""
    has_arrived: bool = False
    is_complete: bool = False
    """Whether even the slow extras are there, such as the chart of policy loss."""
    ended: str = ""
    """Why the runs fell short of what was asked."""
    dial: Dial | None = None
    answer: object = None
    """To the question, or the `InputError` that it raised."""
    seconds: float = 0.0
    """For which the runs moved."""
    stopped: Mapping[str, str] = {}
    """If the worker has died, the learners to blame. Then nothing else here counts."""


class WorkerLine(Protocol):
    """It takes an order only when it has replied to the last."""

    on_reply: Callable[[], object]
    """Called, on any thread, when there is a reply to receive."""

    def send(self, order: Order) -> None: ...

    def receive(self, seconds: float) -> Reply | None:
        """It waits no longer than this."""

    def abandon(self) -> None:
        """End the work in hand, and all its runs. No reply comes."""

    def close(self) -> None: ...
