"""What lies between a chart's axes: curves or areas, the truth's dashes, and a shaded band.

A character has four heights of Braille dots, or eight of a block. Heights here go from 0 at the
plot's bottom to 1 at its top. Nothing is drawn at a height that it does not have: where a curve is
off the axis, arrows point to it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from rl_core.arrays import Floats, Ints
from rl_core.experiments.results import share_text
from rl_core.numbers import fixed
from tui.render.canvas import Box, Canvas, Span
from tui.render.theme import Colour, Ink, Theme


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


MARKS = "*o#x"
"""The character that draws each curve, where there are no colours to tell dots apart."""
BLOCKS, BRAILLE = " ▁▂▃▄▅▆▇█", 0x2800
DOT_BITS = ((0x01, 0x02, 0x04, 0x40), (0x08, 0x10, 0x20, 0x80))
"""[left or right][from the top]"""


def ink_of(theme: Theme, colour: int) -> Ink:
    """A study may have more curves than there are colours."""
    return theme.series[colour % len(theme.series)]


def dash_of(theme: Theme) -> str:
    return "-" if theme.ascii or theme.colours == 16 else "╌"


def swatch(theme: Theme, colour: int) -> Span:
    return "━" if theme.blocks else MARKS[colour % len(MARKS)], theme.series[colour].strong()


def value_text(value: float, is_percent: bool = False) -> str:
    """Five characters and a sign, so that a label keeps its width while it changes."""
    if np.isnan(value):
        return ""
    if is_percent:
        return share_text(value / 100)
    return fixed(value, 3 if abs(value) < 9.9995 else 1 if abs(value) < 999.95 else 0)


@cache
def _over(ink: Ink, background: Colour) -> Ink:
    return ink._replace(bg=background)


class Plot:
    def __init__(self, canvas: Canvas, box: Box) -> None:
        self.canvas, self.box, self._theme = canvas, box, canvas.theme
        self._across, self._down = (2, 4) if canvas.theme.blocks else (1, 1)
        self.columns = box.width * self._across
        """How many heights make up a curve. Those beyond the curve's ends are NaN."""

    def _dots_of(self, heights: Floats) -> Floats:
        """Counted from the top. A height off the axis gets -1, or one past the last."""
        count = self.box.height * self._down
        return np.clip((1 - heights) * (count - 1), -1, count).round()

    def rows_of(self, heights: Floats) -> Floats:
        return self._dots_of(heights) // self._down

    def _put(self, column: int, row: int, character: str, ink: Ink) -> None:
        x, y = self.box.x + column, self.box.y + row
        self.canvas.characters[y][x] = character
        self.canvas.inks[y][x] = _over(ink, self.canvas.inks[y][x].bg)

    def draw_level(self, height: float, ink: Ink, columns: range) -> None:
        row, dot = divmod(int(self._dots_of(np.array(height))), self._down)
        dash = chr(BRAILLE + DOT_BITS[0][dot] + DOT_BITS[1][dot])
        for column in columns if 0 <= row < self.box.height else ():
            self._put(column, row, dash if self._theme.blocks else dash_of(self._theme), ink)

    def _eighths(self, heights: Floats) -> Ints:
        """[row, column]: how much of each character lies under these heights."""
        whole = np.nan_to_num(heights.clip(0, 1) * 8 * self.box.height).round()
        return np.asarray((whole - 8 * np.arange(self.box.height)[::-1, None]).clip(0, 8), int)

    def draw_band(self, bottoms: Floats, tops: Floats) -> None:
        """Shade a band behind the curves. Where no curve is in the way, blocks refine its edges."""
        theme = self._theme
        under, upto = (self._eighths(edge[:: self._across]) for edge in (bottoms, tops))
        for row, column in np.argwhere(upto > under).tolist():
            x, y = self.box.x + column, self.box.y + row
            low, high = under[row, column], upto[row, column]
            if self.canvas.characters[y][x] != " " or not theme.blocks or high - low == 8:
                self.canvas.inks[y][x] = self.canvas.inks[y][x]._replace(bg=theme.band)
            elif not low:
                self.canvas.put(x, y, BLOCKS[high], Ink(theme.band, theme.text.bg))
            elif high == 8:
                self.canvas.put(x, y, BLOCKS[low], Ink(theme.text.bg, theme.band))

    def draw_lines(self, curves: Sequence[tuple[int, Floats]]) -> None:
        """Draw (colour, heights) pairs. A character has one colour, so curves in it take turns."""
        theme, columns = self._theme, np.arange(self.box.width)
        for colour, heights in curves:
            self._point_where_off(colour, heights)
        bits = np.array([self._dot_bits(heights) for _, heights in curves])
        so_far = (bits > 0).cumsum(axis=0)
        whose_turn = (so_far > columns % so_far[-1].clip(1)).argmax(axis=0)
        for index, (colour, _) in enumerate(curves):
            ink, shown = ink_of(theme, colour).strong(), bits[index] * (whose_turn == index)
            places = np.argwhere(shown).tolist()
            for (row, column), dots in zip(places, shown[shown > 0].tolist(), strict=True):
                mark = chr(BRAILLE + dots) if theme.blocks else MARKS[colour % len(MARKS)]
                self._put(column, row, mark, ink)

    def _dot_bits(self, heights: Floats) -> Ints:
        """[row, column]: the Braille dots of a curve."""
        box, dots, last = self.box, self._dots_of(heights), self.box.height * self._down - 1
        # Each column leads on from the one before. NaN fails every test, so it is left blank.
        before = np.append(np.nan, dots[:-1])
        top = np.where(dots > before, before + 1, dots)
        bottom = np.where(dots < before, before - 1, dots)
        if self._theme.blocks:  # a thicker line, by one more dot on the nearer side
            is_lower = (1 - heights) * last >= dots
            top, bottom = top - (~is_lower & (top <= last)), bottom + (is_lower & (bottom >= 0))
        every_dot = np.arange(last + 1)[:, None]
        is_on = (top <= every_dot) & (every_dot <= bottom)
        by_place = is_on.reshape(box.height, self._down, box.width, self._across)
        bits = np.zeros((box.height, box.width), np.intp)
        for side, down in np.ndindex(self._across, self._down):
            bits += by_place[:, down, :, side] * DOT_BITS[side][down]
        return bits

    def _point_where_off(self, colour: int, heights: Floats) -> None:
        """Arrows in every third column, so that those of other curves fit between."""
        dots = self._dots_of(heights)
        is_off = (dots < 0) | (dots >= self.box.height * self._down)
        stays_off = is_off & (dots == np.append(np.nan, dots[:-1]))
        for column in range(colour % 3, self.box.width, 3):
            if stays_off[at := column * self._across]:
                self._point_off(column, bool(dots[at] < 0), ink_of(self._theme, colour))

    def draw_area(self, heights: Floats, ink: Ink) -> None:
        """Fill the area under a curve, given one height for each column of characters."""
        box = self.box
        for y, filled in enumerate(self._eighths(heights).tolist(), box.y):
            text = "".join(BLOCKS[n] for n in filled)
            self.canvas.put(box.x, y, text, ink._replace(bg=self._theme.band))
        for column in np.flatnonzero((heights > 1.01) | (heights < -0.01)).tolist():
            is_above = bool(heights[column] > 1)
            self._point_off(column, is_above, ink._replace(reverse=is_above))

    def _point_off(self, column: int, is_above: bool, ink: Ink) -> None:
        arrows = "^v" if self._theme.ascii else "↑↓"
        self._put(column, 0 if is_above else self.box.height - 1, arrows[not is_above], ink)

    def draw_change(self, share: float) -> None:
        """Mark a change of the world with an upright line, `share` of the way across."""
        canvas, box = self.canvas, self.box
        column, warning = round(share * (box.width - 1)), self._theme.warning
        for y in range(box.y, box.bottom):
            character, under = canvas.characters[y][box.x + column], canvas.inks[y][box.x + column]
            if character in " █":
                ground = under.fg if character == "█" else under.bg
                canvas.put(box.x + column, y, "┊", warning._replace(bg=ground))
        if "".join(canvas.characters[box.y][box.x + column + 1 : box.right]).startswith(" " * 7):
            ground = canvas.inks[box.y][box.x + column + 1].bg
            canvas.put(box.x + column + 1, box.y, "change", warning._replace(bg=ground))
