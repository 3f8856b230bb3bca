"""Gives one version of the rule the moves that a student's learner made, and compares results."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np

from rl_core.arrays import Bools, Floats
from rl_core.checking.endings import other_endings
from rl_core.checking.estimates import usual_table, values_of
from rl_core.checking.step_sizes import Measured
from rl_core.checking.trails import Trail, Trial, started
from rl_core.learning.about import Check
from rl_core.learning.learner import is_property
from rl_core.learning.step_size import Constant
from rl_core.runs.run import Run
from rl_core.runs.spec import LearnerSpec

STEPS_BY = ("visits", "trials", "moves")


class Version(NamedTuple):
    """Of a rule."""

    spec: LearnerSpec
    decaying: tuple[tuple[str, str], ...] = ()
    """The settings that it takes from the student's learner before each trial, each with the
    student's name for it."""
    steps: Measured | None = None
    """In place of its α."""
    steps_by: str = "visits"
    """What those are counted by: one of STEPS_BY."""

    @property
    def borrowed(self) -> list[str]:
        """The settings for which `spec` does not speak."""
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

    trail: Trail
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
        return self.trail.trials[self.before.trials]


def mismatch_in(trail: Trail, rule: Check, version: Version) -> Mismatch | None:
    run = _started_like(trail, version.spec)
    table = usual_table(run.learner)
    for trial in trail.trials:
        _borrow(run, version, trial)
        before = run.copy()
        wanted = values_of(version.finish_trial(run), table)
        margin = margin_for(wanted, rule.tolerance)
        if (differs := _differs(trial.values, wanted, margin)).any():
            for run in _ended_otherwise(before, rule, version, trail):
                if not _differs(trial.values, values_of(run, table), margin).any():
                    break
            else:
                gap = float(np.nan_to_num(abs(trial.values - wanted)).max())
                return Mismatch(trail, version, before, differs, gap, rule.tolerance)
    return None


def _borrow(run: Run, version: Version, trial: Trial) -> None:
    values = {name: trial.settings[own] for name, own in version.decaying if own in trial.settings}
    if steps := version.steps:
        values["alpha"] = steps(run.trials + 1) if version.steps_by == "trials" else steps
    for name, value in values.items():
        setattr(run.learner, name, Constant(value) if isinstance(value, float) else value)


def margin_for(values: Floats, tolerance: float) -> float:
    """Among these values, two that are so close count as the same."""
    return tolerance * float(abs(values[np.isfinite(values)]).max(initial=0)) + 1e-12


def _differs(values: Floats, wanted: Floats, margin: float) -> Bools:
    return ~(abs(values - wanted) <= margin)  # so that NaN differs


def _started_like(trail: Trail, spec: LearnerSpec) -> Run:
    """The books let estimates start anywhere, so the rule starts where the student's did."""
    run, table = started(trail.case, spec, trail.actions), trail.first_table
    learner, name = run.learner, usual_table(run.learner)
    if spec.plans and not trail.spec.kind.solves:  # `outcomes` has the exits' utilities at once
        model = run.world.model
        learner.u[:] = np.where(model.is_exit, model.exit_utility, table)
    elif not (learner.solves or is_property(learner, name)):
        getattr(learner, name)[:] = table.tolist()
    return run


def _ended_otherwise(before: Run, rule: Check, version: Version, trail: Trail) -> Iterator[Run]:
    for ending in other_endings(rule, before.learner, trail.case):
        run = before.copy()
        vars(run.learner)["end_trial"] = partial(ending, run.learner)
        version.finish_trial(run)
        del vars(run.learner)["end_trial"]
        yield run
