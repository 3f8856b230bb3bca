"""The few shapes that every format can draw. Lengths are in points, and y runs upward."""

from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

from rich.cells import cell_len

from rl_core.arrays import Ints
from tui.draw.theme import Colour, rich_colour

Point = tuple[float, float]
LETTER_WIDTH = 0.62
"""As a share of the font's size. No format can be asked, so this is on the wide side."""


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
    """It lies over all other shapes."""

    at: Point
    """Halfway up its digits."""
    text: str
    size: float
    colour: Colour
    is_bold: bool = False
    align: str = "center"

    @property
    def baseline(self) -> Point:
        return self.at[0], self.at[1] - 0.36 * self.size


class Pixels(NamedTuple):
    """Squares too many to be polygons."""

    top_left: Point
    side: float
    colours: Sequence[Colour]
    indices: Ints
    """[row from the top, column], into `colours`."""


Shape = Polygon | Line | Text | Pixels


class Drawing(NamedTuple):
    """Its top left corner is (0, 0). Later shapes cover earlier ones."""

    width: float
    height: float
    paper: Colour
    shapes: Sequence[Shape]


def rectangle(centre: Point, width: float, height: float) -> list[Point]:
    x, y = centre
    corners = ((-1, -1), (1, -1), (1, 1), (-1, 1))
    return [(x + dx * width / 2, y + dy * height / 2) for dx, dy in corners]


def width_of(text: str, size: float) -> float:
    return cell_len(text) * size * LETTER_WIDTH


@cache
def hex_of(colour: Colour) -> str:
    """As RRGGBB."""
    assert colour is not None
    return rich_colour(colour).get_truecolor().hex[1:].upper()
