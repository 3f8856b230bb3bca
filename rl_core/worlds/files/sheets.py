"""A spreadsheet's rows: cells between tabs, semicolons or commas, where a cell may be empty."""

import csv
import re
from pathlib import Path

from rl_core.errors import InputError
from rl_core.worlds.files.labels import without_labels
from rl_core.worlds.files.legends import Meanings
from rl_core.worlds.files.lines import Line, Row, cells_in, check_extent, gap_error, is_rectangle
from rl_core.worlds.files.text import Source

_TWO_WORDS = re.compile(r"\S\s+\S")


def is_sheet(path: Source) -> bool:
    return Path(path).suffix.lower() in (".csv", ".tsv")


def sheet_rows(lines: list[Line]) -> list[Row]:
    """Empty cells are kept, and so are blank lines, which are rows with no cells."""
    if lines and re.fullmatch(r"sep=.\s*", lines[0].text):
        lines = lines[1:]
    check_extent(sum(bool(text.strip(' \t,;"')) for _, text in lines), "rows")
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
    """Whatever its file is called: it has separators, and no spaces that part cells."""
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
