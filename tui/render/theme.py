"""Colours for each kind of terminal. A number, sign or glyph always carries the meaning too."""

from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from rich.color import Color, blend_rgb
from rich.style import Style

# What a screen can show. `terminal/detection.py` finds that out.

TRUECOLOR = 1 << 24


class Abilities(NamedTuple):
    colours: int = 256
    """0, 16, 256 or TRUECOLOR."""
    ascii: bool = False


# The themes.

Colour = int | str | None
"""An index into the terminal's palette, "#rrggbb", or the terminal's own."""
COOL = (17, 18, 20, 25, 27, 32, 38, 44, 117)
WARM = (53, 53, 89, 95, 131, 137, 173, 215, 222)
"""Two colour ramps from dark to bright, matched in brightness at each step."""
STEPS = 2 * len(COOL) - 1
"""The steps in a ramp: each colour, and a blend between neighbours that only truecolor shows."""
BRIGHT = 0.55
"""On a colour of more luminance than this, a line has to be dark."""


class Ink(NamedTuple):
    fg: Colour = None
    bg: Colour = None
    bold: bool = False
    reverse: bool = False

    @cache  # noqa: B019  (there are few inks, and a frame asks for each of its cells)
    def strong(self) -> "Ink":
        # With 16 colours, bold black is often drawn as grey.
        return Ink(self.fg, self.bg, self.fg != 0, self.reverse)

    def inverted(self) -> "Ink":
        if self.bg is None:
            return Ink(bold=True, reverse=True)
        return Ink(self.bg, self.fg).strong()


class Pen(NamedTuple):
    """A foreground colour for drawing over any cell, which keeps the cell's background."""

    on_dark: Colour = None
    on_bright: Colour = None

    @cache  # noqa: B019
    def over(self, under: Ink) -> Ink:
        is_bright = under.bg is not None and luminance(under.bg) > BRIGHT
        return Ink(self.on_bright if is_bright else self.on_dark, under.bg).strong()


PLAIN, BOLD, NO_PEN = Ink(), Ink(bold=True), Pen()
REVERSED, MARKED = Ink(reverse=True), Ink(bold=True, reverse=True)


@dataclass(frozen=True, eq=False)
class Theme:
    """The ink for each part of the screen. The defaults are for a terminal with no colours."""

    ascii: bool
    colours: int = 0
    text: Ink = PLAIN
    dim: Ink = PLAIN
    accent: Ink = BOLD
    warning: Ink = BOLD
    selected: Ink = MARKED
    cursor: Ink = MARKED
    agent: Ink = MARKED
    slipped: Ink = MARKED
    """The agent, just after a slip."""
    written: Ink = MARKED
    also_written: Ink = BOLD
    read: Ink = REVERSED
    written_term: Ink = MARKED
    read_term: Ink = BOLD
    """Those five mark an update's cells on the grid, and their terms in its equation."""
    wall: Ink = PLAIN
    empty: tuple[Ink, Ink] = (PLAIN, PLAIN)
    """Cells with no estimate yet, chequered where no gaps part them."""
    optimistic: Ink = PLAIN
    goal: Ink = BOLD
    prize: Ink = BOLD
    """An exit that pays less than the goal."""
    hazard: Ink = BOLD
    cool: tuple[Ink, ...] = (PLAIN,) * STEPS
    warm: tuple[Ink, ...] = cool
    route: Pen = NO_PEN
    path: Pen = NO_PEN
    slip: Pen = NO_PEN
    series: tuple[Ink, ...] = (PLAIN,) * 4
    area: Ink = PLAIN
    band: Colour = None
    """The background of the shaded band around a curve."""

    @property
    def name_band(self) -> Ink:
        """Behind a state's name, across the top of its box. With no colours, it is all the box."""
        return Ink(self.empty[0].fg, self.wall.bg).strong() if self.colours else MARKED

    @property
    def blocks(self) -> bool:
        """Whether half blocks can be drawn in a cell's colour."""
        return self.colours > 0 and not self.ascii


@cache
def rich_colour(colour: int | str) -> Color:
    return Color.from_ansi(colour) if isinstance(colour, int) else Color.parse(colour)


@cache
def rich_style(ink: Ink) -> Style:
    fg, bg = (None if colour is None else rich_colour(colour) for colour in ink[:2])
    return Style(color=fg, bgcolor=bg, bold=ink.bold or None, reverse=ink.reverse or None)


@cache
def luminance(colour: int | str) -> float:
    """Relative luminance, as WCAG 2 defines it."""
    rgb = rich_colour(colour).get_truecolor().normalized
    r, g, b = (c / 12.92 if c < 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in rgb)
    return 0.2126 * r + 0.7152 * g + 0.0722 * b


def _legible_on(background: int | str) -> Ink:
    """Black or white, whichever has the greater contrast."""
    return Ink(16 if luminance(background) > 0.179 else 231, background)


def _ramp(colours: tuple[int, ...], abilities: Abilities) -> tuple[Ink, ...]:
    steps: list[int | str] = [colours[0]]
    for darker, brighter in pairwise(colours):
        blend = blend_rgb(*(rich_colour(c).get_truecolor() for c in (darker, brighter))).hex  # type: ignore[arg-type]
        steps += [blend if abilities.colours > 256 else brighter, brighter]
    return tuple(map(_legible_on, steps))


@cache
def theme_for(abilities: Abilities, light: bool) -> Theme:
    if abilities.colours == 0:
        return Theme(abilities.ascii)
    return (_in_16_colours if abilities.colours == 16 else _in_256_colours)(abilities, light)


def _in_16_colours(abilities: Abilities, light: bool) -> Theme:
    """Only the eight plain backgrounds: the Linux console has no bright ones."""
    paper, pen = (7, 0) if light else (0, 7)
    text, blue, cyan, white = Ink(pen, paper), Ink(15, 4), Ink(0, 6), Ink(0, 7)
    return Theme(
        abilities.ascii,
        abilities.colours,
        text=text,
        dim=text,
        accent=Ink(4 if light else 14, paper),
        warning=Ink(1 if light else 11, paper),
        selected=Ink(paper, pen),
        cursor=Ink(paper, pen),
        agent=Ink(paper, pen),
        slipped=Ink(15, 1),
        written=Ink(0, 3),
        also_written=Ink(11, 0),
        read=Ink(13, 0, True),
        written_term=Ink(0, 3) if light else Ink(11, 0),
        read_term=Ink(13, 0),
        wall=text,
        empty=(text, text),
        optimistic=white,
        goal=Ink(0, 2),
        prize=Ink(0, 2),
        hazard=Ink(15, 1),
        cool=(blue,) * 9 + (cyan,) * (STEPS - 9),
        warm=(Ink(15, 5),) * STEPS,
        route=Pen(10, 0),
        path=Pen(15, 0),
        slip=Pen(9, 1),
        area=Ink(6, paper),
        series=tuple(Ink(c, paper) for c in ((4, 1, 5, 0) if light else (14, 11, 13, 15))),
    )


def _in_256_colours(abilities: Abilities, light: bool) -> Theme:
    paper = 231 if light else 233
    selected = Ink(231, 236, True) if light else Ink(16, 255, True)
    return Theme(
        abilities.ascii,
        abilities.colours,
        text=Ink(234 if light else 253, paper),
        dim=Ink(241 if light else 246, paper),
        accent=Ink(25 if light else 117, paper),
        warning=Ink(124 if light else 221, paper),
        selected=selected,
        cursor=selected,
        agent=Ink(231, 16, True) if light else Ink(16, 231, True),
        slipped=Ink(16, 209, True),
        written=Ink(16, 226, True),
        also_written=Ink(16, 230),
        read=Ink(16, 213, True),
        written_term=Ink(16, 226) if light else Ink(226, paper, True),
        read_term=Ink(16, 213) if light else Ink(213, paper, True),
        wall=Ink(252, 255) if light else Ink(236, 234),
        empty=(Ink(238, 251), Ink(238, 252)) if light else (Ink(253, 240), Ink(253, 239)),
        optimistic=Ink(16, 183),
        goal=Ink(16, 83),
        prize=Ink(16, 71),
        hazard=Ink(231, 160),
        cool=_ramp(COOL, abilities),
        warm=_ramp(WARM, abilities),
        route=Pen(118, 22),
        path=Pen(231, 16),
        slip=Pen(209, 160),
        series=tuple(Ink(c, paper) for c in ((26, 130, 28, 127) if light else (81, 214, 120, 213))),
        area=Ink(74 if light else 31, paper),
        band=254 if light else 236,
    )
