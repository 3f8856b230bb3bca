"""What passes between the lab and the worker: an order goes out, and a reply comes back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from rl_core.arrays import Floats, Ints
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
from tui.render.arrows import Step

Question = Callable[[Run | None], object]
"""A picklable function that the worker calls with the run in focus, or None if that run failed."""
MOST_WEIGHTS = 16


class Order(NamedTuple):
    scenario: Scenario
    is_playing: bool = False
    dial: str = ""
    """The setting whose dial is on show, if any."""
    question: Question | None = None
    """Answered once the runs have reached the scenario's position."""
    stopped: Mapping[str, str] = {}
    """Learners that must not be run again: the reason for each, by its name."""


class Progress(NamedTuple):
    """How far a run has got. Each field copies the attribute of `Run` with the same name."""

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
    """For return and moves, the values are running totals over trials."""
    pinned: Mapping[Cell, Points] = {}
    changes: tuple[int, ...] = ()

    def means(self, metric: str, width: int) -> tuple[Floats, Floats, int]:
        """A moving mean of return or moves: x values, means, and the last window's length in
        trials. A window starts at a recorded total, so it may be a little longer than `width`."""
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
    view: str = ""
    """The view whose slow parts the reading has ready."""
    progress: Progress | None = None
    curves: Curves = field(default_factory=Curves)
    move: Move | None = None
    path: list[Step] = field(default_factory=list)
    explanation: Explanation = field(default_factory=Explanation)
    warnings: list[str] = field(default_factory=list)
    layer: Layer | None = None
    """The learner's own layer, if that is the chosen view."""
    cells: Mapping[int, CellKnowledge] = field(default_factory=dict)
    """What the learner knows of the states near the cursor."""
    weights: Mapping[str, float] = field(default_factory=dict)
    """The learner's weights by name. Empty if there are more than `MOST_WEIGHTS`."""
    best_fit_error: float | None = None
    earnings: str = ""
    """For a watched program, what its policy earns within its limit on moves."""
    before: Ints | None = None
    """`arrows_on_the_map` before the last change, to mark those that it turned."""
    endings: Mapping[int, Ending] = field(default_factory=dict)
    """How trials end from the cursor's state. Empty until that is worked out."""
    rival: Curves = field(default_factory=Curves)
    """In a race, the curves of the same learner when it chooses for itself."""


class Dial(NamedTuple):
    setting: str
    points: list[float]
    """The values at which the optimal policy changes."""
    is_unbounded: bool
    """Whether the present step reward is so high that some utilities are infinite."""


class Reply(NamedTuple):
    """What the worker sends back after one time slice of work on an order."""

    position: Position = (0, 0)
    pending: tuple[Advance, ...] = ()
    before: Position | None = None
    """These three update the scenario, after as many pending advances as there was time for."""
    snapshots: tuple[Snapshot, ...] = ()
    """One for each panel, or none if there is nothing new to show."""
    reached: Position = (0, 0)
    """The position of the snapshots. It is short of `position` if the runs ended early."""
    has_arrived: bool = False
    is_complete: bool = False
    """Whether even the slow extras are there, such as the chart of policy loss."""
    ended: str = ""
    """Why the runs fell short of what was asked."""
    dial: Dial | None = None
    answer: object = None
    """The answer to the order's question, or the `InputError` that it raised."""
    seconds: float = 0.0
    """The time spent advancing the runs."""
    stopped: Mapping[str, str] = {}
    """If the worker died, the learners to blame and why. The other fields are then unset."""
