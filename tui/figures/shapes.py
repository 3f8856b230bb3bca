"""The few shapes that every format can draw. Lengths are in points, and y runs upward."""

import math
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from rich.cells import cell_len

from rl_core.arrays import Ints
from rl_core.worlds.grid import STEP_OF
from tui.render.canvas import Span
from tui.render.grid.big_glyphs import HOLLOW, SMALL, SOLID
from tui.render.theme import Colour, Ink
from tui.render.words import said

Point = tuple[float, float]
LETTER_WIDTH, BOLDER = 0.63, 1.14
"""A usual letter's width as a share of the font size, and how much wider it is in bold."""


class Polygon(NamedTuple):
    corners: Sequence[Point]
    fill: Colour
    edge: Colour = None
    width: float = 0


class Line(NamedTuple):
    points: Sequence[Point]
    colour: Colour
    width: float
    is_dashed: bool = False


class Text(NamedTuple):
    """A piece of text, drawn over all other shapes."""

    at: Point
    """The anchor point, halfway up the height of a digit."""
    text: str
    size: float
    colour: Colour
    is_bold: bool = False
    align: str = "center"

    @property
    def baseline(self) -> Point:
        return self.at[0], self.at[1] - 0.36 * self.size


class Pixels(NamedTuple):
    """A grid of coloured squares, for when there are too many to be polygons."""

    top_left: Point
    side: float
    colours: Sequence[Colour]
    indices: Ints
    """[row from the top, column], into `colours`."""


Shape = Polygon | Line | Text | Pixels


class Drawing(NamedTuple):
    """A page of shapes, with (0, 0) at its top left. Later shapes cover earlier ones."""

    width: float
    height: float
    paper: Colour
    shapes: Sequence[Shape]


def rectangle(centre: Point, width: float, height: float) -> list[Point]:
    x, y = centre
    corners = ((-1, -1), (1, -1), (1, 1), (-1, 1))
    return [(x + dx * width / 2, y + dy * height / 2) for dx, dy in corners]


def width_of(text: str, size: float) -> float:
    text = said(text)
    narrow, wide = (
        sum(map(text.count, letters)) for letters in (" .,:;'()-fijlrt", "mwMWQGODHN%@")
    )
    return (cell_len(text) - 0.42 * narrow + 0.35 * wide) * size * LETTER_WIDTH


# The screen's signs and arrows as shapes, so that no format needs a font that has them.


def _round(centre: Point, radii: list[float]) -> list[Point]:
    """A polygon's corners, at equal angles around `centre` and at these distances from it."""
    angles = (math.pi / 2 + math.tau * n / len(radii) for n in range(len(radii)))
    return [
        (centre[0] + radius * math.cos(angle), centre[1] + radius * math.sin(angle))
        for radius, angle in zip(radii, angles, strict=True)
    ]


def arrow(at: Point, action: str, glyphs: dict[str, str], size: float, ink: Ink) -> Polygon:
    (dx, dy), size = STEP_OF[action], size * (0.6 if glyphs is SMALL else 1)
    if dx or dy:
        x, y = (step / math.hypot(dx, dy) * size / 2 for step in (dx, dy))
        dart = ((1.15, 0), (-0.95, 0.85), (-0.5, 0), (-0.95, -0.85))
        corners = [(at[0] + a * x - b * y, at[1] + a * y + b * x) for a, b in dart]
    else:
        corners = _round(at, [size * 0.4] * 16)
    if glyphs is HOLLOW:
        return Polygon(corners, ink.bg, ink.fg, size / 10)
    return Polygon(corners, ink.fg)


def written(at: Point, span: Span, size: float, under: Colour = None) -> Iterator[Shape]:
    """A sign or some text, on a patch of its background colour unless that equals `under`."""
    text, ink = span
    if not text:
        return
    if ink.bg != under:
        yield Polygon(
            rectangle(at, width_of(text, size) * BOLDER + 0.4 * size, 1.25 * size), ink.bg
        )
    if text in ("★", "☆"):
        star = _round(at, [0.58 * size, 0.24 * size] * 5)
        yield Polygon(star, ink.fg) if text == "★" else Polygon(star, None, ink.fg, size / 12)
    elif text == "✕":
        a, b, c, d = rectangle(at, 0.65 * size, 0.65 * size)
        yield from (Line(ends, ink.fg, size / 6) for ends in ((a, c), (b, d)))
    elif text in ("▷", "⇨", "▸", "→"):
        yield arrow(at, "right", {"▸": SMALL, "→": SOLID}.get(text, HOLLOW), 0.8 * size, ink)
    elif text.strip():
        yield Text(at, with_minus(text), size, ink.fg, ink.bold)


def with_minus(text: str) -> str:
    """Swap hyphens for minus signs, as a hyphen is too short to see from the back of a hall."""
    return re.sub(r"-(?=[\d.∞]|inf)", "−", text)
