"""An experiment's or a study's curves as a figure for slides. Needs the `plot` extra."""

from collections.abc import Sequence

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from rl_core import Comparison, InputError, Study
from rl_core.arrays import Floats
from rl_core.experiments.results import Curve
from rl_core.experiments.sampling import window_width
from rl_core.runs.learner_spec import LearnerSpec
from rl_core.runs.metrics import AVERAGED, METRICS
from tui.figures.curve_looks import look_of
from tui.figures.curve_page import Page
from tui.figures.headings import Heading, in_world, names_of, small_print
from tui.figures.matplotlib_output import own_style
from tui.render import experiment_words
from tui.render.chart.axes import clipped_side, drawable, range_of, setting_axis, value_range
from tui.render.chart.strokes import value_text
from tui.render.experiment_words import better_way, plotted, statistic_title
from tui.render.learner_labels import learner_labels
from tui.render.words import said

Subject = tuple[str, str]
"""What a panel shows: a metric, and a statistic of it."""


def figure_of(
    found: Comparison | Study, extent: str, metrics: Sequence[str], title: str | None
) -> Figure:
    with own_style():
        if isinstance(found, Study):
            return draw_study(found, extent, metrics, title)
        return draw_comparison(found, extent, metrics, title)


def _lacking(metric: str, specs: Sequence[LearnerSpec]) -> InputError:
    return InputError(f"--metric {metric}: {experiment_words.lacking(metric, specs)}")


# An experiment: each metric against trials.


def draw_comparison(
    comparison: Comparison, extent: str, wanted: Sequence[str] = (), title: str | None = None
) -> Figure:
    world, subjects = comparison.world, _subjects(comparison, wanted)
    specs = [result.spec for result in comparison.results]
    changes = [c.after_trials for c in world.changes if c.after_trials < comparison.trials[-1]]
    changed = ["dotted: the world changes"] * bool(changes)
    notes = [extent, *_how_to_read(subjects, comparison.trials), *changed]
    heading = Heading(in_world(names_of(specs), world), "", small_print(world, specs))
    names = learner_labels(specs, world)
    page = Page(heading.titled(title), notes, len(subjects), names, with_values=True)
    for metric, statistic in subjects:
        results = [result for result in comparison.results if metric in result.curves]
        curves, truths = {r.index: r.curves[metric] for r in results}, [r.truth for r in results]
        notes = [better_way(metric), *experiment_words.against(metric, truths)]
        if experiment_words.can_be_ranked(
            metric, [r.spec.world_for(world) for r in results], truths
        ):
            ahead = [page.names[i] for i in experiment_words.leaders(curves, metric, statistic)]
            runner_up = f", then {ahead[1]}" if ahead[1:] and page.columns == 1 else ""
            notes += [f"{ahead[0]} is ahead{runner_up}"] if ahead else []
        axes = page.add_panel(statistic_title(statistic, metric), notes)
        drawn = {result.index: comparison.drawn(result, metric) for result in results}
        _draw_curves(axes, drawn, (metric, statistic), changes)
        last = {index: float(plotted(curve, statistic)[-1]) for index, curve in curves.items()}
        values = {index: value_text(y, statistic == "infinite") for index, y in last.items()}
        page.label_ends(axes, last, values)
    return page.finished()


def _subjects(comparison: Comparison, wanted: Sequence[str]) -> list[Subject]:
    results = comparison.results
    wanted = wanted or experiment_words.usual_metrics(results)
    subjects = []
    for metric in dict.fromkeys(wanted):
        curves = [result.curves[metric] for result in results if metric in result.curves]
        if experiment_words.fair_statistic(curves) == "mean":
            subjects += [(metric, "mean")] if curves else []
            continue
        if any(np.isfinite(curve.median[-1]) for curve in curves):
            subjects.append((metric, "median"))
        subjects.append((metric, "infinite"))
    if not subjects:
        raise _lacking(wanted[0], [result.spec for result in results])
    return subjects


def _how_to_read(subjects: list[Subject], trials: Sequence[int]) -> list[str]:
    notes = []
    if any(statistic == "mean" for _, statistic in subjects):
        notes.append("shaded: 95% interval of the mean")
    if averaged := [METRICS[metric] for metric, _ in subjects if metric in AVERAGED]:
        drawn = experiment_words.means_of(window_width(trials[-1]))
        notes.append(
            f"{' and '.join(averaged)}: {drawn}, labels of {experiment_words.last_stretch(trials)}"
        )
    if any(metric == "regret" for metric, _ in subjects):
        notes.append(f"regret: {experiment_words.REGRET_IN_WORDS}")
    return notes


def _draw_curves(
    axes: Axes, curves: dict[int, tuple[Floats, Curve]], subject: Subject, changes: Sequence[int]
) -> None:
    metric, statistic = subject
    points = {index: (x, plotted(curve, statistic)) for index, (x, curve) in curves.items()}
    for index, (x, curve) in curves.items():
        look = look_of(index)
        axes.plot(*points[index], marker="o" if len(x) == 1 else "", **look)
        if statistic == "mean":
            shade = min(0.15, 0.5 / len(curves))
            axes.fill_between(
                x, curve.ci_low, curve.ci_high, color=look["color"], alpha=shade, lw=0
            )
    for change in changes:
        axes.axvline(change, color="grey", linestyle=":", zorder=1.5)

    trials = max(x[-1] for x, _ in curves.values())
    clip = "" if statistic == "infinite" else clipped_side(metric, len(curves))
    least, most = value_range([*points.values()], trials)
    low, high = value_range([*points.values()], trials, clip, changes)
    low = low if clip == "bottom" else min(low, 0)
    # A figure has the height to show more of the first trials than a terminal does.
    size = high - low or abs(high) or 1
    low, high = min(max(least, low - size / 2), low), min(most, high + size / 2)
    axes.set(xlabel=said("trials"), xlim=(0, trials), ylim=(low - size / 25, high + size / 15))


# A study: each metric against the last varied setting.

TICK_LETTERS = 90
"""The characters that the tick labels of all the panels in a row may take."""


def draw_study(
    study: Study, extent: str, wanted: Sequence[str] = (), title: str | None = None
) -> Figure:
    world, subjects = study.world, _study_subjects(study, wanted)
    learners = learner_labels(study.specs, world)
    names = [experiment_words.line_name(line, learners) for line in study.lines(subjects[0][0])]
    notes = [extent]
    if any(statistic == "mean" for _, statistic in subjects):
        notes.append("bars: 95% interval of the mean")
    if any(statistic == "median" for _, statistic in subjects):
        notes.append("medians where some runs are infinite")
    if not all(study.is_exact(metric) for metric, _ in subjects):
        notes.append(experiment_words.INTERPOLATED)
    whose = experiment_words.shared_name(study, learners) or names_of(study.specs)
    varied = " and ".join(each.key.replace("_", " ") for each in study.varied)
    specs = [result.spec for result in study.results]
    settings = small_print(world, specs, experiment_words.world_heading(world, study))
    heading = Heading(f"{in_world(whose, world)}, by {varied}", "", settings)
    page = Page(heading.titled(title), notes, len(subjects), names, with_values=False)
    for metric, statistic in subjects:
        notes = [experiment_words.span_of(study, metric, statistic), better_way(metric)]
        if page.columns == 1:
            notes += filter(None, [experiment_words.verdict(study, metric, statistic, learners)])
        axes = page.add_panel(statistic_title(statistic, metric), notes)
        _draw_lines(page, axes, study, (metric, statistic))
    return page.finished()


def _study_subjects(study: Study, wanted: Sequence[str]) -> list[Subject]:
    wanted = wanted or experiment_words.usual_metrics(study.results)
    subjects = []
    for metric in filter(study.curves, dict.fromkeys(map(experiment_words.overall_metric, wanted))):
        statistic = experiment_words.study_statistic(study, metric)
        subjects.append((metric, statistic))
        if statistic == "median" and metric != "rms_error":  # errors are seen to run off the top
            subjects.append((metric, "infinite"))
    if not subjects:
        raise _lacking(wanted[0], study.specs)
    return subjects


def _draw_lines(page: Page, axes: Axes, study: Study, subject: Subject) -> None:
    (metric, statistic), axis = subject, setting_axis(study.across)
    lines = {index: line for index, line in enumerate(study.lines(metric)) if any(line.points)}
    values = {
        index: experiment_words.plotted_line(line, statistic) for index, line in lines.items()
    }
    low, high = range_of(list(values.values()), subject)
    # What has diverged is drawn far above the top, so that its line is seen to leave.
    values = {index: np.minimum(y, high + 100 * (high - low)) for index, y in values.items()}
    edges = [low, high]
    for index, line in lines.items():
        look, y = look_of(index), values[index]
        is_flat = line.is_level and len(y) > 1
        axes.plot(axis.places, y, marker="" if is_flat else "o", **look)
        if statistic != "mean":
            continue
        lower, upper = (np.where(y <= high, line.of(e), np.nan) for e in ("ci_low", "ci_high"))
        edges += [*drawable(lower), *drawable(upper)]
        if is_flat:
            axes.fill_between(axis.places, lower, upper, color=look["color"], alpha=0.12, lw=0)
        else:
            axes.vlines(axis.places, lower, upper, color=look["color"], lw=1.2)
    low, high = max(min(edges), low - (high - low) / 4), min(max(edges), high + (high - low) / 4)
    margin = (high - low) / 25
    axes.set(xlabel=axis.title, xlim=(-0.03, 1.03), ylim=(low - margin, high + margin))
    ticks = axis.ticks(TICK_LETTERS // page.columns)
    axes.set_xticks(axis.places[ticks], [axis.labels[tick] for tick in ticks])
    page.label_lines(axes, axis.places, values)
