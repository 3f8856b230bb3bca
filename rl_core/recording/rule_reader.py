"""Names a run's rule. Which entries change, and when, says what kind it is. Then it is fitted."""

from dataclasses import replace

import numpy as np

from rl_core.arrays import Ints
from rl_core.recording import returns
from rl_core.recording.fitting import ENOUGH, EXACT, TELLING
from rl_core.recording.masks import masked_q_learning, with_any_mask
from rl_core.recording.mistakes import explains_misfits, rule_of, with_its_step_size
from rl_core.recording.one_step import Fit, best_fits
from rl_core.recording.record import Moves
from rl_core.recording.rule import UNKNOWN, Rule, Steps
from rl_core.recording.updates import MAX, NAMES, NEXT, UTILITY, Updates

LONGEST_LAG, MOSTLY = 32, 0.98
TOO_FEW = Rule(remarks=("Its table has changed too seldom to name its rule.",))
MOST_CHANGES = 200_000


def _wrong(mistake: str) -> Rule:
    """For updates that are near to no rule."""
    return Rule(mistakes=(mistake,))


def read_rule(moves: Moves, trials_meant: int | None = None) -> Rule:
    with np.errstate(all="ignore"):
        rule = _read(moves, trials_meant)
    is_whole = "int" in moves.stretch.number_type
    if is_whole and not (rule.names and rule.steps.constant == 1) and moves.r.any():
        return _wrong("Its table holds whole numbers, so each update is rounded toward 0.")
    return with_any_mask(rule, moves)


def _read(moves: Moves, trials_meant: int | None) -> Rule:
    when = moves.updated_after
    changed = moves.changed[moves.is_update & (moves.when >= 0)] % moves.stretch.size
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
        return _at_the_ends_of_trials(moves, when, changed) or UNKNOWN
    if is_inner.sum() < ENOUGH:
        return TOO_FEW

    # In a lake, traces may have nothing to pass back until a trial's last move.
    has_traces = (~is_inner & ~is_own).sum() > max(moves.trial[-1] / 5, ENOUGH)
    has_traces &= is_own[is_inner].mean() > MOSTLY
    when, changed = when[is_inner], changed[is_inner]
    if has_traces or len(when) > 1.05 * len(np.unique(when)):
        return _with_other_entries(moves, when, changed) or UNKNOWN
    lags = range(min(LONGEST_LAG, len(moves)))
    hits = [(changed == moves.entry[when - lag]).mean() for lag in lags]
    if max(hits) < MOSTLY:
        return _in_the_wrong_place(moves, when, changed) or UNKNOWN
    return _of_one_entry(Updates(moves, int(np.argmax(hits))), trials_meant or moves.trial[-1])


def _keeps_its_first_action(moves: Moves) -> bool:
    later = np.flatnonzero(~moves.is_first)[1:]
    is_kept = len(later) > 10 * ENOUGH and (moves.a[later] == moves.a[later - 1]).all()
    return bool(is_kept and moves.stretch.width > 1 and np.ptp(moves.a[later]))


def _at_the_ends_of_trials(moves: Moves, when: Ints, changed: Ints) -> Rule | None:
    if found := returns.monte_carlo(moves):
        return found
    if 2 * len(np.unique(when)) < max(moves.trial[-1] - moves.trial[when[0]], 2 * ENOUGH):
        return returns.in_a_batch(moves) or replace(TOO_FEW, is_unknown=True)
    visited = (moves.trial << 32) + moves.entry
    is_of_its_trial = np.isin((moves.trial[when] << 32) + changed, visited)
    if is_of_its_trial.mean() < 0.8 and np.isin(changed, moves.entry).mean() > MOSTLY:
        return returns.with_moves_left_over(moves, when, changed)
    return _in_the_wrong_place(moves, when, changed)


def _of_one_entry(updates: Updates, trials_meant: int) -> Rule:
    """Each move changes one entry: its own, or that of the move `lag` before it."""
    moves, lag = updates.moves, updates.lag
    fits = best_fits(updates) if lag <= 1 else []
    # Double Q-learning picks one table's best action, and near ties may go either way.
    if fits and fits[0].course.share_of_misfits <= EXACT * 10 ** (len(moves.stretch.tables) - 1):
        return with_its_step_size(rule_of(updates, fits), updates, fits[0], trials_meant)
    for n in (lag + 1, lag):
        if n > 1 and (rule := returns.n_steps(updates, n)):
            return rule
    if not fits:
        return UNKNOWN if lag else TOO_FEW
    return (
        masked_q_learning(updates, fits[0])
        or _with_another_next_action(updates, fits[0])
        or _with_shaped_rewards(Updates(moves, lag, is_shaped=True))
        or UNKNOWN
    )


def _with_another_next_action(updates: Updates, fit: Fit) -> Rule | None:
    """If the misfits read some entry of Q(s',·), as in a SARSA that picks a' twice."""
    if fit.form.reads not in (MAX, NEXT) or not explains_misfits(updates, fit, updates.next_row.T):
        return None
    rule = rule_of(updates, [fit])
    mistake = "The a' in its Q(s',a') is not always the action that it then takes."
    return Rule(("sarsa",), rule.discount, lag=rule.lag, mistakes=(mistake,), steps=rule.steps)


def _with_shaped_rewards(updates: Updates) -> Rule | None:
    fits = best_fits(updates)
    if not fits or fits[0].course.share_of_misfits > EXACT:
        return None
    rule = rule_of(updates, fits)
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
    for place, mistake in (
        (start, "It updates only the state in which a trial starts, as if s never moved on to s'."),
        (moves.s2[when], f"It writes to {onward}, where the rule writes to {own}."),
        (moves.s[when], "It updates another action than the one that it took."),
    ):
        if (s == place).mean() > MOSTLY:
            return _wrong(mistake)
    return None


def _with_other_entries(moves: Moves, when: Ints, changed: Ints) -> Rule | None:
    """Traces change the entries of the moves just before. Planning changes any."""
    stretch, counts = moves.stretch, np.bincount(when)
    usual_count = np.median(counts[counts > 0])
    is_own_action = (changed % stretch.width == moves.a[when]).mean() > 0.8
    if usual_count >= 0.9 * stretch.n_states and is_own_action and stretch.width > 1:
        return _wrong("Each update changes every state alike, as when all the rows are one list.")
    if usual_count == stretch.n_states and np.ptp(moves.value[moves.when == when[-1]]) == 0:
        return _wrong("Each update changes every state alike.")
    if usual_count == stretch.width and (changed // stretch.width == moves.s[when]).mean() > MOSTLY:
        return _wrong("Each update changes all the actions of s, and not only the one taken.")
    updates = Updates(moves, 0, first_visits=True)
    fits = best_fits(updates)
    if not fits or (misfits := fits[0].course.share_of_misfits) >= 0.78:
        return None
    rule = rule_of(updates, fits)
    if not rule.discount:  # replays of its own move would look like odd weights
        return rule if rule.has_own_rewards and not misfits else None
    reaches_back = (moves.is_first[when] & (changed != moves.entry[when])).sum() > ENOUGH
    if (fading := _fading_of_traces(updates)) is None:
        return _with_replays(rule, updates, fits[0], reaches_back)
    names = {NEXT: ("sarsa-lambda",), UTILITY: ("td-lambda",)}.get(rule.reads, ())
    remarks = ("It is Q(λ), which gridlab does not have.",) * (rule.reads == MAX)
    remarks += rule.remarks[-1:] * rule.has_own_rewards
    mistakes = rule.mistakes
    if reaches_back:
        mistakes = ("From the second trial on, its traces are left over from earlier trials.",)
    elif rule.steps.constant and fading > rule.discount * (1 + 1e-3):
        kept = f"{fading:.3g} of itself, where γ λ is at most {rule.discount:.6g}"
        mistakes = (*mistakes, f"After a move, a trace keeps {kept}.")
    return replace(
        rule,
        names=names,
        settings=(("lambda", round(fading / rule.discount, 4)),),
        remarks=remarks,
        mistakes=mistakes,
    )


def _fading_of_traces(updates: Updates) -> float | None:
    """γ λ, if the entry of the move before mostly changes by one share of a move's own change."""
    moves = updates.moves
    among = np.isin(updates.t - 1, updates.t) & ~moves.is_first[updates.t] & updates.is_usual
    t, own = updates.t[among], updates.change[among]
    earlier = moves.held(moves.entry[t - 1], t, after=True) - moves.held(moves.entry[t - 1], t)
    shares = (earlier / own)[(abs(own) > TELLING * updates.rounding[among]) & (earlier != 0)]
    if len(shares) < ENOUGH or np.isclose(shares, np.median(shares), rtol=0.02).mean() <= 0.6:
        return None
    return float(np.median(shares))


def _with_replays(rule: Rule, updates: Updates, fit: Fit, reaches_back: bool) -> Rule | None:
    """`reaches_back` says that a trial's first move changes other entries than its own."""
    course = fit.course
    step = float(np.median(rule.steps.sizes))  # a replay of the same move throws some
    is_constant = np.isclose(rule.steps.sizes, step).mean() >= 0.8
    # Traces with falling steps look uneven too, but reach no further back than the trial.
    if rule.reads != MAX or not (is_constant or (reaches_back and course.share_of_misfits < 0.5)):
        return None
    remark = "It is judged by its real moves, as those that it replays cannot be followed."
    # Planning may leave errors only at first tries, which cannot show a step that falls.
    is_seen = course.tested & np.isclose(course.low, step) & (updates.orders["visits"] > 2)
    steps = Steps(at=(0,), sizes=(step,)) if is_constant and is_seen.sum() > 5 else Steps()
    return Rule(("dyna-q",), rule.discount, MAX, steps=steps, remarks=(remark,))
