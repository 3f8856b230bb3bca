"""What an experiment found, and its summaries over runs."""

import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from rl_core.arrays import Floats
from rl_core.experiments.averaging import Windows
from rl_core.experiments.chunk import Measurements
from rl_core.experiments.curves import Curve, final_mean, final_median, share_text
from rl_core.numbers import counted
from rl_core.plotting import PlotsCurves
from rl_core.runs.metrics import AVERAGED, HIGHER_IS_BETTER, METRICS
from rl_core.runs.spec import LearnerSpec
from rl_core.worlds.world import World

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
        self._smoothed = [part.smoothed for part in parts]

    @cached_property
    def smoothed(self) -> dict[str, Curve]:
        """`mean_return` and `mean_moves` as they are drawn, by window and not by sample."""
        parts = self._smoothed
        return {name: Curve(np.concatenate([part[name] for part in parts])) for name in parts[0]}

    def __repr__(self) -> str:
        """Its last figures."""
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
    """The same for learners that differ only in settings. A file makes a new class at each load."""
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
    """A spreadsheet would run a name that starts like a formula."""
    is_formula = isinstance(value, str) and value.startswith(("=", "+", "-", "@", "\t", "\r"))
    return f"'{value}" if is_formula else value
