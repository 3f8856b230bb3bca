"""Rows with one character a cell, and among them drawings, where a space is floor."""

import re

from rl_core.errors import InputError
from rl_core.worlds.files.legends import Meanings
from rl_core.worlds.files.lines import Line, Row, cells_in, check_extent, gap_error, is_rectangle
from rl_core.worlds.marks import WALL


def packed_row(line: Line, meanings: Meanings) -> Row:
    """One character a cell, though a digit may have a sign."""
    signs = "" if meanings.explains("+") or meanings.explains("-") else r"[+\-−–—‐‑]\d|"
    cells = re.findall(f"(?i:START)|{signs}.", line.text)
    check_extent(len(cells), "columns")
    return Row(line.number, cells, packed=True)


def looks_like_a_drawing(lines: list[Line], words: list[Row], meanings: Meanings) -> bool:
    """`words` are the rows as they would be if spaces only parted cells."""
    texts = [text.rstrip() for _, text in lines if text.strip()]
    runs = [word for word in cells_in(words) if len(word) > 1 and meanings.of(word) is None]
    if len(texts) < 2 or not any(" " in text for text in texts):
        return False
    packed = [text for text in texts if len(text.split()) == 1]
    is_staggered = len({len(text) - len(text.lstrip()) for text in packed}) > 1
    if is_rectangle(words) and not (runs or is_staggered):
        return False
    if any(map(meanings.is_written_floor, set().union(*texts))):
        # Here spaces only part the cells, unless they even out the rows or walls frame the map.
        is_even = bool(packed) and len(set(map(len, texts))) == 1 and not is_rectangle(words)
        return is_even or (_is_solid(texts[0].strip(), meanings) and _has_sides(texts, meanings))
    runs += [text.strip() for text in packed if is_staggered or len(text.strip()) > 2]
    return any(_has_walls(run, meanings) for run in runs) or _has_sides(texts, meanings)


def drawing_rows(lines: list[Line], meanings: Meanings) -> list[Row]:
    drawn = [Line(number, text.rstrip()) for number, text in lines if text.strip()]
    texts = [text for _, text in drawn]
    margin = min(len(text) - len(text.lstrip()) for text in texts)
    if margin and not _is_solid("".join(text[margin] for text in texts), meanings):
        raise InputError(
            "every row starts with a space, which could be floor or a margin; "
            "delete the margin, or write all floor as ."
        )
    framed = all(_is_solid(text.strip(), meanings) for text in (texts[0], texts[-1]))
    if not (framed or _has_sides(texts, meanings)):
        drawn = _with_blank_floor(lines, drawn)
    drawn = [Line(number, text[margin:]) for number, text in drawn]
    if not any(text[1::2].strip() for _, text in drawn):
        # Typed with a space between cells, as well as for floor.
        drawn = [Line(number, text[::2]) for number, text in drawn]
    return [packed_row(line, meanings) for line in drawn]


def _with_blank_floor(lines: list[Line], drawn: list[Line]) -> list[Line]:
    """With no frame, floor reaches the edge, where an editor may have trimmed its spaces."""
    lengths = {len(text) for _, text in lines if text}
    width = min(lengths) if len(lengths) == 1 else max(len(text) for _, text in drawn)
    rows = []
    for number, text in lines:
        if text.strip() or len(text) >= width:
            rows.append(Line(number, text.ljust(width)[:width]))
        elif drawn[0].number < number < drawn[-1].number:
            raise gap_error(number)
    return rows


def _is_solid(text: str, meanings: Meanings) -> bool:
    """All wall, or marks that a legend may yet call wall."""
    return all(meanings.of(character) in (WALL, None) for character in set(text))


def _has_sides(texts: list[str], meanings: Meanings) -> bool:
    ends = "".join(text.lstrip()[0] + text[-1] for text in texts)
    return len(texts) > 2 and len(set(map(len, texts))) == 1 and _is_solid(ends, meanings)


def _has_walls(run: str, meanings: Meanings) -> bool:
    """A letter counts only three times running, so that a word is not taken for a wall."""
    return any(
        _is_solid(character, meanings) and (not character.isalpha() or character * 3 in run)
        for character in set(run) - set("+-,")
    )
