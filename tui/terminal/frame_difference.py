"""The fewest bytes that turn one canvas into the next."""

import re
from functools import cache
from operator import ne, or_

from tui.render.canvas import Canvas
from tui.render.theme import Colour, Ink, rich_colour

_STRETCH = re.compile(rb"\x01(?:\x00{0,4}\x01)*")
"""A run of changed cells. Rewriting a gap of up to four is shorter than moving the cursor."""


def difference(old: Canvas | None, new: Canvas) -> str:
    if old is not None and (old.width, old.height) != (new.width, new.height):
        old = None
    parts: list[str] = []
    pen = Ink()
    for y, (characters, inks) in enumerate(zip(new.characters, new.inks, strict=True)):
        at = 0
        for stretch in _STRETCH.finditer(_changed(old, new, y)):
            x, end = stretch.span()
            parts.append(f"\x1b[{x - at}C" if at else f"\x1b[{y + 1};{x + 1}H")
            for character, ink in zip(characters[x:end], inks[x:end], strict=True):
                # A space shows only its background.
                if ink != pen and (
                    character != " " or ink.bg != pen.bg or ink.reverse or pen.reverse
                ):
                    parts.append(_switch(pen, ink))
                    pen = ink
                parts.append(character)
            at = end
    return f"\x1b[0m{''.join(parts)}\x1b[0m" if parts else ""


def _changed(old: Canvas | None, new: Canvas, y: int) -> bytes:
    """A byte for each cell of row `y`, 1 if it must be redrawn. Empty if the row is unchanged."""
    characters, inks = new.characters[y], new.inks[y]
    if old and characters == old.characters[y] and inks == old.inks[y]:
        return b""
    # Terminals disagree on how to overwrite half a wide character.
    if old is None or "" in characters or "" in old.characters[y]:
        return b"\x01" * new.width
    return bytes(map(or_, map(ne, characters, old.characters[y]), map(ne, inks, old.inks[y])))


@cache
def _switch(old: Ink, new: Ink) -> str:
    codes = []
    if new.bold != old.bold:
        codes.append("1" if new.bold else "22")
    if new.reverse != old.reverse:
        codes.append("7" if new.reverse else "27")
    if new.fg != old.fg:
        codes.append(_code(new.fg, foreground=True))
    if new.bg != old.bg:
        codes.append(_code(new.bg, foreground=False))
    return f"\x1b[{';'.join(codes)}m"


def _code(colour: Colour, foreground: bool) -> str:
    return ";".join(rich_colour("default" if colour is None else colour).get_ansi_codes(foreground))
