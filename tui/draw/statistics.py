"""How an experiment's numbers are written and scaled, alike in the app and on the command line."""

from collections.abc import Iterable, Sequence

import numpy as np

from rl_core.arrays import Floats
from rl_core.experiments.curves import Curve
from rl_core.experiments.results import Result
from rl_core.numbers import brief
from rl_core.runs.metrics import METRICS


def cost_text(result: Result) -> str:
    return "-" if result.updates_a_move is None else brief(result.updates_a_move, 1)


def fair_statistic(curves: Iterable[Curve]) -> str:
    """Which attribute of these curves ranks them fairly: a mean leaves out the infinite runs."""
    curves = list(curves)
    if any(np.isinf(curve.median[-1]) for curve in curves):
        return "infinite"
    return "median" if any(curve.infinite.any() for curve in curves) else "mean"


def plotted(curve: Curve, statistic: str) -> Floats:
    values: Floats = getattr(curve, statistic)
    return 100 * values if statistic == "infinite" else values


def statistic_title(statistic: str, metric: str) -> str:
    if statistic == "infinite":
        return f"% with infinite {METRICS[metric]}"
    return f"{statistic} {METRICS[metric]}"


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
