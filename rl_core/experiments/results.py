"""What an experiment found, and its summaries over runs."""

import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rl_core.arrays import Floats
from rl_core.experiments.chunk import Measurements
from rl_core.experiments.sampling import Windows
from rl_core.numbers import counted, fixed
from rl_core.plotting import PlotsCurves
from rl_core.runs.learner_spec import LearnerSpec
from rl_core.runs.metrics import AVERAGED, HIGHER_IS_BETTER, METRICS
from rl_core.worlds.world import World

# One metric over many runs: its mean, interval and median, and those in words.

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
        """The lower and upper quartiles, between which half of the runs lie."""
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
    """A percentage that never rounds to 0% or 100%: those become <1% and >99%."""
    text = f"{share:.0%}"
    return {"0%": "<1%", "100%": ">99%"}.get(text, text) if 0 < share < 1 else text


# All the metrics of all the learners.

Record = dict[str, str | int | float | None]
STATISTICS = ("mean", "ci_low", "ci_high", "median", "finite")
FIELDS = ("learner", "trial", "metric", *STATISTICS)


class Result:
    """One learner's runs, in the order of their seeds."""

    def __init__(
        self,
        index: int,
        learner: str,
        spec: LearnerSpec,
        seeds: list[int],
        parts: list[Measurements],
    ) -> None:
        self.index, self.learner, self.spec, self.seeds = index, learner, spec, seeds
        self.curves = {
            metric: Curve(np.concatenate([part.values[metric] for part in parts]))
            for metric in parts[0].values
        }
        self.never_ends = float(np.concatenate([part.never_ends for part in parts]).mean())
        """The share of runs whose last policy may never reach an exit."""
        self.updates_a_move = parts[0].updates_a_move
        """The estimates that its rule works out for each move of its first run, if known."""
        self.truth = parts[0].truth
        """For an on-policy learner, what its RMS error is measured against. Otherwise empty."""
        self.true_estimate = parts[0].true_estimate
        self._smoothed = [part.smoothed for part in parts]

    @cached_property
    def smoothed(self) -> dict[str, Curve]:
        """`mean_return` and `mean_moves` as they are drawn, by window and not by sample."""
        parts = self._smoothed
        return {name: Curve(np.concatenate([part[name] for part in parts])) for name in parts[0]}

    def __repr__(self) -> str:
        """The learner's name and each metric's final value."""
        figures = []
        for metric, curve in self.curves.items():
            if metric in AVERAGED and "return" in self.curves:
                continue  # they are not of the last trial alone
            if curve.infinite[-1]:
                share = f"infinite in {share_text(curve.infinite[-1])} of runs"
                figures.append(f"median {METRICS[metric]} {final_median(curve)}, {share}")
            else:
                figures.append(f"{METRICS[metric]} {final_mean(curve)}")
        return f"{self.learner}: {'; '.join(figures)}"

    def ranked_seeds(self, metric: str) -> list[int]:
        """From the best run to the worst, by the metric's last value."""
        last = self.curves[metric].values[:, -1]
        order = np.argsort(-last if metric in HIGHER_IS_BETTER else last, kind="stable")
        return [self.seeds[run] for run in order]


@dataclass(frozen=True, repr=False)
class Comparison(PlotsCurves):
    trials: list[int]
    """The sampled trials."""
    results: list[Result]
    world: World
    windows: Windows | None

    def __repr__(self) -> str:
        return "\n".join([f"After {self.trials[-1]} trials:", *map(repr, self.results)])

    def __getitem__(self, learner: str) -> Result:
        return {result.learner: result for result in self.results}[learner]

    @property
    def extent(self) -> str:
        return extent_of(self.results[0].seeds, self.trials[-1])

    def drawn(self, result: Result, metric: str) -> tuple[Floats, Curve]:
        """A curve as charts draw it, and the trial at which each of its points goes."""
        if self.windows and metric in AVERAGED:
            return self.windows.places, result.smoothed[metric]
        return np.array(self.trials, float), result.curves[metric]

    def records(self) -> list[Record]:
        """One for each learner, sampled trial and metric, with the keys in FIELDS."""
        return [
            {
                "learner": result.learner,
                "trial": trial,
                "metric": metric,
                **statistics_of(curve, sample),
            }
            for result in self.results
            for sample, trial in enumerate(self.trials)
            for metric, curve in result.curves.items()
        ]

    def to_csv(self) -> str:
        return as_csv(FIELDS, self.records())


def code_of(spec: LearnerSpec) -> object:
    """Identifies a learner's code, whatever its settings. A file's class is new at each load."""
    return (spec.name, spec.source) if spec.source else spec.kind


def told_apart(names: Sequence[str], specs: Sequence[LearnerSpec]) -> list[str]:
    """Where different classes share a name, the later ones get a number, as in `Mine (2)`."""
    codes_named: dict[str, list[object]] = {}
    numbered = []
    for name, spec in zip(names, specs, strict=True):
        codes = codes_named.setdefault(name, [])
        if code_of(spec) not in codes:
            codes.append(code_of(spec))
        number = codes.index(code_of(spec)) + 1
        numbered.append(name if number == 1 else f"{name} ({number})")
    return numbered


def extent_of(seeds: Sequence[int], trials: int) -> str:
    """How much was run, in words."""
    runs = counted(len(seeds), "run")
    return f"{runs} of {counted(trials, 'trial')}, seeds {seeds[0]} to {seeds[-1]}"


def statistics_of(curve: Curve, sample: int) -> Record:
    values = {name: float(getattr(curve, name)[sample]) for name in STATISTICS}
    return {name: None if np.isnan(value) else value for name, value in values.items()}


def as_csv(fields: Sequence[str], records: Iterable[Record]) -> str:
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    for row in (fields, *([record[field] for field in fields] for record in records)):
        writer.writerow(map(_as_cell, row))
    return text.getvalue()


def _as_cell(value: object) -> object:
    """Escape text that starts like a formula, which a spreadsheet would run."""
    is_formula = isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{value}" if is_formula else value
