"""Finds the first update in which a student's learner and the rule differ, and puts it in words.

The two learners need not update at the same moves, so an update is taken to differ if it gives an
estimate a value that the other learner never gave it in that trial.
"""

import re
from collections import defaultdict
from collections.abc import Mapping
from itertools import takewhile
from math import isclose
from typing import NamedTuple

import numpy as np

from rl_core.arrays import Floats
from rl_core.checking.matching import Mismatch, mismatch_in
from rl_core.checking.student_run import (
    ExplainedMove,
    follow,
    recorded_step,
    usual_table,
    values_of,
)
from rl_core.checking.verdict import Difference
from rl_core.errors import InputError
from rl_core.learners.parts.explanation import Update, changed
from rl_core.learners.parts.policy_learner import PolicyLearner
from rl_core.learners.parts.q_learner import QLearner
from rl_core.numbers import brief
from rl_core.runs.run import Run
from rl_core.runs.trial_run import TrialRun
from rl_core.worlds.model import Model

UNSTEADY = "two runs with one seed differ, so it keeps state outside self or draws unseeded numbers"


class Estimate(NamedTuple):
    """One of the numbers in the row that `values_of` gives."""

    place: int
    symbol: str
    """As equations show it: `U(1,2)`, or `Q((1,2),↑)`."""
    state: int


class NewValue(NamedTuple):
    """A new value for one estimate."""

    at: int
    """The move, counted from 0 in its trial."""
    estimate: Estimate
    value: float
    update: Update | None
    """None if no recorded update gave this value, as when it is worked out from weights."""
    is_settled: bool = True
    """False if the same move goes on to write the estimate again."""


class Located(NamedTuple):
    """The first update that differs. A side is None if that learner made none."""

    estimate: Estimate
    at: int
    """The move at which the student's learner made the update, or else should have."""
    yours: NewValue | None
    rule: NewValue | None


def describe(mismatch: Mismatch) -> Difference:
    """It runs both learners again, to have the equations of their updates."""
    first_time, version = mismatch.student_run, mismatch.version
    again = follow(first_time.case, first_time.spec, first_time.leads, mismatch.before.trials)
    first, second = ([trial.values for trial in run.trials] for run in (first_time, again))
    is_steady = np.array_equal(first, second, equal_nan=True)
    repeated = mismatch_in(again, version)
    if not (repeated and repeated.trial.steps):
        raise InputError(f"it differs from {version.spec.name}; {UNSTEADY}")
    before, steps, run = repeated.before, repeated.trial.steps, repeated.before.copy()
    rule_steps = [recorded_step(version.before_move(run, repeated.trial)) for _ in steps]
    found, model, last = _locate(repeated, run, rule_steps), before.world.model, len(steps) - 1

    subject, roles = _move_learned_from(found, rule_steps, model)
    when, move = f"{before.unit} {before.trials + 1}", steps[subject].move
    text, notes = f"at {model.name(found.estimate.state)}", []
    sides = (("Yours", found.yours, steps), ("The rule", found.rule, rule_steps))
    if move and move.action is not None:  # a planner makes no moves
        when += f", move {subject + 1}"
        text = f"{model.arrow(move.action)} from {model.name(move.s)} pays {brief(move.reward)}"
        text += f" and leads to {model.name(move.s2)}"
        if subject == last:
            when += ", at an exit" if model.is_exit[move.s2] else ", at a cut-off"
            text += ", an exit" if model.is_exit[move.s2] else ", and is cut off"
        notes = [
            f"{whose} makes this update at move {change.at + 1}."
            for whose, change, _ in sides
            if change and change.at != subject
        ]
    meanings = {  # such as what G stands for
        whose: note
        for whose, change, recorded in sides
        if change and " = " in (note := recorded[change.at].explanation.note)
    }
    if len(meanings) == 2 and len(shared := set(meanings.values())) == 1:
        meanings = {"In both": shared.pop()}

    yours, rule = _updates(found, steps, rule_steps)
    words = _words(before, found, yours, rule, roles)
    # In these cases the rule was set up by hand, so in the app it would have other numbers.
    alone = before.spec.plans or again.first_table.any() or bool(version.borrowed)
    return Difference(
        case=again.case,
        learners=(str(again.spec),) if alone else (str(again.spec), str(before.spec)),
        actions=tuple(again.actions[: before.moves + found.at + 1]),
        position=(before.trials + 1, 0) if found.at == last else (before.trials, found.at + 1),
        when=when,
        move=text,
        yours=yours,
        rule=rule,
        words=words if is_steady else f"{words}; {UNSTEADY}",
        notes=(*notes, *(f"{whose}: {note}" for whose, note in meanings.items())),
    )


# Finding the update.


def _locate(mismatch: Mismatch, run: Run, rule_steps: list[ExplainedMove]) -> Located:
    """`run` is the rule's, at the end of the trial."""
    steps, differs, estimates = mismatch.trial.steps, mismatch.differs, _estimates_of(run)
    first, last, table = values_of(mismatch.before), len(steps) - 1, usual_table(run.learner)
    yours, rules = (_changes(each, first, estimates, table) for each in (steps, rule_steps))
    if run.learner.solves and not run.spec.plans:  # a student may solve only at a trial's end
        worst = estimates[np.argmax(abs(steps[-1].values - rule_steps[-1].values))]
        backup = run.learner.read_backup(worst.state, run.read().u).updates[0]
        own = next((change for change in reversed(yours) if change.estimate == worst), None)
        rule = NewValue(last, worst, rule_steps[-1].values[worst.place], backup)
        return Located(worst, last, own, rule)

    margins = [
        mismatch.version.margin_for(np.append(own.values, rule.values))
        for own, rule in zip(steps, rule_steps, strict=True)
    ]

    # Where both write the same entries at the same moves, a right value that comes late is wrong.
    own_early, early = (
        [c for c in side if c.is_settled and c.at < last] for side in (yours, rules)
    )
    if [(c.at, c.estimate) for c in own_early] == [(c.at, c.estimate) for c in early]:
        for mine, wanted in zip(own_early, early, strict=True):
            if not abs(mine.value - wanted.value) <= margins[mine.at]:
                return Located(mine.estimate, mine.at, mine, wanted)

    def unmatched(changes: list[NewValue], others: list[NewValue]) -> list[NewValue]:
        held = {estimate: [first[estimate.place]] for estimate in estimates}
        for other in others:
            held[other.estimate].append(other.value)
        return [
            change
            for change in changes
            if change.is_settled or change.at == last
            if not any(abs(change.value - x) <= margins[change.at] for x in held[change.estimate])
        ]

    # Updates at a trial's end may reach the right value by other steps than the rule's, so they
    # count as wrong only if the final value is.
    wrong = [c for c in unmatched(yours, rules) if c.at < last or differs[c.estimate.place]]
    missed = [c for c in unmatched(rules, yours) if differs[c.estimate.place]]
    if not (wrong or missed):  # the same values, in another order
        one = estimates[np.argmax(differs)]
        wrong, missed = ([c for c in side if c.estimate == one][-1:] for side in (yours, rules))
    if wrong and not (missed and missed[0].at <= wrong[0].at):
        mine = wrong[0]
        return Located(mine.estimate, mine.at, mine, _counterpart(mine, missed, rules, last))
    own = _counterpart(missed[0], wrong, yours, last)
    return Located(missed[0].estimate, (own or missed[0]).at, own, missed[0])


def _counterpart(
    change: NewValue, unmatched: list[NewValue], everything: list[NewValue], last: int
) -> NewValue | None:
    """The other learner's matching update. It may be a move away (SARSA), or at the trial's end."""
    near = (change.at, change.at - 1, change.at + 1, last)
    same = [other for other in unmatched if other.estimate == change.estimate][:1]
    at_once = [other for other in everything if other.at == change.at and other.is_settled]
    options = [
        *(other for other in same if other.at in near),
        *(other for other in at_once if other.estimate == change.estimate),
        *(other for other in unmatched if other.at == change.at),  # in the wrong place
    ]
    return options[0] if options else None


def _estimates_of(run: Run) -> list[Estimate]:
    model, learner = run.world.model, run.learner
    states, actions = range(model.n_states), range(model.n_actions)
    has_q = isinstance(learner, QLearner)
    symbols = [] if has_q else [(model.entry("U", s), s) for s in states]
    if has_q or isinstance(learner, PolicyLearner):
        symbols += [(model.entry("Q" if has_q else "π", s, a), s) for s in states for a in actions]
    return [Estimate(place, *each) for place, each in enumerate(symbols)]


def _changes(
    steps: list[ExplainedMove], values: Floats, estimates: list[Estimate], table: str
) -> list[NewValue]:
    by_keys = defaultdict(list)
    for estimate in estimates:
        by_keys[_keys_of(estimate.symbol)].append(estimate)
    changes = []
    for at, step in enumerate(steps):
        updates = step.explanation.updates
        final = {update.target: update for update in updates}
        # A table is known by what ends up in it, since a student may call it anything.
        recorded = [
            NewValue(at, estimate, update.value, update, update is final[update.target])
            for update in updates
            for estimate in by_keys[_keys_of(update.target)]
            if isclose(final[update.target].value, step.values[estimate.place], rel_tol=1e-6)
        ]
        # After one visit a total equals the mean, so prefer updates that name `table`.
        named = {c.estimate for c in recorded if _is_in(table, c)}
        changes += [c for c in recorded if c.estimate not in named or _is_in(table, c)]
        others = {*np.flatnonzero(step.values != values)} - {c.estimate.place for c in recorded}
        changes += [NewValue(at, estimates[i], step.values[i], None) for i in sorted(others)]
        values = step.values
    return changes


def _is_in(table: str, change: NewValue) -> bool:
    return bool(change.update and change.update.target.partition("(")[0].lower() == table)


def _keys_of(symbol: str) -> str:
    """`(1,2)` from `U(1,2)`."""
    return "".join(symbol.partition("(")[1:])


# Putting it in words.


def _updates(
    found: Located, steps: list[ExplainedMove], rule_steps: list[ExplainedMove]
) -> tuple[Update | None, Update | None]:
    if found.rule and found.rule.update is None:  # it updates weights, so compare those
        own = steps[found.at].explanation.updates
        for index, rule in enumerate(rule_steps[found.at].explanation.updates):
            same_place = [u for u in own if _keys_of(u.target) == _keys_of(rule.target) != ""]
            for yours in same_place[:1] or own[index : index + 1]:
                if abs(yours.value - rule.value) > 1e-9:
                    return yours, rule

    def shown(change: NewValue | None) -> Update | None:
        if change is None:
            return None
        return change.update or changed(found.estimate.symbol, None, None, change.value)

    return shown(found.yours), shown(found.rule)


def _words(
    before: Run, found: Located, yours: Update | None, rule: Update | None, roles: dict[str, str]
) -> str:
    """Only what can be seen in the two updates, so that it never blames what is right."""
    estimate = _in_roles(found.estimate.symbol, roles)
    if not (found.yours and yours):
        return f"it leaves {estimate} as it is, where the rule updates it"
    if not (found.rule and rule):
        if before.trials and not found.at and isinstance(before, TrialRun):
            return f"it changes {estimate} at a trial's first move, as if traces or moves were kept"
        return f"it changes {estimate}, where the rule leaves it as it is"
    if found.yours.estimate != found.rule.estimate:
        own, wanted = (_in_roles(c.estimate.symbol, roles) for c in (found.yours, found.rule))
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
    """Each piece as a symbol and as a number. Only numbers can be compared, as names may differ."""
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


def _move_learned_from(
    found: Located, rule_steps: list[ExplainedMove], model: Model
) -> tuple[int, dict[str, str]]:
    """The move learned from (for SARSA, the one before), and names such as s' for its places."""
    latest, keys = (found.rule or found).at, _keys_of(found.estimate.symbol)
    for at in (latest, max(latest - 1, 0)):
        if (move := rule_steps[at].move) is None or move.action is None:
            continue
        s, s2 = model.name(move.s), model.name(move.s2)
        pair = f"{s},{model.arrow(move.action)}"
        if keys == f"({pair})" or (keys == s and at == latest):
            # After a bump one cell is both. A rule for Q reads its other entries as those of s'.
            cells = {s2: "s'", s: "s"} if keys == s else {s: "s", s2: "s'"}
            return at, {pair: "s,a", **cells}
    return latest, {}
