"""The fewest bytes that turn one canvas into the next."""

from functools import cache

from tui.draw.canvas import Canvas
from tui.draw.theme import Colour, Ink, rich_colour

MAX_REWRITTEN = 4
"""Rewriting a gap of up to this many cells is shorter than moving the cursor over it."""


def difference(old: Canvas | None, new: Canvas) -> str:
    if old is not None and (old.width, old.height) != (new.width, new.height):
        old = None
    parts: list[str] = []
    pen = Ink()
    for y, (characters, inks) in enumerate(zip(new.characters, new.inks, strict=True)):
        changed = _changed(old, new, y)
        at = -MAX_REWRITTEN - 1
        for x in changed:
            if x - at > MAX_REWRITTEN:
                parts.append(f"\x1b[{y + 1};{x + 1}H" if at < 0 else f"\x1b[{x - at}C")
                at = x
            for column in range(at, x + 1):
                character, ink = characters[column], inks[column]
                # A space shows only its background.
                if ink != pen and (
                    character != " " or ink.bg != pen.bg or ink.reverse or pen.reverse
                ):
                    parts.append(_switch(pen, ink))
                    pen = ink
                parts.append(character)
            at = x + 1
    return f"\x1b[0m{''.join(parts)}\x1b[0m" if parts else ""


def _changed(old: Canvas | None, new: Canvas, y: int) -> range | list[int]:
    characters, inks = new.characters[y], new.inks[y]
    if old is None:
        return range(new.width)
    if characters == old.characters[y] and inks == old.inks[y]:
        return []
    if "" in characters or "" in old.characters[y]:
        return range(new.width)  # terminals disagree on how to overwrite half a wide character
    cells = zip(characters, old.characters[y], inks, old.inks[y], strict=True)
    return [x for x, (now, was, ink, old_ink) in enumerate(cells) if now != was or ink != old_ink]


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
