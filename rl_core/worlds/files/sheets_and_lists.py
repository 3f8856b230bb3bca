"""Maps and tables from other programs: a spreadsheet's rows, or a list pasted from code."""

import csv
import re
from itertools import islice
from pathlib import Path

from rl_core.errors import InputError, quoted
from rl_core.worlds.files.legends import Meanings
from rl_core.worlds.files.map_rows import (
    MAX_ROWS,
    Line,
    Row,
    cells_in,
    check_extent,
    gap_error,
    is_rectangle,
    without_labels,
)
from rl_core.worlds.files.text import Source

# A spreadsheet's rows: cells between tabs, semicolons or commas, where a cell may be empty.

_TWO_WORDS = re.compile(r"\S\s+\S")


def is_sheet(path: Source) -> bool:
    return Path(path).suffix.lower() in (".csv", ".tsv")


def sheet_rows(lines: list[Line], most: int = MAX_ROWS) -> list[Row]:
    """Empty cells are kept, and so are blank lines, which are rows with no cells."""
    if lines and re.fullmatch(r"sep=.\s*", lines[0].text):
        lines = lines[1:]
    check_extent(sum(bool(text.strip(' \t,;"')) for _, text in lines), "rows", most)
    delimiter = next((d for d in "\t;" if any(d in text for _, text in lines)), ",")
    reader = csv.reader((text for _, text in lines), delimiter=delimiter, skipinitialspace=True)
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
    if any("\t" in text for text in texts):
        delimiter = "\t"
    else:
        delimiter = ";" if any(";" in text for text in texts) else ","
        if 2 * sum(delimiter in text for text in texts) <= len(texts):
            return False
    cells = {cell for text in texts for cell in text.split(delimiter)}
    return not any(_TWO_WORDS.search(cell.strip()) for cell in cells)


def filled_columns(rows: list[Row]) -> list[int]:
    return sorted({x for row in rows for x, cell in enumerate(row.cells) if cell})


def pasted_sheet_rows(lines: list[Line], meanings: Meanings) -> list[Row]:
    """A sheet in a text file, where tabs may only be spacing, or have been trimmed."""
    written = sheet_rows(lines)
    rows, columns = without_blank_lines(written), filled_columns(written)
    if not any("\t" in text for _, text in lines):
        return without_padding(rows, meanings)
    words = [Row(row.line, [cell for cell in row.cells if cell]) for row in rows if any(row.cells)]
    cells = cells_in(words)
    has_floor = any(meanings.is_written_floor(cell) for cell in cells)
    is_packed = any(len(cell) > 1 and meanings.of(cell) is None for cell in cells)
    is_even = is_rectangle(rows)
    if len(columns) <= 1:  # the tabs only indent it
        return words
    if is_rectangle(words) and (has_floor or is_packed):
        if not is_even:
            return words
        if len(words[0].cells) == len(columns):
            return without_padding([_only(row, columns) for row in rows], meanings)
    if is_even or (has_floor and not any("" in row.cells[:-1] for row in rows)):
        return without_padding(rows, meanings)
    check_extent(columns[-1] + 1, "columns")
    check_extent(len(rows), "rows")
    for row in written:
        if not row.cells and rows[0].line < row.line < rows[-1].line:
            raise gap_error(row.line)
    return [Row(row.line, (row.cells + [""] * columns[-1])[: columns[-1] + 1]) for row in rows]


def _only(row: Row, columns: list[int]) -> Row:
    return Row(row.line, [row.cells[x] for x in columns])


def without_padding(rows: list[Row], meanings: Meanings) -> list[Row]:
    """Where a sheet writes out all its floor, empty rows and columns around it are padding."""
    if not any(map(meanings.is_written_floor, cells_in(rows))):
        return rows
    used, columns = [row for row in rows if any(row.cells)], filled_columns(rows)
    block = [Row(row.line, row.cells[columns[0] : columns[-1] + 1]) for row in used]
    if "" in cells_in(without_labels(block)):
        return rows
    for row in rows:
        if not any(row.cells) and used[0].line < row.line < used[-1].line:
            raise gap_error(row.line)
    return block


# A map pasted from a program: a list of strings, or a list of lists. It is never run.

_OPENING = re.compile(r"\s*(\w+\s*=\s*)?([\w.]+\(\s*)?(?=\[)")
_TOKEN = re.compile(r"""\n|[][]|"[^"\n]*"|'[^'\n]*'|#[ ]+\w\w.*|[^][\s,]+""")
_MAX_TOKENS = MAX_ROWS * MAX_ROWS * 3


def looks_like_a_list(lines: list[Line]) -> bool:
    return bool(_OPENING.match(next((text for _, text in lines if text.strip()), "")))


def list_rows(lines: list[Line], most: int = MAX_ROWS) -> list[Row]:
    """A row for each innermost list, or, where there is only one, for each of its strings."""
    lists = _innermost_lists(lines)
    check_extent(len(lists), "rows", most)
    if len(lists) == 1 and all(item.text[0] in "\"'" and len(item.text) > 4 for item in lists[0]):
        return [Row(item.number, [_unquoted(item)]) for item in lists[0]]
    return [Row(items[0].number, [_unquoted(item).strip() for item in items]) for items in lists]


def _unquoted(item: Line) -> str:
    return item.text[1:-1] if item.text[0] in "\"'" else item.text


def _innermost_lists(lines: list[Line]) -> list[list[Line]]:
    text = "\n".join(text for _, text in lines)
    start = text.index("[")
    at, lists = text.count("\n", 0, start), []
    items: list[Line] | None = None
    tokens = _TOKEN.finditer(text, start)
    for token in (match[0] for match in islice(tokens, _MAX_TOKENS)):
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
    if next(tokens, None):
        check_extent(_MAX_TOKENS, "items or more")
    if items is not None:
        raise InputError(f"line {lines[at].number}: a list is not closed with ]")
    return lists
