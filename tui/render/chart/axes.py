"""What a chart's axes span, and where their ticks go. They fit the data, but change seldom."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rl_core.arrays import Floats
from rl_core.experiments.varying import Varied
from rl_core.runs.metrics import HIGHER_IS_BETTER
from tui.render.experiment_words import value_label
from tui.render.number_text import round_down, round_up

Points = tuple[Floats, Floats]
"""A curve's x and y."""
FEWEST_TRIALS = 10
SETTLED = 0.2
"""After this share of a run, a curve's values must fit on the axis."""
SPIKE = 1000
"""A passing value more than this many times the median may still run off the axis."""
DIVERGED = 1e6
"""A curve has diverged if it ends at this many times the peak of the smallest curve."""
LARGEST = 1e100
"""Values past this, as a diverging learner's may be, are left out when fitting an axis."""
NEARLY_ZERO = 0.01
"""Values below this share of the axis's top count as zero."""


def trials_spanned(trials: float) -> float:
    return max(round_up(trials), FEWEST_TRIALS)


def clipped_side(metric: str, curves: int) -> str:
    """The side off which the first trials may run: the worse one. "" for a lone error curve, and
    for regret, which starts from 0."""
    if metric in HIGHER_IS_BETTER:
        return "bottom"
    is_whole = metric == "regret" or (metric == "rms_error" and curves == 1)
    return "" if is_whole else "top"


def drawable(values: Floats) -> Floats:
    return values[abs(values) < LARGEST]


def settled(points: Points, span: float) -> Floats:
    """The values past the first trials, which can dwarf the rest."""
    x, y = points
    return drawable(y[x >= min(SETTLED * span, x.max(initial=0) / 2)])


def after_changes(points: Points, changes: Sequence[int]) -> Floats:
    """The first value in each changed world."""
    x, y = points
    firsts = np.searchsorted(x, changes, "right")
    return drawable(y[firsts[firsts < len(y)]])


def _without_the_diverged(curves: Sequence[Points]) -> Sequence[Points]:
    """Leave out diverged curves, which would flatten the others."""
    sizes = [abs(drawable(y)).max(initial=0) for _, y in curves]
    ends = [abs(y[-1]) if len(y) else 0 for _, y in curves]
    usual = max(min(sizes), 1)
    return [
        curve for curve, end in zip(curves, ends, strict=True) if not end > DIVERGED * usual
    ] or curves


def value_range(
    curves: Sequence[Points], span: float, clip: str = "", changes: Sequence[int] = ()
) -> tuple[float, float]:
    """The lowest and highest to show. The first trials may run off the side that
    `clip` names: "top", "bottom" or "both". The jump at a change never does."""
    curves = _without_the_diverged(curves)
    values = np.concatenate([drawable(y) for _, y in curves])
    if not len(values):
        return 0.0, 1.0
    low, high = float(values.min()), float(values.max())
    late = np.concatenate([settled(points, span) for points in curves])
    jumps = [after_changes(points, changes) for points in curves]
    if clip == "both":  # but the way from the starting values stays in sight
        late = np.concatenate([late, *jumps, *(drawable(y[:1]) for _, y in curves)])
        return (float(late.min()), float(late.max())) if len(late) else (low, high)
    if late.any():
        is_spike = abs(late) > SPIKE * np.median(abs(late[late != 0]))
        late = np.concatenate([late[~is_spike], *(drawable(y[-1:]) for _, y in curves)])
    late = np.concatenate([late, *jumps])
    if clip and len(late) and values.any():
        # A curve that soon comes to rest would otherwise lose all of its way there.
        moving = values[abs(values - (low if clip == "top" else high)) > NEARLY_ZERO * np.ptp(late)]
        ranked = np.sort(moving if len(moving) else values)
        middle = (len(ranked) - 1) // 2  # from the better side: of two values, one may be a spike
        typical = float(ranked[middle if clip == "top" else -1 - middle])
        if clip == "top":
            high = max(float(late.max()), typical)
        else:
            low = min(float(late.min()), typical)
    return low, high


class Axis(NamedTuple):
    """The y axis of a chart in a terminal, which has few rows."""

    levels: Sequence[float]
    """Round numbers, from the bottom to the top."""
    log: bool = False

    def heights_of(self, values: Floats) -> Floats:
        """From 0 at the bottom to 1 at the top. A value off the axis is outside that."""
        low, high, values = self.levels[0], self.levels[-1], np.clip(values, -LARGEST, LARGEST)
        if self.log:
            return np.asarray(np.log(np.maximum(values, low / 10) / low) / math.log(high / low))
        return np.asarray((values - low) / (high - low))

    def ticks(self, rows: int) -> dict[float, float]:
        """Both ends, and round levels between them where there is room, by their heights."""
        between = self.levels[1:-1]
        if not self.log:
            step, gaps = self.levels[1] - self.levels[0], len(self.levels) - 1
            every = next(n for n in (1, 2, 5, 10) if (rows - 1) * n >= 2 * gaps or n == 10)
            between = [level for level in between if round(level / step) % every == 0]
        ticks = {0.0: self.levels[0], 1.0: self.levels[-1]}
        for level, height in zip(between, self.heights_of(np.array(between)).tolist(), strict=True):
            if all(abs(height - other) * rows >= 1.6 for other in ticks):
                ticks[height] = level
        return ticks


def fitted_axis(
    curves: Sequence[Points],
    span: float,
    clip: str = "",
    changes: Sequence[int] = (),
    from_zero: bool = False,
) -> Axis:
    low, high = value_range(curves, span, clip, changes)
    are_close = clip == "top" and len(curves) > 1 and span > FEWEST_TRIALS and low > high / 4
    leaves_zero = clip == "bottom" or (are_close and not from_zero)
    return Axis(round_levels(low if leaves_zero else min(low, 0), high))


def log_axis(curves: Sequence[Points]) -> Axis:
    """A log axis of up to four powers of ten, fitted to the curves that do not end near 0."""
    values = np.concatenate([drawable(y) for _, y in curves])
    if values.max(initial=0) <= 0:
        return Axis((0.1, 1.0), log=True)
    high = round_up(values.max())
    above = np.concatenate([[], *(drawable(y) for _, y in curves if y[-1] > high / 1e4)])
    least = above if (above > 0).any() else values
    low = round_down(min(max(least[least > 0].min(), high / 1e4), high / 2))
    steps = (1, 2, 5) if high / low <= 100 else (1,)
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)))
    between = [n * 10.0**p for p in powers for n in steps if 1.4 * low < n * 10.0**p < high / 1.4]
    return Axis([low, *between, high], log=True)


def widened(low: float, high: float) -> tuple[float, float]:
    """Widen a narrow range, so that a tiny difference does not fill the whole axis."""
    margin = max(0.1 * max(abs(low), abs(high)) - (high - low), 0) / 2
    return low - margin, high + margin


def round_levels(low: float, high: float) -> list[float]:
    """Evenly spaced round numbers that span `low` to `high`."""
    if max(abs(low), abs(high)) < 1e-9:
        low, high = 0, 1
    low, high = widened(low, high)
    step = round_down((high - low) / 3)
    first, last = math.floor(low / step + 1e-6), math.ceil(high / step - 1e-6)
    return [n * step for n in range(first, last + 1)]


def short(number: float) -> str:
    if 1e4 <= abs(number) < 1e6:
        return f"{number / 1e3:.4g}k"
    return f"{number / 1e6:.4g}M" if 1e6 <= abs(number) < 1e9 else f"{number + 0.0:.4g}"


# The axes of a metric against a setting, alike in the app and in a figure.

LEAST_FACTOR, LEAST_SPAN = 1.5, 4
"""A setting gets a log axis if each value is at least `LEAST_FACTOR` times the one before, and the
last is at least `LEAST_SPAN` times the first."""
RUNS_OFF_THE_TOP, ROOM_ABOVE = 100, 2.5
"""If an error exceeds `RUNS_OFF_THE_TOP` times the lower quartile, the axis stops at `ROOM_ABOVE`
times that quartile."""
NO_ERROR = 0.05
"""The least value used for that quartile, or ordinary errors would seem to have diverged."""


class SettingAxis(NamedTuple):
    key: str
    is_log: bool
    labels: list[str]
    places: Floats
    """The place of each value along the axis, from 0 to 1."""

    @property
    def title(self) -> str:
        return f"{self.key} (log scale)" if self.is_log else self.key

    def ticks(self, columns: int) -> list[int]:
        """Which labels have room among so many characters. The ends come first."""
        kept: list[int] = []
        for tick in dict.fromkeys([0, len(self.labels) - 1, *range(len(self.labels))]):
            if all(self._are_apart(tick, other, columns) for other in kept):
                kept.append(tick)
        return sorted(kept)

    def _are_apart(self, one: int, other: int, columns: int) -> bool:
        needed = (len(self.labels[one]) + len(self.labels[other])) / 2 + 2
        return bool(abs(self.places[one] - self.places[other]) * columns >= needed)


def setting_axis(varied: Varied) -> SettingAxis:
    """Words are evenly spaced. On a log axis, 0 stands one step before the rest."""
    labels = list(map(value_label, varied.texts))
    if len(labels) == 1:
        return SettingAxis(varied.key, False, labels, np.array([0.5]))
    x = np.array(varied.values if varied.is_numeric else range(len(labels)), float)
    after_zero = x[1:] if x[0] == 0 else x
    if is_log := varied.is_numeric and _grow_by_factors(after_zero):
        logs = np.log(after_zero)
        x = np.append(logs[0] - np.diff(logs).mean(), logs)[-len(x) :]
    return SettingAxis(varied.key, is_log, labels, (x - x[0]) / (x[-1] - x[0]))


def _grow_by_factors(x: Floats) -> bool:
    if len(x) < 3 or x[0] <= 0:
        return False
    return bool((x[1:] >= 0.999 * LEAST_FACTOR * x[:-1]).all() and x[-1] >= LEAST_SPAN * x[0])


def range_of(lines: Sequence[Floats], subject: tuple[str, str]) -> tuple[float, float]:
    """The lowest and highest to show of a metric's statistic. Diverged errors run off the top."""
    (metric, statistic), values = subject, drawable(np.concatenate(lines))
    if statistic == "infinite":
        return 0.0, 100.0
    if not values.any():
        return 0.0, 1.0
    low, high = float(values.min()), float(values.max())
    usual = max(float(np.quantile(values, 0.25, method="higher")), NO_ERROR)
    if metric == "rms_error" and high > RUNS_OFF_THE_TOP * usual:
        high = ROOM_ABOVE * usual
    return widened(low, high)
