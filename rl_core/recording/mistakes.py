"""From a fit of one step to a rule, with its mistakes in a student's terms."""

from dataclasses import replace
from math import isclose

import numpy as np

from rl_core.arrays import Bools, Floats
from rl_core.recording.fitting import ENOUGH, EXACT, TELLING
from rl_core.recording.one_step import Fit, rounded
from rl_core.recording.rule import UNKNOWN, Rule
from rl_core.recording.updates import DOUBLE, EXPECTED, MAX, NAMES, NEXT, UTILITY, Updates

DEAD = 1e-5
"""A step has died away when it is this share of the first."""
FEW_VISITS = 200
"""A step that follows an entry's visits must outlast so many."""


def rule_of(updates: Updates, fits: list[Fit]) -> Rule:
    """`fits` are equally good. If several are of textbook rules, it may be any of those."""
    (form, course), moves = fits[0], updates.moves
    own = "Q(s,a)" if moves.stretch.width > 1 else "U(s)"
    right = [
        fit.form.reads for fit in fits if fit.form.reads in NAMES and fit.form.reads != EXPECTED
    ]
    usual = DOUBLE if moves.stretch.tables[1:] else MAX if moves.stretch.width > 1 else UTILITY
    nearest = NEXT if form.reads == "Q(s,a')" else form.reads if form.reads in NAMES else usual
    nearest = nearest if form.discount else usual  # with no γ, every reading fits
    is_either = form.reads == "Q(s',a)" or (nearest == MAX and not form.discount)
    steps, mistakes = course.steps, []
    alpha = steps.sizes[0]
    if form.reads not in NAMES and form.discount:
        rules = (
            f"Q-learning reads {MAX} and SARSA {NEXT}" if is_either else f"the rule reads {nearest}"
        )
        mistakes.append(f"It reads {form.reads}, where {rules}.")
    if not form.kept:
        mistakes.append(f"It adds its target to {own}, without taking {own} away.")
    elif alpha < 0 and form.discount < 0:
        adds = f"It adds {-alpha:.3g} {own} to {own}, where the rule takes α {own} away"
        mistakes.append(f"{adds}. Look at the sign, and for += where = is meant.")
    elif alpha < 0:
        mistakes.append(f"It moves {own} away from its target: its step is {alpha:.3g}.")
    elif form.discount < 0:
        mistakes.append(f"It takes γ {nearest} away, where the rule adds it.")
    elif not form.discount:
        mistakes.append("It leaves out the next state's value, so no reward is passed back.")
    elif form.discount > 1.5 and form.discount * alpha <= 1 + 1e-6:
        weight = f"{form.discount * alpha:.6g}, and not by α times that"
        mistakes.append(f"It weighs {form.reads} by {weight}, as a misplaced bracket does.")
    elif form.discount > 1:
        mistakes.append(
            f"It weighs {form.reads} by {form.discount:.6g}, and a discount is at most 1."
        )
    is_sound = bool(form.kept) and alpha > 0 and 0 < form.discount <= 1
    if not (is_sound or mistakes):
        return UNKNOWN
    rule = Rule(
        tuple(NAMES[reads] for reads in right * is_sound or [nearest, *[NEXT] * is_either]),
        form.discount if is_sound else None,
        form.reads,
        updates.lag,
        tuple(mistakes),
        steps=steps,
        settings=(("epsilon", form.epsilon),) if form.reads == EXPECTED else (),
    )
    return with_other_moves(rule, updates, fits[0]) if is_sound and not mistakes else rule


def with_other_moves(rule: Rule, updates: Updates, fit: Fit) -> Rule:
    """Looks at each kind of move: exits, cut-offs, and those with other rewards.

    Under a mask there is no knowing what it read of the next state, so only exits are looked at.
    """
    (form, course), mistakes, paid = fit, [*rule.mistakes], dict[tuple[float, str], float]()
    remarks, keeps_a_reward, unpaid = [], False, []
    onward, errors = form.discount * form.x, form._replace(extra=0.0).errors(updates)
    with_the_exit = errors + form.discount * np.array([form.x, *updates.next_row.T])
    is_telling = abs(errors) + abs(updates.change) + abs(onward) > TELLING * updates.rounding
    is_telling &= ((course.low + course.high) / 2 > 1e-9) & (~updates.is_idle | updates.is_last)
    for kind in np.unique(updates.kind[updates.is_terminal | (not rule.is_masked)]).tolist():
        among = (updates.kind == kind) & is_telling
        if (among & ~updates.is_idle).any():
            among &= ~updates.is_idle
        if among.sum() < 3:
            continue
        first = int(among.argmax())
        r, is_exit = float(updates.r[first]), updates.is_terminal[first]
        is_cut_off = updates.is_last[first] and not is_exit
        where = "at an exit" if is_exit else "when a trial is cut off" if is_cut_off else ""
        if _explains(fit, errors, among):
            keeps_a_reward |= bool(r)
        elif is_cut_off and _explains(fit, errors - onward, among):
            mistakes.append(
                f"Only when a trial is cut off, it leaves out γ {form.reads}, as at an exit."
            )
        elif is_cut_off and form.reads in (NEXT, EXPECTED, DOUBLE):
            continue  # no a' follows, so it may read any
        elif is_exit and not (updates.change[among].any() or updates.old[among].any()):
            unpaid.append((r, where))
        elif not updates.change[among].any():
            when = where or f"when the reward is {r:.6g}"
            mistakes += [f"It makes no update {when}."] * (not is_cut_off)
        elif is_exit and course.allows(with_the_exit)[among].mean() > 0.9:
            mistakes.append(
                "At an exit it still adds the next state's value, which should be 0 and is not."
            )
        elif (shift := _shift_of_reward(updates, fit, among)) is not None:
            where = where or "on a bump" * bool(updates.is_bump[first])
            paid[r, where] = r + shift
        else:
            when = where or f"after some moves that pay {r:.6g}"
            remarks.append(f"Its updates differ from that rule's {when}.")
    # An entry that stays at 0 may be right, if the program has rewards of its own.
    if paid:
        paid |= dict.fromkeys(unpaid, 0.0)
    elif unpaid:
        mistakes.append("It makes no update at an exit.")
    rule = replace(rule, mistakes=(*dict.fromkeys(mistakes),), remarks=(*dict.fromkeys(remarks),))
    return _with_own_rewards(rule, paid, keeps_a_reward)


def _explains(fit: Fit, errors: Floats, among: Bools) -> bool:
    """Whether these errors give those updates. Less is asked of a fit that is rough already."""
    least = 0.9 if fit.course.share_of_misfits <= EXACT else 0.3
    return bool(fit.course.allows(errors)[among].mean() > least)


def _shift_of_reward(updates: Updates, fit: Fit, among: Bools) -> float | None:
    """How much more it pays itself for these moves, if that is all that differs."""
    form, course = fit
    errors, onward = form._replace(extra=0.0).errors(updates), form.discount * form.x
    known = among & (course.high - course.low <= 1e-3 * course.high)
    # At a trial's end, it may count the next state or not.
    other_way = onward * np.where(updates.is_terminal, 1, -1) * updates.is_last
    for base in (errors, errors + other_way) if known.sum() >= 3 else ():
        shift = rounded(np.median((updates.change / course.high - base)[known]), updates.precision)
        if _explains(fit, base + shift, among):
            return shift
    return None


def _with_own_rewards(
    rule: Rule, paid: dict[tuple[float, str], float], keeps_a_reward: bool
) -> Rule:
    """Rewards that are all scaled alike come of a misplaced bracket. Others are its own."""
    if not paid:
        return rule
    weights = {round(own / r, 6) if r else None for (r, _), own in paid.items()}
    if (
        len(weights) == 1
        and not keeps_a_reward
        and (weight := weights.pop()) is not None
        and not (weight > 1 and weight == round(weight))
    ):
        step = rule.steps.sizes[0]
        own = "U(s)" if rule.reads == UTILITY else "Q(s,a)"
        terms = f"{step * weight:.4g} r + {step * (rule.discount or 0):.4g} {rule.reads}"
        mistake = (
            f"It gives r and {own} different weights, as a misplaced bracket does: "
            f"Δ{own[0]} = {terms} - {step:.4g} {own}."
        )
        if step > 1 and isclose(step * weight, step - 1, rel_tol=1e-3):
            mistake = f"It sets {own} to α times its error, where the rule adds that to it."
        mistake = mistake if weight else "It leaves out the reward."
        # The weights no longer say which α and γ it meant.
        discount, mistakes = None if weight else rule.discount, (*rule.mistakes, mistake)
        return replace(rule, discount=discount, mistakes=mistakes, has_own_rewards=True)
    paid = {key: own for key, own in paid.items() if not key[1] or paid.get((key[0], "")) != own}
    told = ", ".join(f"{own:.6g} for {r:.6g} {where}".strip() for (r, where), own in paid.items())
    remark = f"It pays itself other rewards ({told}), so its values are not the true ones."
    return replace(rule, has_own_rewards=True, remarks=(*rule.remarks, remark))


def explains_misfits(updates: Updates, fit: Fit, readings: Floats) -> bool:
    """Whether the misfits mostly read one of these [reading, update] of the next state."""
    form, course = fit
    if step := course.steps.constant:  # among many misfits, even the running median is thrown
        course = course._replace(low=0 * course.low + step, high=0 * course.low + step)
    errors = form.errors(updates) - form.discount * form.x + form.discount * readings
    return bool(course.allows(errors)[course.misfits].mean() > 0.8)


def with_its_step_size(rule: Rule, updates: Updates, fit: Fit, trials_meant: int) -> Rule:
    """Looks for a step that leaves the range from 0 to 1, dies away, or stops."""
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
    last_update = moves.trial[moves.updated_after[-1]] + 1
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
    elif (visits := updates.orders["visits"][is_dead].min(initial=FEW_VISITS)) < FEW_VISITS:
        mistakes.append(f"Its step size has died away within {visits} visits.")
    elif last_update * 4 < moves.trial[-1] and (is_idle & (trials > last_update)).sum() > ENOUGH:
        mistakes.append(f"It stops learning after trial {last_update:,}.")
    return replace(rule, mistakes=tuple(mistakes))
