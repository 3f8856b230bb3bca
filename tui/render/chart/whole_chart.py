"""Draws a chart against trials or a varied setting: two axes, and curves labelled at their ends."""

from collections.abc import Sequence
from string import ascii_uppercase

import numpy as np

from rl_core.arrays import Floats
from tui.render.canvas import Box, Canvas, Span
from tui.render.chart import chart_labels, strokes
from tui.render.chart.axes import (
    LARGEST,
    NEARLY_ZERO,
    Axis,
    SettingAxis,
    fitted_axis,
    log_axis,
    short,
    trials_spanned,
)
from tui.render.chart.strokes import Series, ink_of
from tui.render.number_text import round_down
from tui.render.theme import Theme

MIN_ROWS, MIN_COLUMNS = 3, 14
AREA_ROWS = 8
"""In this many rows or fewer a line is too coarse, so a lone curve is drawn as an area."""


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
    span = trials_spanned(trials)
    points = [(s.x, s.y) for s in series]
    points += [(np.array([span]), np.array([s.truth])) for s in series if s.truth is not None]
    axis = log_axis(points) if log else fitted_axis(points, span, box.height, clip, changes)
    margin = max(len(short(level)) for level in axis.levels) + 1

    labels: Sequence[chart_labels.Label] = []
    if labelled:
        room = min(box.width - margin - MIN_COLUMNS - 1, box.width * 2 // 5)
        labels = chart_labels.end_labels(canvas, series, room, _plot_rows(box))
        if not labels:
            legend = chart_labels.legend(canvas, series, box.width)
            canvas.lines(box, legend)
            box = box.inset(top=len(legend))
    gutter = chart_labels.width_of(canvas, labels) + bool(labels)
    plot = box.inset(left=margin, right=gutter)._replace(height=_plot_rows(box))
    if plot.height < MIN_ROWS or plot.width < MIN_COLUMNS - margin:
        canvas.lines(box, chart_labels.legend(canvas, series, box.width) if labels else [])
        return

    def rows_by_column(x: Floats, y: Floats) -> Floats:
        rows = axis.rows_of(y, plot.height)
        if axis.levels[0] == 0:  # only values very near 0 may lie on the x axis
            rows = np.where(
                y > NEARLY_ZERO * axis.levels[-1], np.minimum(rows, plot.height - 2), rows
            )
        return across(x, rows).round()

    def across(x: Floats, rows: Floats) -> Floats:
        return sampled(x / span, rows, plot.width, np.searchsorted(x, changes, "right").tolist())

    draw_axes(canvas, plot, margin, axis)
    for s in series:
        if s.band is not None and canvas.theme.band:
            strokes.draw_band(canvas, plot, *(rows_by_column(s.x, edge) for edge in s.band))
    truths = [
        (s, round(axis.rows_of(np.array([s.truth]), plot.height)[0]))
        for s in series
        if s.truth is not None and abs(s.truth) < LARGEST
    ]
    strokes.draw_dashes(canvas, plot, truths)
    if not labelled and canvas.theme.blocks and plot.height <= AREA_ROWS:
        rows = np.clip(axis.rows_of(series[0].y, plot.height), -1, plot.height)
        strokes.draw_area(canvas, plot, across(series[0].x, rows), canvas.theme.area)
    else:
        strokes.draw_lines(canvas, plot, {s.colour: rows_by_column(s.x, s.y) for s in series})
    columns = [round(trial / span * (plot.width - 1)) for trial in changes if trial <= trials]
    strokes.draw_changes(canvas, plot, columns)
    strokes.name_dashes(canvas, plot, truths)
    _draw_trials(canvas, box, plot, span, unit)
    if labels:
        # Labels follow the curves' ends, unless that would put them across dashed lines.
        x = plot.right if truths else plot.x + round(trials / span * (plot.width - 1)) + 1
        ends = axis.rows_of(np.array([s.latest for s in series]), plot.height)
        draw_labels(canvas, plot, x, labels, ends)


def _plot_rows(box: Box) -> int:
    """The plot's rows, x axis included. A short chart has no row under it for the numbers."""
    return box.height - (box.height > 5)


def sampled(shares: Floats, rows: Floats, columns: int, jumps: Sequence[int] = ()) -> Floats:
    """The curve's row at each column, and NaN beyond its ends.

    `jumps` has the index of the first point after each change. It gets the column after the
    change's, or a spike would fall between two columns and be lost.
    """
    if not len(shares):
        return np.full(columns, np.nan)
    places = shares * (columns - 1)
    first, last = round(places[0]), round(places[-1])
    at = np.full(columns, np.nan)
    at[first : last + 1] = np.interp(np.arange(first, last + 1), places, rows)
    for jump in (jump for jump in jumps if 0 < jump < len(rows)):
        change = round(places[jump - 1])
        at[change], at[min(change + 1, last)] = rows[jump - 1], rows[jump]
    at[first], at[last] = rows[0], rows[-1]
    return at


def draw_axes(canvas: Canvas, plot: Box, margin: int, axis: Axis) -> None:
    ticks = axis.ticks(plot.height)
    for row in range(plot.height):
        line = "┤" if row in ticks else "│"
        if row == plot.height - 1:
            line = ("─" if axis.broken else "└") + "─" * plot.width
        elif row == plot.height - 2 and axis.broken:
            line = "┘"
        label = ticks.get(row, "").rjust(margin - 1)
        canvas.put(plot.x - margin, plot.y + row, label + line, canvas.theme.dim)


def _draw_trials(canvas: Canvas, box: Box, plot: Box, span: float, unit: str) -> None:
    dim, last = canvas.theme.dim, f"{short(span)} {unit}s"
    if plot.bottom == box.bottom:
        text = f" 0 to {last} " if plot.width >= 30 else f" {last} "
        canvas.line(plot, plot.height - 1, [(text, dim)], "centre")
        return
    left = min(plot.right - len(short(span)), box.right - canvas.measure(last))
    canvas.put(left, plot.bottom, last, dim)
    steps = (span / n for n in (10, 8, 6, 5, 4, 3, 2) if plot.width >= 10 * n)
    step = next((step for step in steps if step == round_down(step)), span)
    for trial in np.arange(0, span, step).tolist():
        text = short(trial)
        x = plot.x + round(trial / span * (plot.width - 1)) - len(text) // 2
        if x + len(text) + 2 < left:
            canvas.put(x, plot.bottom, text, dim)


def draw_labels(
    canvas: Canvas, plot: Box, x: int, labels: Sequence[chart_labels.Label], ends: Floats
) -> None:
    """Draw each label near the end of its curve, whose row is in `ends`."""
    tops = chart_labels.spread(np.nan_to_num(ends).tolist(), list(map(len, labels)), plot.height)
    for label, top in zip(labels, tops, strict=True):
        for y, line in enumerate(label, plot.y + top):
            # The spaces keep a label clear of the x axis.
            spaced = [(" ", canvas.theme.text), *line, (" ", canvas.theme.text)]
            width = min(canvas.measure(spaced), max(plot.right - x, canvas.measure(line) + 1))
            canvas.line(Box(x, y, width, 1), 0, spaced)


# A chart of curves against a setting, with a mark at each value that was tried.


def mark_of(theme: Theme, colour: int, count: int) -> Span:
    """For a curve's points. Where colours cannot tell the curves apart, each has a letter."""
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
    theme, margin = canvas.theme, max(len(short(level)) for level in axis.levels) + 1
    labels, gutter = [[label_of_curve(theme, s, len(series))] for s in series], 0
    widest = max(map(canvas.measure, labels))
    if len(labels) <= box.height - 2 and widest <= box.width * 2 // 5:
        gutter = widest + 1
    else:
        legend = chart_labels.flowed(canvas, labels, box.width)
        canvas.lines(box, legend)
        box = box.inset(top=len(legend))
    area = box.inset(left=margin, right=gutter, bottom=2)
    if area.height < MIN_ROWS:
        return

    draw_axes(canvas, area, margin, axis)
    _draw_ticks(canvas, box, area, across)
    # Far off the axis, the way there is straight up.
    rows = [np.clip(axis.rows_of(s.y, area.height), -1000, 1000) for s in series]
    columns = _columns(across, area)
    places = (np.array(columns) - area.x) / (area.width - 1)  # so that lines meet their marks
    by_column = (sampled(places, its_rows, area.width).round() for its_rows in rows)
    strokes.draw_lines(canvas, area, dict(enumerate(by_column)))
    ends = np.array([its_rows[-1] for its_rows in rows])
    label_rows = chart_labels.spread(np.nan_to_num(ends).tolist(), [1] * len(ends), area.height)
    for s, its_rows, label_row in zip(series, rows, label_rows, strict=True):
        mark, ink = mark_of(theme, s.colour, len(series))
        points = list(zip(columns, its_rows.round().tolist(), strict=True))
        if points[1:] and s.is_level:
            points.clear()
        elif points[1:] and gutter and mark.isalpha() and points[-1][1] == label_row:
            points.pop()  # the label beside it begins with the same letter
        for column, row in points:
            if 0 <= row < area.height:
                canvas.put(column, area.y + int(row), mark, ink)
    if gutter:
        draw_labels(canvas, area, area.right, [[label] for label in labels], ends)


def _columns(across: SettingAxis, area: Box) -> list[int]:
    return [area.x + round(place * (area.width - 1)) for place in across.places.tolist()]


def _draw_ticks(canvas: Canvas, box: Box, area: Box, across: SettingAxis) -> None:
    columns, free = _columns(across, area), box.x
    for tick in across.ticks(area.width):
        label = across.labels[tick]
        width = canvas.measure(label)
        x = max(min(columns[tick] - width // 2, box.right - width), box.x)
        if x >= free:
            free = canvas.put(x, area.bottom, label, canvas.theme.text, box.right - x) + 1
    under = Box(area.x, area.bottom + 1, area.width, 1)
    canvas.line(under, 0, [(across.title, canvas.theme.text.strong())], "centre")
