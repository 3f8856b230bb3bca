"""The lines of a map or a table, and the rows of cells that they become."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from rl_core.errors import InputError
from rl_core.worlds.files.legends import Meanings
from rl_core.worlds.marks import MAX_SIDE

MAX_LINES = 10_000
MAX_ROWS = MAX_SIDE + 3
"""Room for a size and labels. The map itself is measured later."""
_COMMENT = re.compile(r'\s*"?(#\s|//|```)')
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


def check_extent(count: int, what: str) -> None:
    """Refuse at once what is far too large, before any work on its cells."""
    if count > MAX_ROWS:
        raise InputError(f"{count:,} {what} is past the limit of {MAX_SIDE}x{MAX_SIDE} cells")


def cells_in(rows: Iterable[Row]) -> set[str]:
    return set().union(*(row.cells for row in rows))


def is_rectangle(rows: Iterable[Row]) -> bool:
    return len({len(row.cells) for row in rows}) <= 1


def gap_error(line: int) -> InputError:
    return InputError(f"line {line}: an empty row could be floor or a gap; fill it or delete it")
