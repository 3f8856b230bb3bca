"""All that the screen shows of a run at one moment. It stays true when the run moves on."""

from collections.abc import Mapping
from copy import copy
from dataclasses import dataclass, field
from typing import NamedTuple

from rl_core.errors import InputError
from rl_core.learning.explanation import Explanation
from rl_core.learning.learner import CellKnowledge
from rl_core.runs.best_fit import best_fit_error
from rl_core.runs.reading import Reading
from rl_core.runs.run import Move, Run
from rl_core.worlds.directions import Cell
from tui.names import SOLVED_AT_ONCE
from tui.state import diagnoses
from tui.state.history import History
from tui.state.progress import Progress
from tui.state.route import Step, path_of
from tui.state.views import USUAL_VIEW, VIEWS, View, view_in

LONGEST_PATH = 200


class Look(NamedTuple):
    """What is being looked at, of all that a learner could tell."""

    view: str
    policy_loss: bool
    cells: tuple[Cell, ...]


@dataclass(frozen=True)
class Snapshot:
    """It has no reading while the world is solved, or after a student's learner fails."""

    reading: Reading | None = None
    error: str = ""
    progress: Progress | None = None
    history: History = field(default_factory=History)
    move: Move | None = None
    path: list[Step] = field(default_factory=list)
    explanation: Explanation = field(default_factory=Explanation)
    warnings: list[str] = field(default_factory=list)
    view: View = VIEWS[USUAL_VIEW]
    cells: Mapping[int, CellKnowledge] = field(default_factory=dict)
    """Of the states looked at, and those to which they lead."""
    weights: Mapping[str, float] = field(default_factory=dict)
    best_fit_error: float | None = None
    policy_loss: float | None = None
    """Like the best fit it takes a solve, so a larger world goes without."""


def snapshot_of(run: Run, history: History, look: Look) -> Snapshot:
    try:
        reading, move, explanation = run.read(), run.last_move(), run.explain()
        with run.spec.guard():
            cells, weights = _knowledge_of(run, look.cells), run.learner.read_weights()
        is_small = reading.model.n_states <= SOLVED_AT_ONCE
        # Fitted to Q, the best fit is no bound on the error of max Q.
        has_fit = is_small and reading.passive
        has_loss = is_small and not reading.passive and look.policy_loss
        return Snapshot(
            reading,
            progress=Progress.of(run),
            history=copy(history),
            move=move,
            path=path_of(run, move, first=-LONGEST_PATH),
            explanation=explanation,
            warnings=diagnoses.warnings_of_run(run, reading),
            view=view_in(run, look.view),
            cells=cells,
            weights=weights,
            best_fit_error=best_fit_error(run) if has_fit else None,
            policy_loss=reading.policy_loss if has_loss else None,
        )
    except InputError as error:
        return Snapshot(error=str(error))


def _knowledge_of(run: Run, cells: tuple[Cell, ...]) -> dict[int, CellKnowledge]:
    model = run.world.model
    states = [s for s in map(model.state, cells) if s >= 0]
    near = {*states, *model.dest[states].ravel().tolist()}
    return {s: run.learner.read_cell(s) for s in near if not model.is_exit[s]}
