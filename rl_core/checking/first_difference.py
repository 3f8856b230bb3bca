"""Finds the first update in which a student's learner and the rule differ, in a failed trial.

The two learners need not update at the same moves, so an update is taken to differ if it gives an
estimate a value that the other learner never gave it in that trial.
"""

from collections import defaultdict
from dataclasses import dataclass
from math import isclose
from typing import NamedTuple

import numpy as np

from rl_core.arrays import Floats
from rl_core.checking.matching import Mismatch
from rl_core.checking.student_run import (
    Estimate,
    ExplainedMove,
    estimates_of,
    recorded_step,
    usual_table,
    values_of,
)
from rl_core.learners.parts.explanation import Update


class NewValue(NamedTuple):
    """A new value for one estimate."""

    at: int
    """The move, counted from 0 in its trial."""
    place: int
    """Which estimate, as an index of the row that `values_of` gives."""
    value: float
    update: Update | None
    """None if no recorded update gave this value, as when it is worked out from weights."""
    is_settled: bool = True
    """False if the same move goes on to write the estimate again."""


@dataclass(frozen=True)
class Located:
    """The first update that differs. A side is None if that learner made none."""

    estimate: Estimate
    at: int
    """The move at which the student's learner made the update, or else should have."""
    yours: NewValue | None
    rule: NewValue | None
    rule_steps: list[ExplainedMove]


def locate(mismatch: Mismatch) -> Located:
    run, steps = mismatch.before.copy(), mismatch.trial.steps
    table, estimates = usual_table(run.learner), estimates_of(run)
    first = values_of(run)
    rule_steps = [recorded_step(mismatch.version.before_move(run)) for _ in steps]
    last = len(steps) - 1
    yours = _changes(steps, first, estimates, table)
    rules = _changes(rule_steps, first, estimates, table)
    if run.learner.solves and not run.spec.plans:  # a student may solve only at a trial's end
        index = int(np.argmax(abs(steps[-1].values - rule_steps[-1].values)))
        backup = run.learner.read_backup(estimates[index].state, run.read().u).updates[0]
        own = next((change for change in reversed(yours) if change.place == index), None)
        rule = NewValue(last, index, rule_steps[-1].values[index], backup)
        return Located(estimates[index], last, own, rule, rule_steps)

    margins = [
        mismatch.version.margin_for(np.append(own.values, rule.values))
        for own, rule in zip(steps, rule_steps, strict=True)
    ]

    # Where both write the same entries at the same moves, a right value that comes late is wrong.
    own_early, early = (
        [c for c in side if c.is_settled and c.at < last] for side in (yours, rules)
    )
    if [(c.at, c.place) for c in own_early] == [(c.at, c.place) for c in early]:
        for mine, wanted in zip(own_early, early, strict=True):
            if not abs(mine.value - wanted.value) <= margins[mine.at]:
                return Located(estimates[mine.place], mine.at, mine, wanted, rule_steps)

    def unmatched(changes: list[NewValue], others: list[NewValue]) -> list[NewValue]:
        held = [[value] for value in first.tolist()]
        for other in others:
            held[other.place].append(other.value)
        return [
            change
            for change in changes
            if change.is_settled or change.at == last
            if not any(abs(change.value - x) <= margins[change.at] for x in held[change.place])
        ]

    # Updates at a trial's end may reach the right value by other steps than the rule's, so they
    # count as wrong only if the final value is.
    wrong = [c for c in unmatched(yours, rules) if c.at < last or mismatch.differs[c.place]]
    missed = [c for c in unmatched(rules, yours) if mismatch.differs[c.place]]
    if not (wrong or missed):  # the same values, in another order
        index = int(np.argmax(mismatch.differs))
        wrong, missed = ([c for c in side if c.place == index][-1:] for side in (yours, rules))
    own_change: NewValue | None
    rule_change: NewValue | None
    if missed and (not wrong or missed[0].at <= wrong[0].at):
        found = rule_change = missed[0]
        own_change = _counterpart(found, wrong, yours, last)
    else:
        found = own_change = wrong[0]
        rule_change = _counterpart(found, missed, rules, last)
    at = (own_change or found).at
    return Located(estimates[found.place], at, own_change, rule_change, rule_steps)


def _counterpart(
    change: NewValue, unmatched: list[NewValue], everything: list[NewValue], last: int
) -> NewValue | None:
    """The other learner's matching update. It may be a move away (SARSA), or at the trial's end."""
    near = (change.at, change.at - 1, change.at + 1, last)
    same = [other for other in unmatched if other.place == change.place][:1]
    at_once = [other for other in everything if other.at == change.at and other.is_settled]
    options = [
        *(other for other in same if other.at in near),
        *(other for other in at_once if other.place == change.place),
        *(other for other in unmatched if other.at == change.at),  # in the wrong place
    ]
    return options[0] if options else None


def _changes(
    steps: list[ExplainedMove], values: Floats, estimates: list[Estimate], table: str
) -> list[NewValue]:
    by_keys: dict[str, list[int]] = defaultdict(list)
    for index, estimate in enumerate(estimates):
        by_keys[estimate.keys].append(index)
    changes = []
    for at, step in enumerate(steps):
        updates = step.explanation.updates
        final = {update.target: update for update in updates}
        # A table is known by what ends up in it, since a student may call it anything.
        recorded = [
            NewValue(at, index, update.value, update, update is final[update.target])
            for update in updates
            for index in by_keys[keys_of(update.target)]
            if isclose(final[update.target].value, step.values[index], rel_tol=1e-6)
        ]
        # After one visit a total equals the mean, so prefer updates that name `table`.
        named = {c.place for c in recorded if _is_in(table, c)}
        recorded = [c for c in recorded if c.place not in named or _is_in(table, c)]
        others = {*np.flatnonzero(step.values != values).tolist()} - {c.place for c in recorded}
        changes += recorded + [NewValue(at, i, step.values[i], None) for i in sorted(others)]
        values = step.values
    return changes


def _is_in(table: str, change: NewValue) -> bool:
    written = change.update.target.partition("(")[0] if change.update else ""
    return written.lower() == table.lstrip("_").lower()


def keys_of(symbol: str) -> str:
    """`(1,2)` from `U(1,2)`."""
    return "".join(symbol.partition("(")[1:])
