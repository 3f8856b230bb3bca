"""What lies between a chart's axes: curves, dashed lines for the truth, and a shaded band."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from rl_core.arrays import Floats
from rl_core.experiments.results import share_text
from rl_core.numbers import fixed
from tui.render.canvas import Box, Canvas, Span
from tui.render.theme import Ink, Theme

# One curve of a chart, and the characters that it is drawn with.


@dataclass(frozen=True)
class Series:
    name: str
    x: Floats
    y: Floats
    colour: int
    band: Floats | None = None
    """The lower and upper edges of a shaded band around the curve."""
    truth: float | None = None
    """A level to draw as a dashed line."""
    is_percent: bool = False
    is_level: bool = False
    """Whether it is one value drawn right across, which has no points to mark."""
    final: float | None = None
    """The figure for its label, if that is not its last point."""

    @property
    def latest(self) -> float:
        if self.final is not None:
            return self.final
        return float(self.y[-1]) if len(self.y) else np.nan


LEFT, RIGHT, UP, DOWN = 1, 2, 4, 8
"""Bits for the sides by which a line leaves a character. Their sum indexes the strings below."""
_ROUND, _SQUARE = "─────╯╰┴│╮╭┬│┤├┼", "─────┘└┴│┐┌┬│┤├┼"
_WITHOUT_COLOUR = (_ROUND, "━━━━━┛┗┻┃┓┏┳┃┫┣╋", "═════╝╚╩║╗╔╦║╣╠╬", "•" * 16)
_IN_ASCII = tuple(mark * 16 for mark in "*o#x")


def ink_of(theme: Theme, colour: int) -> Ink:
    """A study may have more curves than there are colours."""
    return theme.series[colour % len(theme.series)]


def stroke_of(theme: Theme, colour: int) -> str:
    colour %= len(theme.series)
    if theme.ascii:
        return _IN_ASCII[colour]
    if not theme.colours:
        return _WITHOUT_COLOUR[colour]
    return _SQUARE if theme.colours == 16 else _ROUND  # the Linux console has no round corners


def dash_of(theme: Theme) -> str:
    return "-" if theme.ascii or theme.colours == 16 else "╌"


def swatch(theme: Theme, colour: int) -> Span:
    return stroke_of(theme, colour)[LEFT + RIGHT], theme.series[colour].strong()


def value_text(value: float, is_percent: bool = False) -> str:
    """Five characters and a sign, so that a label keeps its width while it changes."""
    if np.isnan(value):
        return ""
    if is_percent:
        return share_text(value / 100)
    return fixed(value, 3 if abs(value) < 9.9995 else 1 if abs(value) < 999.95 else 0)


# Drawing the curves.

OFF_THE_AXIS = 0
"""Used in place of sides where the curve is above or below the chart, and is drawn as dots."""
Truths = Sequence[tuple[Series, int]]
"""The curves that have a true value, each with the row of its dashed line."""


def draw_band(canvas: Canvas, plot: Box, bottoms: Floats, tops: Floats) -> None:
    rows = np.arange(plot.height)[:, None]
    ink = Ink(canvas.theme.dim.fg, canvas.theme.band)
    for row, column in np.argwhere((rows >= tops) & (rows <= bottoms)).tolist():
        canvas.inks[plot.y + row][plot.x + column] = ink


def draw_lines(canvas: Canvas, plot: Box, curves: Mapping[int, Floats]) -> None:
    """`curves` has, for each colour, the row at each column."""
    theme, places = canvas.theme, dict[tuple[int, int], list[tuple[int, int]]]()
    for colour, rows in curves.items():
        for column, row, sides in _steps(rows, plot.height):
            places.setdefault((plot.x + column, plot.y + row), []).append((colour, sides))
    strokes = {colour: stroke_of(theme, colour) for colour in curves}
    dot = "." if theme.ascii else "·"
    for (x, y), here in places.items():
        colour, sides = here[0] if len(here) == 1 else _shared(here, x)
        canvas.characters[y][x] = dot if sides == OFF_THE_AXIS else strokes[colour][sides]
        canvas.inks[y][x] = Ink(ink_of(theme, colour).fg, canvas.inks[y][x].bg)


def draw_area(canvas: Canvas, plot: Box, rows: Floats, ink: Ink) -> None:
    """Fill the area under a curve, in eighths of a row. `rows` has its row at each column."""
    heights = np.nan_to_num(plot.height - 1 - rows) * 8
    # A tick stands in the middle of its row. What is above the axis at all gets a sliver.
    eighths = np.maximum(np.rint(heights - 4), heights > 0.05).astype(int)
    for row in range(plot.height - 1):
        filled = np.clip(eighths - 8 * (plot.height - 2 - row), 0, 8).tolist()
        canvas.put(plot.x, plot.y + row, "".join(" ▁▂▃▄▅▆▇█"[n] for n in filled), ink)


def draw_changes(canvas: Canvas, plot: Box, columns: Sequence[int]) -> None:
    """Where the world changed, behind the curves."""
    theme = canvas.theme
    for x in (plot.x + column for column in columns):
        for y in range(plot.y, plot.bottom - 1):
            if canvas.characters[y][x] in " █":
                under = canvas.inks[y][x]
                ground = under.fg if canvas.characters[y][x] == "█" else under.bg
                canvas.put(x, y, "┊", theme.warning._replace(bg=ground))
        if not "".join(canvas.characters[plot.y][x + 1 : x + 8]).strip() and x + 8 <= plot.right:
            canvas.put(x + 1, plot.y, "change", theme.warning)


def _steps(rows: Floats, height: int) -> Iterator[tuple[int, int, int]]:
    """The column, row and sides of each place that a curve passes through."""
    before = None
    for column, value in enumerate(np.clip(rows, -1, height).tolist()):
        row = None if math.isnan(value) else int(value)
        if row is None:
            pass
        elif before is not None and before != row:
            back, on = (UP, DOWN) if row > before else (DOWN, UP)
            corners = {before: LEFT + on, row: back + RIGHT}
            for at in range(max(min(before, row), 0), min(max(before, row) + 1, height)):
                yield column, at, corners.get(at, UP + DOWN)
        elif 0 <= row < height:
            yield column, row, LEFT + RIGHT
        else:
            yield column, min(max(row, 0), height - 1), OFF_THE_AXIS
        before = row


def _shared(here: list[tuple[int, int]], x: int) -> tuple[int, int]:
    """The colour and sides where curves meet. One that turns wins, and flat ones alternate."""
    turning = [colour for colour, sides in here if sides & (UP + DOWN)]
    colours = turning or [colour for colour, sides in here if sides] or [c for c, _ in here]
    joined = 0
    for _, sides in here:
        joined |= sides
    return colours[x % len(colours)], joined


def draw_dashes(canvas: Canvas, plot: Box, truths: Truths) -> None:
    """Draw a dashed line for each true value. Lines on the same row alternate their colours."""
    for row in {row for _, row in truths}:
        inks = [canvas.theme.series[series.colour] for series, at in truths if at == row]
        for turn, x in enumerate(range(plot.x, plot.right, 2)):
            dash = f"{dash_of(canvas.theme)} "[: plot.right - x]
            canvas.put(x, plot.y + row, dash, inks[turn % len(inks)])


def name_dashes(canvas: Canvas, plot: Box, truths: Truths) -> None:
    """Name each dashed line, on its first stretch that no curve crosses."""
    free = (dash_of(canvas.theme), " ")
    for series, row in truths:
        places = canvas.characters[plot.y + row][plot.x : plot.right]
        stretches = "".join("-" if character in free else "#" for character in places)
        name = f" true {series.name} "
        if (start := stretches.find("-" * (len(name) + 2))) >= 0:
            canvas.put(plot.x + start + 1, plot.y + row, name, canvas.theme.series[series.colour])
