"""The lines of a map or a table, the rows of cells that they become, and their labels."""

import re
from collections.abc import Iterable, Sequence
from string import ascii_uppercase
from typing import NamedTuple

from rl_core.errors import InputError
from rl_core.worlds.files.legends import Meanings
from rl_core.worlds.files.text import MAX_BYTES
from rl_core.worlds.grid import MAX_SIDE

MAX_LINES = 10_000
MAX_TITLES = 5
"""The lines that may stand above a table, and are passed over."""
MAX_ROWS = MAX_SIDE + 3
"""Room for a size and labels. The map itself is measured later."""
_COMMENT = re.compile(r'\s*"?(#\s|//|```)')
_FILLED = re.compile(r'[^\s,;"]')
_WORD = re.compile(r"[^\W\d_]{3,}")


class Line(NamedTuple):
    number: int
    text: str


class Row(NamedTuple):
    line: int
    cells: list[str]
    packed: bool = False
    """Whether it was typed with nothing between its cells."""


def content_lines(text: str, meanings: Meanings, first_line: int = 1) -> list[Line]:
    """All but the comments. Empty rows at the end are kept only as far as a map could reach."""
    count = text.rstrip(" \t\n,;").count("\n") + 1
    if count > MAX_LINES:
        raise InputError(f"{count:,} lines is past the limit of {MAX_LINES:,}")
    kept = count + MAX_ROWS
    lines = enumerate(text.split("\n", kept)[:kept], first_line)
    return [Line(number, line) for number, line in lines if not is_comment(line, meanings)]


def filled_lines(lines: Iterable[Line]) -> list[Line]:
    """Those that are neither blank nor a sheet's empty rows."""
    return [line for line in lines if _FILLED.search(line.text)]


def is_comment(line: str, meanings: Meanings) -> bool:
    """A row can start with `# ` too, so a comment has a word that is not marks, and no floor."""
    opening = _COMMENT.match(line)
    if not opening or not opening[1].startswith("#"):
        return bool(opening)
    rest = line[opening.end() :]
    if rest.rstrip().endswith("#") or {".", "_", "#"} & set(rest.split()):
        return False
    return any(is_prose(word, meanings) for word in set(_WORD.findall(rest)))


def is_prose(word: str, meanings: Meanings) -> bool:
    letters = {letter for letter in set(word.upper()) if letter.isalpha()}
    strange = [letter for letter in letters if meanings.of(letter) is None]
    return len(letters) > 2 and len(strange) > 1 and meanings.of(word) is None


def check_extent(lines: list[Line]) -> None:
    """Refuse at once what is far too large. Short rows may be padded to the longest."""
    lengths = [len(text) for _, text in lines if text]
    rows, longest = len(filled_lines(lines)), max(lengths, default=0)
    if rows > MAX_ROWS or len(lengths) * longest > 2 * MAX_BYTES:
        raise InputError(
            f"{rows:,} rows of up to {longest:,} characters is past the limit of "
            f"{MAX_SIDE}x{MAX_SIDE} cells"
        )


def cells_in(rows: Iterable[Row]) -> set[str]:
    return set().union(*(row.cells for row in rows))


def filled_columns(rows: Iterable[Row]) -> list[int]:
    return sorted({x for row in rows for x, cell in enumerate(row.cells) if cell})


def is_rectangle(rows: Iterable[Row]) -> bool:
    return len({len(row.cells) for row in rows}) <= 1


# Numbers or letters that label the rows and columns of a map or a table.


def counts_off(cells: Sequence[str]) -> bool:
    """Whether these are 0 1 2, 1 2 3 or A B C, forwards or backwards."""
    words, size = [cell.upper() for cell in cells], len(cells)
    series = [[str(n) for n in range(first, first + size)] for first in (0, 1)]
    return any(labels in (words, words[::-1]) for labels in [*series, list(ascii_uppercase[:size])])


def without_labels(rows: list[Row]) -> list[Row]:
    """Drop the labels, but only if both rows and columns have them and their corner is empty."""
    if len(rows) < 3:
        return rows
    for heading, body in ((rows[0], rows[1:]), (rows[-1], rows[:-1])):
        columns = heading.cells[1:] if heading.cells[:1] == [""] else heading.cells
        if (
            len(columns) > 1
            and all(len(row.cells) == len(columns) + 1 and not row.packed for row in body)
            and counts_off(columns)
            and counts_off([row.cells[0] for row in body])
        ):
            return [Row(row.line, row.cells[1:]) for row in body]
    return rows
