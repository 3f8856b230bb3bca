"""The verdict that a record gives. For a script, that is all there is to go by."""

import subprocess
from dataclasses import replace
from math import isclose
from tempfile import TemporaryDirectory

from rl_core.checking.final_result import NEAR_POLICY, against_chance
from rl_core.checking.report import Report, RunReport, report_on
from rl_core.checking.verdict import LONGEST_REASON, Verdict, in_a_clause
from rl_core.learners import LEARNERS
from rl_core.learners.parts.about import LEARNED_MODEL
from rl_core.learners.parts.linear_learner import LinearLearner
from rl_core.learners.parts.policy_learner import PolicyLearner
from rl_core.learners.parts.step_size import schedule_in
from rl_core.numbers import parse_number
from rl_core.recording.program import Program
from rl_core.recording.record import Record
from rl_core.recording.rule import Rule
from rl_core.runs.learner_spec import LearnerSpec


def on_a_script(program: Program, against: LearnerSpec | None, seconds: float | None) -> Verdict:
    with TemporaryDirectory(prefix="gridlab-") as folder:
        process, remarks = program.start(folder), []
        try:
            process.wait(seconds)
        except subprocess.TimeoutExpired:
            remarks.append(f"It was stopped after {seconds:g} s.")
        finally:
            process.kill()
            process.wait()
        if not remarks:
            program.has_ended(process, folder)
        report = report_on(Record(folder))
    report = replace(report, remarks=[*report.remarks, *remarks])
    verdict = _of_the_report(report, against)
    reason = "; ".join([verdict.reason, *map(in_a_clause, remarks if report.runs else ())])
    return replace(verdict, reason=reason, report=report)


def _of_the_report(report: Report, against: LearnerSpec | None) -> Verdict:
    if report.failure:
        passed = None if "ModuleNotFoundError" in report.failure else False
        return Verdict(passed, in_a_clause(report.failure)[:LONGEST_REASON])
    if not report.runs:
        return Verdict(None, in_a_clause(*report.remarks)[:LONGEST_REASON])
    meant = [run for run in report.runs if against and against.name in run.rule.names]
    # One run of many may meet too few rewards to show its rule.
    telling = [
        run for run in report.runs if run.mistakes or run.rule.discount or run.rule.is_unknown
    ]
    verdicts = [on_a_run(run, against).with_facts(run) for run in meant or telling or report.runs]
    worst = min(verdicts, key=lambda verdict: (False, None, True).index(verdict.passed))
    if worst.passed and len({verdict.rule for verdict in verdicts}) > 1:
        reasons = dict.fromkeys(verdict.reason for verdict in verdicts)
        return replace(worst, reason="; ".join(reasons)[:LONGEST_REASON])
    return worst


def on_a_run(run: RunReport, against: LearnerSpec | None) -> Verdict:
    rule = run.rule
    if against and issubclass(against.kind, PolicyLearner | LinearLearner):
        # A critic's table is not its rule, and no record shows a policy's own updates or weights.
        rule = Rule(remarks=(f"gridlab cannot read {against.name} from a script's tables.",))
        run = replace(run, rule=rule, faults=())
    names = [against.name] if against and against.name in rule.names else rule.names
    name = names[0] if len(names) == 1 and not rule.mistakes else None
    verdict = Verdict(False, "", rule=name, settings=rule.all_settings)
    if against and rule.names and not _is_of(against, rule):
        reason = (
            f"it {'is nearest to' if rule.mistakes else 'follows'} {rule}, and not {against.name}"
        )
        return replace(verdict, reason=reason)
    if run.mistakes:
        return replace(verdict, reason=in_a_clause(*run.mistakes))
    if rule.names:
        for key, text in against.typed if against else ():
            if not _has_setting(rule, key, text):
                return replace(verdict, reason=f"{key}={text} is required, but it follows {rule}")
        return replace(verdict, passed=True, reason=in_a_clause(f"follows {rule}", *rule.remarks))
    if against and isinstance(against.kind.check, str) and run.share_lost is not None:
        seen = against_chance(run.share_lost)
        return by_arrival(against.name, (run.share_lost < NEAR_POLICY, seen))
    return replace(verdict, passed=None, reason=in_a_clause(*rule.remarks))


def _is_of(against: LearnerSpec, rule: Rule) -> bool:
    """In a record, every rule that plans in a learned model looks like Dyna-Q."""
    plans_too = against.kind.family == LEARNED_MODEL and rule.names == ("dyna-q",)
    return plans_too or against.name in rule.names


def _has_setting(rule: Rule, key: str, text: str) -> bool:
    own = rule.all_settings.get(key)
    if key == "alpha" and (schedule := schedule_in(text)):
        pairs = zip(rule.steps.at, rule.steps.sizes, strict=True)
        return all(isclose(size, schedule(n), rel_tol=1e-3) for n, size in pairs)
    if isinstance(own, int | float):
        return isclose(own, parse_number(text), rel_tol=1e-3)
    return own == text or key not in rule.all_settings


def by_arrival(name: str, arrival: tuple[bool | None, str]) -> Verdict:
    passed, seen = arrival
    reason = f"{seen}; {name} is judged only by what it arrives at"
    reason += f", since {LEARNERS[name].check}" * bool(passed)
    return Verdict(passed, reason, rule=name if passed else None)
