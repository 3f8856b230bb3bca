"""How an experiment's numbers are written and scaled, alike in the app and on the command line."""

from collections.abc import Sequence

import numpy as np

from rl_core.arrays import Floats
from rl_core.experiments.results import Curve, Result
from rl_core.numbers import fixed


def final_mean(curve: Curve | None) -> str:
    """The last mean, with its 95% interval."""
    if curve is None or (np.isnan(curve.mean[-1]) and np.isnan(curve.median[-1])):
        return "-"
    if np.isnan(curve.mean[-1]):
        return fixed(curve.median[-1])
    mean, margin = curve.mean[-1], curve.ci_high[-1] - curve.mean[-1]
    digits = 3 if abs(mean) < 10 else 1
    return fixed(mean, digits) + ("" if np.isnan(margin) else f" ± {fixed(margin, digits)}")


def time_a_run(result: Result) -> str:
    milliseconds = 1000 * result.seconds / len(result.seeds)
    return f"{milliseconds:,.{2 if milliseconds < 10 else 0}f} ms"


def settled_reach(curves: Sequence[tuple[Floats, Floats]]) -> float:
    """How far from 0 an axis need go for these (x, y), whose first trials can dwarf the rest."""
    reach = 0.0
    for x, y in curves:
        finite = np.isfinite(y)
        if finite.any():
            sizes, settled = abs(y[finite]), x[finite] >= 0.3 * x[finite][-1]
            reach = max(reach, sizes[settled].max(), float(np.median(sizes)))
    return 1.5 * reach or np.inf


def round_up(number: float) -> float:
    """To 1, 1.5, 2, 3, 5 or 8 times a power of ten, so that a scale seldom changes."""
    if number <= 0:
        return 0.0
    power = 10.0 ** np.floor(np.log10(number))
    steps = (1, 1.5, 2, 3, 5, 8, 10, 15)
    return float(next(n * power for n in steps if n * power >= number * 0.9999))
