"""The verdict on a class. It must agree with a built-in learner that is given the same moves.

It is also recorded, once, as a script is. The rule read from that record puts a mistake into words,
and shows those that agreement cannot, such as a step size that turns negative late.
"""

from collections import Counter
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from math import isclose
from typing import NamedTuple

from rl_core.checking.cases import CASES, MOST_MOVES, Case, cases_for, check_of
from rl_core.checking.class_record import (
    FEW_MOVES,
    USUAL_MOVES,
    USUAL_TRIALS,
    report_on_a_class,
    rule_read_in,
)
from rl_core.checking.final_result import arrival_of
from rl_core.checking.first_difference import describe
from rl_core.checking.matching import Mismatch, Version, mismatch_in
from rl_core.checking.measuring import (
    CONSTANT_ALPHA,
    versions_of,
    with_settings_for,
)
from rl_core.checking.record_verdict import by_arrival, on_a_run
from rl_core.checking.report import RunReport
from rl_core.checking.student_run import (
    NoVerdict,
    StudentRun,
    check_that_it_settled,
    follow,
    started,
    values_of,
)
from rl_core.checking.verdict import LONGEST_REASON, Verdict, in_a_clause
from rl_core.errors import InputError
from rl_core.learners import LEARNERS
from rl_core.learners.parts.about import Check
from rl_core.learners.parts.learner import Learner
from rl_core.learners.parts.linear_learner import LinearLearner
from rl_core.learners.parts.passive_learner import PassiveLearner
from rl_core.learners.parts.planner import Planner
from rl_core.learners.parts.policy_learner import PolicyLearner
from rl_core.learners.parts.q_learner import QLearner
from rl_core.learners.parts.step_size import schedule_in
from rl_core.recording.mistakes import DEAD
from rl_core.recording.rule import Rule
from rl_core.recording.updates import DOUBLE
from rl_core.runs.learner_spec import LearnerSpec, parse_learner

ENOUGH = 10
"""The fewest finished trials, non-greedy moves and tries of each action that prove a learner."""
UNNAMED = (
    "it comes to the best utilities, but by no rule that gridlab can name. "
    "If it is meant as one, say which with --against"
)
BASES = (PassiveLearner, QLearner, PolicyLearner, Planner)


class Attempt(NamedTuple):
    """A student's runs, and the version of one rule that agreed with them for longest."""

    runs: list[StudentRun]
    version: Version
    mismatch: Mismatch | None
    """None if it agreed throughout."""

    @property
    def name(self) -> str:
        return self.version.spec.name

    @property
    def reach(self) -> tuple[int, int, float]:
        """How far it agreed: the cases, then the trials, and then how near it came in the next."""
        if not (found := self.mismatch):
            return len(CASES), 0, 0.0
        return CASES.index(found.student_run.case), found.before.trials, -found.gap


def on_a_class(code: str | type[Learner], against: LearnerSpec | None) -> Verdict:
    try:
        student = parse_learner(code)
        if against and (misfit := _misfit(student, against)):
            raise InputError(misfit)
        try:
            verdict = _judged(student, against)
        except InputError as error:
            # It may have used a schedule in self.alpha as a number.
            if not (_has_a_schedule(student) and isinstance(error.__cause__, TypeError)):
                raise
            verdict = _judged(student.with_setting("alpha", CONSTANT_ALPHA), against)
    except InputError as error:
        return Verdict(None if isinstance(error, NoVerdict) else False, str(error)[:LONGEST_REASON])
    # If it is right but for the required settings, say so, or the student would hunt for a bug.
    if not (against and against.typed and verdict.difference):
        return verdict
    freely = on_a_class(code, parse_learner(against.name))
    reason = f"{against.typed_text} is required, but it {freely.reason}"
    found = replace(verdict.difference, words=reason)
    return (
        replace(freely, passed=False, reason=reason, difference=found) if freely.passed else verdict
    )


def _misfit(student: LearnerSpec, rule: LearnerSpec) -> str:
    """Why the class cannot follow the rule, whatever it does. Empty if it can."""
    for base in BASES:
        if issubclass(rule.kind, base) and not issubclass(student.kind, base):
            return f"{student.kind.__name__} must extend {base.__name__}, as {rule.name} does"
    if issubclass(rule.kind, LinearLearner):
        if not issubclass(student.kind, LinearLearner):  # a table would pass for a weight a cell
            return f"{student.kind.__name__} must extend {rule.kind.__name__}"
        if callable(getattr(student.kind, "features", None)):
            raise NoVerdict(f"it has features of its own, so {rule.name} is no guide to it")
    return ""


def _has_a_schedule(student: LearnerSpec) -> bool:
    """Whether `self.alpha` is a schedule that it has by default."""
    untyped = (s for s in student.kind.settings if s.name not in dict(student.typed))
    return any(s.name == "alpha" and schedule_in(s.default_text()) for s in untyped)


def _judged(student: LearnerSpec, against: LearnerSpec | None) -> Verdict:
    rules = [parse_learner(name) for name in LEARNERS]
    if against and not isinstance(against.kind.check, str):
        rules = [against]
    followed, attempts = cache(follow), []
    for rule in rules:
        if isinstance(rule.kind.check, Check) and not _misfit(student, rule):
            attempts.append(_attempt(with_settings_for(rule, student), rule, followed))
            if not attempts[-1].mismatch:
                break
    if not attempts:
        raise NoVerdict(f"it extends none of {', '.join(base.__name__ for base in BASES)}")
    best = max(attempts, key=lambda attempt: attempt.reach[:2])
    compared = best.mismatch.student_run if best.mismatch else best.runs[0]
    own = report_on_a_class(compared, best.version.spec, agreed=not best.mismatch)
    read = own.rule
    if not best.mismatch:
        verdict = _agreement(best, read, against)
    else:
        verdict = (
            _by_its_records(attempts, against, read)
            or _by_its_end(student, against, read)
            or _failure(attempts, read)
        )
    if own.faults and verdict.passed is not False:
        verdict = replace(verdict, passed=False, reason=in_a_clause(*own.faults))
    return verdict.with_facts(own)


def _attempt(
    student: LearnerSpec, rule: LearnerSpec, followed: Callable[..., StudentRun]
) -> Attempt:
    def on_moves(leads: bool) -> Attempt:
        runs, failed = [followed(case, student, leads) for case in cases_for(check_of(rule))], []
        for version in versions_of(rule, runs[0]):
            mismatches = filter(None, (mismatch_in(run, version) for run in runs))
            attempt = Attempt(runs, version, next(mismatches, None))
            if not attempt.mismatch:
                return attempt
            failed.append(attempt)
        return max(failed, key=lambda attempt: attempt.reach)

    if not student.has_own_act:
        return on_moves(leads=False)
    given = None
    with suppress(InputError):
        if not (given := on_moves(leads=False)).mismatch:
            return given
    # The learner may rely on taking the action that it chose, as a SARSA that picks a' early does.
    # So let it choose the moves, and give those to the rule.
    led = on_moves(leads=True)
    if led.mismatch or _proves_enough(led.runs):
        return led
    if given:
        return given
    raise InputError("it learns only from its own moves, and explores too little to prove a rule")


def _proves_enough(runs: list[StudentRun]) -> bool:
    """Whether a learner's own moves vary enough. On greedy ones, SARSA and Q-learning agree."""
    taken = Counter(action for run in runs for action in run.actions)
    rarest = min(taken[action] for action in runs[0].case.world.actions)
    trials, explored = sum(len(run.trials) for run in runs), sum(run.explored for run in runs)
    return min(rarest, trials, explored) >= ENOUGH


def _agreement(attempt: Attempt, read: Rule, against: LearnerSpec | None) -> Verdict:
    version, student, name = attempt.version, attempt.runs[0].spec, attempt.name
    verdict = Verdict(False, "", rule=name, settings=version.settings)
    if against and against.name != name:
        return replace(verdict, reason=f"it follows {name}, and not {against.name}")
    for run in attempt.runs:
        check_that_it_settled(run)
    if name in read.names and read.mistakes:
        return Verdict(False, in_a_clause(*read.mistakes), settings=verdict.settings)
    if steps := version.steps:
        unit = "trials" if "alpha" in dict(version.decaying) else steps.by
        soon = USUAL_TRIALS // 4 if unit == "trials" else USUAL_TRIALS
        if steps(soon) < DEAD * steps(1):
            return replace(verdict, reason=f"its step size has died away within {soon} {unit}")
    if verdict.settings.get("alpha") == 1 and not (against and "alpha" in dict(against.typed)):
        return replace(verdict, reason="it has no step size α, so it never settles if moves slip")
    given = f", when it is given {student.typed_text}" * bool(student.typed)
    remarks = read.remarks * (name in read.names)
    reason = "; ".join([f"agrees with {version}{given}", *map(in_a_clause, remarks)])
    return replace(verdict, passed=True, reason=reason)


def _by_its_records(
    attempts: list[Attempt], against: LearnerSpec | None, read: Rule
) -> Verdict | None:
    """A step that falls in a way of its own matches no built-in learner. But a record allows for
    any such step, so the class passes if its record in every case follows the rule."""
    attempt = next((each for each in attempts if (each.name,) == read.names), None)
    falls = read.steps.sizes[:1] > read.steps.sizes[-1:]
    if not (attempt and falls) or (against and against.name != attempt.name):
        return None
    for run in attempt.runs:
        rule = rule_read_in(run.spec, run.case, USUAL_MOVES, run.leads)
        is_sound = rule.reads and not (rule.mistakes or rule.remarks)
        if not (is_sound and attempt.name in rule.names) or _wrong_discount(rule, run.case):
            return None
    verdict = on_a_run(RunReport("", read), against)
    return verdict if verdict.passed else None


def _by_its_end(student: LearnerSpec, against: LearnerSpec | None, read: Rule) -> Verdict | None:
    """For the rules of which two correct versions need not agree. None if it is not of one."""
    names = [against.name] if against else [*read.names]
    if not against and issubclass(student.kind, PolicyLearner):
        run = started(CASES[0], student)  # REINFORCE, unlike a critic, learns nothing from one move
        names = ["reinforce"] * bool((values_of(run) == values_of(run.step())).all())
    elif not against and student.plans and not student.kind.passive:
        names = ["policy-iteration"] * bool(arrival_of(student)[0])
    elif not (names or read.mistakes) and issubclass(student.kind, QLearner):
        if _has_a_schedule(student):  # with replays or a second table, only a constant can be read
            steady = student.with_setting("alpha", CONSTANT_ALPHA)
            names = [*rule_read_in(steady, CASES[0], USUAL_MOVES).names]
        if not names and _plans_between_moves(student) and arrival_of(student)[0]:
            return Verdict(None, UNNAMED)
    if not (names and isinstance(LEARNERS[names[0]].check, str)):
        return None
    if read.names or read.mistakes:
        verdict = on_a_run(RunReport("", read), against)
        if not verdict.passed:
            return verdict
        for case in CASES[:2]:  # their discounts differ
            if mistake := _wrong_discount(rule_read_in(student, case, FEW_MOVES), case):
                return Verdict(False, mistake)
        if read.reads == DOUBLE:  # its record shows all of double Q's rule
            return verdict
    return by_arrival(names[0], arrival_of(student))


def _plans_between_moves(student: LearnerSpec) -> bool:
    """Whether a move in the middle of a trial ever changes several estimates."""
    run = started(CASES[0], student, CASES[0].actions())
    for _ in range(MOST_MOVES):
        before, trials = values_of(run), run.trials
        if (values_of(run.step()) != before).sum() > 1 and run.trials == trials:
            return True
    return False


def _wrong_discount(read: Rule, case: Case) -> str:
    if not read.discount or isclose(read.discount, case.world.discount, rel_tol=1e-4):
        return ""
    return f"it weighs what follows by {read.discount:.6g}, where γ is {case.world.discount:.6g}"


def _failure(attempts: list[Attempt], read: Rule) -> Verdict:
    """Its record gives the reason if it can, and the first update that differs is the evidence."""
    # Of two that agree for as long, the catalogue has the plainer first.
    best = max(attempts, key=lambda each: (each.reach[0], each.name in read.names, each.reach[1]))
    assert best.mismatch
    found = describe(best.mismatch)
    nearest = f"it is nearest to {best.name}, but " * (len(attempts) > 1)
    words = f"{nearest}{_mistake_in(read, best.mismatch) or found.words}"[:LONGEST_REASON]
    reason = f"{words} ({found.case}, {found.when})"
    return Verdict(False, reason, replace(found, words=words))


def _mistake_in(read: Rule, mismatch: Mismatch) -> str:
    """What its record says is wrong, if anything."""
    case, rule = mismatch.student_run.case, mismatch.version.spec
    if case is not CASES[0] and not read.discount:
        return ""  # it agreed in the first case, so a record that fits no sound rule would mislead
    if read.names and rule.name not in read.names:
        return "" if read.mistakes else f"it follows {read.title}, and not {rule.title}"
    if mistake := in_a_clause(*read.mistakes) or _wrong_discount(read, case):
        return mistake
    match read.all_settings.get("lambda"), mismatch.version.settings.get("lambda"):
        case float(now), float(first) if case is not CASES[0]:
            fading = now * case.world.discount
            if isclose(fading, first * CASES[0].world.discount, rel_tol=2e-3):
                return f"its traces fade by {fading:.3g} whatever γ is, and not by γ λ"
    return ""
