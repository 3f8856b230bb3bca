"""Gives one version of the rule the moves that a student's learner made, and compares results."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from rl_core.arrays import Bools, Floats
from rl_core.checking.cases import CASES, MOST_MOVES, other_endings
from rl_core.checking.student_run import (
    StudentRun,
    Trial,
    started,
    table_of,
    usual_table,
    values_of,
)
from rl_core.errors import InputError
from rl_core.learners.parts.about import Check
from rl_core.learners.parts.learner import clear_exit, is_property, teach
from rl_core.learners.parts.ops import Each
from rl_core.learners.parts.step_size import Constant, StepSize
from rl_core.numbers import brief
from rl_core.runs.learner_spec import LearnerSpec
from rl_core.runs.run import Run

# Measures a step size that no setting can describe, such as 1/√n or max(0.1, 1/n).
#
# After a trial of one move, every rule for a table has moved one estimate by α times its error.
# That lets no mistake through: the learner must still agree with the rule, given those steps,
# everywhere.

ROUNDING = 1e-6
"""Room for the rounding error of 32-bit floats."""


@dataclass(frozen=True)
class Measured(StepSize):
    steps: tuple[float, ...]

    def __call__(self, n: Each) -> float:
        return self.steps[int(n) - 1]

    def __str__(self) -> str:
        return f"{brief(self(1))} to {brief(self(100))} in 100"


def falls(steps: list[float]) -> bool:
    """Whether these are step sizes, and none is larger than the one before."""
    return all(0 < after <= before + ROUNDING for before, after in pairwise([1.0, *steps]))


def measured_steps(student: LearnerSpec, table: str) -> Measured | None:
    """The learner's step sizes, if they fall. A constant is refused, or 1 - α would pass for α."""
    run, steps = started(CASES[0], student), []
    is_exit = run.world.model.is_exit
    s, exit_state = int(np.argmin(is_exit)), int(np.argmax(is_exit))
    clear_exit(run.learner, exit_state)
    try:
        before = table_of(run, table)[s].item(0)
        for _ in range(MOST_MOVES):
            r = 1.0 if before <= 0 else -1.0  # so that the error is never small
            with student.guard():
                teach(run.learner, s, 0, r, exit_state, 0.0, ends=True)
            after = table_of(run, table)[s].item(0)
            steps.append((after - before) / (r - before))
            before = after
    except InputError:  # it may need its own act to have been called
        return None
    return Measured(tuple(steps)) if falls(steps) and steps[-1] < steps[0] - ROUNDING else None


# Comparing the student's learner with a version of the rule.

STEPS_BY = ("visits", "trials", "moves")


class Version(NamedTuple):
    """A built-in rule with its settings, and any that it borrows from the student's learner."""

    spec: LearnerSpec
    decaying: tuple[tuple[str, str], ...] = ()
    """The settings that it takes from the student's learner before each trial, each with the
    student's name for it."""
    steps: Measured | None = None
    """Measured step sizes, to use in place of its α."""
    steps_by: str = "visits"
    """What `steps` is indexed by: one of STEPS_BY."""

    @property
    def borrowed(self) -> list[str]:
        """The settings that come from the student's learner, and not from `spec`."""
        return [setting for setting, _ in self.decaying] + ["alpha"] * bool(self.steps)

    def before_move(self, run: Run) -> Run:
        if self.steps and self.steps_by == "moves":
            vars(run.learner)["alpha"] = Constant(self.steps(run.moves + 1))
        return run

    def finish_trial(self, run: Run) -> Run:
        if self.steps_by != "moves":
            return run.advance(trials=1)
        number = run.trials
        while run.trials == number:
            self.before_move(run).step()
        return run


@dataclass(frozen=True)
class Mismatch:
    """The first trial after which the two learners' estimates differ."""

    student_run: StudentRun
    version: Version
    before: Run
    """The rule's run, as that trial began."""
    differs: Bools
    """For each estimate."""
    gap: float
    """The largest difference."""
    tolerance: float

    @property
    def trial(self) -> Trial:
        return self.student_run.trials[self.before.trials]


def mismatch_in(student_run: StudentRun, rule: Check, version: Version) -> Mismatch | None:
    run = _started_like(student_run, version.spec)
    table = usual_table(run.learner)
    for trial in student_run.trials:
        _borrow(run, version, trial)
        before = run.copy()
        wanted = values_of(version.finish_trial(run), table)
        margin = margin_for(wanted, rule.tolerance)
        if (differs := _differs(trial.values, wanted, margin)).any():
            for run in _ended_otherwise(before, rule, version, student_run):
                if not _differs(trial.values, values_of(run, table), margin).any():
                    break
            else:
                gap = float(np.nan_to_num(abs(trial.values - wanted)).max())
                return Mismatch(student_run, version, before, differs, gap, rule.tolerance)
    return None


def _borrow(run: Run, version: Version, trial: Trial) -> None:
    values = {name: trial.settings[own] for name, own in version.decaying if own in trial.settings}
    if steps := version.steps:
        values["alpha"] = steps(run.trials + 1) if version.steps_by == "trials" else steps
    for name, value in values.items():
        setattr(run.learner, name, Constant(value) if isinstance(value, float) else value)


def margin_for(values: Floats, tolerance: float) -> float:
    """The largest difference that counts as equal, scaled to the largest of these values."""
    return tolerance * float(abs(values[np.isfinite(values)]).max(initial=0)) + 1e-12


def _differs(values: Floats, wanted: Floats, margin: float) -> Bools:
    return ~(abs(values - wanted) <= margin)  # so that NaN differs


def _started_like(student_run: StudentRun, spec: LearnerSpec) -> Run:
    """The books let estimates start anywhere, so the rule starts where the student's did."""
    run, table = started(student_run.case, spec, student_run.actions), student_run.first_table
    learner, name = run.learner, usual_table(run.learner)
    if spec.plans and not student_run.spec.kind.solves:  # `outcomes` includes the exits' utilities
        model = run.world.model
        learner.u[:] = np.where(model.is_exit, model.exit_utility, table)
    elif not (learner.solves or is_property(learner, name)):
        getattr(learner, name)[:] = table.tolist()
    return run


def _ended_otherwise(
    before: Run, rule: Check, version: Version, student_run: StudentRun
) -> Iterator[Run]:
    for ending in other_endings(rule, before.learner, student_run.case):
        run = before.copy()
        vars(run.learner)["end_trial"] = partial(ending, run.learner)
        version.finish_trial(run)
        del vars(run.learner)["end_trial"]
        yield run
