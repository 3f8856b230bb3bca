"""Reads a rule that updates a move's own entry, toward a reward plus something of the next state.

ΔQ(s,a) = α [ r + γ X - Q(s,a) ]

X is max Q(s',·) in Q-learning and Q(s',a') in SARSA. Other choices of X are the usual mistakes.
"""

from collections.abc import Iterator
from dataclasses import replace
from math import isclose
from typing import NamedTuple

import numpy as np

from rl_core.arrays import Bools, Floats, Ints
from rl_core.recording.fitting import (
    DISCOUNTS,
    ENOUGH,
    TELLING,
    Course,
    course_of,
    exact_weights,
    likeliest,
)
from rl_core.recording.record import Moves, count_so_far
from rl_core.recording.rule import Rule

MAX, NEXT, EXPECTED, DOUBLE, UTILITY = (
    "max Q(s',·)",
    "Q(s',a')",
    "Σ π Q(s',·)",
    "Q2(s',a')",
    "U(s')",
)
NAMES = {
    MAX: "q-learning",
    NEXT: "sarsa",
    EXPECTED: "expected-sarsa",
    DOUBLE: "double-q",
    UTILITY: "td",
}
MEAN = "the mean of Q(s',·)"
BLOCKS, BLOCK = 40, 250


def sample_of(moves: Moves) -> Ints:
    """Blocks of moves through the run, closer together early on, when most is learned."""
    updated = np.unique(moves.when[moves.is_update & (moves.when >= 0)])
    spaced = (np.linspace(0, 1, BLOCKS // 2), np.geomspace(1e-3, 1, BLOCKS // 2))
    starts = updated[(np.concatenate(spaced) * (len(updated) - 1)).astype(int)]
    starts = np.append(starts, np.linspace(updated[0], len(moves), BLOCKS // 4).astype(int))
    sample = np.unique((starts - 1).clip(0)[:, None] + np.arange(BLOCK))
    # Trials that are cut off may be rare, and rules differ there.
    cut_off = np.flatnonzero(moves.is_last & ~moves.is_terminal)[:-1]
    return np.union1d(sample[sample < len(moves) - 1], cut_off[:: len(cut_off) // 100 + 1])


class Updates:
    """Some moves, each with the numbers that its update may have read."""

    def __init__(
        self, moves: Moves, lag: int, precision: float, first_visits: bool, is_shaped: bool = False
    ) -> None:
        """With traces, only an entry's first visit in a trial is updated by α alone. `is_shaped`
        allows for rewards of its own that depend on the two states."""
        self.moves, self.precision = moves, precision
        t, size = sample_of(moves), moves.stretch.n_states * moves.stretch.width
        when = np.minimum(t + lag, moves.end_of_trial[t])
        second = len(moves.stretch.tables) > 1
        table = (
            moves.held(moves.entry[t] + size, when, True) != moves.held(moves.entry[t] + size, when)
        ) * second
        entry = moves.entry[t] + size * table
        old, new = moves.held(entry, when), moves.held(entry, when, after=True)
        is_plain = ~moves.is_created(entry, when) & np.isfinite(old + new) & (abs(new) < 1e100)
        for other in (*range(-lag, 0), *range(1, lag + 1)):  # two updates may be made together
            is_plain &= moves.entry[(t + other).clip(0, len(moves) - 1)] != moves.entry[t]
        if second:  # where neither table changed, there is no telling which was updated
            is_plain &= new != old
        if first_visits:
            is_plain &= count_so_far(moves.trial * size + moves.entry)[t] == 1
        learns = np.isin(moves.trial[t], moves.trial[moves.when[moves.is_update]])
        self.is_idle = ~learns[is_plain]
        """Whether it is in a trial that changed nothing."""
        t, when, table = (part[is_plain] for part in (t, when, table))
        self.t, self.when, self.table, self.old = t, when, table, old[is_plain]
        self.change = new[is_plain] - self.old
        self.r, self.is_terminal, self.is_last = moves.r[t], moves.is_terminal[t], moves.is_last[t]
        self.next_row = moves.rows(moves.s2[t], when, table)
        self.rounding = (
            precision * (abs(self.old) + abs(self.r) + abs(self.next_row).max(axis=1)) + 1e-300
        )
        self.orders = {
            "moves": t,
            "visits": count_so_far(moves.entry)[t],
            "visits to s": count_so_far(moves.s)[t],
        }
        self.kind: Ints = np.unique(
            np.stack(
                [
                    self.r,
                    self.is_last,
                    self.is_terminal,
                    moves.s[t] == moves.s2[t],
                    (moves.s[t] * size + moves.s2[t]) * is_shaped,
                ],
                1,
            ),
            axis=0,
            return_inverse=True,
        )[1].ravel()
        """Moves of a kind have the same reward, even if a program pays itself another."""
        is_inner = ~self.is_last & (self.change != 0)
        self.is_usual = (
            self.kind == np.bincount(self.kind[is_inner], minlength=1).argmax()
        ) & ~self.is_idle
        self.is_usual &= ~self.is_last

    def readings(self) -> dict[str, Floats]:
        """Each X that it may have read, by its symbols."""
        moves, t, row = self.moves, self.t, self.next_row
        own, each = moves.rows(moves.s[t], self.when, self.table), np.arange(len(t))
        if row.shape[1] == 1:
            return {UTILITY: row[:, 0]}
        found = {MAX: row.max(axis=1), NEXT: row[each, moves.a[t + 1]]}
        if len(moves.stretch.tables) > 1:
            other = moves.rows(moves.s2[t], self.when, 1 - self.table)
            # Among tied actions it may have picked any.
            is_best = row == row.max(axis=1, keepdims=True)
            self.is_usual &= np.where(is_best, other, np.inf).min(axis=1) == np.where(
                is_best, other, -np.inf
            ).max(axis=1)
            return {
                DOUBLE: other[each, row.argmax(axis=1)],
                "max Q1(s',·), of the table that it updates": row.max(axis=1),
                "max Q2(s',·), and so picks a' by Q2": other.max(axis=1),
            }
        return found | {
            "max Q(s,·)": own.max(axis=1),
            "min Q(s',·)": row.min(axis=1),
            MEAN: row.mean(axis=1),
            "Q(s',a)": row[each, moves.a[t]],
            "Q(s,a')": own[each, moves.a[t + 1]],
            "Q(s', the best action of s)": row[each, own.argmax(axis=1)],
            "argmax Q(s',·), an action's index": row.argmax(axis=1).astype(float),
        }

    def spaced(self) -> tuple[Ints, dict[str, Ints]]:
        """The usual updates that changed something, and their orders."""
        some = np.flatnonzero(self.is_usual & (abs(self.change) > TELLING * self.rounding))
        return some, {by: key[some] for by, key in self.orders.items()}


class Form(NamedTuple):
    """Δ = α [ r + extra + discount × X - kept × old ]"""

    reads: str
    x: Floats
    discount: float
    extra: float = 0.0
    kept: float = 1.0
    epsilon: float | None = None

    def errors(self, updates: Updates) -> Floats:
        onward = self.discount * np.where(updates.is_terminal, 0, self.x)
        return updates.r + self.extra + onward - self.kept * updates.old


class Fit(NamedTuple):
    form: Form
    course: Course

    @property
    def share_of_misfits(self) -> float:
        return float(self.course.misfits.sum() / self.course.tested.sum())


def _round(number: float, precision: float) -> float:
    """A short decimal if there is one so near, as people write those."""
    short = round(float(number), 4)
    return short + 0.0 if abs(short - number) < 30 * precision**0.8 else float(number)


def _forms_by_least_squares(updates: Updates, readings: dict[str, Floats]) -> Iterator[Form]:
    (some, orders), precision = updates.spaced(), updates.precision

    def weights_of(*xs: Floats) -> Floats:
        terms = np.stack([np.ones(len(some)), *(x[some] for x in xs), updates.old[some]], axis=1)
        return exact_weights(updates.change[some], terms, orders, precision)

    def middle(values: Floats) -> float:
        return _round(np.median(values), precision)

    for reads, x in readings.items():
        if len(weights := weights_of(x)):
            constant, of_x, of_old = weights.T
            kept = float(abs(np.median(of_old)) > TELLING * precision)
            step = -of_old if kept else of_x
            extra = middle(constant / step - updates.r[some[0]])
            if abs(np.median(step)) > 1e-7:
                yield Form(reads, x, middle(of_x / step), extra, kept)
    if MEAN in readings and len(weights := weights_of(readings[MAX], readings[MEAN])):
        constant, of_max, of_mean, of_old = weights.T
        if len(mixed := np.flatnonzero((abs(of_mean) > 1e-5 * abs(of_old)) & (of_old < -1e-7))):
            total, step = (of_max + of_mean)[mixed], -of_old[mixed]
            epsilon, discount = middle(of_mean[mixed] / total), middle(total / step)
            extra = middle(constant[mixed] / step - updates.r[some[0]])
            x = (1 - epsilon) * readings[MAX] + epsilon * readings[MEAN]
            yield Form(EXPECTED, x, discount, extra, epsilon=epsilon)
            yield from _with_a_varying_epsilon(
                updates, readings, discount, extra, float(np.median(step))
            )


def _with_a_varying_epsilon(
    updates: Updates, readings: dict[str, Floats], discount: float, extra: float, step: float
) -> Iterator[Form]:
    top, lead = readings[MAX], readings[MAX] - readings[MEAN]
    if discount and step:
        read = (updates.change / step + updates.old - updates.r - extra) / discount
        rounding = 10 * updates.rounding / abs(step * discount)
        course = course_of(top - read, lead, rounding, ~updates.is_last, {"moves": updates.t})
        if (
            course
            and course.high.max() > 1e-4
            and course.misfits.sum() < 0.01 * course.tested.sum()
        ):
            yield Form(
                EXPECTED,
                np.where(course.tested & ~course.misfits, read, top - course.low * lead),
                discount,
                extra,
            )


def _forms_by_trying(updates: Updates, readings: dict[str, Floats]) -> Iterator[Form]:
    """For a step that differs at every move."""
    some, _ = updates.spaced()
    some = some[:: len(some) // 400 + 1]
    orders = {by: key[some] for by, key in updates.orders.items()}
    for reads, x in readings.items() if len(some) >= ENOUGH else ():
        errors = updates.r[some] + DISCOUNTS[:, None] * x[some] - updates.old[some]
        yield Form(reads, x, float(DISCOUNTS[likeliest(updates.change[some], errors, orders)]))


def _fits(updates: Updates, forms: Iterator[Form]) -> list[Fit]:
    among = (updates.rounding, updates.is_usual, updates.orders)
    courses = ((form, course_of(updates.change, form.errors(updates), *among)) for form in forms)
    return [Fit(form, course) for form, course in courses if course]


def best_fits(updates: Updates) -> list[Fit]:
    """Those with the fewest misfits, with the textbooks' first. Empty if nothing can be tested."""
    readings = updates.readings()
    fits = _fits(updates, _forms_by_least_squares(updates, readings))
    if not any(fit.share_of_misfits == 0 for fit in fits):
        fits += _fits(updates, _forms_by_trying(updates, readings))
    # A discount of 0 cannot be told from next states that are all worth 0.
    usual = next(iter(readings.values()))
    fits = [
        fit for fit in fits if fit.form.discount or (usual[~updates.is_last] != 0).sum() >= ENOUGH
    ]
    least = min((fit.share_of_misfits for fit in fits), default=0)
    best = {fit.form.reads: fit for fit in reversed(fits) if fit.share_of_misfits == least}
    if not (updates.moves.s != updates.moves.s2)[updates.t[updates.is_usual]].any():
        # All were bumps, which cannot tell s from s'. The few other moves must.
        others = ~updates.is_last & ~updates.is_idle
        fitting = {
            reads: course.allows(updates.change, form.errors(updates), 4 * updates.rounding)[
                others
            ].sum()
            for reads, (form, course) in best.items()
        }
        best = {
            reads: fit for reads, fit in best.items() if fitting[reads] == max(fitting.values())
        }
    return sorted(best.values(), key=lambda fit: [*NAMES, fit.form.reads].index(fit.form.reads))


# From a fit to a rule, with its mistakes in a student's terms.

EXACT = 0.001
"""The share of misfits that is put down to rounding."""


def rule_of(updates: Updates, fits: list[Fit], lag: int) -> Rule:
    (form, course), moves = fits[0], updates.moves
    own = "Q(s,a)" if moves.stretch.width > 1 else "U(s)"
    right = [
        fit.form.reads for fit in fits if fit.form.reads in NAMES and fit.form.reads != EXPECTED
    ]
    usual = DOUBLE if moves.stretch.tables[1:] else MAX if moves.stretch.width > 1 else UTILITY
    nearest = NEXT if form.reads == "Q(s,a')" else form.reads if form.reads in NAMES else usual
    steps, mistakes = course.steps, []
    alpha, is_either = steps.sizes[0], form.reads == "Q(s',a)"
    if form.reads not in NAMES and form.discount:
        rules = (
            f"Q-learning reads {MAX} and SARSA {NEXT}" if is_either else f"the rule reads {nearest}"
        )
        mistakes.append(f"It reads {form.reads}, where {rules}.")
    if not form.kept:
        mistakes.append(f"It adds its target to {own}, without taking {own} away.")
    elif alpha < 0 and form.discount < 0:
        mistakes.append(f"It adds {own} to its error, where the rule takes it away.")
    elif alpha < 0:
        mistakes.append(f"It moves {own} away from its target: its step is {alpha:.3g}.")
    elif form.discount < 0:
        mistakes.append(f"It takes γ {nearest} away, where the rule adds it.")
    elif not form.discount:
        mistakes.append(f"It leaves out γ {nearest}, so no reward is passed back.")
    elif form.discount > 1.5 and form.discount * alpha <= 1 + 1e-6:
        weight = f"{form.discount * alpha:.6g}, and not by α times that"
        mistakes.append(f"It weighs {form.reads} by {weight}, as a misplaced bracket does.")
    elif form.discount > 1:
        mistakes.append(
            f"It weighs {form.reads} by {form.discount:.6g}, and a discount is at most 1."
        )
    is_sound = bool(form.kept) and alpha > 0 and 0 < form.discount <= 1
    rule = Rule(
        tuple(NAMES[reads] for reads in right * is_sound or [nearest, *[NEXT] * is_either]),
        form.discount if is_sound else None,
        form.reads,
        lag,
        tuple(mistakes),
        steps=steps,
        settings=(("epsilon", form.epsilon),) if form.reads == EXPECTED else (),
    )
    return _with_other_moves(rule, updates, fits[0]) if is_sound and not mistakes else rule


def _with_other_moves(rule: Rule, updates: Updates, fit: Fit) -> Rule:
    """Looks at each kind of move: exits, cut-offs, and those with other rewards."""
    (form, course), mistakes, paid = fit, [*rule.mistakes], dict[tuple[float, str], float]()
    remarks = []
    onward, errors = form.discount * form.x, form._replace(extra=0.0).errors(updates)
    steps, is_known = (course.low + course.high) / 2, course.high - course.low <= 1e-3 * course.high

    def allows(other_errors: Floats, among: Bools) -> bool:
        fits = course.allows(updates.change, other_errors, 4 * updates.rounding)
        return bool(fits[among].mean() > (0.9 if fit.share_of_misfits <= EXACT else 0.3))

    for kind in np.unique(updates.kind).tolist():
        among = (updates.kind == kind) & (~updates.is_idle | updates.is_last)
        among &= (abs(errors) + abs(updates.change) + abs(onward) > TELLING * updates.rounding) & (
            steps > 1e-9
        )
        if (among & ~updates.is_idle).any():
            among &= ~updates.is_idle
        if among.sum() < 3 or allows(errors, among):
            continue
        first = int(among.argmax())
        is_exit, is_cut_off = (
            updates.is_terminal[first],
            updates.is_last[first] > updates.is_terminal[first],
        )
        where = "at an exit" if is_exit else "when a trial is cut off" if is_cut_off else ""
        if is_cut_off and allows(errors - onward, among):
            mistakes.append(
                f"Only when a trial is cut off, it leaves out γ {form.reads}, as at an exit."
            )
        elif is_cut_off and form.reads in (NEXT, EXPECTED, DOUBLE):
            continue  # no a' follows, so it may read any
        elif not updates.change[among].any():
            when = where or f"when the reward is {updates.r[first]:.6g}"
            mistakes += [f"It makes no update {when}."] * (not is_cut_off)
        elif is_exit and _reads_the_exit(updates, fit, errors, among):
            mistakes.append(
                "At an exit it still adds the next state's value, which should be 0 and is not."
            )
        elif (among & is_known).sum() >= 3:
            extra = (updates.change / np.where(steps, steps, 1) - errors)[among & is_known]
            for also in (0, onward * is_exit, -onward * is_cut_off):
                shift = _round(
                    np.median(extra - (also + 0 * errors)[among & is_known]), updates.precision
                )
                if allows(errors + also + shift, among):
                    paid[float(updates.r[first]), where] = updates.r[first] + shift
                    break
            else:
                when = where or f"after some moves that pay {updates.r[first]:.6g}"
                remarks.append(f"Its updates differ from that rule's {when}.")
    rule = replace(rule, mistakes=(*dict.fromkeys(mistakes),), remarks=(*dict.fromkeys(remarks),))
    return _with_own_rewards(rule, paid)


def _reads_the_exit(updates: Updates, fit: Fit, errors: Floats, among: Bools) -> bool:
    options = (fit.form.x, *updates.next_row.T)
    fits = [
        fit.course.allows(updates.change, errors + fit.form.discount * x, 4 * updates.rounding)
        for x in options
    ]
    return bool(np.any(fits, axis=0)[among].mean() > 0.9)


def _with_own_rewards(rule: Rule, paid: dict[tuple[float, str], float]) -> Rule:
    """Rewards that are all scaled alike come of a misplaced bracket. Others are its own."""
    if not paid:
        return rule
    weights = {round(own / r, 6) if r else None for (r, _), own in paid.items()}
    if (
        len(weights) == 1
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
        if isclose(step * weight, step - 1, rel_tol=1e-3):
            mistake = f"It sets {own} to α times its error, where the rule adds that to it."
        mistake = mistake if weight else "It leaves out the reward."
        return replace(rule, mistakes=(*rule.mistakes, mistake), has_own_rewards=True)
    told = ", ".join(f"{own:.6g} for {r:.6g} {where}".strip() for (r, where), own in paid.items())
    remark = f"It pays itself other rewards ({told}), so its values are not the true ones."
    return replace(rule, has_own_rewards=True, remarks=(*rule.remarks, remark))


def reads_an_action_not_taken(updates: Updates, fit: Fit) -> bool:
    """Whether the misfits read some entry of Q(s',·), as a SARSA that picks a' twice does."""
    form, course = fit
    if step := course.steps.constant:  # among many misfits, even the running median is thrown
        course = course._replace(low=0 * course.low + step, high=0 * course.low + step)
    rest = form.errors(updates) - form.discount * form.x
    fits = [
        course.allows(updates.change, rest + form.discount * x, 4 * updates.rounding)
        for x in updates.next_row.T
    ]
    return bool(np.any(fits, axis=0)[course.misfits].mean() > 0.8)


def leaves_actions_out(updates: Updates, fit: Fit) -> bool:
    """Whether the misfits are where the best-looking action is one that it never takes."""
    moves, misfits = updates.moves, fit.course.misfits
    best = moves.s2[updates.t] * moves.stretch.width + updates.next_row.argmax(axis=1)
    return bool(np.isin(best[misfits], moves.entry).mean() < 0.2)
