"""A study as a figure: each metric against the last varied setting."""

from __future__ import annotations

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from rl_core import InputError, Study, World
from rl_core.arrays import Floats
from tui.draw import statistics, study_words
from tui.draw.chart.axes import drawable
from tui.draw.chart.heading import better_way
from tui.draw.chart.setting_axis import range_of, setting_axis
from tui.export import figure as common
from tui.export import figure_labels as labels

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

TICK_LETTERS = 90
"""What the ticks of all the panels in a row may take."""


def draw(
    study: Study, world: World, extent: str, wanted: Sequence[str] = (), title: str | None = None
) -> Figure:
    subjects = _subjects(study, wanted)
    learners = study_words.learner_labels(study.specs, world)
    names = [study_words.line_name(line, learners) for line in study.lines(subjects[0][0])]
    if whose := study_words.shared_name(study, learners):
        extent = f"{whose}, {extent}"

    figure, rows, columns = common.blank(len(subjects), len(names))
    notes = [extent]
    if any(statistic == "mean" for _, statistic in subjects):
        notes.append("bars: 95% interval of the mean")
    if any(statistic == "median" for _, statistic in subjects):
        notes.append("medians where some runs are infinite")
    if not all(study.is_exact(metric) for metric, _ in subjects):
        notes.append(study_words.INTERPOLATED)
    heading = study_words.world_heading(world, study) if title is None else title
    common.draw_title(figure, heading, notes)
    tags = labels.wrapped(names, rows, columns, with_values=False)
    tags = tags or labels.number_in_a_legend(figure, names)
    ends = []
    for place, (metric, statistic) in enumerate(subjects, 1):
        axes = figure.add_subplot(rows, columns, place)
        values = _draw_lines(axes, study, (metric, statistic), columns)
        last = labels.label_leavers(axes, setting_axis(study.across).places, values, tags)
        notes = [study_words.span_of(study, metric, statistic), better_way(metric)]
        verdict = study_words.verdict(study, metric, statistic, learners) if columns == 1 else ""
        notes += [verdict] if verdict else []
        common.draw_heading(axes, statistics.statistic_title(statistic, metric), notes, columns)
        ends.append(labels.label_ends(axes, last, tags, {}))
    labels.settle(figure, ends)
    return figure


def _subjects(study: Study, wanted: Sequence[str]) -> list[common.Subject]:
    wanted = wanted or statistics.usual_metrics(study.results)
    metrics = [m for m in dict.fromkeys(map(study_words.overall_metric, wanted)) if study.curves(m)]
    if not metrics:
        raise InputError(f"--metric {wanted[0]}: {statistics.lacking(wanted[0], study.specs)}")
    subjects = []
    for metric in metrics:
        statistic = study_words.fair_statistic(study, metric)
        subjects.append((metric, statistic))
        if statistic == "median" and metric != "rms_error":  # errors are seen to run off the top
            subjects.append((metric, "infinite"))
    return subjects


def _draw_lines(
    axes: Axes, study: Study, subject: common.Subject, columns: int
) -> dict[int, Floats]:
    """Gives each one's values, as they are drawn."""
    (metric, statistic), axis = subject, setting_axis(study.across)
    lines = {index: line for index, line in enumerate(study.lines(metric)) if any(line.points)}
    values = {index: study_words.plotted(line, statistic) for index, line in lines.items()}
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
    common.draw_frame(axes)
    return {index: np.minimum(y, ceiling) for index, y in values.items()}
