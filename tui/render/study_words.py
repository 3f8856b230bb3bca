"""How a study's results are named and ranked, alike in the app and on the command line."""

from collections.abc import Mapping, Sequence

import numpy as np

from rl_core.arrays import Floats
from rl_core.errors import printable
from rl_core.experiments.results import code_of
from rl_core.experiments.sampling import EVERY_TRIAL_UNTIL
from rl_core.experiments.study import Line, Study
from rl_core.experiments.varying import value_of
from rl_core.runs.metrics import HIGHER_IS_BETTER
from rl_core.worlds.world import WORLD_SETTINGS, World
from tui.render import experiment_words

INTERPOLATED = f"past trial {EVERY_TRIAL_UNTIL}, errors and losses are sampled and interpolated"


def value_label(text: str) -> str:
    """A setting's value as it was typed, but a long number is cut to six digits."""
    value = value_of(text)
    return f"{value:.6g}" if isinstance(value, float) and len(text) > 8 else text


def shared_name(study: Study, labels: Sequence[str]) -> str:
    """The name that all the curves' learners share, or "" if they are of different kinds."""
    if len(set(map(code_of, study.specs))) > 1:
        return ""
    return labels[0] if len(labels) == 1 else printable(study.specs[0].title)


def _name(learner: int, settings: Mapping[str, str], labels: Sequence[str]) -> str:
    """A combination's name. A lone learner is left out, unless there are no settings to name."""
    values = ", ".join(f"{key} {value_label(text)}" for key, text in settings.items())
    return values if values and len(labels) == 1 else f"{labels[learner]} {values}".rstrip()


def line_name(line: Line, labels: Sequence[str]) -> str:
    return _name(line.learner, line.settings, labels)


def world_heading(world: World, study: Study) -> str:
    """The world's heading, without the settings that are varied."""
    varied = [each.key.replace("_", " ") for each in study.varied if each.key in WORLD_SETTINGS]
    name, _, settings = world.heading.rpartition(": ")
    kept = (part for part in settings.split(", ") if not part.startswith(tuple(varied)))
    return f"{name}: {', '.join(kept)}"


def overall_metric(metric: str) -> str:
    """A study has no metrics of a single trial."""
    return f"mean_{metric}" if metric in ("return", "moves") else metric


def span_of(study: Study, metric: str, statistic: str, unit: str = "trial") -> str:
    """In words, the trials that each point covers."""
    trials = f"{unit}s 1 to {study.trials:,}" if study.trials > 1 else f"{unit} 1"
    if statistic == "infinite":
        return f"at any of {trials}"
    return f"{'summed' if metric == 'regret' else 'averaged'} over {trials}"


def fair_statistic(study: Study, metric: str) -> str:
    """Which statistic to plot: the mean, the median, or the share of runs that are infinite."""
    curves = study.curves(metric).values()
    if not any(curve.infinite[-1] for curve in curves):
        return "mean"
    is_infinite = [np.isinf(curve.median[-1]) for curve in curves]
    return "infinite" if np.mean(is_infinite) >= 0.5 else "median"


def plotted(line: Line, statistic: str) -> Floats:
    return np.array(
        [experiment_words.plotted(p, statistic)[-1] if p else np.nan for p in line.points]
    )


def ranked(study: Study, metric: str, statistic: str) -> dict[int, float]:
    """The value of each combination that has one, the best first."""
    values = {i: float(getattr(c, statistic)[-1]) for i, c in study.curves(metric).items()}
    known = (pair for pair in values.items() if not np.isnan(pair[1]))
    return dict(sorted(known, key=lambda pair: pair[1], reverse=metric in HIGHER_IS_BETTER))


def verdict(study: Study, metric: str, statistic: str, labels: Sequence[str]) -> str:
    """Which combination did best, and whether that may be luck. All must have had every seed."""
    values, curves = ranked(study, metric, statistic), study.curves(metric)
    # An easier world is not a better setting.
    if len(values) < 2 or not experiment_words.have_same_rules(
        study.worlds[index] for index in values
    ):
        return ""
    first, second, *_ = values
    if values[first] == values[second]:
        return "none is ahead"
    best = study.combinations[first]
    name = _name(best.learner, best.settings, labels)
    has_no_luck = all(spec.plans and spec.is_built_in for spec in study.specs)
    if has_no_luck or experiment_words.leaders(
        {index: curves[index] for index in values}, metric, statistic
    ):
        return f"{name} is ahead"
    return f"{name} is best, but that may be luck"
