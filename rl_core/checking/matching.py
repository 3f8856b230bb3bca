"""Gives one version of the rule the moves that a student's learner made, and compares results."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple

import numpy as np

from rl_core.arrays import Bools, Floats
from rl_core.checking.cases import CASES, check_of, other_endings
from rl_core.checking.student_run import (
    StudentRun,
    StudentTrial,
    started,
    usual_table,
    values_of,
)
from rl_core.learners.parts.learner import is_property
from rl_core.learners.parts.ops import Each
from rl_core.learners.parts.step_size import Constant, StepSize
from rl_core.numbers import brief
from rl_core.runs.learner_spec import LearnerSpec
from rl_core.runs.run import Run


@dataclass(frozen=True)
class MeasuredSteps(StepSize):
    """Step sizes that no setting can describe, such as 1/√n or max(0.1, 1/n)."""

    steps: tuple[float, ...]

    def __call__(self, n: Each) -> float:
        return self.steps[int(n) - 1]

    def __str__(self) -> str:
        return f"{brief(self(1))} to {brief(self(100))} in 100"


STEPS_BY = ("visits", "trials", "moves")


class Version(NamedTuple):
    """A built-in rule with its settings, and any that it borrows from the student's learner."""

    spec: LearnerSpec
    decaying: tuple[tuple[str, str], ...] = ()
    """The settings that it takes from the student's learner before each trial, each with the
    student's name for it."""
    steps: MeasuredSteps | None = None
    """Measured step sizes, to use in place of its α."""
    steps_by: str = "visits"
    """What `steps` is indexed by: one of STEPS_BY."""

    def __str__(self) -> str:
        order = [setting.name for setting in self.spec.kind.settings]
        typed = sorted(
            self.spec.without(*self.borrowed).typed, key=lambda pair: order.index(pair[0])
        )
        text = str(replace(self.spec, typed=tuple(typed)))
        if self.decaying:
            text += f", with its own decay of {' and '.join(own for _, own in self.decaying)}"
        if self.steps and "alpha" not in dict(self.decaying):
            text += f", with a step that falls from {self.steps} {self.steps_by}"
        return text

    @property
    def borrowed(self) -> list[str]:
        """The settings that come from the student's learner, and not from `spec`."""
        return [setting for setting, _ in self.decaying] + ["alpha"] * bool(self.steps)

    @property
    def settings(self) -> dict[str, float | str | None]:
        """None is for one that varies."""
        values = self.spec.values(CASES[0].world)
        settings: dict[str, float | str | None] = {}
        for name, _ in self.spec.typed:
            value = values[name]
            value = float(value) if isinstance(value, Constant) else value
            settings[name] = value if isinstance(value, float | int | str) else None
        return settings | dict.fromkeys(self.borrowed)

    def with_setting(self, name: str, text: str) -> "Version":
        return self._replace(spec=self.spec.with_setting(name, text))

    def margin_for(self, values: Floats) -> float:
        """The largest difference that counts as equal, scaled to the largest of these values."""
        largest = float(abs(values[np.isfinite(values)]).max(initial=0))
        return check_of(self.spec).tolerance * largest + 1e-12

    def before_move(self, run: Run) -> Run:
        if self.steps and self.steps_by == "moves" and "alpha" not in dict(self.decaying):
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
    """The sum of the differences."""

    @property
    def trial(self) -> StudentTrial:
        return self.student_run.trials[self.before.trials]


def mismatch_in(student_run: StudentRun, version: Version) -> Mismatch | None:
    run = _started_like(student_run, version.spec)
    for trial in student_run.trials:
        _borrow(run, version, trial)
        before = run.copy()
        wanted = values_of(version.finish_trial(run))
        margin = version.margin_for(wanted)
        if (differs := _differs(trial.values, wanted, margin)).any():
            for run in _ended_otherwise(before, version, student_run):
                if not _differs(trial.values, values_of(run), margin).any():
                    break
            else:
                gap = float(np.nan_to_num(abs(trial.values - wanted)).sum())
                return Mismatch(student_run, version, before, differs, gap)
    return None


def replayed(student_run: StudentRun, version: Version) -> Iterator[tuple[Floats, Floats]]:
    """After each trial, the student's estimates and the rule's."""
    run = _started_like(student_run, version.spec)
    for trial in student_run.trials:
        _borrow(run, version, trial)
        yield trial.values, values_of(version.finish_trial(run))


def _borrow(run: Run, version: Version, trial: StudentTrial) -> None:
    values: dict[str, float | StepSize] = {}
    if steps := version.steps:
        values["alpha"] = steps(run.trials + 1) if version.steps_by == "trials" else steps
    values |= {name: trial.settings[own] for name, own in version.decaying if own in trial.settings}
    for name, value in values.items():
        setattr(run.learner, name, Constant(value) if isinstance(value, float) else value)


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


def _ended_otherwise(before: Run, version: Version, student_run: StudentRun) -> Iterator[Run]:
    for ending in other_endings(check_of(version.spec), before.learner, student_run.case):
        run = before.copy()
        vars(run.learner)["end_trial"] = partial(ending, run.learner)
        version.finish_trial(run)
        del vars(run.learner)["end_trial"]
        yield run
