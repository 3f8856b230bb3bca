"""Checks one file: it passes if it agrees with some version of the rule in every case."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import NamedTuple

import numpy as np

from rl_core.checking.cases import CASES, cases_for, check_of
from rl_core.checking.matching import (
    STEPS_BY,
    Mismatch,
    Version,
    falls,
    measured_steps,
    mismatch_in,
)
from rl_core.checking.rule_versions import CONSTANT_ALPHA, letter, versions_of, with_settings_for
from rl_core.checking.student_run import (
    MAY_DECAY,
    StudentRun,
    follow,
    started,
    table_of,
    tables_of,
    usual_table,
)
from rl_core.checking.verdict import Difference, Verdict, describe
from rl_core.errors import InputError
from rl_core.learners.parts.about import Check
from rl_core.learners.parts.linear_learner import LinearLearner
from rl_core.learners.parts.passive_learner import PassiveLearner
from rl_core.learners.parts.planner import Planner
from rl_core.learners.parts.policy_learner import PolicyLearner
from rl_core.learners.parts.q_learner import QLearner
from rl_core.learners.parts.step_size import StepSize, schedule_in
from rl_core.runs.learner_spec import LearnerSpec, parse_learner

# Versions of a rule that follow a learner's own α or ε, where it lowers them as it goes.


def with_decays(
    against: LearnerSpec, specs: list[LearnerSpec], student_runs: list[StudentRun]
) -> Iterator[Version]:
    """The versions to try, first with no decay: a seeming decay may be `self.alpha = 1 / n`."""
    yield from map(Version, specs)
    free = {setting.name for setting in against.kind.settings} - dict(against.typed).keys()
    decaying = {name: own for name, own in _decays_in(student_runs).items() if name in free}
    if decaying:
        yield from _each(specs, Version(against, tuple(decaying.items())))
    is_a_table = not issubclass(against.kind, LinearLearner | PolicyLearner)
    may_measure = "alpha" in free and is_a_table and not check_of(against).averages
    if may_measure and (steps := measured_steps(student_runs[0].spec, student_runs[0].table)):
        others = tuple(pair for pair in decaying.items() if pair[0] != "alpha")
        for unit in STEPS_BY:
            yield from _each(specs, Version(against, others, steps, unit))


def _each(specs: list[LearnerSpec], version: Version) -> Iterator[Version]:
    """`version` with each spec, merging specs that differ only in a borrowed setting."""
    for name in version.borrowed:
        specs = [spec.with_setting(name, CONSTANT_ALPHA) for spec in specs]
    return (version._replace(spec=spec) for spec in dict.fromkeys(specs))


def _decays_in(student_runs: list[StudentRun]) -> dict[str, str]:
    """The settings that change from trial to trial, and the learner's names for them."""
    decays = {}
    for own in sorted(
        {name for t in student_runs for trial in t.trials for name in trial.settings}
    ):
        name, courses = (
            MAY_DECAY[letter(own)],
            [_course_of(own, student_run) for student_run in student_runs],
        )
        is_sound = falls if name == "alpha" else _are_chances
        if any(len(set(course)) > 1 for course in courses) and all(map(is_sound, courses)):
            decays[name] = own
    return decays


def _course_of(name: str, student_run: StudentRun) -> list[float]:
    values = [trial.settings[name] for trial in student_run.trials if name in trial.settings]
    return [value(1) if isinstance(value, StepSize) else value for value in values]


def _are_chances(values: list[float]) -> bool:
    return all(0 <= value <= 1 for value in values)


# The verdict on a file.

MOVES_TO_LOOK = 150
"""How many moves to run, to see which of its tables a learner changes."""
ENOUGH = 10
"""The fewest finished trials, non-greedy moves and tries of each action that prove a learner."""
MOST_DESCRIBED = 50
LONGEST_REASON = 400
UNSTEADY = "two runs with one seed differ, so it keeps state outside self or draws unseeded numbers"


class Attempt(NamedTuple):
    """The versions of the rule, held against a student's runs."""

    student_runs: list[StudentRun]
    agreed: Version | None
    mismatches: list[Mismatch]
    """If no version agreed: each version's first mismatch."""


def check(file: str, against: LearnerSpec) -> Verdict:
    """Check a file, running its code in this process. `grading.py` gives each its own process."""
    verdict = _checked(file, against)
    if not (verdict.difference and against.typed):
        return verdict
    # If it is right but for the required settings, say so, or the student would hunt for a bug.
    if not (freely := _checked(file, parse_learner(against.name))).passed:
        return verdict
    reason = f"{against.typed_text} is required, but it {freely.reason}"
    return replace(verdict, reason=reason, difference=replace(verdict.difference, words=(reason,)))


def _checked(file: str, against: LearnerSpec) -> Verdict:
    try:
        student = with_settings_for(against, _loaded(file))
        _check_kind(student, against)
        try:
            return _judged(file, student, against)
        except InputError as error:
            if not _may_want_a_constant(student, error):
                raise
            return _judged(file, student.with_setting("alpha", CONSTANT_ALPHA), against)
    except InputError as error:
        return Verdict(file, False, str(error)[:LONGEST_REASON])


def names_code(file: str) -> bool:
    return re.fullmatch(r".*\.py(:.*)?", file) is not None


def _loaded(file: str) -> LearnerSpec:
    if not names_code(file):  # or a file called td would pass as the built-in learner
        raise InputError("its name must end in .py, and be on one line")
    # `parse_learner` strips a leading space, which could leave the name of another student's file.
    return parse_learner(f"./{file}" if file[0].isspace() else file)


def _check_kind(student: LearnerSpec, against: LearnerSpec) -> None:
    for base in (PassiveLearner, QLearner, PolicyLearner, Planner):
        if issubclass(against.kind, base) and not issubclass(student.kind, base):
            raise InputError(
                f"{student.kind.__name__} must extend {base.__name__}, as {against.name} does"
            )
    if issubclass(against.kind, LinearLearner):
        # A table would pass for a weight for each cell.
        if not issubclass(student.kind, LinearLearner):
            raise InputError(f"{student.kind.__name__} must extend {against.kind.__name__}")
        if callable(getattr(student.kind, "features", None)):
            raise InputError(f"it has features of its own, so {against.name} is no guide to it")


def _may_want_a_constant(student: LearnerSpec, error: InputError) -> bool:
    """Whether the error may come from using the default schedule in `self.alpha` as a number."""
    untyped = (s for s in student.kind.settings if s.name not in dict(student.typed))
    has_schedule = any(s.name == "alpha" and schedule_in(s.default_text()) for s in untyped)
    return has_schedule and isinstance(error.__cause__, TypeError)


def _judged(file: str, student: LearnerSpec, against: LearnerSpec) -> Verdict:
    attempt = partial(_attempt, student, against, _tables_that_learn(student))
    if not student.has_own_act:
        return _verdict(file, attempt(leads=False), against)
    with suppress(InputError):
        if (driven := attempt(leads=False)).agreed:
            return _verdict(file, driven, against)
    # The learner may rely on taking the action that it chose, as a SARSA that picks a' early does.
    # So let it choose the moves, and give those to the rule.
    led = attempt(leads=True)
    if not led.agreed or _proves_enough(led.student_runs):
        return _verdict(file, led, against)
    return Verdict(
        file,
        False,
        f"it differs from {against.name} on moves that it is given, and its own act explores "
        f"too little, or ends too few trials, for its own moves to prove it right",
    )


def _proves_enough(student_runs: list[StudentRun]) -> bool:
    """Whether a learner's own moves vary enough. On greedy ones, SARSA and Q-learning agree."""
    taken = Counter(action for student_run in student_runs for action in student_run.actions)
    rarest = min(taken[action] for action in student_runs[0].case.world.actions)
    trials, explored = (
        sum(len(t.trials) for t in student_runs),
        sum(t.explored for t in student_runs),
    )
    return min(rarest, trials, explored) >= ENOUGH


def _verdict(file: str, attempt: Attempt, against: LearnerSpec) -> Verdict:
    if attempt.agreed is None:
        return _failure(file, attempt.mismatches, check_of(against))
    version, student_run = attempt.agreed, attempt.student_runs[0]
    reason = f"agrees with {version.spec.without(*version.borrowed)}"
    if version.decaying:
        reason += f", with its own decay of {' and '.join(own for _, own in version.decaying)}"
    if version.steps:
        reason += f", with a step that falls from {version.steps} {version.steps_by}"
    if student_run.spec.typed:
        reason += f", when it is given {student_run.spec.typed_text}"
    if student_run.table not in ("u", "q"):
        usual = "q" if issubclass(student_run.spec.kind, QLearner) else "u"
        reason += f", in self.{student_run.table}; gridlab itself reads self.{usual}"
    return Verdict(file, True, reason)


def _tables_that_learn(student: LearnerSpec) -> list[str]:
    """`u` or `q`, unless the learner leaves that alone and changes tables of its own."""
    run = started(CASES[0], student)
    usual, before = usual_table(run.learner), tables_of(run)
    after = tables_of(run.advance(moves=MOVES_TO_LOOK))
    changed = [name for name in before if not np.array_equal(before[name], after.get(name, ()))]
    own = [name for name in changed if name in after and (after[name] % 1).any()]  # not counts
    if usual in changed or not own:
        table_of(run, usual)  # if it cannot be read, this says why
        return [usual]
    return own


def _attempt(student: LearnerSpec, against: LearnerSpec, tables: list[str], leads: bool) -> Attempt:
    rule, mismatches = check_of(against), []
    specs = list(versions_of(against, student, started(CASES[0], student).learner))
    for table in tables:
        student_runs = [follow(case, student, table, leads) for case in cases_for(rule)]
        for version in with_decays(against, specs, student_runs):
            found = (mismatch_in(student_run, rule, version) for student_run in student_runs)
            if (mismatch := next(filter(None, found), None)) is None:
                return Attempt(student_runs, version, [])
            mismatches.append(mismatch)
    return Attempt(student_runs, None, mismatches)


def _failure(file: str, mismatches: list[Mismatch], rule: Check) -> Verdict:
    """A failing verdict, against the version most likely meant: the one that agrees longest."""
    furthest = max(map(_how_far, mismatches))
    nearest = [mismatch for mismatch in mismatches if _how_far(mismatch) == furthest]
    # The run in which the likeliest table was read.
    student_run = min(nearest, key=lambda each: each.differs.sum()).student_run
    nearest = sorted(
        (each for each in nearest if each.student_run is student_run), key=_numbers_reused
    )
    widest = sorted(each.gap for each in nearest)[:MOST_DESCRIBED][-1]
    nearest = [each for each in nearest if each.gap <= widest]
    recorded = follow(
        student_run.case, student_run.spec, student_run.table, student_run.leads, recorded=True
    )
    again = (mismatch_in(recorded, rule, each.version) for each in nearest[:MOST_DESCRIBED])
    found = max(map(describe, filter(None, again)), key=_likeness, default=None)
    if found is None:
        name = nearest[0].version.spec.name
        return Verdict(file, False, f"it differs from {name}; {UNSTEADY}")
    if not _are_alike(student_run, recorded):
        found = replace(found, words=(*found.words, UNSTEADY))
    reason = f"{'; '.join(found.words)[:LONGEST_REASON]} ({student_run.case.source}, {found.when})"
    return Verdict(file, False, reason, found)


def _are_alike(one: StudentRun, other: StudentRun) -> bool:
    first, second = ([trial.values for trial in student_run.trials] for student_run in (one, other))
    return np.array_equal(first, second, equal_nan=True)


def _how_far(mismatch: Mismatch) -> tuple[int, int]:
    return CASES.index(mismatch.student_run.case), mismatch.before.trials


def _numbers_reused(mismatch: Mismatch) -> int:
    """How many settings repeat a value. The number used as α is unlikely to be λ as well."""
    values = [value for _, value in mismatch.version.spec.typed]
    return len(values) - len(set(values))


def _likeness(found: Difference) -> tuple[int, int, int]:
    """A sort key: how late the difference comes, then how many numbers the two updates share."""
    own, wanted = (
        {round(x, 9) for x in u.numbers} if u else set() for u in (found.yours, found.rule)
    )
    return found.agreed_moves, found.agreed_updates, len(own & wanted)
