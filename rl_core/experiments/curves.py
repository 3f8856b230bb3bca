"""One metric over many runs: its mean, interval and median, and those in words."""

from functools import cached_property

import numpy as np

from rl_core.arrays import Floats
from rl_core.numbers import fixed

_Z = 1.959964
_T = (np.nan, 12.706205, 4.302653, 3.182446, 2.776445, 2.570582, 2.446912, 2.364624, 2.306004)


def t_quantile(degrees: int) -> float:
    """Student's t for a 95% interval: tabulated, then by Abramowitz & Stegun, 26.7.5."""
    if degrees < len(_T):
        return _T[max(degrees, 0)]
    first = (_Z**3 + _Z) / 4
    second = (5 * _Z**5 + 16 * _Z**3 + 3 * _Z) / 96
    third = (3 * _Z**7 + 19 * _Z**5 + 17 * _Z**3 - 15 * _Z) / 384
    return _Z + first / degrees + second / degrees**2 + third / degrees**3


class Curve:
    """One metric of one learner, by sampled trial. NaN stands where there is no answer."""

    def __init__(self, values: Floats) -> None:
        self.values = values
        """[run, sample]"""
        finite = np.isfinite(values)
        count = finite.sum(axis=0)
        self.finite: Floats = count / len(values)
        self.infinite: Floats = np.isinf(values).mean(axis=0)
        """The share of runs that `mean` leaves out. Where there are any, rank by `median`."""
        with np.errstate(invalid="ignore", divide="ignore", over="ignore"):
            self.mean: Floats = np.where(finite, values, 0).sum(axis=0) / count
            squares = (np.where(finite, values - self.mean, 0) ** 2).sum(axis=0)
            error = np.sqrt(squares / (count - 1) / count)
            self.median: Floats = np.median(values, axis=0)
        margin = error * [t_quantile(n - 1) for n in count.tolist()]
        self.ci_low: Floats = self.mean - margin
        self.ci_high: Floats = self.mean + margin

    @cached_property
    def quartiles(self) -> Floats:
        """The lower and upper, between which half of the runs lie."""
        quartiles: Floats = np.quantile(self.values, [0.25, 0.75], axis=0, method="nearest")
        return quartiles


def final_mean(curve: Curve | None) -> str:
    """The last mean, with its 95% interval. It is infinite if any run is."""
    if curve and curve.infinite[-1]:
        return "+inf"
    if curve is None or np.isnan(curve.mean[-1]):
        return "-"
    mean, margin = curve.mean[-1], curve.ci_high[-1] - curve.mean[-1]
    digits = _digits_for(mean)
    return fixed(mean, digits) + ("" if np.isnan(margin) else f" ± {fixed(margin, digits)}")


def final_median(curve: Curve | None) -> str:
    if curve is None or np.isnan(median := curve.median[-1]):
        return "-"
    return fixed(median, _digits_for(median))


def _digits_for(value: float) -> int:
    return 3 if abs(value) < 10 else 1


def share_text(share: float) -> str:
    """Only none is 0%, and only all is 100%."""
    text = f"{share:.0%}"
    return {"0%": "<1%", "100%": ">99%"}.get(text, text) if 0 < share < 1 else text
