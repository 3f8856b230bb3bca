"""Fits a rule that updates a move's own entry, toward a reward plus something of the next state.

ΔQ(s,a) = α [ r + γ X - Q(s,a) ]

X is max Q(s',·) in Q-learning and Q(s',a') in SARSA. Other choices of X are the usual mistakes.
"""

from collections.abc import Iterator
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

    @property
    def share_of_misfits(self) -> float:
        return float(self.course.misfits.sum() / self.course.tested.sum())


def rounded(number: float, precision: float) -> float:
    """A short decimal if there is one so near, as people write those."""
    short = round(float(number), 4)
    return short + 0.0 if abs(short - number) < 30 * precision**0.8 else float(number)


def _forms_by_least_squares(updates: Updates, readings: dict[str, Floats]) -> Iterator[Form]:
    (some, orders), precision = updates.spaced(), updates.precision

    def weights_of(*xs: Floats) -> Floats:
        terms = np.stack([np.ones(len(some)), *(x[some] for x in xs), updates.old[some]], axis=1)
        return exact_weights(updates.change[some], terms, orders, precision)

    def middle(values: Floats) -> float:
        return rounded(np.median(values), precision)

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
