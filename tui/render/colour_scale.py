"""Which step of a ramp a number gets. The higher the number, the higher the step.

A scale is fitted to the numbers shown, since early estimates are far from the truth.
"""

import math
from bisect import bisect
from typing import NamedTuple

import numpy as np

from rl_core.arrays import TIE, Floats, Ints
from tui.render.number_text import round_down
from tui.render.theme import SHADES, STEPS, Ink, Theme

_PLACES = np.arange(1, STEPS) / STEPS


class Scale(NamedTuple):
    low: float
    high: float
    edges: list[float]
    """The numbers at which each step gives way to the next."""
    is_signed: bool = False

    @property
    def reach(self) -> float:
        return max(abs(self.low), abs(self.high))

    def steps(self, values: Floats) -> Ints:
        return np.searchsorted(self.edges, np.where(np.isnan(values), -np.inf, values), "right")

    def inks(self, theme: Theme) -> tuple[Ink, ...]:
        return theme.signed_ramp if self.is_signed else theme.ramp

    def ink_of(self, theme: Theme, value: float) -> Ink:
        """The ink for one number. For a single value, `bisect` is faster than numpy."""
        return self.inks(theme)[0 if math.isnan(value) else bisect(self.edges, value)]


def utility_scale(values: Floats, is_still: bool = False) -> Scale:
    """A scale fitted to these values. Unless they are still, it has slack for them to move in."""
    occurring = _distinct(values)
    middle = len(occurring) // 2  # np.median would slow the start, by importing numpy.ma
    least, median, most = occurring[0], (occurring[middle] + occurring[~middle]) / 2, occurring[-1]
    parts = 10 if is_still else 2
    below, above = (round_down(gap / parts) for gap in (median - least, most - median))
    # The ends and the growth are rounded, since a move that changes them repaints every cell.
    low, high = math.floor(least / below + TIE) * below, math.ceil(most / above - TIE) * above
    # Even steps would let a few far values leave all the rest one colour. So the steps grow by a
    # constant factor, away from the end where the values crowd.
    growth = 8.0 ** round(1.5 * math.log((high - median) / (median - low), 8))
    shares = _PLACES if growth == 1 else (growth**_PLACES - 1) / (growth - 1)
    edges = low + (high - low) * shares
    if least == 0:  # the first trace of a reward stands out from the cells that it has not reached
        edges[:SHADES] = math.ulp(0)
    return Scale(low, high, edges.tolist())


def difference_scale(reach: float) -> Scale:
    return Scale(-reach, reach, (reach * (2 * _PLACES - 1)).tolist(), is_signed=True)


def amount_scale(most: float) -> Scale:
    """Counts and traces are uneven, so the steps follow their square roots."""
    return Scale(0, most, (most * _PLACES**2).tolist())


def _distinct(values: Floats) -> Floats:
    """The distinct finite values in order, padded to at least two."""
    some = np.sort(values[abs(values) < 1e100])
    distinct = some[np.diff(some, prepend=-np.inf) > TIE * np.maximum(abs(some), 1)]
    only = distinct.sum()
    return distinct if len(distinct) > 1 else np.sort([0.0, only if abs(only) > TIE else 1.0])
