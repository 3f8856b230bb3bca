"""How the results of an experiment or a study are named and ranked, wherever they are shown."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from rl_core.arrays import Floats
from rl_core.errors import printable
from rl_core.experiments.results import Curve, Result, code_of, share_text
from rl_core.experiments.sampling import EVERY_TRIAL_UNTIL
from rl_core.experiments.study import Line, Study
from rl_core.experiments.varying import value_of
from rl_core.learners.parts.policy_learner import PolicyLearner
from rl_core.numbers import brief
from rl_core.runs.learner_spec import LearnerSpec
from rl_core.runs.metrics import HIGHER_IS_BETTER, METRICS
from rl_core.worlds.world import WORLD_SETTINGS, World

_RULES = [name for name in WORLD_SETTINGS if name != "policy"]
"""The settings that change the task. The policy only says how a passive learner acts."""
REGRET_IN_WORDS = "the return lost against the optimum, over all trials"


def usual_metrics(results: Iterable[Result]) -> tuple[str, ...]:
    is_active = any("policy_loss" in result.curves for result in results)
    return ("rms_error", "policy_loss", "mean_return") if is_active else ("rms_error",)


def better_way(metric: str) -> str:
    return f"{'higher' if metric in HIGHER_IS_BETTER else 'lower'} is better"


def lacking(metric: str, specs: Sequence[LearnerSpec]) -> str:
    """Why none of these learners has this metric."""
    if metric == "regret" and not all(spec.kind.passive or spec.plans for spec in specs):
        return "No regret here: the optimal utility of the start is infinite."
    if metric == "rms_error" and any(map(_estimates_utilities, specs)):
        return "No RMS error here: the true utilities are infinite."
    return f"{'These learners have' if specs[1:] else 'This learner has'} no {METRICS[metric]}."


def _estimates_utilities(spec: LearnerSpec) -> bool:
    """Whether it surely does. A policy of chances or a watched program may not."""
    return not (
        spec.kind.knows_the_answer or spec.is_recorded or issubclass(spec.kind, PolicyLearner)
    )


def cost_text(result: Result) -> str:
    if (cost := result.updates_a_move) is None:
        return "-"
    return f"{cost:.2g}" if cost < 1 else brief(cost, 1)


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


def last_stretch(trials: Sequence[int]) -> str:
    """The trials that the last of these samples averages."""
    first = [0, *trials][-2] + 1
    return f"trial {first:,}" if first == trials[-1] else f"trials {first:,} to {trials[-1]:,}"


def means_of(width: int) -> str:
    """How a curve is smoothed."""
    return f"means of {width:,} trials" if width > 1 else "trial by trial"


def can_be_ranked(metric: str, worlds: Sequence[World], truths: Iterable[str]) -> bool:
    """Returns and moves compare only in worlds with the same rules, and errors only against the
    same kind of truth. `truths` are as in `Aim.words`."""
    if len(worlds) < 2:
        return False
    if metric == "rms_error":
        return len(set(truths)) == 1
    return metric == "policy_loss" or have_same_rules(worlds)


def against(metric: str, truths: Iterable[str]) -> list[str]:
    """A note on what errors are measured against, unless that goes without saying."""
    kinds = set(truths)
    if metric != "rms_error" or not any(kinds):
        return []
    return [f"against the truth {kinds.pop()}" if len(kinds) == 1 else "each against its own truth"]


def have_same_rules(worlds: Iterable[World]) -> bool:
    settings = {tuple(repr(getattr(world, name)) for name in _RULES) for world in worlds}
    return len(settings) == 1


def leaders(curves: Mapping[int, Curve], metric: str, statistic: str) -> list[int]:
    """The learners that end clearly ahead of all below them, best first. They must share seeds."""
    sign = 1 if metric in HIGHER_IS_BETTER else -1
    score = {index: sign * plotted(curve, statistic)[-1] for index, curve in curves.items()}
    by_run = {index: sign * curve.values[:, -1] for index, curve in curves.items()}

    def beats(one: int, other: int) -> bool:
        """Ahead on the chart, and on more seeds than luck explains: a sign test, at 95%."""
        wins, losses = (by_run[one] > by_run[other]).sum(), (by_run[one] < by_run[other]).sum()
        return bool(score[one] > score[other] and wins - losses - 1 > 1.96 * (wins + losses) ** 0.5)

    ranked = sorted(score, key=lambda index: -score[index])
    for place, index in enumerate(ranked):
        if not all(beats(index, other) for other in ranked[place + 1 :]):
            return ranked[:place]
    return ranked[:-1]


def telling_columns(results: Sequence[Result]) -> dict[str, list[str]]:
    """Two more columns for a table, each only if it has something to tell."""
    endless, costs = [share_text(r.never_ends) for r in results], [*map(cost_text, results)]
    columns = {
        "never ends": endless * ({*endless} != {"0%"}),
        "updates a move": costs * (len({*costs} - {"-"}) > 1),
    }
    return {name: texts for name, texts in columns.items() if texts}


# A study, which varies settings.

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


def study_statistic(study: Study, metric: str) -> str:
    """Which statistic to plot: the mean, the median, or the share of runs that are infinite."""
    curves = study.curves(metric).values()
    if not any(curve.infinite[-1] for curve in curves):
        return "mean"
    is_infinite = [np.isinf(curve.median[-1]) for curve in curves]
    return "infinite" if np.mean(is_infinite) >= 0.5 else "median"


def plotted_line(line: Line, statistic: str) -> Floats:
    return np.array([plotted(p, statistic)[-1] if p else np.nan for p in line.points])


def ranked(study: Study, metric: str, statistic: str) -> dict[int, float]:
    """The value of each combination that has one, the best first."""
    values = {i: float(getattr(c, statistic)[-1]) for i, c in study.curves(metric).items()}
    known = (pair for pair in values.items() if not np.isnan(pair[1]))
    return dict(sorted(known, key=lambda pair: pair[1], reverse=metric in HIGHER_IS_BETTER))


def verdict(study: Study, metric: str, statistic: str, labels: Sequence[str]) -> str:
    """Which combination did best, and whether that may be luck. All must have had every seed."""
    values, curves = ranked(study, metric, statistic), study.curves(metric)
    # An easier world is not a better setting.
    if len(values) < 2 or not have_same_rules(study.worlds[index] for index in values):
        return ""
    first, second, *_ = values
    if values[first] == values[second]:
        return "none is ahead"
    best = study.combinations[first]
    name = _name(best.learner, best.settings, labels)
    has_no_luck = all(spec.plans and spec.is_built_in for spec in study.specs)
    if has_no_luck or leaders({index: curves[index] for index in values}, metric, statistic):
        return f"{name} is ahead"
    return f"{name} is best, but that may be luck"
