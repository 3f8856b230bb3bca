"""Colours for each kind of terminal. A number, sign or glyph always carries the meaning too."""

from dataclasses import dataclass
from functools import cache
from typing import NamedTuple

from rich.color import Color, blend_rgb
from rich.color_triplet import ColorTriplet
from rich.style import Style

from tui.draw.abilities import Abilities

Colour = int | str | None
"""An index into the terminal's palette, "#rrggbb", or the terminal's own."""


class Ink(NamedTuple):
    fg: Colour = None
    bg: Colour = None
    bold: bool = False
    reverse: bool = False

    def strong(self) -> "Ink":
        # With 16 colours, bold black is often drawn as grey.
        return Ink(self.fg, self.bg, self.fg != 0, self.reverse)


@dataclass(frozen=True, eq=False)
class Theme:
    ascii: bool
    colours: int
    text: Ink
    dim: Ink
    accent: Ink
    warning: Ink
    selected: Ink
    agent: Ink
    cursor: Ink
    wrong: Ink
    wall: Ink
    empty: Ink
    optimistic: Ink
    """A cell that is still optimistic."""
    ramp: tuple[Ink, ...]
    """From most negative (orange) through zero to most positive (blue)."""
    series: tuple[Ink, ...]
    band: Colour
    """Behind the spread of a curve."""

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


def _luminance(rgb: ColorTriplet) -> float:
    r, g, b = (c / 12.92 if c < 0.04045 else ((c + 0.055) / 1.055) ** 2.4 for c in rgb.normalized)
    return 0.2126 * r + 0.7152 * g + 0.0722 * b


def _legible_on(background: int | str) -> Ink:
    """Black or white, whichever has the greater contrast by WCAG 2."""
    return Ink(
        16 if _luminance(rich_colour(background).get_truecolor()) > 0.179 else 231, background
    )


def _ramp(steps: tuple[int, ...], smooth: bool) -> tuple[Ink, ...]:
    """Chosen from the 256 palette. Truecolor adds a blend between each two steps."""
    backgrounds: list[int | str] = [steps[0]]
    for step in steps[1:]:
        if smooth:
            ends = (rich_colour(colour).get_truecolor() for colour in (backgrounds[-1], step))
            backgrounds.append(blend_rgb(*ends).hex)  # type: ignore[arg-type]
        backgrounds.append(step)
    return tuple(map(_legible_on, backgrounds))


@cache
def theme_for(abilities: Abilities, light: bool) -> Theme:
    plain, colours = abilities.ascii, abilities.colours
    if colours == 0:
        text, bold, marked = Ink(), Ink(bold=True), Ink(bold=True, reverse=True)
        inks = (text, text, bold, bold, marked, marked, marked, marked, text, text, text)
        return Theme(plain, 0, *inks, (text,) * 3, (text,) * 4, None)
    if colours == 16:
        # Only the eight plain backgrounds: the Linux console has no bright ones.
        background, pen = (7, 0) if light else (0, 7)
        text, middle = Ink(pen, background), Ink(15, 0) if light else Ink(0, 7)
        return Theme(
            plain,
            colours,
            text=text,
            dim=text,
            accent=Ink(4 if light else 14, background),
            warning=Ink(1 if light else 11, background),
            selected=Ink(background, pen),
            agent=Ink(0, 3),
            cursor=Ink(15, 5, True),
            wrong=Ink(15, 5, True),
            wall=text,
            empty=text,
            optimistic=Ink(15, 5),
            ramp=(Ink(15, 1), Ink(15, 1), middle, Ink(15, 4), Ink(0, 6)),
            series=tuple(Ink(c, background) for c in ((4, 1, 5, 0) if light else (14, 11, 13, 15))),
            band=None,
        )
    if light:
        background, steps = 231, (130, 166, 208, 215, 216, 223, 255, 195, 153, 117, 75, 33, 26)
    else:
        background, steps = 233, (215, 214, 208, 166, 130, 94, 238, 24, 25, 26, 33, 75, 117)
    return Theme(
        plain,
        colours,
        text=Ink(234 if light else 253, background),
        dim=Ink(241 if light else 246, background),
        accent=Ink(25 if light else 117, background),
        warning=Ink(124 if light else 221, background),
        selected=Ink(231, 236, True) if light else Ink(16, 255, True),
        agent=Ink(16, 226, True),
        cursor=Ink(16, 120, True),
        wrong=Ink(231, 126, True),
        wall=Ink(243, 248) if light else Ink(242, 236),
        empty=Ink(240, 253) if light else Ink(246, 235),
        optimistic=Ink(16, 183) if light else Ink(231, 60),
        ramp=_ramp(steps, smooth=colours > 256),
        series=tuple(
            Ink(c, background) for c in ((26, 130, 28, 127) if light else (81, 214, 120, 213))
        ),
        band=254 if light else 236,
    )
