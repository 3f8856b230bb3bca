"""The few bytes that turn one canvas into the next.

Changing colour takes more bytes than moving the cursor, so all that has one ink is sent together.
"""

import re
from collections import defaultdict
from functools import cache
from itertools import groupby
from operator import ne, or_

from tui.render.canvas import Canvas
from tui.render.theme import Colour, Ink, rich_colour

_STRETCH = re.compile(rb"\x01(?:\x00{0,4}\x01)*")
"""Changed cells, with gaps of up to four: rewriting those is shorter than moving the cursor."""

Run = tuple[int, int, list[str]]
"""A row, a column, and what stands in the columns from there on."""


def difference(old: Canvas | None, new: Canvas) -> str:
    if old is not None and (old.width, old.height) != (new.width, new.height):
        old = None
    parts: list[str] = []
    pen, row, column = Ink(), -1, -1
    runs = _changed_runs(old, new)
    for ink in sorted(runs, key=lambda ink: f"{ink.bg} {ink.fg}"):
        parts.append(_switch(pen, ink))
        pen = ink
        for y, x, cells in runs[ink]:
            if y != row or x < column:
                parts.append(f"\x1b[{y + 1};{x + 1}H")
            elif x > column:
                parts.append(f"\x1b[{x - column}C")
            parts += cells
            row, column = y, x + len(cells)
    return f"\x1b[m{''.join(parts)}\x1b[m" if parts else ""


def _changed_runs(old: Canvas | None, new: Canvas) -> dict[Ink, list[Run]]:
    runs = defaultdict(list)
    for y, (characters, inks) in enumerate(zip(new.characters, new.inks, strict=True)):
        changed = _changed(old, new, y)
        for stretch in _STRETCH.finditer(changed):
            x, end = stretch.span()
            for ink, alike in groupby(inks[x:end]):
                start, x = x, x + len(list(alike))
                if 1 in changed[start:x]:
                    runs[ink].append((y, start, characters[start:x]))
    return runs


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
    return f"\x1b[{';'.join(codes)}m" if codes else ""


def _code(colour: Colour, foreground: bool) -> str:
    return ";".join(rich_colour("default" if colour is None else colour).get_ansi_codes(foreground))
