"""What a check found, and the account of a mismatch that a student reads."""

from dataclasses import dataclass, replace
from math import isclose

import numpy as np

from rl_core.checking.cases import Case
from rl_core.checking.first_difference import Change, Located, keys_of, locate
from rl_core.checking.matching import Mismatch
from rl_core.checking.student_run import Step, estimates_of
from rl_core.checking.term_differences import contrasted, differences, in_roles, value_of
from rl_core.learners.parts.explanation import Update
from rl_core.numbers import brief
from rl_core.runs.run import Move, Run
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
    agreed_moves: int
    """How many moves of the trial came before either learner made this update."""
    agreed_updates: int
    """The rule's changes in the very same move that the student's learner made too."""
    when: str
    move: str
    yours: Update | None
    rule: Update | None
    words: tuple[str, ...]
    notes: tuple[str, ...] = ()


@dataclass(frozen=True)
class Verdict:
    file: str
    passed: bool
    reason: str
    difference: Difference | None = None


# Tells a return that is worked out wrongly from a right one that belongs to another move.


def from_another_move(yours: Update, rule: Update, steps: list[Step], model: Model) -> list[str]:
    """A message if the two updates use the returns G of different moves, or else nothing."""
    returns = _returns(steps, model)
    own, wanted = (_move_with(value_of("G", update), returns) for update in (yours, rule))
    if own is None or wanted is None or own == wanted:
        return []
    return [f"G is the return from move {own} in yours, and from move {wanted} in the rule"]


def _returns(steps: list[Step], model: Model) -> list[float]:
    """The return from each move to the end of the trial."""
    moves, returns = [step.move for step in steps if step.move], []
    g = float(model.exit_utility[moves[-1].s2]) if moves else 0.0
    for move in reversed(moves):
        g = move.reward + model.discount * g
        returns.append(g)
    return returns[::-1]


def _move_with(g: float | None, returns: list[float]) -> int | None:
    """The number, from 1, of the move whose return is `g`. None unless there is exactly one."""
    moves = [n for n, each in enumerate(returns, 1) if g is not None and isclose(g, each)]
    return moves[0] if len(moves) == 1 else None


# Turns a mismatch into the account that a student reads.


def describe(mismatch: Mismatch) -> Difference:
    """The mismatch's run must have been recorded."""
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
    first = student_run.first_table.ravel()
    if all(np.array_equal(trial.values, first) for trial in student_run.trials):
        # The learner may keep its estimates elsewhere, or reset them after each trial.
        is_still = all(np.array_equal(step.values, first) for step in steps)
        fate = "never changes" if is_still else "ends every trial as it began"
        words.append(f"self.{student_run.table} {fate}")
    # In these cases the rule was set up by hand, so in the app it would have other numbers.
    alone = before.spec.plans or student_run.first_table.any() or bool(mismatch.version.borrowed)
    return Difference(
        case=student_run.case,
        learners=(str(student_run.spec),) if alone else (str(student_run.spec), str(before.spec)),
        actions=tuple(student_run.actions[: before.moves + found.at + 1]),
        position=(before.trials + 1, 0) if found.at == last else (before.trials, found.at + 1),
        agreed_moves=min(change.at for _, change, _ in sides if change),
        agreed_updates=found.agreed_updates,
        when=f"{before.unit} {before.trials + 1}" + (f", move {subject + 1}" if move else ""),
        move=move or f"at {model.name(found.estimate.state)}",
        yours=yours,
        rule=rule,
        words=tuple(words),
        notes=tuple(notes),
    )


def _updates(found: Located, steps: list[Step]) -> tuple[Update | None, Update | None]:
    if found.rule and found.rule.update is None:  # the estimate is worked out from what it updates
        own = steps[found.at].explanation.updates
        for index, rule in enumerate(found.rule_steps[found.at].explanation.updates):
            same_place = [u for u in own if keys_of(u.target) == keys_of(rule.target) != ""]
            for yours in same_place[:1] or own[index : index + 1]:
                if abs(yours.value - rule.value) > 1e-9:
                    return yours, rule

    def shown(change: Change | None) -> Update | None:
        if change is None or change.update:
            return change and change.update
        target = str(found.estimate)
        return Update(target, "arithmetic that cannot be followed", "", (), change.value)

    return shown(found.yours), shown(found.rule)


def _words(
    before: Run, found: Located, yours: Update | None, rule: Update | None, roles: dict[str, str]
) -> list[str]:
    estimate = in_roles(str(found.estimate), roles)
    if not (found.yours and yours):
        return [f"yours leaves {estimate} as it is, where the rule updates it"]
    if not (found.rule and rule):
        if more := found.changed_with_it:
            return [f"yours changes {estimate} and {more} more, which the rule leaves as they are"]
        return [f"yours changes {estimate}, where the rule leaves it as it is"]
    if found.yours.place != found.rule.place:
        own, wanted = (estimates_of(before)[c.place] for c in (found.yours, found.rule))
        own_text, wanted_text = in_roles(str(own), roles), in_roles(str(wanted), roles)
        return [f"yours writes {own_text} where the rule writes {wanted_text}"]
    if words := from_another_move(yours, rule, found.rule_steps, before.world.model):
        return words
    # A backup that stands for a whole system, or an update of weights, can be written in too many
    # ways for its terms to be a guide.
    has_plain_terms = found.rule.update is not None and not before.learner.solves
    is_comparable = has_plain_terms and not _is_worked_out(yours)
    words = differences(_as_named(yours, rule), rule, roles) if is_comparable else []
    return words or [
        f"{in_roles(yours.target, roles)} becomes {contrasted(yours.value, rule.value)}"
    ]


def _is_worked_out(update: Update) -> bool:
    """Whether the entry is computed afresh from other tables, such as a total over a count."""
    here = {p.symbol for p in update.pieces if keys_of(p.symbol) == keys_of(update.target)}
    return bool(here) and update.target not in here


def _as_named(yours: Update, rule: Update) -> Update:
    """The student's update, with the table that it writes renamed as the rule's is."""
    own, wanted = (update.target.partition("(")[0] for update in (yours, rule))

    def renamed(symbol: str) -> str:
        *operation, entry = symbol.split(" ")
        is_in_table = entry.partition("(")[0] == own
        return " ".join([*operation, wanted + keys_of(entry)]) if is_in_table else symbol

    return replace(yours, pieces=tuple(p._replace(symbol=renamed(p.symbol)) for p in yours.pieces))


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
