"""Runs a student's learner in one case, and keeps what it did for the rule to be held against."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from math import log
from typing import NamedTuple

import numpy as np

from rl_core.arrays import TIE, Floats
from rl_core.checking.cases import CASES, MOST_MOVES, Case
from rl_core.errors import InputError
from rl_core.learners.parts.explanation import Explanation
from rl_core.learners.parts.learner import Learner, teach
from rl_core.learners.parts.policy_learner import PolicyLearner, checked_chances
from rl_core.learners.parts.q_learner import QLearner
from rl_core.learners.parts.state_tables import as_array
from rl_core.learners.parts.step_size import StepSize
from rl_core.numbers import brief
from rl_core.recording.recorder import SETTING_NAMES
from rl_core.runs.learner_spec import LearnerSpec
from rl_core.runs.run import NO_LIMIT, Move, Run
from rl_core.runs.seeded_run import SeededRun
from rl_core.runs.training import start
from rl_core.runs.trial_run import TrialRun

LARGEST_THRESHOLD = 0.1
"""The most that a value may change in the sweep with which a planner says that it is done."""
MAY_DECAY = ("alpha", "epsilon")
"""The settings that a learner may lower from one trial to the next."""


class NoVerdict(InputError):
    """gridlab cannot tell whether the code is right."""


def usual_table(learner: Learner) -> str:
    return "q" if isinstance(learner, QLearner) else "u"


def table_of(run: Run) -> Floats:
    """Its table as an array, with 0 at the exits, where conventions differ."""
    learner, model, name = run.learner, run.world.model, usual_table(run.learner)
    is_worked_out = learner.solves or run.spec.plans
    shape = (model.n_states, model.n_actions)[: 2 if name == "q" else 1]
    with run.spec.guard():
        kept = getattr(run.estimates() if is_worked_out else learner, name, np.zeros(shape))
    try:
        table = as_array(kept, name, *shape)
    except (TypeError, ValueError, LookupError):
        raise _unreadable(f"self.{name} is not indexed by numbers from 0") from None
    table[model.is_exit] = 0.0
    return table


def _unreadable(cause: str) -> NoVerdict:
    return NoVerdict(f"gridlab cannot read your table: {cause}. That is no verdict on the rule")


def values_of(run: Run) -> Floats:
    """Its estimates as one row: the table's numbers, and then a learned policy's chances."""
    values = table_of(run).ravel()
    if not isinstance(run.learner, PolicyLearner):
        return values
    with run.spec.guard():
        chances = [checked_chances(run.learner, s) for s in range(run.world.model.n_states)]
    return np.concatenate([values, np.ravel(chances)])


def usual_name(name: str) -> str:
    """gridlab's name for a setting: `lambda` for `lam`, and `alpha` for `ALPHA` or `lr`."""
    found = SETTING_NAMES.fullmatch(name)
    return str(found.lastgroup) if found else name.lower()


class ExplainedMove(NamedTuple):
    """One move, recorded."""

    move: Move | None
    explanation: Explanation
    values: Floats
    """The estimates after the move."""


class StudentTrial(NamedTuple):
    settings: dict[str, float | StepSize]
    """The settings that may decay, by the learner's names for them, as the trial began."""
    values: Floats
    """The estimates at the trial's end."""
    steps: list[ExplainedMove]
    """Empty unless the trial was explained."""


@dataclass
class StudentRun:
    case: Case
    spec: LearnerSpec
    leads: bool
    """Whether the learner chose the moves. If not, it was given the case's."""
    first_table: Floats
    actions: list[str] = field(default_factory=list)
    trials: list[StudentTrial] = field(default_factory=list)
    """The trials that the learner finished."""
    has_stopped: bool = False
    """Whether a planner said that it was done."""
    explored: int = 0
    """How often the learner chose an action that it did not think the best."""

    @cached_property
    def step_sizes(self) -> dict[str, list[float]]:
        return measured_steps(
            started(self.case, self.spec), started(self.case, self.spec), MOST_MOVES
        )


def started(case: Case, spec: LearnerSpec, actions: Sequence[str] = ()) -> Run:
    run = start(case.world, spec, case.seed)
    run.driven = dict(enumerate(actions, 1))
    return run


def follow(case: Case, spec: LearnerSpec, leads: bool, explained: int = -1) -> StudentRun:
    """Each move of the trial `explained` is kept with its equations."""
    given = () if leads or spec.plans else case.actions()
    run = started(case, spec, given)
    student_run = StudentRun(case, spec, leads, table_of(run), list(given))
    first_values = values_of(run)

    def note_choice(s: int, a: int) -> None:
        thought = table_of(run)[s]
        student_run.actions.append(run.world.model.actions[a])
        # Without Q, no action is the greedy one.
        student_run.explored += bool(not thought.ndim or thought[a] < thought.max() - TIE)

    if leads and isinstance(run, SeededRun):
        run.on_own_act = note_choice
    while run.trials < case.trials and not run.ended:
        settings, number, steps = _settings_of(run), run.trials, []
        while run.trials == number and run.moves < MOST_MOVES:
            if number == explained:
                steps.append(recorded_step(run))
            else:
                run.advance(trials=1, moves=MOST_MOVES - run.moves)
        if run.trials == number:
            break
        student_run.trials.append(StudentTrial(settings, values_of(run), steps))
    student_run.has_stopped = bool(run.ended)
    if case is CASES[0] and np.array_equal(values_of(run), first_values):
        _check_that_nothing_is_hidden(run)
    return student_run


def check_that_it_settled(student_run: StudentRun) -> None:
    """Refuse a planner that stops while its values still move, leaving too little to compare."""
    if not student_run.has_stopped:
        return
    *_, earlier, latest = student_run.first_table, *(trial.values for trial in student_run.trials)
    if (change := abs(latest - earlier).max()) > LARGEST_THRESHOLD:
        raise InputError(
            f"in {student_run.case}, sweep {len(student_run.trials)} says that it is done, "
            f"though it changed a value by {brief(change)}"
        )


def _check_that_nothing_is_hidden(run: Run) -> None:
    """For a table that has not changed: the class may learn in another form, such as weights."""
    fresh = vars(run.afresh().learner) if isinstance(run, TrialRun) else {}
    for name, value in vars(run.learner).items():
        if name == usual_table(run.learner) or not isinstance(value, list | dict | np.ndarray):
            continue
        holds_fractions = re.search(r"\.0*[1-9]", repr(value))  # so they are not counts
        if holds_fractions and repr(value) != repr(fresh.get(name, value)):
            raise _unreadable(f"it learns in self.{name}, which has no entry for each state")


def _settings_of(run: Run) -> dict[str, float | StepSize]:
    return {
        name: value if isinstance(value, StepSize) else float(value)
        for name, value in {**vars(type(run.learner)), **vars(run.learner)}.items()
        if usual_name(name) in MAY_DECAY and isinstance(value, int | float | StepSize)
    }


def recorded_step(run: Run) -> ExplainedMove:
    run.explaining = NO_LIMIT
    run.step()
    return ExplainedMove(run.last_move(), run.explain(), values_of(run))


def measured_steps(run: Run, twin: Run, count: int) -> dict[str, list[float]]:
    """Its α, and any β, in each of many trials of one move. Empty if it cannot be given those.

    After such a trial, every rule has moved one estimate by its step size times its error. The twin
    is paid nothing meanwhile, so that whatever else is in its target cancels out.
    """
    is_exit, has_chances = run.world.model.is_exit, isinstance(run.learner, PolicyLearner)
    s, exit_state = int(np.argmin(is_exit)), int(np.argmax(is_exit))
    of_values, of_chances = [], []

    def state() -> tuple[float, Sequence[float]]:
        chances = checked_chances(run.learner, s) if has_chances else (1, 1)
        return (table_of(run) - table_of(twin))[s].item(0), [max(p, 1e-300) for p in chances]

    try:
        with run.spec.guard():
            before, pi = state()
            for _ in range(count):
                r = 1.0 if before <= 0 else -1.0  # so that the error is never small
                teach(run.learner, s, 0, r, exit_state, 0.0, ends=True)
                teach(twin.learner, s, 0, 0.0, exit_state, 0.0, ends=True)
                after, new_pi = state()
                of_values.append((after - before) / (r - before))
                lead = log(new_pi[0] / new_pi[1]) - log(pi[0] / pi[1])  # θ(s,0) - θ(s,1)
                of_chances.append(lead / ((r - before) * max(1 - pi[0] + pi[1], 1e-300)))
                before, pi = after, new_pi
    except InputError:  # it may need its own act to have been called
        return {}
    return {"alpha": of_chances, "beta": of_values} if has_chances else {"alpha": of_values}
