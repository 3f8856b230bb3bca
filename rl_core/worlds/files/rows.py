"""Finding the cells of a map, however it is laid out."""

import re

from rl_core.errors import InputError
from rl_core.worlds.files.drawings import drawing_rows, looks_like_a_drawing, packed_row
from rl_core.worlds.files.labels import without_labels
from rl_core.worlds.files.legends import Meanings
from rl_core.worlds.files.lines import (
    Line,
    Row,
    cells_in,
    check_extent,
    content_lines,
    is_rectangle,
)
from rl_core.worlds.files.lists import list_rows, looks_like_a_list
from rl_core.worlds.files.sheets import (
    looks_like_a_sheet,
    pasted_sheet_rows,
    sheet_rows,
    without_blank_lines,
    without_padding,
)

_SIZE = re.compile(r"(\d{1,3})(?:[\sx×,;]+(\d{1,3}))?([\s,;]*)")


def map_rows(text: str, meanings: Meanings, first_line: int = 1, sheet: bool = False) -> list[Row]:
    lines = content_lines(text, meanings, first_line)
    first = next((line for line in lines if line.text.strip()), Line(0, ""))
    if size := _SIZE.fullmatch(first.text.lstrip(" ")):
        rows = _rows([line for line in lines if line.number > first.number], meanings, sheet)
        if _is_size_of(rows, size):
            return rows
    return _rows(lines, meanings, sheet)


def _is_size_of(rows: list[Row], size: re.Match[str]) -> bool:
    """A line that gives the size of the rest is dropped, unless it could be a row as well."""
    sides = sorted((int(size[1]), int(size[2] or size[1])))
    if not rows or sides != sorted((len(rows), len(rows[0].cells))):
        return False
    ends_in_floor = size[3].strip(" ") and "" in cells_in(rows)
    fills_a_row = len(rows[0].cells) == (2 if size[2] else 1)
    return not (ends_in_floor or fills_a_row)


def _rows(lines: list[Line], meanings: Meanings, sheet: bool) -> list[Row]:
    if looks_like_a_list(lines):
        rows = list_rows(lines)
    elif sheet:
        rows = without_padding(without_blank_lines(sheet_rows(lines)), meanings)
    elif looks_like_a_sheet(lines):
        rows = pasted_sheet_rows(lines, meanings)
    else:
        return _typed_rows(lines, meanings)
    check_extent(len(rows), "rows")
    if all(len(row.cells) == 1 for row in rows) and not _is_one_column(rows, meanings):
        return _typed_rows([Line(row.line, row.cells[0]) for row in rows], meanings)
    return without_labels(rows)


def _typed_rows(lines: list[Line], meanings: Meanings) -> list[Row]:
    check_extent(sum(bool(text.strip()) for _, text in lines), "rows")
    words = [Row(number, text.split()) for number, text in lines if text.strip()]
    check_extent(max((len(row.cells) for row in words), default=0), "columns")
    if _is_one_column(words, meanings):
        return words
    rows = without_labels([_unpacked(row, meanings) for row in words])
    if looks_like_a_drawing(lines, rows, meanings):
        return drawing_rows(lines, meanings)
    _check_spaces_are_not_floor(lines, rows, meanings)
    return rows


def _unpacked(row: Row, meanings: Meanings) -> Row:
    return packed_row(Line(row.line, row.cells[0]), meanings) if len(row.cells) == 1 else row


def _is_one_column(rows: list[Row], meanings: Meanings) -> bool:
    """As against packed rows. A column of nothing but numbers would have no floor."""
    words = cells_in(rows)
    if all(word.isdigit() and word not in meanings.legend for word in words):
        return all(len(word) == 1 for word in words) and all(len(row.cells) == 1 for row in rows)
    return all(len(row.cells) == 1 for row in rows) and None not in map(meanings.of, words)


def _check_spaces_are_not_floor(lines: list[Line], rows: list[Row], meanings: Meanings) -> None:
    """Each row of a sparse drawing can hold as many marks as the next, by chance."""
    cells = cells_in(rows)
    if not is_rectangle(rows) or any(len(c) > 1 or meanings.is_written_floor(c) for c in cells):
        return
    spaced = {row.line for row in rows if not row.packed}
    shapes = {re.sub(r"\S", "x", text.rstrip()) for number, text in lines if number in spaced}
    if len(shapes) > 1 and any("x   x" in shape or shape.startswith("  ") for shape in shapes):
        raise InputError(
            "the columns do not line up, so spaces could be floor or only part the cells; "
            "write floor as ., or line them up"
        )
