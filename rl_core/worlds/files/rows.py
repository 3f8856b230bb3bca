"""A map or a table as rows of cells, be it typed, saved by a spreadsheet or pasted from code."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from string import ascii_uppercase
from typing import NamedTuple

from rl_core.errors import InputError, quoted
from rl_core.worlds.files.legends import Meanings
from rl_core.worlds.files.text import MAX_BYTES, Source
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


# A spreadsheet's rows: cells between tabs, semicolons or commas, where a cell may be empty.

_TWO_WORDS = re.compile(r"\S\s+\S")


def is_sheet(path: Source) -> bool:
    return Path(path).suffix.lower() in (".csv", ".tsv")


def sheet_rows(lines: list[Line]) -> list[Row]:
    """Empty cells are kept, and so are blank lines, which are rows with no cells."""
    if lines and re.fullmatch(r"sep=.\s*", lines[0].text):
        lines = lines[1:]
    texts = [text for _, text in lines]
    reader = csv.reader(texts, delimiter=_delimiter(texts), skipinitialspace=True)
    rows = []
    try:
        for written in reader:
            # A spreadsheet marks text that looks like a formula with an apostrophe.
            cells = [cell.strip().lstrip("'") for cell in written]
            rows.append(Row(lines[reader.line_num - 1].number, [] if cells == [""] else cells))
    except csv.Error as error:
        raise InputError(f"line {lines[reader.line_num - 1].number}: {error}") from None
    return rows


def without_blank_lines(rows: list[Row]) -> list[Row]:
    kept = [row for row in rows if row.cells]
    if kept and all(len(row.cells) == 1 for row in kept):
        # In a single column, an empty cell is saved as a blank line.
        inside = [row for row in rows if kept[0].line <= row.line <= kept[-1].line]
        return [Row(row.line, row.cells or [""]) for row in inside]
    return kept


def looks_like_a_sheet(lines: list[Line]) -> bool:
    """Whether the text has tabs, semicolons or commas between its cells, and not spaces."""
    texts = [text for _, text in lines if text.strip()]
    delimiter = _delimiter(texts)
    if delimiter != "\t" and 2 * sum(delimiter in text for text in texts) <= len(texts):
        return False
    cells = {cell for text in texts for cell in text.split(delimiter)}
    return not any(_TWO_WORDS.search(cell.strip()) for cell in cells)


def _delimiter(texts: list[str]) -> str:
    return next((d for d in "\t;" if any(d in text for text in texts)), ",")


# A map pasted from a program: a list of strings, or a list of lists. It is never run.

_OPENING = re.compile(r"\s*(\w+\s*=\s*)?([\w.]+\(\s*)?(?=\[)")
_NUMPY_SCALAR = re.compile(r"np\.\w+\(([^()\[]+)\)")
_TOKEN = re.compile(r"""\n|[][]|"[^"\n]*"|'[^'\n]*'|#[ ]+\w\w.*|[^][\s,]+""")


def looks_like_a_list(lines: list[Line]) -> bool:
    return bool(_OPENING.match(next((text for _, text in lines if text.strip()), "")))


def list_rows(lines: list[Line], is_a_map: bool = False) -> list[Row]:
    """A row for each innermost list, or, where there is only one, for each of its strings."""
    lists = _innermost_lists(lines, is_a_map)
    if len(lists) == 1 and all(item.text[0] in "\"'" and len(item.text) > 4 for item in lists[0]):
        return [Row(item.number, [_unquoted(item)]) for item in lists[0]]
    return [Row(items[0].number, [_unquoted(item).strip() for item in items]) for items in lists]


def _unquoted(item: Line) -> str:
    return item.text[1:-1] if item.text[0] in "\"'" else item.text


def _innermost_lists(lines: list[Line], is_a_map: bool) -> list[list[Line]]:
    text = "\n".join(_NUMPY_SCALAR.sub(r"\1", text) for _, text in lines)
    start = text.index("[")
    at, lists = text.count("\n", 0, start), []
    items: list[Line] | None = None
    for count, token in enumerate(found[0] for found in _TOKEN.finditer(text, start)):
        if is_a_map and count > 2 * MAX_ROWS**2:  # room for brackets, and a line for each item
            raise InputError(f"the list is past the limit of {MAX_SIDE}x{MAX_SIDE} cells")
        if token == "\n":
            at += 1
        elif token.startswith("# ") or (items is None and token in (")", ";", ");")):
            continue
        elif token == "[" and not items:
            items = []
        elif token == "]":
            lists += [items] if items else []
            items = None
        elif items is None or token == "[":
            raise InputError(f"line {lines[at].number}: {quoted(token)} is not part of a row")
        else:
            items.append(Line(lines[at].number, token))
    if items is not None:
        raise InputError(f"line {lines[at].number}: a list is not closed with ]")
    return lists
