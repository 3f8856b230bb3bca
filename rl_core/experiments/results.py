"""What an experiment found, and its summaries over runs."""

import csv
import io
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rl_core.arrays import Floats
from rl_core.experiments.chunk import Measurements

Record = dict[str, str | int | float | None]
FIELDS = ("learner", "trial", "metric", "mean", "ci_low", "ci_high", "median", "finite")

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


class Result:
    """One learner's runs, in the order of their seeds."""

    def __init__(
        self, index: int, learner: str, seeds: list[int], parts: list[Measurements]
    ) -> None:
        self.index, self.learner, self.seeds = index, learner, seeds
        self.curves = {
            metric: Curve(np.concatenate([part.values[metric] for part in parts]))
            for metric in parts[0].values
        }
        self.never_ends = float(np.concatenate([part.never_ends for part in parts]).mean())
        """The share of runs whose last policy may never reach an exit."""
        self.updates_a_move = parts[0].updates_a_move
        """The estimates that its rule works out for each move, where that can be counted."""

    def ranked_seeds(self, metric: str) -> list[int]:
        """From the best run to the worst, by the metric's last value."""
        last = self.curves[metric].values[:, -1]
        order = np.argsort(-last if metric == "return" else last, kind="stable")
        return [self.seeds[run] for run in order]


@dataclass(frozen=True)
class Comparison:
    trials: list[int]
    """The sampled trials."""
    results: list[Result]

    def __getitem__(self, learner: str) -> Result:
        return {result.learner: result for result in self.results}[learner]

    def records(self) -> list[Record]:
        """One for each learner, sampled trial and metric, with the keys in FIELDS."""
        return [
            {
                "learner": result.learner,
                "trial": trial,
                "metric": metric,
                **{name: _number(getattr(curve, name)[sample]) for name in FIELDS[3:]},
            }
            for result in self.results
            for sample, trial in enumerate(self.trials)
            for metric, curve in result.curves.items()
        ]

    def to_csv(self) -> str:
        text = io.StringIO()
        writer = csv.DictWriter(text, FIELDS, lineterminator="\n")
        writer.writeheader()
        for record in self.records():
            # A spreadsheet would run a file name that starts like a formula.
            if str(record["learner"]).startswith(("=", "+", "-", "@", "\t", "\r")):
                record["learner"] = f"'{record['learner']}"
            writer.writerow(record)
        return text.getvalue()


def _number(value: float) -> float | None:
    return None if np.isnan(value) else float(value)
