"""A chart's words: its heading, who is ahead, and each curve's name and latest value."""

import re
from collections.abc import Sequence
from dataclasses import replace

from tui.render.canvas import Box, Canvas, Line, Span
from tui.render.chart.strokes import Series, dash_of, swatch, value_text

# Each curve's name and latest value: at its end, or in a legend where there is no room.

Label = Sequence[Line]


def end_labels(canvas: Canvas, series: Sequence[Series], room: int, rows: int) -> list[Label]:
    """A label for each curve, on one line or else stacked. Empty if neither form fits."""
    on_one_line: list[Label] = [[_entry(canvas, s, s.name)] for s in series]
    if width_of(canvas, on_one_line) <= room and len(series) <= rows:
        return on_one_line
    stacked = [_stacked(canvas, s, room) for s in series]
    return stacked if width_of(canvas, stacked) <= room and sum(map(len, stacked)) <= rows else []


def width_of(canvas: Canvas, labels: Sequence[Label]) -> int:
    return max((canvas.measure(line) for label in labels for line in label), default=0)


def _key(canvas: Canvas, series: Series) -> list[Span]:
    """A sample of the curve's stroke, for terminals where colour cannot tie a label to it."""
    mark, ink = swatch(canvas.theme, series.colour)
    return [] if canvas.theme.colours and not canvas.theme.ascii else [(f"{mark} ", ink)]


def _latest(series: Series) -> str:
    return value_text(series.latest, series.is_percent).ljust(6 if series.latest < 0 else 5)


def _entry(canvas: Canvas, series: Series, name: str, word_for_truth: str = "true") -> list[Span]:
    ink = canvas.theme.series[series.colour]
    gap = ": " if name[-1:].isdigit() else " "  # or "alpha 0.5 -48" would run together
    truth = "" if series.truth is None else f" {word_for_truth} {value_text(series.truth)}"
    return [*_key(canvas, series), (name, ink.strong()), (gap + _latest(series) + truth, ink)]


def _stacked(canvas: Canvas, series: Series, room: int) -> Label:
    """Words stay whole, even if that makes the label too wide."""
    ink = canvas.theme.series[series.colour]
    if series.truth is not None:
        estimate = _entry(canvas, replace(series, truth=None), series.name)
        return [estimate, [(f" true {value_text(series.truth)}", ink)]]
    words = [[(word, ink.strong())] for word in words_of(series.name)]
    return [*canvas.flowed(words, room, " "), [*_key(canvas, series), (_latest(series), ink)]]


def words_of(name: str) -> list[str]:
    """Split a name into words, keeping each setting together with its number."""
    return re.split(r" (?![-.\d])", name)


def spread(wanted: Sequence[float], heights: Sequence[int], rows: int) -> list[int]:
    """The top row of each label, as near as it can be to the one it wants, and in their order."""
    order = sorted(range(len(wanted)), key=lambda index: wanted[index])
    tops, free = [0] * len(wanted), 0
    for index in order:  # each pushes the next one down
        tops[index] = max(round(min(wanted[index], rows)), free)
        free = tops[index] + heights[index]
    free = rows
    for index in reversed(order):  # and the chart's bottom pushes them back up
        free = tops[index] = min(tops[index], free - heights[index])
    return tops


def legend(canvas: Canvas, series: Sequence[Series], width: int) -> list[Line]:
    widest = max(canvas.measure(_entry(canvas, s, s.name)) for s in series)
    entries, word = [], "true" if widest <= width else dash_of(canvas.theme)
    for s in series:
        the_rest = canvas.measure(_entry(canvas, s, s.name, word)) - canvas.measure(s.name)
        entries.append(_entry(canvas, s, shortened(canvas, s.name, width - the_rest), word))
    return canvas.flowed(entries, width)


def shortened(canvas: Canvas, name: str, room: int) -> str:
    """Shorten a name from the front, by whole words, since similar names differ at the end."""
    words = words_of(name)
    forms = [name, *(" ".join(["…", *words[first:]]) for first in range(1, len(words)))]
    forms.append(f"… {name.split(' ')[-1]}")
    stem = re.split(r"[ \d]", name)[0]  # a number is never cut
    cuts = (f"{stem[:length]}…" for length in range(min(len(stem), room), 0, -1))
    fitting = (form for group in (forms, cuts) for form in group if canvas.measure(form) <= room)
    return next(fitting, "…")


# Over a chart: what it shows, how to read it, and who is ahead.


def heading(
    canvas: Canvas,
    box: Box,
    title: Line,
    notes: Sequence[Sequence[str]],
    rivals: Sequence[Series] = (),
    leaders: Sequence[Series] = (),
) -> list[Line]:
    """A chart's heading. `notes` are alternative wordings, fullest first. `leaders` is in order."""
    theme = canvas.theme
    most_rows = 4 if box.height >= 16 else 2 if box.height >= 10 or box.width < 50 else 1
    # Room is kept for any rival's lead, so that the chart stays still when the lead changes.
    longest = max((_verdict(canvas, s, box.width) for s in rivals), key=canvas.measure, default=[])
    parts, rows = [title], 1
    for wording in [*notes] or [[]]:
        parts = [title, *([(note, theme.dim)] for note in wording)]
        rows = len(canvas.flowed([*parts, longest] if longest else parts, box.width, " · "))
        if rows <= most_rows and all(canvas.measure(note) <= box.width for note in wording):
            break
    if leaders:
        parts.append(_verdict(canvas, leaders[0], box.width))
    elif len(rivals) > 1 and all(series.x.any() for series in rivals):
        parts.append([("about level", theme.text)])
    lines = canvas.flowed(parts, box.width, " · ")
    for series in leaders[1:]:
        longer = [*lines[-1], (", then ", theme.text), (series.name, theme.series[series.colour])]
        if canvas.measure(longer) > box.width:
            break
        lines[-1] = longer
    return lines + [[]] * (rows - len(lines))


def _verdict(canvas: Canvas, series: Series, width: int) -> Line:
    theme = canvas.theme
    words = " is ahead" if canvas.measure(f"{series.name} is ahead") <= width else " leads"
    name = shortened(canvas, series.name, width - len(words))
    return [(name, theme.series[series.colour].strong()), (words, theme.text)]
