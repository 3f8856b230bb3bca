"""A chart of curves against a setting, with a mark at each value that was tried."""

from collections.abc import Sequence
from string import ascii_uppercase

import numpy as np

from tui.draw.canvas import Box, Canvas, Span
from tui.draw.chart import end_labels, plot, strokes
from tui.draw.chart.axes import Axis, short
from tui.draw.chart.series import Series, ink_of
from tui.draw.chart.setting_axis import SettingAxis
from tui.draw.theme import Theme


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
        legend = end_labels.flowed(canvas, labels, box.width)
        canvas.lines(box, legend)
        box = box.inset(top=len(legend))
    area = box.inset(left=margin, right=gutter, bottom=2)
    if area.height < plot.MIN_ROWS:
        return

    plot.draw_axes(canvas, area, margin, axis)
    _draw_ticks(canvas, box, area, across)
    # Far off the axis, the way there is straight up.
    rows = [np.clip(axis.rows_of(s.y, area.height), -1000, 1000) for s in series]
    columns = _columns(across, area)
    places = (np.array(columns) - area.x) / (area.width - 1)  # so that lines meet their marks
    by_column = (plot.sampled(places, its_rows, area.width).round() for its_rows in rows)
    strokes.draw_lines(canvas, area, dict(enumerate(by_column)))
    ends = np.array([its_rows[-1] for its_rows in rows])
    label_rows = end_labels.spread(np.nan_to_num(ends).tolist(), [1] * len(ends), area.height)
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
        plot.draw_labels(canvas, area, area.right, [[label] for label in labels], ends)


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
