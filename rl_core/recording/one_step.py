"""Fits a rule that updates a move's own entry, toward a reward plus something of the next state.

ΔQ(s,a) = α [ r + γ X - Q(s,a) ]

X is max Q(s',·) in Q-learning and Q(s',a') in SARSA. Other choices of X are the usual mistakes.
"""

from collections.abc import Iterator
from itertools import chain
from typing import NamedTuple

import numpy as np

from rl_core.arrays import Floats
from rl_core.recording.fitting import (
    DISCOUNTS,
    ENOUGH,
    TELLING,
    Course,
    course_of,
    exact_weights,
    likeliest,
)
from rl_core.recording.updates import EXPECTED, MAX, MEAN, NAMES, Updates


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
    """The course of its step size."""


def rounded(number: float, precision: float) -> float:
    """To 4 decimals if rounding error explains the rest, since people write such numbers."""
    short = round(float(number), 4)
    return short + 0.0 if abs(short - number) < 30 * precision**0.8 else float(number)


def _weights_of(updates: Updates, *xs: Floats) -> tuple[Floats, Floats]:
    """[term, window]: the weights of 1, each x and the old value. And the updates' reward."""
    some, terms = updates.telling, np.stack([np.ones_like(updates.old), *xs, updates.old], axis=1)
    weights = exact_weights(updates.change, terms, updates.orders, some, updates.precision)
    return weights.T, updates.r[some[:1]]


def _middle(values: Floats, updates: Updates) -> float:
    return rounded(np.median(values), updates.precision)


def _forms_by_least_squares(updates: Updates, readings: dict[str, Floats]) -> Iterator[Form]:
    for reads, x in readings.items():
        (constant, of_x, of_old), r = _weights_of(updates, x)
        if len(constant):
            kept = float(abs(np.median(of_old)) > TELLING * updates.precision)
            step = -of_old if kept else of_x
            if abs(np.median(step)) > 1e-7:
                extra = _middle(constant / step - r, updates)
                yield Form(reads, x, _middle(of_x / step, updates), extra, kept)


def _forms_of_a_mean(updates: Updates, readings: dict[str, Floats]) -> Iterator[Form]:
    """Expected SARSA's X is a blend of the row's largest entry and its mean."""
    if MEAN not in readings:
        return
    weights, r = _weights_of(updates, readings[MAX], readings[MEAN])
    _, _, of_mean, of_old = weights
    is_mixed = (abs(of_mean) > 1e-5 * abs(of_old)) & (of_old < -1e-7)
    if is_mixed.any():
        constant, of_max, of_mean, of_old = weights[:, is_mixed]
        total, step = of_max + of_mean, -of_old
        epsilon, discount = _middle(of_mean / total, updates), _middle(total / step, updates)
        extra = _middle(constant / step - r, updates)
        x = (1 - epsilon) * readings[MAX] + epsilon * readings[MEAN]
        yield Form(EXPECTED, x, discount, extra, epsilon=epsilon)

        # ε may vary. Work back to the X that each update read, and see if ε keeps to a course.
        top, lead, alpha = readings[MAX], readings[MAX] - readings[MEAN], np.median(step)
        read = (updates.change / alpha + updates.old - updates.r - extra) / discount
        rounding = 10 * updates.rounding / abs(alpha * discount)
        course = course_of(top - read, lead, rounding, ~updates.is_last, {"moves": updates.t})
        if course and course.high.max() > 1e-4 and course.share_of_misfits < 0.01:
            x = np.where(course.tested & ~course.misfits, read, top - course.low * lead)
            yield Form(EXPECTED, x, discount, extra)


def _forms_by_trying(updates: Updates, readings: dict[str, Floats]) -> Iterator[Form]:
    """For a step that differs at every move."""
    some = updates.telling[:: len(updates.telling) // 400 + 1]
    for reads, x in readings.items() if len(some) >= ENOUGH else ():
        errors = updates.r[some] + DISCOUNTS[:, None] * x[some] - updates.old[some]
        best = likeliest(updates.change, errors, updates.orders, some)
        yield Form(reads, x, float(DISCOUNTS[best]))


def best_fits(updates: Updates) -> list[Fit]:
    """The fits with the fewest misfits, a textbook's first. Empty if nothing can be tested."""
    readings = updates.readings()
    # Bumps cannot tell s from s'. If the usual updates are all bumps, the few other moves must.
    are_bumps = updates.is_bump[updates.is_usual].all()
    textbooks = {reads: x for reads, x in readings.items() if reads in NAMES or are_bumps}
    others = {reads: x for reads, x in readings.items() if reads not in textbooks}
    fits: list[Fit] = []
    for forms in (
        chain(_forms_by_least_squares(updates, textbooks), _forms_of_a_mean(updates, readings)),
        _forms_by_least_squares(updates, others),
        _forms_by_trying(updates, readings),
    ):
        for form in forms:
            errors = form.errors(updates)
            if course := course_of(
                updates.change, errors, updates.rounding, updates.is_usual, updates.orders
            ):
                fits.append(Fit(form, course))
        if any(not fit.course.misfits.any() for fit in fits):
            break
    # A discount of 0 cannot be told from next states that are all worth 0.
    usual = next(iter(readings.values()))
    fits = [
        fit for fit in fits if fit.form.discount or (usual[~updates.is_last] != 0).sum() >= ENOUGH
    ]
    least = min((fit.course.share_of_misfits for fit in fits), default=0)
    best = {fit.form.reads: fit for fit in reversed(fits) if fit.course.share_of_misfits == least}
    fits = [*best.values()]
    if are_bumps:
        inner = ~updates.is_last & ~updates.is_idle
        counts = [course.allows(form.errors(updates))[inner].sum() for form, course in fits]
        fits = [fit for fit, count in zip(fits, counts, strict=True) if count == max(counts)]
    return sorted(fits, key=lambda fit: [*NAMES, fit.form.reads].index(fit.form.reads))
