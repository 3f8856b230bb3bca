"""One curve of a chart, and the characters that it is drawn with."""

from dataclasses import dataclass

import numpy as np

from rl_core.arrays import Floats
from rl_core.experiments.curves import share_text
from rl_core.numbers import fixed
from tui.draw.canvas import Span
from tui.draw.theme import Ink, Theme


@dataclass(frozen=True)
class Series:
    name: str
    x: Floats
    y: Floats
    colour: int
    band: Floats | None = None
    """Its lower and upper edges."""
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
"""A stroke has a character for each sum of the sides by which lines leave a place."""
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
