"""What an experiment found, and its summaries over runs."""

import csv
import io
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from rl_core.experiments.chunk import Measurements
from rl_core.experiments.curves import Curve, final_mean, final_median, share_text
from rl_core.numbers import counted
from rl_core.plotting import PlotsCurves
from rl_core.runs.metrics import AVERAGED, HIGHER_IS_BETTER, METRICS
from rl_core.worlds.world import World

Record = dict[str, str | int | float | None]
STATISTICS = ("mean", "ci_low", "ci_high", "median", "finite")
FIELDS = ("learner", "trial", "metric", *STATISTICS)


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

    def __repr__(self) -> str:
        return "\n".join([f"After {self.trials[-1]} trials:", *map(repr, self.results)])

    def __getitem__(self, learner: str) -> Result:
        return {result.learner: result for result in self.results}[learner]

    @property
    def extent(self) -> str:
        return extent_of(self.results[0].seeds, self.trials[-1])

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
