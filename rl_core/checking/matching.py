"""Gives one version of the rule the moves that a student's learner made, and compares results."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from rl_core.arrays import Bools, Floats
from rl_core.checking.cases import CASES, Case, check_of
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
from rl_core.runs.run import NO_LIMIT, Run


@dataclass(frozen=True)
class MeasuredSteps(StepSize):
    """Step sizes that no setting can describe, such as 1/√n or max(0.1, 1/n)."""

    steps: tuple[float, ...]
    by: str
    """What n counts: an entry's "visits", or the run's "trials" or "moves"."""

    def __call__(self, n: Each) -> float:
        return self.steps[int(n) - 1]

    def __str__(self) -> str:
        return f"{brief(self(1))} to {brief(self(100))} in 100 {self.by}"


class Version(NamedTuple):
    """A built-in rule with its settings, and any that it borrows from the student's learner."""

    spec: LearnerSpec
    decaying: tuple[tuple[str, str], ...] = ()
    """The settings that it takes from the student's learner before each trial, each with the
    student's name for it."""
    steps: MeasuredSteps | None = None
    """Measured step sizes, to use in place of its α."""

    def __str__(self) -> str:
        order = [setting.name for setting in self.spec.kind.settings]
        typed = sorted(
            self.spec.without(*self.borrowed).typed, key=lambda pair: order.index(pair[0])
        )
        text = str(replace(self.spec, typed=tuple(typed)))
        if self.decaying:
            text += f", with its own decay of {' and '.join(own for _, own in self.decaying)}"
        if self.steps and "alpha" not in dict(self.decaying):
            text += f", with a step that falls from {self.steps}"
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

    def before_move(self, run: Run, trial: StudentTrial) -> Run:
        """Gives the rule's learner the borrowed settings."""
        values: dict[str, float | StepSize] = {}
        if steps := self.steps:
            count = run.moves if steps.by == "moves" else run.trials
            values["alpha"] = steps if steps.by == "visits" else steps(count + 1)
        values |= {
            name: trial.settings[own] for name, own in self.decaying if own in trial.settings
        }
        for name, value in values.items():
            setattr(run.learner, name, Constant(value) if isinstance(value, float) else value)
        return run

    def play(self, run: Run, trial: StudentTrial) -> Floats:
        """Takes the rule's run through the student's trial, and gives its estimates after that."""
        number, moves = run.trials, 1 if self.steps and self.steps.by == "moves" else NO_LIMIT
        while run.trials == number and not run.ended:
            self.before_move(run, trial).advance(1, moves)
        return values_of(run)

    def started_like(self, student_run: StudentRun) -> Run:
        """The books let estimates start anywhere, so the rule starts where the student's did."""
        run, table = (
            started(student_run.case, self.spec, student_run.actions),
            student_run.first_table,
        )
        learner, name = run.learner, usual_table(run.learner)
        if self.spec.plans and not student_run.spec.kind.solves:
            model = run.world.model  # a built-in planner keeps the exits' utilities in its table
            learner.u[:] = np.where(model.is_exit, model.exit_utility, table)
        elif not (learner.solves or is_property(learner, name)):
            getattr(learner, name)[:] = table.tolist()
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
    run = version.started_like(student_run)
    for trial in student_run.trials:
        before = run.copy()
        wanted = version.play(run, trial)
        margin = version.margin_for(wanted)
        if (differs := ~(abs(trial.values - wanted) <= margin)).any():  # NaN differs too
            for ending in _other_endings(version, before.learner, student_run.case):
                run = before.copy()
                vars(run.learner)["end_trial"] = partial(ending, run.learner)
                otherwise = version.play(run, trial)
                del vars(run.learner)["end_trial"]
                if (abs(trial.values - otherwise) <= margin).all():
                    break
            else:
                gap = float(np.nan_to_num(abs(trial.values - wanted)).sum())
                return Mismatch(student_run, version, before, differs, gap)
    return None


def _other_endings(version: Version, learner: Any, case: Case) -> list[Callable[[Any, int], None]]:
    """Stand-ins for the built-in learner's `end_trial` that are as right as its own."""
    allowed = check_of(version.spec).may_end_with
    if allowed == "any next action" and case.cuts_off:
        # At a cut-off SARSA takes no a'. It may use any, or leave the last move unlearned.
        return [partial(_with_next_action, a2) for a2 in (*range(learner.n_actions), None)]
    if allowed == "the oldest move first" and learner.visits == "every":
        return [_oldest_first]
    return []


def _with_next_action(a2: int | None, sarsa: Any, s2: int) -> None:
    if a2 is not None:
        sarsa.update(*sarsa.waiting, sarsa.q[s2][a2])
    sarsa.waiting = None
    type(sarsa).end_trial(sarsa, s2)


def _oldest_first(learner: Any, exit_state: int) -> None:
    g, returns = 0.0, []
    for *place, r in reversed(learner.trial):
        g = r + learner.gamma * g
        returns.append((*place, g))
    for move in reversed(returns):  # each as a trial of one move, which pays the whole return
        learner.trial = [move]
        type(learner).end_trial(learner, exit_state)
