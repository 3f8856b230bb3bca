"""The screen's signs and arrows as shapes, so that no format needs a font that has them."""

import math
import re
from collections.abc import Iterator

from rl_core.worlds.directions import STEP_OF
from tui.draw.canvas import Span
from tui.draw.grid.compass import HOLLOW, SMALL, SOLID
from tui.draw.theme import Colour, Pen
from tui.export.shapes import Line, Point, Polygon, Shape, Text, rectangle, width_of


def _round(centre: Point, radii: list[float], first_angle: float = math.pi / 2) -> list[Point]:
    """Corners at even angles."""
    angles = (first_angle + math.tau * n / len(radii) for n in range(len(radii)))
    return [
        (centre[0] + radius * math.cos(angle), centre[1] + radius * math.sin(angle))
        for radius, angle in zip(radii, angles, strict=True)
    ]


def arrow(at: Point, action: str, glyphs: dict[str, str], size: float, colour: Colour) -> Polygon:
    (dx, dy), size = STEP_OF[action], size * (0.6 if glyphs is SMALL else 1)
    if dx or dy:
        x, y = (step / math.hypot(dx, dy) * size / 2 for step in (dx, dy))
        tip_and_base = ((1, 0), (-0.9, 0.85), (-0.9, -0.85))
        corners = [(at[0] + a * x - b * y, at[1] + a * y + b * x) for a, b in tip_and_base]
    else:
        corners = _round(at, [size * 0.4] * 16)
    if glyphs is HOLLOW:
        return Polygon(corners, None, colour, size / 9)
    return Polygon(corners, colour)


def stroke(points: list[Point], pen: Pen, width: float, is_dashed: bool = False) -> list[Line]:
    """The pen's dark colour, and over it the bright one, which together show on any ground."""
    return [
        Line(points, pen.on_bright, width * (1 if is_dashed else 1.7)),
        Line(points, pen.on_dark, width, is_dashed),
    ]


def written(at: Point, span: Span, size: float, under: Colour = None) -> Iterator[Shape]:
    """A sign or some text, on a patch of its ink's ground unless that is `under` it already."""
    text, ink = span
    if not text:
        return
    if ink.bg != under:
        yield Polygon(rectangle(at, width_of(text, size) + 0.6 * size, 1.25 * size), ink.bg)
    if text in ("★", "☆"):
        star = _round(at, [0.58 * size, 0.24 * size] * 5)
        yield Polygon(star, ink.fg) if text == "★" else Polygon(star, None, ink.fg, size / 12)
    elif text == "✕":
        a, b, c, d = rectangle(at, 0.65 * size, 0.65 * size)
        yield from (Line(ends, ink.fg, size / 6) for ends in ((a, c), (b, d)))
    elif text in ("▷", "⇨", "▸", "→"):
        yield arrow(at, "right", {"▸": SMALL, "→": SOLID}.get(text, HOLLOW), 0.8 * size, ink.fg)
    elif text.strip():
        yield Text(at, with_minus(text), size, ink.fg, ink.bold)


def with_minus(text: str) -> str:
    """A hyphen is too short to be seen from the back of a hall."""
    return re.sub(r"-(?=[\d.∞]|inf)", "−", text)
