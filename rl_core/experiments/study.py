"""The results of an experiment that varies settings: each metric against the last setting."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import groupby

import numpy as np

from rl_core.arrays import Floats
from rl_core.experiments.results import (
    STATISTICS,
    Curve,
    Record,
    Result,
    as_csv,
    extent_of,
    statistics_of,
)
from rl_core.experiments.sampling import EVERY_TRIAL_UNTIL
from rl_core.experiments.varying import Combination, Varied, value_of
from rl_core.numbers import counted
from rl_core.plotting import PlotsCurves
from rl_core.runs.learner_spec import LearnerSpec
from rl_core.runs.metrics import METRICS
from rl_core.worlds.world import World

_OWN_FIELDS = ("learner", "trials", "metric", *STATISTICS)


@dataclass(frozen=True)
class Line:
    """One metric of one learner, at each value of the last varied setting."""

    learner: int
    """Its place among the learners."""
    settings: Mapping[str, str]
    """The other varied settings."""
    points: Sequence[Curve | None]
    """None where there is no answer, or none yet."""
    is_level: bool
    """Whether the learner lacks the last setting, so that every point is the same."""

    def of(self, statistic: str) -> Floats:
        """Its "mean", "ci_low", "ci_high", "median" or "finite" at each value."""
        return np.array([getattr(p, statistic)[-1] if p else np.nan for p in self.points])


@dataclass(frozen=True, repr=False)
class Study(PlotsCurves):
    trials: int
    varied: Sequence[Varied]
    learners: Sequence[str]
    """As typed."""
    specs: Sequence[LearnerSpec]
    combinations: Sequence[Combination]
    worlds: Sequence[World]
    """The world of each combination."""
    results: Sequence[Result]
    """Each has its combination's index, and curves of one sample, which is of all the trials."""
    world: World
    """With no setting varied."""

    def __repr__(self) -> str:
        return "\n".join([f"Over {counted(self.trials, 'trial')}:", *map(repr, self.results)])

    @property
    def extent(self) -> str:
        return extent_of(self.results[0].seeds, self.trials)

    @property
    def across(self) -> Varied:
        """The setting on the x axis."""
        return self.varied[-1]

    @property
    def metrics(self) -> list[str]:
        return [metric for metric in METRICS if self.curves(metric)]

    def is_exact(self, metric: str) -> bool:
        """Whether the metric is measured at every trial, and not interpolated between samples."""
        return self.trials <= EVERY_TRIAL_UNTIL or metric not in ("rms_error", "policy_loss")

    def curves(self, metric: str) -> dict[int, Curve]:
        """By the index of the combination."""
        return {r.index: r.curves[metric] for r in self.results if metric in r.curves}

    def lines(self, metric: str) -> list[Line]:
        """One for each learner and each combination of the settings before the last."""
        curves, key, count = self.curves(metric), self.across.key, len(self.across.texts)

        def line_of(index: int) -> tuple[int, dict[str, str]]:
            combination = self.combinations[index]
            return combination.learner, {k: v for k, v in combination.settings.items() if k != key}

        lines = []
        for (learner, settings), group in groupby(range(len(self.combinations)), line_of):
            indices = list(group)
            is_level = key not in self.combinations[indices[0]].settings
            points = [curves.get(index) for index in indices] * (count if is_level else 1)
            lines.append(Line(learner, settings, points, is_level))
        return lines

    def records(self) -> list[Record]:
        """One for each combination and metric. A setting that the learner lacks is None."""
        records: list[Record] = []
        for result in self.results:
            combination = self.combinations[result.index]
            texts = {_field_of(each): combination.settings.get(each.key) for each in self.varied}
            records += [
                {
                    "learner": self.learners[combination.learner],
                    **{field: text and value_of(text) for field, text in texts.items()},
                    "trials": self.trials,
                    "metric": metric,
                    **statistics_of(curve, -1),
                }
                for metric, curve in result.curves.items()
            ]
        return records

    def to_csv(self) -> str:
        return as_csv(("learner", *map(_field_of, self.varied), *_OWN_FIELDS[1:]), self.records())


def _field_of(varied: Varied) -> str:
    """A varied setting's column name, with a prefix if it clashes with one of `_OWN_FIELDS`."""
    return f"setting_{varied.key}" if varied.key in _OWN_FIELDS else varied.key
