"""Draws a chart against trials or a varied setting: two axes, and curves labelled at their ends."""

from collections.abc import Sequence
from string import ascii_uppercase

import numpy as np

from rl_core.arrays import Floats
from tui.render.canvas import Box, Canvas, Line, Span
from tui.render.chart import chart_labels
from tui.render.chart.axes import (
    Axis,
    SettingAxis,
    fitted_axis,
    log_axis,
    short,
    trials_spanned,
)
from tui.render.chart.strokes import Plot, Series, ink_of
from tui.render.number_text import round_down
from tui.render.theme import Theme

MIN_ROWS, MIN_COLUMNS, BETWEEN = 3, 14, 2
AREA_ROWS = 8
"""In this many rows or fewer, lines would run together. Each curve is then an area of its own."""


def draw_chart(
    canvas: Canvas,
    box: Box,
    series: Sequence[Series],
    unit: str,
    clip: str = "",
    log: bool = False,
    labelled: bool = True,
    changes: Sequence[int] = (),
) -> None:
    """The first trials may run off the side that `clip` names, "top", "bottom" or "both"."""
    trials = max(s.x.max(initial=0) for s in series)
    span, theme = trials_spanned(trials), canvas.theme
    points = [(s.x, s.y) for s in series]
    points += [(np.array([span]), np.array([s.truth])) for s in series if s.truth is not None]
    are_bands = series[1:] and all(s.band is not None for s in series)
    points += [(s.x, edge) for s in series if are_bands and s.band is not None for edge in s.band]
    is_plain = not log and all(s.truth is None and s.band is None for s in series)
    are_areas = is_plain and theme.blocks and box.height <= AREA_ROWS + 1
    axis = log_axis(points) if log else fitted_axis(points, span, clip, changes, are_areas)
    margin = _margin_of(axis)
    width = (box.width - margin + BETWEEN) // len(series) - BETWEEN

    def draw(plot: Plot, curves: Sequence[Series], as_area: bool = False) -> None:
        def across(s: Series, values: Floats) -> Floats:
            jumps = np.searchsorted(s.x, changes, "right").tolist()
            columns = plot.box.width if as_area else plot.columns
            return sampled(s.x / span, axis.heights_of(values), columns, jumps, as_area)

        if as_area:
            plot.draw_area(across(curves[0], curves[0].y), ink_of(theme, curves[0].colour))
        else:
            plot.draw_lines([(s.colour, across(s, s.y)) for s in curves])
        for s in curves:
            if s.truth is not None:  # over the curve, which comes to lie on it
                height = axis.heights_of(np.array(s.truth)).item()
                plot.draw_level(height, theme.text.strong(), range(0, plot.box.width, 3))
            if s.band is not None and theme.band:
                plot.draw_band(*(across(s, edge) for edge in s.band))
        for trial in (trial for trial in changes if trial <= trials):
            plot.draw_change(trial / span)

    # Areas or bands would hide each other, so each curve gets a small plot of its own.
    if (are_areas or are_bands) and width >= MIN_COLUMNS and box.height > MIN_ROWS:
        for place, s in enumerate(series):
            left = box.x + margin + place * (width + BETWEEN)
            plot = Plot(canvas, Box(left, box.y, width, box.height - 1))
            _draw_levels(plot, axis, margin * (not place), has_ticks=not are_areas)
            draw(plot, [s], are_areas)
            last, under = f"{short(span)} {unit}s", box._replace(x=left, width=width)
            name = chart_labels.legend(canvas, [s], width)[0] if labelled else [("0", theme.dim)]
            canvas.line(under, box.height - 1, name)
            if canvas.measure(name) + canvas.measure(last) < width:
                canvas.line(under, box.height - 1, [(last, theme.dim)], "right")
        return

    labels, legend = list[chart_labels.Label](), list[Line]()
    if labelled:
        room = min(box.width - margin - MIN_COLUMNS - 1, box.width * 2 // 5)
        labels = chart_labels.end_labels(canvas, series, room, box.height - 1)
        legend = chart_labels.legend(canvas, series, box.width)
    if framed := _framed(canvas, box, 1, axis, series, labels, legend):
        draw(framed, series)
        _draw_trials(canvas, box, framed.box, span, unit)


def _framed(
    canvas: Canvas,
    box: Box,
    rows_below: int,
    axis: Axis,
    series: Sequence[Series],
    labels: Sequence[chart_labels.Label],
    legend: Sequence[Line],
) -> Plot | None:
    """Draw the y axis, and a label near each curve's end, or else the legend on top.

    Gives the room between them. If that is too small to plot in, there is only the legend.
    """
    margin, gutter = _margin_of(axis), chart_labels.width_of(canvas, labels) + bool(labels)
    inside = box.inset(margin, 0 if labels else len(legend), gutter, rows_below)
    has_room = inside.height >= MIN_ROWS and inside.width >= MIN_COLUMNS - margin
    if not (labels and has_room):
        canvas.lines(box, legend)
    if not has_room:
        return None
    plot = Plot(canvas, inside)
    _draw_levels(plot, axis, margin)
    ends = plot.rows_of(axis.heights_of(np.array([s.latest for s in series[: len(labels)]])))
    tops = chart_labels.spread(np.nan_to_num(ends).tolist(), [*map(len, labels)], inside.height)
    for label, top in zip(labels, tops, strict=True):
        canvas.lines(Box(inside.right + 1, inside.y + top, canvas.width, len(label)), label)
    return plot


def _margin_of(axis: Axis) -> int:
    return max(len(short(level)) for level in axis.levels) + 1


def sampled(
    shares: Floats, heights: Floats, columns: int, jumps: Sequence[int] = (), in_steps: bool = False
) -> Floats:
    """The curve's height at each column, and NaN beyond its ends.

    With `in_steps` it is the nearest point's.

    `jumps` has the index of the first point after each change. It gets the column after the
    change's, or a spike would fall between two columns and be lost.
    """
    if not len(shares):
        return np.full(columns, np.nan)
    places, heights = shares * (columns - 1), heights.clip(-1000, 1000)  # nearly straight up
    first, last = round(places[0]), round(places[-1])
    at = np.full(columns, np.nan)
    between = np.arange(first, last + 1)
    nearest = np.interp(between, places, np.arange(len(places))).round().astype(int)
    at[between] = heights[nearest] if in_steps else np.interp(between, places, heights)
    for jump in (jump for jump in jumps if 0 < jump < len(heights)):
        change = round(places[jump - 1])
        at[change], at[min(change + 1, last)] = heights[jump - 1], heights[jump]
    at[first], at[last] = heights[0], heights[-1]
    return at


def _draw_levels(plot: Plot, axis: Axis, margin: int, has_ticks: bool = True) -> None:
    """Draw the y axis. An area chart has no ticks, and only its top and bottom are numbered."""
    canvas, box = plot.canvas, plot.box
    ends = {0.0: axis.levels[0], 1.0: axis.levels[-1]}
    for height, level in (axis.ticks(box.height) if has_ticks else ends).items():
        y, number = box.y + int(plot.rows_of(np.array(height))), short(level).rjust(margin - 1)
        canvas.put(box.x - margin, y, number * bool(margin), canvas.theme.dim)
        if has_ticks:
            plot.draw_level(height, canvas.theme.dim, range(-1, box.width * (height == 0)))


def _draw_trials(canvas: Canvas, box: Box, plot: Box, span: float, unit: str) -> None:
    dim, last = canvas.theme.dim, f"{short(span)} {unit}s"
    left = min(plot.right - len(short(span)), box.right - canvas.measure(last))
    canvas.put(left, plot.bottom, last, dim)
    steps = (span / n for n in (10, 8, 6, 5, 4, 3, 2) if plot.width >= 10 * n)
    step = next((step for step in steps if step == round_down(step)), span)
    for trial in np.arange(0, span, step).tolist():
        text = short(trial)
        x = plot.x + round(trial / span * (plot.width - 1)) - len(text) // 2
        if x + len(text) + 2 < left:
            canvas.put(x, plot.bottom, text, dim)


# A chart of curves against a setting, with a mark at each value that was tried.


def mark_of(theme: Theme, colour: int, count: int) -> Span:
    """The mark for a curve's points: a dot, or a letter if colours cannot tell curves apart."""
    has_letters = count > len(theme.series) or theme.ascii or not theme.colours
    return ascii_uppercase[colour] if has_letters else "●", ink_of(theme, colour).strong()


def label_of_curve(theme: Theme, series: Series, count: int) -> Span:
    mark, ink = mark_of(theme, series.colour, count)
    name = f"{series.name} (none)" if np.isnan(series.y).all() else series.name
    return f"{mark}: {name}" if mark.isalpha() else name, ink


def draw_study_chart(
    canvas: Canvas, box: Box, series: Sequence[Series], across: SettingAxis, axis: Axis
) -> None:
    """Each curve's `x` is the axis's places, and its `colour` is its place among the curves."""
    theme = canvas.theme
    names = [[label_of_curve(theme, s, len(series))] for s in series]
    fit = len(names) <= box.height - 2 and max(map(canvas.measure, names)) <= box.width * 2 // 5
    labels, legend = [[name] for name in names] * fit, canvas.flowed(names, box.width)
    if not (plot := _framed(canvas, box, 2, axis, series, labels, legend)):
        return
    area = plot.box
    columns = (across.places * (area.width - 1)).round()  # whole, so that lines meet their marks
    places, xs = columns / (area.width - 1), (area.x + columns.astype(int)).tolist()
    _draw_ticks(canvas, box, area, across, xs)
    heights = [axis.heights_of(s.y) for s in series]
    plot.draw_lines([*enumerate(sampled(places, each, plot.columns) for each in heights)])
    for s, its_heights in zip(series, heights, strict=True):
        mark, ink = mark_of(theme, s.colour, len(series))
        # A mark fills its character, so it stands only where no colour tells the curves apart.
        has_marks = len(xs) == 1 or (mark.isalpha() and not s.is_level)
        for x, row in zip(xs, plot.rows_of(its_heights).tolist(), strict=True):
            if has_marks and 0 <= row < area.height:
                canvas.put(x, area.y + int(row), mark, ink)


def _draw_ticks(canvas: Canvas, box: Box, area: Box, across: SettingAxis, xs: list[int]) -> None:
    free = box.x
    for tick in across.ticks(area.width):
        label = across.labels[tick]
        width = canvas.measure(label)
        x = max(min(xs[tick] - width // 2, box.right - width), box.x)
        if x >= free:
            free = canvas.put(x, area.bottom, label, canvas.theme.text, box.right - x) + 1
    under = Box(area.x, area.bottom + 1, area.width, 1)
    canvas.line(under, 0, [(across.title, canvas.theme.text.strong())], "centre")
