"""Takes a snapshot of a run: all that the screen may ask, with the slow parts worked out."""

from dataclasses import replace

import numpy as np

from rl_core.arrays import Weights
from rl_core.errors import InputError
from rl_core.learners.parts.learner import CellKnowledge
from rl_core.runs.metrics import best_fit_error
from rl_core.runs.run import Run
from rl_core.solver.exit_chances import Destinations
from rl_core.solver.horizon import earnings_in_words
from rl_core.worlds.grid import DIRECTIONS, STEP_OF, Cell
from rl_core.worlds.model import Model
from tui.engine.runner import Runner
from tui.lab.messages import MOST_WEIGHTS, Progress, Snapshot
from tui.lab.scenario import Scenario
from tui.limits import SOLVED_AT_ONCE
from tui.render import run_warnings
from tui.render.arrows import path_of
from tui.render.board import work_out_ahead
from tui.render.views import layer_shown

LONGEST_PATH = 200


def snapshot_of(runner: Runner, scenario: Scenario) -> Snapshot:
    if (run := runner.run) is None:
        return runner.bare()
    try:
        reading, move, explanation = run.read(), run.last_move(), run.explain()
        with run.spec.guard():
            cells, weights = _knowledge_near(scenario.cursor, run), run.learner.read_weights()
        layer, is_small = layer_shown(run.spec, reading, scenario.view), _is_small(run)
        work_out_ahead(reading, scenario.view)
        has_loss = is_small and scenario.chart == "policy_loss"
        return Snapshot(
            run.spec,
            run.world,
            reading=reading,
            view=scenario.view,
            progress=Progress.of(run),
            curves=runner.history.curves(run, scenario.pins, has_loss),
            move=move,
            path=path_of(run, move, first=-LONGEST_PATH),
            explanation=explanation,
            warnings=run_warnings.warnings_of_run(run, reading),
            layer=run.layer(layer) if layer else None,
            cells=cells,
            weights=dict(weights) if len(weights) <= MOST_WEIGHTS else {},
            earnings=earnings_in_words(run.world, reading.weights)
            if run.has_a_limit and not reading.passive
            else "",
            # Fitted to Q, the best fit is no bound on the error of max Q.
            best_fit_error=best_fit_error(run) if is_small and reading.passive else None,
        )
    except InputError as error:
        return Snapshot(run.spec, run.world, str(error))


def _is_small(run: Run) -> bool:
    """Whether the world is small enough to solve for every snapshot."""
    return run.world.model.n_states <= SOLVED_AT_ONCE


def _knowledge_near(cursor: Cell | None, run: Run) -> dict[int, CellKnowledge]:
    """What the learner knows of the cursor's cell, its neighbours, and where they lead. The cursor
    may move to a neighbour before the next snapshot comes."""
    if cursor is None:
        return {}
    model, steps = run.world.model, [(0, 0), *(STEP_OF[way] for way in DIRECTIONS)]
    states = [s for dx, dy in steps if (s := model.state((cursor[0] + dx, cursor[1] + dy))) >= 0]
    near = {*states, *model.dest[states].ravel().tolist()}
    return {s: run.knowledge_of(s) for s in near if not model.is_exit[s]}


class Endings:
    """How trials end from the cursor's cell. One solve is reused while the policy is the same."""

    def __init__(self) -> None:
        self._solved: tuple[Model, Weights, Destinations] | None = None

    def added_to(self, snapshot: Snapshot, scenario: Scenario) -> Snapshot:
        reading, model = snapshot.reading, snapshot.world.model
        s = model.state(scenario.cursor) if scenario.cursor else -1
        if reading is None or s < 0 or model.is_exit[s] or not scenario.sight.shows_truth:
            return snapshot
        if not (self._solved and self._is_for(model, reading.weights)):
            self._solved = None  # so that two are never held at once
            self._solved = model, reading.weights, Destinations(model, reading.weights)
        return replace(snapshot, endings={s: self._solved[2].of(s)})

    def _is_for(self, model: Model, policy: Weights) -> bool:
        solved = self._solved
        return bool(solved and solved[0] is model and np.array_equal(solved[1], policy))
