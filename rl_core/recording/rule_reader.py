"""Names a run's rule. Which entries change, and when, says what kind it is. Then it is fitted."""

from dataclasses import replace

import numpy as np

from rl_core.arrays import Ints
from rl_core.recording import returns
from rl_core.recording.fitting import ENOUGH, EXACT, TELLING
from rl_core.recording.mistakes import (
    chooses_by_a_mask,
    leaves_actions_out,
    reads_an_action_not_taken,
    rule_of,
    with_other_moves,
)
from rl_core.recording.one_step import Fit, best_fits
from rl_core.recording.record import Moves
from rl_core.recording.rule import UNKNOWN, Rule, Steps
from rl_core.recording.updates import MAX, NAMES, NEXT, UTILITY, Updates

LONGEST_LAG, MOSTLY = 32, 0.98
DEAD = 1e-5
"""A step has died away when it is this share of the first."""
PRECISIONS = {"float32": 5e-7, "float16": 2e-3}
"""How far rounding may throw an update, as a share of its numbers. For others it is 1e-11."""
TOO_FEW = Rule(remarks=("Its table has changed too seldom to name its rule.",))
MOST_CHANGES = 200_000


def _wrong(mistake: str) -> Rule:
    """For updates that are near to no rule."""
    return Rule(mistakes=(mistake,))


def read_rule(moves: Moves, number_type: str, trials_meant: int | None = None) -> Rule:
    with np.errstate(all="ignore"):
        rule = _read(moves, PRECISIONS.get(number_type, 1e-11), trials_meant)
    if "int" in number_type and not (rule.names and rule.steps.constant == 1) and moves.r.any():
        return _wrong("Its table holds whole numbers, so each update is rounded toward 0.")
    return _with_a_mask(rule) if not rule.is_masked and chooses_by_a_mask(moves) else rule


def _with_a_mask(rule: Rule) -> Rule:
    chooses = "It leaves some actions out of its choices, as with a mask"
    if rule.reads != MAX:
        remark = f"{chooses}. They keep their first values, so no max may read them."
        return replace(rule, is_masked=True, remarks=(*rule.remarks, remark))
    mistake = f"{chooses}, but not out of {MAX}, which reads their first values."
    return replace(rule, is_masked=True, mistakes=(*rule.mistakes, mistake))


def _read(moves: Moves, precision: float, trials_meant: int | None) -> Rule:
    is_update = moves.is_update & (moves.when >= 0)
    when = moves.when[is_update]
    changed = moves.changed[is_update] % (moves.stretch.n_states * moves.stretch.width)
    if moves.stretch.is_remade:
        return _wrong("Its table is made anew in every trial, so it keeps nothing.")
    if not len(when) and (moves.r[:-1] != 0).sum() > 1:
        return _wrong("Its table never changes, though it meets rewards.")
    if _keeps_its_first_action(moves):
        return _wrong("It repeats its first action all through a trial, as if a never became a'.")
    is_of_the_last = moves.is_last[when] & (changed == moves.entry[when])
    if is_of_the_last.all() and (moves.is_last & ~moves.is_first & (moves.r != 0)).sum() > ENOUGH:
        return _wrong("Only the last move of a trial ever learns, so no reward is passed back.")
    if len(when) < ENOUGH:
        never = Rule(remarks=("No rule can be named from a table that never changed.",))
        return TOO_FEW if len(when) else never
    when, changed = _spread_out(when, changed)
    is_inner, is_own = ~moves.is_last[when], changed == moves.entry[when]
    if is_inner.mean() < 0.02 and is_own.mean() < 0.8:
        return _at_the_ends_of_trials(moves, precision, when, changed) or UNKNOWN
    if is_inner.sum() < ENOUGH:
        return TOO_FEW

    # In a lake, traces may have nothing to pass back until a trial's last move.
    has_traces = (~is_inner & ~is_own).sum() > max(moves.trial[-1] / 5, ENOUGH)
    has_traces &= is_own[is_inner].mean() > MOSTLY
    when, changed = when[is_inner], changed[is_inner]
    if has_traces or len(when) > 1.05 * len(np.unique(when)):
        return _with_other_entries(moves, precision, when, changed) or UNKNOWN
    lags = range(min(LONGEST_LAG, len(moves)))
    hits = [(changed == moves.entry[when - lag]).mean() for lag in lags]
    if max(hits) < MOSTLY:
        return _in_the_wrong_place(moves, when, changed) or UNKNOWN
    return _of_one_entry(moves, int(np.argmax(hits)), precision, trials_meant or moves.trial[-1])


def _keeps_its_first_action(moves: Moves) -> bool:
    later = np.flatnonzero(~moves.is_first)[1:]
    is_kept = len(later) > 10 * ENOUGH and (moves.a[later] == moves.a[later - 1]).all()
    return bool(is_kept and moves.stretch.width > 1 and np.ptp(moves.a[later]))


def _at_the_ends_of_trials(
    moves: Moves, precision: float, when: Ints, changed: Ints
) -> Rule | None:
    if found := returns.monte_carlo(moves, precision):
        return found
    if 2 * len(np.unique(when)) < max(moves.trial[-1] - moves.trial[when[0]], 2 * ENOUGH):
        return returns.in_a_batch(moves) or replace(TOO_FEW, is_unknown=True)
    visited = (moves.trial << 32) + moves.entry
    is_of_its_trial = np.isin((moves.trial[when] << 32) + changed, visited)
    if is_of_its_trial.mean() < 0.8 and np.isin(changed, moves.entry).mean() > MOSTLY:
        return returns.with_moves_left_over(moves, when, changed)
    return _in_the_wrong_place(moves, when, changed)


def _of_one_entry(moves: Moves, lag: int, precision: float, trials_meant: int) -> Rule:
    """Each move changes one entry: that of the move `lag` before it."""
    updates = Updates(moves, lag, precision, first_visits=False)
    fits = best_fits(updates) if lag <= 1 else []
    # Double Q-learning picks one table's best action, and near ties may go either way.
    if fits and fits[0].share_of_misfits <= EXACT * 10 ** (len(moves.stretch.tables) - 1):
        return _with_the_course_of_its_steps(
            rule_of(updates, fits, lag), updates, fits[0], trials_meant
        )
    for n in (lag + 1, lag):
        if n > 1 and (rule := returns.n_steps(updates, n, lag)):
            return rule
    if fits and leaves_actions_out(updates, fits[0]):
        remark = "It leaves some actions out, in its max and in its choices, as with a mask."
        discount, steps = fits[0].form.discount, fits[0].course.steps
        rule = Rule(("q-learning",), discount, is_masked=True, steps=steps)
        rule = with_other_moves(rule, updates, fits[0])
        return replace(rule, remarks=(remark, *rule.remarks))
    if fits and fits[0].form.reads in (MAX, NEXT) and reads_an_action_not_taken(updates, fits[0]):
        rule = rule_of(updates, [fits[0]], lag)
        mistake = "The a' in its Q(s',a') is not always the action that it then takes."
        return replace(
            rule, names=("sarsa",), reads="", mistakes=(mistake,), remarks=(), has_own_rewards=False
        )
    shaped = _with_shaped_rewards(moves, lag, precision) if fits else None
    return shaped or (UNKNOWN if fits or lag else TOO_FEW)


def _with_shaped_rewards(moves: Moves, lag: int, precision: float) -> Rule | None:
    updates = Updates(moves, lag, precision, first_visits=False, is_shaped=True)
    fits = best_fits(updates)
    if not fits or fits[0].share_of_misfits > EXACT:
        return None
    rule = rule_of(updates, fits, lag)
    if not (rule.discount and rule.reads in NAMES and rule.has_own_rewards):
        return None
    remark = "It pays itself other rewards, by the state, so its values are not the true ones."
    return replace(rule, mistakes=(), remarks=(remark,))


def _spread_out(when: Ints, changed: Ints) -> tuple[Ints, Ints]:
    """Thins out a long record by blocks of 100 moves, so that a move's changes stay together."""
    turn = when // 100 % (len(when) // MOST_CHANGES + 1)
    kept = turn == turn[0]
    return when[kept], changed[kept]


def _in_the_wrong_place(moves: Moves, when: Ints, changed: Ints) -> Rule | None:
    width, s = moves.stretch.width, changed // moves.stretch.width
    own, onward = ("Q(s,a)", "Q(s',·)") if width > 1 else ("U(s)", "U(s')")
    start = moves.s[np.searchsorted(moves.trial, moves.trial[when])]
    places = {
        "It updates only the state in which a trial starts, as if s never moved on to s'.": s
        == start,
        f"It writes to {onward}, where the rule writes to {own}.": s == moves.s2[when],
        "It updates another action than the one that it took.": s == moves.s[when],
    }
    return next(
        (_wrong(mistake) for mistake, is_so in places.items() if is_so.mean() > MOSTLY), None
    )


def _with_other_entries(moves: Moves, precision: float, when: Ints, changed: Ints) -> Rule | None:
    """Traces change the entries of the moves just before. Planning changes any."""
    stretch, counts = moves.stretch, np.bincount(when)
    usual_count = np.median(counts[counts > 0])
    is_own_action = (changed % stretch.width == moves.a[when]).mean() > 0.8
    if usual_count >= 0.9 * stretch.n_states and is_own_action and stretch.width > 1:
        return _wrong("Each update changes every state alike, as when all the rows are one list.")
    if usual_count == stretch.width and (changed // stretch.width == moves.s[when]).mean() > MOSTLY:
        return _wrong("Each update changes all the actions of s, and not only the one taken.")
    updates = Updates(moves, 0, precision, first_visits=True)
    fits = best_fits(updates)
    rule = rule_of(updates, fits, 0) if fits and fits[0].share_of_misfits < 0.78 else None
    is_stale = (moves.is_first[when] & (changed != moves.entry[when])).sum() > ENOUGH
    if not (rule and rule.discount):  # replays of its own move would look like odd weights
        return rule if rule and rule.has_own_rewards and not fits[0].share_of_misfits else None

    # The move before has a trace of γ λ, if it too was a first visit.
    t = updates.t[np.isin(updates.t - 1, updates.t) & ~moves.is_first[updates.t] & updates.is_usual]
    own, earlier = (
        moves.held(moves.entry[t - back], t, True) - moves.held(moves.entry[t - back], t)
        for back in (0, 1)
    )
    is_telling = (abs(own) > TELLING * updates.rounding[np.isin(updates.t, t)]) & (earlier != 0)
    fading = earlier[is_telling] / own[is_telling]
    is_trace = (
        len(fading) >= ENOUGH and np.isclose(fading, np.median(fading), rtol=0.02).mean() > 0.6
    )
    if not is_trace:
        step = float(np.median(rule.steps.sizes))  # a replay of the same move throws some
        is_constant = np.isclose(rule.steps.sizes, step).mean() >= 0.8
        # Traces with falling steps look uneven too, but reach no further back than the trial.
        if rule.reads != MAX or not (is_constant or (is_stale and fits[0].share_of_misfits < 0.5)):
            return None
        remark = "It is judged by its real moves, as those that it replays cannot be followed."
        # Planning may leave errors only at first tries, which cannot show a step that falls.
        course = fits[0].course
        is_seen = course.tested & np.isclose(course.low, step) & (updates.orders["visits"] > 2)
        steps = Steps(at=(0,), sizes=(step,)) if is_constant and is_seen.sum() > 5 else Steps()
        return Rule(("dyna-q",), rule.discount, MAX, steps=steps, remarks=(remark,))
    names = {NEXT: ("sarsa-lambda",), UTILITY: ("td-lambda",)}.get(fits[0].form.reads, ())
    remarks = ("It is Q(λ), which gridlab does not have.",) * (fits[0].form.reads == MAX)
    remarks += rule.remarks[-1:] * rule.has_own_rewards
    stale = "From the second trial on, its traces are left over from earlier trials."
    settings = (("lambda", round(float(np.median(fading)) / rule.discount, 4)),)
    return replace(
        rule,
        names=names,
        settings=settings,
        remarks=remarks,
        mistakes=(stale,) if is_stale else rule.mistakes,
    )


def _with_the_course_of_its_steps(
    rule: Rule, updates: Updates, fit: Fit, trials_meant: int
) -> Rule:
    moves, (form, course), mistakes = updates.moves, fit, [*rule.mistakes]
    if not rule.discount or rule.mistakes:
        return rule
    trials = moves.trial[updates.t] + 1
    is_dead = (abs(course.high) < DEAD * rule.steps.sizes[0]) & course.tested
    is_idle = (
        updates.is_idle
        & (abs(form.errors(updates)) > 1e-3 * abs(updates.old))
        & updates.is_usual.any()
    )
    last_update = moves.trial[moves.when[moves.is_update][-1]] + 1
    is_dead &= trials < last_update  # later, it has stopped rather than faded
    if (is_negative := (course.high < -1e-9) & course.tested).any():
        mistakes.append(f"Its step size falls below 0, by trial {trials[is_negative][0]:,}.")
    elif (is_large := (course.low > 1 + 1e-4) & course.tested).any():
        mistakes.append(f"Its step size is over 1, from trial {trials[is_large][0]:,}.")
    elif is_dead.any() and rule.steps.by == "moves":
        died = f"Its step size has died away by trial {trials[is_dead][0]:,}."
        if trials[is_dead][0] * 4 >= trials_meant:  # a schedule that may have been meant
            return replace(rule, remarks=(*rule.remarks, died))
        mistakes.append(died)
    elif last_update * 4 < moves.trial[-1] and (is_idle & (trials > last_update)).sum() > ENOUGH:
        mistakes.append(f"It stops learning after trial {last_update:,}.")
    return replace(rule, mistakes=tuple(mistakes))
