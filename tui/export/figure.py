"""An experiment's curves as a figure for slides. Needs the `plot` extra."""

from __future__ import annotations

import math
from collections.abc import Sequence
from textwrap import fill
from typing import TYPE_CHECKING

import numpy as np

from rl_core import Comparison, InputError, World
from rl_core.arrays import Floats
from rl_core.errors import printable
from rl_core.experiments.averaging import window_width
from rl_core.experiments.curves import Curve
from rl_core.runs.metrics import AVERAGED, METRICS
from tui.draw import statistics
from tui.draw.chart.axes import clipped_side, value_range
from tui.draw.chart.heading import better_way, capitalised
from tui.draw.chart.series import value_text
from tui.draw.study_words import are_of_one_kind, learner_labels
from tui.export import figure_labels as labels

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

Subject = tuple[str, str]
"""What a panel shows: a metric, and a statistic of it."""


def draw(
    comparison: Comparison,
    world: World,
    extent: str,
    wanted: Sequence[str] = (),
    title: str | None = None,
) -> Figure:
    subjects = _subjects(comparison, wanted)
    specs = [result.spec for result in comparison.results]
    names = learner_labels(specs, world)
    if len(specs) > 1 and are_of_one_kind(specs):  # their labels leave this out
        extent = f"{printable(specs[0].title)}, {extent}"

    figure, rows, columns = blank(len(subjects), len(specs))
    changes = [c.after_trials for c in world.changes if c.after_trials < comparison.trials[-1]]
    changed = ["dotted: the world changes"] * bool(changes)
    draw_title(
        figure,
        world.heading if title is None else title,
        [extent, *_how_to_read(subjects, comparison.trials), *changed],
    )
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
        last = {i: float(statistics.plotted(curve, statistic)[-1]) for i, curve in curves.items()}
        notes = [better_way(metric)]
        if statistics.can_be_ranked(metric, [specs[index].world_for(world) for index in curves]):
            ahead = [names[index] for index in statistics.leaders(curves, metric, statistic)]
            runner_up = f", then {ahead[1]}" if ahead[1:] and columns == 1 else ""
            notes += [f"{ahead[0]} is ahead{runner_up}"] if ahead else []
        draw_heading(axes, statistics.statistic_title(statistic, metric), notes, columns)
        values = {index: value_text(y, statistic == "infinite") for index, y in last.items()}
        ends.append(labels.label_ends(axes, last, tags, values))
    labels.settle(figure, ends)
    return figure


def blank(panels: int, curves: int) -> tuple[Figure, int, int]:
    """With its rows and columns of panels."""
    from matplotlib.figure import Figure

    rows = math.ceil(panels / 3)
    height = max(7.2, rows * max(3.6, 1.8 + 0.25 * curves))  # in inches, with every label
    figure = Figure(figsize=(12.8, height), dpi=150, layout="constrained")
    return figure, rows, math.ceil(panels / rows)


def _subjects(comparison: Comparison, wanted: Sequence[str]) -> list[Subject]:
    results = comparison.results
    wanted = wanted or statistics.usual_metrics(results)
    subjects = []
    for metric in dict.fromkeys(wanted):
        curves = [result.curves[metric] for result in results if metric in result.curves]
        if statistics.fair_statistic(curves) == "mean":
            subjects += [(metric, "mean")] if curves else []
            continue
        if any(np.isfinite(curve.median[-1]) for curve in curves):
            subjects.append((metric, "median"))
        subjects.append((metric, "infinite"))
    if not subjects:
        specs = (result.spec for result in results)
        raise InputError(f"--metric {wanted[0]}: {statistics.lacking(wanted[0], specs)}")
    return subjects


def _how_to_read(subjects: list[Subject], trials: Sequence[int]) -> list[str]:
    notes = []
    if any(statistic == "mean" for _, statistic in subjects):
        notes.append("shaded: 95% interval of the mean")
    if averaged := [METRICS[metric] for metric, _ in subjects if metric in AVERAGED]:
        drawn = statistics.means_of(window_width(trials[-1]))
        notes.append(
            f"{' and '.join(averaged)}: {drawn}, labels of {statistics.last_stretch(trials)}"
        )
    if any(metric == "regret" for metric, _ in subjects):
        notes.append(f"regret: {statistics.REGRET_IN_WORDS}")
    return notes


def draw_title(figure: Figure, heading: str, notes: list[str]) -> None:
    lines = (fill(printable(line), 135) for line in (heading, "; ".join(notes)) if line)
    figure.suptitle("\n".join(lines), fontsize=12)


def draw_heading(axes: Axes, title: str, notes: list[str], columns: int) -> None:
    """Three abreast, each note has a line, so that the titles stand level."""
    text = "\n".join([*notes, ""][:2]) if columns > 2 else " · ".join(notes)
    pad = 42 if columns > 2 else 26
    axes.set_title(capitalised(title), loc="left", weight="bold", size=14, pad=pad)
    axes.annotate(text, (0, 1), (0, 8), "axes fraction", "offset points", color="#444", size=12)


def draw_frame(axes: Axes) -> None:
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.3)


def _draw_curves(
    axes: Axes, curves: dict[int, tuple[Floats, Curve]], subject: Subject, changes: Sequence[int]
) -> None:
    metric, statistic = subject
    points = {
        index: (x, statistics.plotted(curve, statistic)) for index, (x, curve) in curves.items()
    }
    for index, (x, curve) in curves.items():
        look = labels.look_of(index)
        axes.plot(*points[index], marker="o" if len(x) == 1 else "", **look)
        if statistic == "mean":
            shade = min(0.2, 0.6 / len(curves))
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
    axes.set(xlabel="trials", xlim=(0, trials), ylim=(low - size / 25, high + size / 15))
    draw_frame(axes)
