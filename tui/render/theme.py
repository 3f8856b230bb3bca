"""Colours for each kind of terminal, and for paper. A number or sign always says the same."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

import numpy as np
from rich.color import Color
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
BLUES = (17, 19, 25, 32, 39, 81, 159)
RED_TO_BLUE = (52, 88, 95, 245, 110, 117, 195)
"""The ramps, each from dark to bright. The second is for differences, and is grey at 0."""
SHADES = 3
STEPS = SHADES * len(BLUES)
"""The steps in a ramp. Only truecolor has a shade for each."""
BRIGHT = 0.24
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
    ramp: tuple[Ink, ...] = (PLAIN,) * STEPS
    signed_ramp: tuple[Ink, ...] = ramp
    route: Pen = NO_PEN
    path: Pen = NO_PEN
    slip: Pen = NO_PEN
    series: tuple[Ink, ...] = (PLAIN,) * 4
    band: Colour = None
    """The background of the shaded band around a curve."""

    @property
    def name_band(self) -> Ink:
        """The band across the top of a state's box. With no colours, nothing else marks the box."""
        return MARKED if self.wall.bg is None else _legible_on(self.wall.bg).strong()

    @property
    def blocks(self) -> bool:
        """Whether half blocks can be drawn in a cell's colour."""
        return self.colours > 0 and not self.ascii


@cache
def rich_colour(colour: int | str) -> Color:
    return Color.from_ansi(colour) if isinstance(colour, int) else Color.parse(colour)


@cache
def hex_of(colour: Colour) -> str:
    """The colour as RRGGBB."""
    assert colour is not None
    return rich_colour(colour).get_truecolor().hex[1:].upper()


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


def _blended(*colours: int | str) -> list[str]:
    """A shade for each step, running evenly through these colours."""
    channels = np.array([rich_colour(colour).get_truecolor() for colour in colours]).T
    places = np.linspace(0, len(colours) - 1, STEPS)
    shades = np.array([np.interp(places, range(len(colours)), each) for each in channels])
    return [f"#{bytes(rgb).hex()}" for rgb in shades.T.round().astype(int).tolist()]


def _ramp(colours: tuple[int, ...], abilities: Abilities) -> tuple[Ink, ...]:
    steps = _blended(*colours) if abilities.colours > 256 else np.repeat(colours, SHADES).tolist()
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
        ramp=(blue,) * 11 + (cyan,) * 10,
        signed_ramp=(Ink(15, 5),) * 9 + (blue,) * 3 + (cyan,) * 9,
        route=Pen(10, 0),
        path=Pen(15, 0),
        slip=Pen(9, 1),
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
        ramp=_ramp(BLUES, abilities),
        signed_ramp=_ramp(RED_TO_BLUE, abilities),
        route=Pen(76, 22),
        path=Pen(231, 16),
        slip=Pen(209, 160),
        series=tuple(Ink(c, paper) for c in ((26, 130, 28, 127) if light else (81, 214, 120, 213))),
        band=254 if light else 236,
    )


@cache
def paper_theme(light: bool) -> Theme:
    """The theme of figures. Its fills are near the paper's shade, so one text colour suits all."""

    def either(on_white: str, on_black: str) -> str:
        return on_white if light else on_black

    paper, pen = either("#ffffff", "#14191f"), either("#17222e", "#f3f6f8")
    faint, rust = either("#485460", "#b4bfc9"), either("#8c2a1c", "#ffcdc2")
    blues = ("#f0f6f2", "#acd6d2", "#5b9fba") if light else ("#1b2630", "#1d4c5e", "#25778a")
    signed = (either("#d08a55", "#96562b"), either("#f6f4f0", "#262b31"), blues[-1])
    route, path = either("#14305a", "#ffe08f"), either("#77828c", "#c9d1d8")
    return Theme(
        ascii=False,
        colours=TRUECOLOR,
        text=Ink(pen, paper),
        dim=Ink(faint, paper),
        accent=Ink(faint, paper),
        selected=Ink(paper, pen),
        agent=Ink(paper, pen, True),
        slipped=Ink(paper, rust, True),
        written=Ink("#17222e", "#ffe97f", True),
        also_written=Ink("#17222e", "#fff7d1"),
        read=Ink("#17222e", "#efc1e6", True),
        wall=Ink(paper, either("#66717c", "#59636e")),
        empty=(Ink(faint, paper),) * 2,
        optimistic=Ink(pen, either("#ddd5ee", "#4b4266")),
        goal=Ink(pen, either("#f2c75c", "#86650f")),
        prize=Ink(pen, either("#f8e4ae", "#574719")),
        hazard=Ink(rust, either("#f0c6be", "#662c26")),
        ramp=tuple(Ink(pen, shade) for shade in _blended(*blues)),
        signed_ramp=tuple(Ink(pen, shade) for shade in _blended(*signed)),
        route=Pen(route, route),
        path=Pen(path, path),
        slip=Pen(rust, rust),
    )
