"""Which colour a number gets. Better is brighter, and where there are both signs, minus is warm."""

from bisect import bisect
from math import inf, isnan
from typing import NamedTuple

import numpy as np

from rl_core.arrays import TIE, Floats, Ints
from tui.render.theme import STEPS, Ink, Theme

ZERO = -5e-4
"""A number below this is written with a minus."""
MOST_VALUES = 1000


class Scale(NamedTuple):
    """Its `edges` cut the numbers into bands, and each band has a step of brightness."""

    low: float
    high: float
    edges: list[float]
    steps: list[int]
    warm_bands: int = 0
    """How many of the first bands are warm."""

    @property
    def reach(self) -> float:
        return max(abs(self.low), abs(self.high))

    def bands(self, values: Floats) -> Ints:
        return np.searchsorted(self.edges, np.where(np.isnan(values), -np.inf, values), "right")

    def inks(self, theme: Theme) -> list[Ink]:
        """The ink of each band."""
        return [self._ink_of_band(theme, band) for band in range(len(self.steps))]

    def ink_of(self, theme: Theme, value: float) -> Ink:
        """The ink for one number. For a single value, `bisect` is faster than numpy."""
        return self._ink_of_band(theme, bisect(self.edges, -inf if isnan(value) else value))

    def _ink_of_band(self, theme: Theme, band: int) -> Ink:
        return (theme.warm if band < self.warm_bands else theme.cool)[self.steps[band]]


def utility_scale(values: Floats) -> Scale:
    """A scale fitted to these values. The darkest step is kept for estimates far below them all."""
    occurring = _distinct(values)
    low, high = occurring[0], occurring[-1]
    # By size alone, a few far values would leave all the rest one colour. By rank alone, the
    # least difference would look large. So each value is placed halfway between the two.
    places = ((occurring - low) / (high - low) + np.linspace(0, 1, len(occurring))) / 2
    between = np.interp((np.arange(STEPS - 2) + 0.5) / (STEPS - 2), places, occurring)
    edges, steps = np.append(low - (high - low) / 4, between), [*range(STEPS)]
    if high <= -ZERO:
        return Scale(low, high, edges.tolist(), steps)
    at = int(np.searchsorted(edges, ZERO))
    return Scale(low, high, np.insert(edges, at, ZERO).tolist(), sorted([*steps, at]), at + 1)


def difference_scale(reach: float) -> Scale:
    """A large difference is bright, whichever its sign."""
    sizes, steps = np.linspace(0, reach, STEPS + 1)[1:-1], [*range(STEPS)]
    edges = np.concatenate([-sizes[::-1], [max(ZERO, -sizes[0])], sizes])
    return Scale(-reach, reach, edges.tolist(), steps[::-1] + steps, STEPS)


def amount_scale(most: float) -> Scale:
    """Counts and traces are uneven, so the steps follow their square roots."""
    edges = np.linspace(0, 1, STEPS + 1)[1:-1] ** 2 * most
    return Scale(0, most, edges.tolist(), [*range(STEPS)])


def _distinct(values: Floats) -> Floats:
    """A sorted sample of the distinct finite values, padded to at least two."""
    finite = values[abs(values) < 1e300]
    if not len(finite):
        return np.array([0.0, 1.0])
    some = np.sort(
        np.append(finite[:: len(finite) // MOST_VALUES + 1], [finite.min(), finite.max()])
    )
    distinct = some[np.append(True, np.diff(some) > TIE * np.maximum(abs(some[1:]), 1))]
    only = distinct[0]
    return distinct if len(distinct) > 1 else np.sort([0.0, only if abs(only) > TIE else 1.0])
