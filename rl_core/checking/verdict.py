"""What a check found, and the account of a mismatch that a student reads."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import takewhile

import numpy as np

from rl_core.checking.cases import Case
from rl_core.checking.first_difference import Located, NewValue, keys_of, locate
from rl_core.checking.matching import Mismatch, mismatch_in
from rl_core.checking.report import Report
from rl_core.checking.student_run import ExplainedMove, estimates_of, follow
from rl_core.errors import InputError
from rl_core.explain.why import Finding
from rl_core.learners.parts.explanation import Update
from rl_core.numbers import brief
from rl_core.runs.run import Move, Run
from rl_core.runs.trial_run import TrialRun
from rl_core.worlds.model import Model

# What a check found. It is plain data, since it comes back from the student's own process.


@dataclass(frozen=True)
class Difference:
    """The first update that differs, and all that it takes to get there again."""

    case: Case
    learners: tuple[str, ...]
    """The learners to replay, with their settings, as they are typed."""
    actions: tuple[str, ...]
    """The action of every move up to this one."""
    position: tuple[int, int]
    """Just after the update: trials finished, and moves made in the next one."""
    when: str
    move: str
    yours: Update | None
    rule: Update | None
    words: str
    notes: tuple[str, ...] = ()


@dataclass(frozen=True, repr=False)
class Verdict:
    passed: bool | None
    """None if gridlab cannot read it, which is no verdict."""
    reason: str
    difference: Difference | None = None
    rule: str | None = None
    """The built-in learner whose rule it follows."""
    settings: Mapping[str, float | str | None] = field(default_factory=dict)
    """As measured. None is for one that varies."""
    policy_loss: float | None = None
    why: list[Finding] = field(default_factory=list)
    report: Report | None = None
    """For a script, all that its record shows."""
    file: str = ""

    def __repr__(self) -> str:
        result = {True: "passes", False: "fails", None: "gets no verdict"}[self.passed]
        return f"{self.file} {result}: {self.difference.words if self.difference else self.reason}"


def in_a_clause(*sentences: str) -> str:
    """Such as `it never uses γ; it stops learning after trial 20`."""
    return "; ".join(text[0].lower() + text[1:].removesuffix(".") for text in sentences)


# Turns a mismatch into the account that a student reads.


UNSTEADY = "two runs with one seed differ, so it keeps state outside self or draws unseeded numbers"


def describe(mismatch: Mismatch) -> Difference:
    """It runs the student's learner again, to have the equations of its updates."""
    first_time = mismatch.student_run
    again = follow(first_time.case, first_time.spec, first_time.leads, mismatch.before.trials)
    first, second = ([trial.values for trial in run.trials] for run in (first_time, again))
    is_steady = np.array_equal(first, second, equal_nan=True)
    repeated = mismatch_in(again, mismatch.version)
    if not (repeated and repeated.trial.steps):
        raise InputError(f"it differs from {mismatch.version.spec.name}; {UNSTEADY}")
    mismatch = repeated
    found, student_run, before = locate(mismatch), mismatch.student_run, mismatch.before
    steps, model = mismatch.trial.steps, before.world.model
    yours, rule = _updates(found, steps)
    last, (subject, roles) = len(steps) - 1, _move_learned_from(found, model)
    move = _move_text(steps[subject].move, model, subject == last)
    sides = (("Yours", found.yours, steps), ("The rule", found.rule, found.rule_steps))
    notes, meanings = [], {}
    for whose, change, recorded in sides:
        if change and move and change.at != subject:
            notes.append(f"{whose} makes this update at move {change.at + 1}.")
        if change and " = " in (note := recorded[change.at].explanation.note):  # what G stands for
            meanings[whose] = note
    if len(meanings) == 2 and len(shared := set(meanings.values())) == 1:
        meanings = {"In both": shared.pop()}
    notes += [f"{whose}: {note}" for whose, note in meanings.items()]
    words = _words(before, found, yours, rule, roles)
    is_exit = subject == last and move and model.is_exit[steps[last].move.s2]  # type: ignore[union-attr]
    where = ", at an exit" if is_exit else ", at a cut-off" * (subject == last)
    # In these cases the rule was set up by hand, so in the app it would have other numbers.
    alone = before.spec.plans or student_run.first_table.any() or bool(mismatch.version.borrowed)
    return Difference(
        case=student_run.case,
        learners=(str(student_run.spec),) if alone else (str(student_run.spec), str(before.spec)),
        actions=tuple(student_run.actions[: before.moves + found.at + 1]),
        position=(before.trials + 1, 0) if found.at == last else (before.trials, found.at + 1),
        when=f"{before.unit} {before.trials + 1}"
        + (f", move {subject + 1}{where}" if move else ""),
        move=move or f"at {model.name(found.estimate.state)}",
        yours=yours,
        rule=rule,
        words=words if is_steady else f"{words}; {UNSTEADY}",
        notes=tuple(notes),
    )


def _updates(found: Located, steps: list[ExplainedMove]) -> tuple[Update | None, Update | None]:
    if found.rule and found.rule.update is None:  # the estimate is worked out from what it updates
        own = steps[found.at].explanation.updates
        for index, rule in enumerate(found.rule_steps[found.at].explanation.updates):
            same_place = [u for u in own if keys_of(u.target) == keys_of(rule.target) != ""]
            for yours in same_place[:1] or own[index : index + 1]:
                if abs(yours.value - rule.value) > 1e-9:
                    return yours, rule

    def shown(change: NewValue | None) -> Update | None:
        if change is None or change.update:
            return change and change.update
        target = str(found.estimate)
        return Update(target, "arithmetic that cannot be followed", "", (), change.value)

    return shown(found.yours), shown(found.rule)


def _words(
    before: Run, found: Located, yours: Update | None, rule: Update | None, roles: dict[str, str]
) -> str:
    """Only what can be seen in the two updates, so that it never blames what is right."""
    estimate = _in_roles(str(found.estimate), roles)
    if not (found.yours and yours):
        return f"it leaves {estimate} as it is, where the rule updates it"
    if not (found.rule and rule):
        if before.trials and not found.at and isinstance(before, TrialRun):
            return f"it changes {estimate} at a trial's first move, as if traces or moves were kept"
        return f"it changes {estimate}, where the rule leaves it as it is"
    if found.yours.place != found.rule.place:
        own, wanted = (
            _in_roles(str(estimates_of(before)[c.place]), roles) for c in (found.yours, found.rule)
        )
        return f"it writes {own} where the rule writes {wanted}"
    digits = next((d for d in range(3, 12) if brief(yours.value, d) != brief(rule.value, d)), 3)
    values = f"{brief(yours.value, digits)}, and not {brief(rule.value, digits)}"
    words = f"{_in_roles(yours.target, roles)} becomes {values}"
    if before.learner.solves or not (yours.pieces and rule.pieces):
        return words
    own, wanted = (_in_roles(text, roles) for text in _unshared(_terms(yours), _terms(rule)))
    if own and own == wanted and before.trials and not found.at:
        return f"its {own} is off at a trial's first move, as if traces or moves were kept"
    if own and own == wanted:
        return f"it has another value for {own}, so {words}"
    if not own:
        return f"it lacks {wanted} here, so {words}" if wanted else words
    return f"it has {own} {f'where the rule has {wanted}' if wanted else 'as well'}, so {words}"


def _terms(update: Update) -> list[tuple[str, str]]:
    """Each symbol with its number, or each sign twice. The names are the student's own."""
    numbers = (f"{number:z.6g}" for number in update.numbers)
    return [
        (piece.symbol, next(numbers, "") if "{}" in piece.working else piece.working)
        for piece in update.pieces
    ]


def _unshared(one: list[tuple[str, str]], other: list[tuple[str, str]]) -> list[str]:
    """The symbols of each, without the start and the end in which their numbers agree."""
    for _ in ("start", "end"):
        shared = len(
            [*takewhile(lambda pair: pair[0][1] == pair[1][1], zip(one, other, strict=False))]
        )
        one, other = one[shared:][::-1], other[shared:][::-1]
    texts = ("".join(symbol for symbol, _ in terms).strip() for terms in (one, other))
    return [text.strip(" +") or text for text in texts]


def _in_roles(symbol: str, roles: Mapping[str, str]) -> str:
    """`Q(s,a)` for `Q((1,1),↑)`, and `U(s')` for `U(1,2)`."""
    for place, role in roles.items():
        symbol = re.sub(rf"(?<=\w){re.escape(place)}", f"({role})", symbol).replace(place, role)
    return symbol


def _move_learned_from(found: Located, model: Model) -> tuple[int, dict[str, str]]:
    """The move learned from (for SARSA, the one before), and names such as s' for its places."""
    latest = found.rule.at if found.rule else found.at
    for at in (latest, max(latest - 1, 0)):
        if (move := found.rule_steps[at].move) is None or move.action is None:
            continue
        s, s2 = model.name(move.s), model.name(move.s2)
        pair = f"{s},{model.arrow(move.action)}"
        if found.estimate.keys == f"({pair})" or (found.estimate.keys == s and at == latest):
            # After a bump one cell is both. A rule for Q reads its other entries as those of s'.
            cells = {s2: "s'", s: "s"} if found.estimate.keys == s else {s: "s", s2: "s'"}
            return at, {pair: "s,a", **cells}
    return latest, {}


def _move_text(move: Move | None, model: Model, is_last: bool) -> str:
    if move is None or move.action is None:
        return ""
    ending = "" if not is_last else ", an exit" if model.is_exit[move.s2] else ", and is cut off"
    return (
        f"{model.arrow(move.action)} from {model.name(move.s)} pays {brief(move.reward)} "
        f"and leads to {model.name(move.s2)}{ending}"
    )
