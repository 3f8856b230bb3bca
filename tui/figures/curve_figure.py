"""An experiment's or a study's curves as a figure for slides. Needs the `plot` extra."""

from __future__ import annotations

import math
from collections.abc import Sequence
from textwrap import fill
from typing import TYPE_CHECKING

import numpy as np
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from rl_core import Comparison, InputError, Study
from rl_core.arrays import Floats
from rl_core.errors import printable
from rl_core.experiments.results import Curve
from rl_core.experiments.sampling import window_width
from rl_core.runs.metrics import AVERAGED, METRICS
from tui.figures import curve_labels as labels
from tui.figures.headings import Heading, in_world, names_of, small_print
from tui.figures.matplotlib_output import FAINT, own_style
from tui.render import experiment_words
from tui.render.chart.axes import clipped_side, drawable, range_of, setting_axis, value_range
from tui.render.chart.strokes import value_text
from tui.render.experiment_words import better_way
from tui.render.learner_labels import learner_labels
from tui.render.words import capitalised, said

if TYPE_CHECKING:
    from matplotlib.axes import Axes


# An experiment: each metric against trials.

Subject = tuple[str, str]
"""What a panel shows: a metric, and a statistic of it."""


def draw_comparison(
    comparison: Comparison, extent: str, wanted: Sequence[str] = (), title: str | None = None
) -> Figure:
    world, subjects = comparison.world, _subjects(comparison, wanted)
    specs = [result.spec for result in comparison.results]
    names = learner_labels(specs, world)
    figure, rows, columns = blank(len(subjects), len(specs))
    changes = [c.after_trials for c in world.changes if c.after_trials < comparison.trials[-1]]
    changed = ["dotted: the world changes"] * bool(changes)
    notes = [extent, *_how_to_read(subjects, comparison.trials), *changed]
    heading = Heading(in_world(names_of(specs), world), "", small_print(world, specs))
    draw_title(figure, heading.titled(title), notes)
    tags = labels.wrapped(names, rows, columns)
    if not tags:
        names = tags = labels.number_in_a_legend(figure, names)
    ends = []
    for place, (metric, statistic) in enumerate(subjects, 1):
        axes = figure.add_subplot(rows, columns, place)
        curves = {r.index: r.curves[metric] for r in comparison.results if metric in r.curves}
        drawn = {
            r.index: comparison.drawn(r, metric) for r in comparison.results if r.index in curves
        }
        _draw_curves(axes, drawn, (metric, statistic), changes)
        last = {
            i: float(experiment_words.plotted(curve, statistic)[-1]) for i, curve in curves.items()
        }
        truths = [r.truth for r in comparison.results if r.index in curves]
        notes = [better_way(metric), *experiment_words.against(metric, truths)]
        worlds = [specs[index].world_for(world) for index in curves]
        if experiment_words.can_be_ranked(metric, worlds, truths):
            ahead = [names[index] for index in experiment_words.leaders(curves, metric, statistic)]
            runner_up = f", then {ahead[1]}" if ahead[1:] and columns == 1 else ""
            notes += [f"{ahead[0]} is ahead{runner_up}"] if ahead else []
        draw_heading(axes, experiment_words.statistic_title(statistic, metric), notes, columns)
        values = {index: value_text(y, statistic == "infinite") for index, y in last.items()}
        ends.append(labels.label_ends(axes, last, tags, values))
    labels.settle(figure, ends)
    return figure


def blank(panels: int, curves: int) -> tuple[Figure, int, int]:
    """An empty figure, and how many rows and columns of panels it is to have."""
    rows = math.ceil(panels / 3)
    height = max(7.2, rows * max(3.6, 1.8 + 0.25 * curves))  # in inches, with every label
    layout = ConstrainedLayoutEngine(h_pad=0.12, w_pad=0.12)
    figure = Figure(figsize=(12.8, height), dpi=150, layout=layout)
    return figure, rows, math.ceil(panels / rows)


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
        specs = [result.spec for result in results]
        raise InputError(f"--metric {wanted[0]}: {experiment_words.lacking(wanted[0], specs)}")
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


def draw_title(figure: Figure, heading: Heading, notes: list[str]) -> None:
    """The title at the top, and at the foot the small print: the notes, and then the settings."""
    title = fill(printable(said(heading.title)), 70)
    figure.suptitle(title, x=0.01, ha="left", size=20, weight="bold")
    lines = (printable(said(line)) for line in ("; ".join(notes), heading.footnote) if line)
    foot = "\n".join(fill(line, 150) for line in lines)
    figure.supxlabel(foot, x=0.01, ha="left", size=11, color=FAINT)


def draw_heading(axes: Axes, title: str, notes: list[str], columns: int) -> None:
    """A panel's title and notes. With three columns, notes take two lines, so titles are level."""
    text = "\n".join([*notes, ""][:2]) if columns > 2 else " · ".join(notes)
    pad = 42 if columns > 2 else 26
    axes.set_title(said(capitalised(title)), loc="left", weight="bold", size=14, pad=pad)
    axes.annotate(
        said(text), (0, 1), (0, 8), "axes fraction", "offset points", color=FAINT, size=12
    )


def draw_frame(axes: Axes) -> None:
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(axis="y", alpha=0.25)


def _draw_curves(
    axes: Axes, curves: dict[int, tuple[Floats, Curve]], subject: Subject, changes: Sequence[int]
) -> None:
    metric, statistic = subject
    points = {
        index: (x, experiment_words.plotted(curve, statistic))
        for index, (x, curve) in curves.items()
    }
    for index, (x, curve) in curves.items():
        look = labels.look_of(index)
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
    draw_frame(axes)


# A study: each metric against the last varied setting.

TICK_LETTERS = 90
"""The characters that the tick labels of all the panels in a row may take."""


def draw_study(
    study: Study, extent: str, wanted: Sequence[str] = (), title: str | None = None
) -> Figure:
    world, subjects = study.world, _study_subjects(study, wanted)
    learners = learner_labels(study.specs, world)
    names = [experiment_words.line_name(line, learners) for line in study.lines(subjects[0][0])]

    figure, rows, columns = blank(len(subjects), len(names))
    notes = [extent]
    if any(statistic == "mean" for _, statistic in subjects):
        notes.append("bars: 95% interval of the mean")
    if any(statistic == "median" for _, statistic in subjects):
        notes.append("medians where some runs are infinite")
    if not all(study.is_exact(metric) for metric, _ in subjects):
        notes.append(experiment_words.INTERPOLATED)
    whose = experiment_words.shared_name(study, learners) or names_of(study.specs)
    varied = " and ".join(each.key.replace("_", " ") for each in study.varied)
    settings = small_print(
        world,
        [result.spec for result in study.results],
        experiment_words.world_heading(world, study),
    )
    heading = Heading(f"{in_world(whose, world)}, by {varied}", "", settings)
    draw_title(figure, heading.titled(title), notes)
    tags = labels.wrapped(names, rows, columns, with_values=False)
    tags = tags or labels.number_in_a_legend(figure, names)
    ends = []
    for place, (metric, statistic) in enumerate(subjects, 1):
        axes = figure.add_subplot(rows, columns, place)
        values = _draw_lines(axes, study, (metric, statistic), columns)
        last = labels.label_leavers(axes, setting_axis(study.across).places, values, tags)
        notes = [experiment_words.span_of(study, metric, statistic), better_way(metric)]
        verdict = (
            experiment_words.verdict(study, metric, statistic, learners) if columns == 1 else ""
        )
        notes += [verdict] if verdict else []
        draw_heading(axes, experiment_words.statistic_title(statistic, metric), notes, columns)
        ends.append(labels.label_ends(axes, last, tags, {}))
    labels.settle(figure, ends)
    return figure


def _study_subjects(study: Study, wanted: Sequence[str]) -> list[Subject]:
    wanted = wanted or experiment_words.usual_metrics(study.results)
    metrics = [
        m for m in dict.fromkeys(map(experiment_words.overall_metric, wanted)) if study.curves(m)
    ]
    if not metrics:
        raise InputError(
            f"--metric {wanted[0]}: {experiment_words.lacking(wanted[0], study.specs)}"
        )
    subjects = []
    for metric in metrics:
        statistic = experiment_words.study_statistic(study, metric)
        subjects.append((metric, statistic))
        if statistic == "median" and metric != "rms_error":  # errors are seen to run off the top
            subjects.append((metric, "infinite"))
    return subjects


def _draw_lines(axes: Axes, study: Study, subject: Subject, columns: int) -> dict[int, Floats]:
    """Draw a study's curves. Gives the values of each, as they are drawn."""
    (metric, statistic), axis = subject, setting_axis(study.across)
    lines = {index: line for index, line in enumerate(study.lines(metric)) if any(line.points)}
    values = {
        index: experiment_words.plotted_line(line, statistic) for index, line in lines.items()
    }
    low, high = range_of(list(values.values()), subject)
    # What has diverged is drawn far above the top, so that its line is seen to leave.
    ceiling, edges = high + 100 * (high - low), [low, high]
    for index, line in lines.items():
        look, y = labels.look_of(index), values[index]
        is_flat = line.is_level and len(y) > 1
        axes.plot(axis.places, np.minimum(y, ceiling), marker="" if is_flat else "o", **look)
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
    ticks = axis.ticks(TICK_LETTERS // columns)
    axes.set_xticks(axis.places[ticks], [axis.labels[tick] for tick in ticks])
    draw_frame(axes)
    return {index: np.minimum(y, ceiling) for index, y in values.items()}


# The figure of either an experiment or a study.


def figure_of(
    found: Comparison | Study, extent: str, metrics: Sequence[str], title: str | None
) -> Figure:
    with own_style():
        if isinstance(found, Study):
            return draw_study(found, extent, metrics, title)
        return draw_comparison(found, extent, metrics, title)
