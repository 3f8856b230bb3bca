"""The axes of a metric against a setting, alike in the app and in a figure."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from rl_core.arrays import Floats
from rl_core.experiments.varying import Varied
from tui.draw.chart.axes import drawable, widened
from tui.draw.study_words import value_label

LEAST_FACTOR, LEAST_SPAN = 1.5, 4
"""Values grow by factors if each is so many times the one before, and the last the first."""
DIVERGED, ROOM_ABOVE = 100, 2.5
"""Where an error is so many times the usual good one, the axis stops at so many times that."""
NO_ERROR = 0.05
"""Beside an error smaller than this, an ordinary one would seem to have diverged."""


class SettingAxis(NamedTuple):
    key: str
    is_log: bool
    labels: list[str]
    places: Floats
    """From 0 to 1."""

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
    if metric == "rms_error" and high > DIVERGED * usual:
        high = ROOM_ABOVE * usual
    return widened(low, high)
