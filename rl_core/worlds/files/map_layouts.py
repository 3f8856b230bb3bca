"""Finding the cells of a map, however it is laid out."""

import re

from rl_core.errors import InputError
from rl_core.worlds.files.legends import Meanings
from rl_core.worlds.files.rows import (
    Line,
    Row,
    cells_in,
    check_extent,
    content_lines,
    filled_columns,
    is_rectangle,
    list_rows,
    looks_like_a_list,
    looks_like_a_sheet,
    sheet_rows,
    without_blank_lines,
    without_labels,
)
from rl_core.worlds.grid import WALL

# Rows with one character a cell, and among them drawings, where a space is floor.


def _packed_row(line: Line, meanings: Meanings) -> Row:
    """One character a cell, though a digit may have a sign."""
    signs = "" if meanings.explains("+") or meanings.explains("-") else r"[+\-−–—‐‑]\d|"
    return Row(line.number, re.findall(f"(?i:START)|{signs}.", line.text), packed=True)


def _looks_like_a_drawing(lines: list[Line], words: list[Row], meanings: Meanings) -> bool:
    """Whether spaces are floor. `words` are the rows as read if spaces only separate cells."""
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


def _drawing_rows(lines: list[Line], meanings: Meanings) -> list[Row]:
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
    return [_packed_row(line, meanings) for line in drawn]


def _with_blank_floor(lines: list[Line], drawn: list[Line]) -> list[Line]:
    """With no frame, floor reaches the edge, where an editor may have trimmed its spaces."""
    lengths = {len(text) for _, text in lines if text}
    width = min(lengths) if len(lengths) == 1 else max(len(text) for _, text in drawn)
    rows = []
    for number, text in lines:
        if text.strip() or len(text) >= width:
            rows.append(Line(number, text.ljust(width)[:width]))
        elif drawn[0].number < number < drawn[-1].number:
            raise _gap_error(number)
    return rows


def _is_solid(text: str, meanings: Meanings) -> bool:
    """Whether every character is a wall, or an unknown mark that a legend may yet call wall."""
    return all(meanings.of(character) in (WALL, None) for character in set(text))


def _has_sides(texts: list[str], meanings: Meanings) -> bool:
    ends = "".join(text.lstrip()[0] + text[-1] for text in texts)
    return len(texts) > 2 and len(set(map(len, texts))) == 1 and _is_solid(ends, meanings)


def _has_walls(run: str, meanings: Meanings) -> bool:
    """Whether the text has a wall. A letter must come three times running, to rule out words."""
    return any(
        _is_solid(character, meanings) and (not character.isalpha() or character * 3 in run)
        for character in set(run) - set("+-,")
    )


# A sheet, where an empty cell is floor.


def _tabbed_rows(written: list[Row], meanings: Meanings) -> list[Row]:
    """A sheet in a text file, where tabs may only be spacing, or have been trimmed."""
    rows, columns = without_blank_lines(written), filled_columns(written)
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
            rows = [Row(row.line, [row.cells[x] for x in columns]) for row in rows]
    if is_even or (has_floor and not any("" in row.cells[:-1] for row in rows)):
        return _without_padding(rows, meanings)
    for row in written:
        if not row.cells and rows[0].line < row.line < rows[-1].line:
            raise _gap_error(row.line)
    return [Row(row.line, (row.cells + [""] * columns[-1])[: columns[-1] + 1]) for row in rows]


def _without_padding(rows: list[Row], meanings: Meanings) -> list[Row]:
    """Where a sheet writes out all its floor, empty rows and columns around it are padding."""
    if not any(map(meanings.is_written_floor, cells_in(rows))):
        return rows
    used, columns = [row for row in rows if any(row.cells)], filled_columns(rows)
    block = [Row(row.line, row.cells[columns[0] : columns[-1] + 1]) for row in used]
    if "" in cells_in(without_labels(block)):
        return rows
    for row in rows:
        if not any(row.cells) and used[0].line < row.line < used[-1].line:
            raise _gap_error(row.line)
    return block


def _gap_error(line: int) -> InputError:
    return InputError(f"line {line}: an empty row could be floor or a gap; fill it or delete it")


# Which layout a map has.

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
    """Whether the first line gives the size of these rows, and could not be a row itself."""
    sides = sorted((int(size[1]), int(size[2] or size[1])))
    if not rows or sides != sorted((len(rows), len(rows[0].cells))):
        return False
    ends_in_floor = size[3].strip(" ") and "" in cells_in(rows)
    width = len(rows[0].cells)
    is_like_a_row = (width == 2 and not rows[0].packed) if size[2] else width == 1
    return not (ends_in_floor or is_like_a_row)


def _rows(lines: list[Line], meanings: Meanings, sheet: bool) -> list[Row]:
    if looks_like_a_list(lines):
        rows = list_rows(lines, is_a_map=True)
    elif sheet or looks_like_a_sheet(lines):
        check_extent(lines)
        rows = sheet_rows(lines)
        if sheet or not any("\t" in text for _, text in lines):
            rows = _without_padding(without_blank_lines(rows), meanings)
        else:
            rows = _tabbed_rows(rows, meanings)
    else:
        return _typed_rows(lines, meanings)
    if all(len(row.cells) == 1 for row in rows) and not _is_one_column(rows, meanings):
        return _typed_rows([Line(row.line, row.cells[0]) for row in rows], meanings)
    return without_labels(rows)


def _typed_rows(lines: list[Line], meanings: Meanings) -> list[Row]:
    check_extent(lines)
    words = [Row(number, text.split()) for number, text in lines if text.strip()]
    if _is_one_column(words, meanings):
        return words
    rows = without_labels([_unpacked(row, meanings) for row in words])
    if _looks_like_a_drawing(lines, rows, meanings):
        return _drawing_rows(lines, meanings)
    _check_spaces_are_not_floor(lines, rows, meanings)
    return rows


def _unpacked(row: Row, meanings: Meanings) -> Row:
    return _packed_row(Line(row.line, row.cells[0]), meanings) if len(row.cells) == 1 else row


def _is_one_column(rows: list[Row], meanings: Meanings) -> bool:
    """Whether each word is one cell, and not a packed row. Numbers alone would leave no floor."""
    words = cells_in(rows)
    if all(word.isdigit() and word not in meanings.legend for word in words):
        return all(len(word) == 1 for word in words) and all(len(row.cells) == 1 for row in rows)
    return all(len(row.cells) == 1 for row in rows) and None not in map(meanings.of, words)


def _check_spaces_are_not_floor(lines: list[Line], rows: list[Row], meanings: Meanings) -> None:
    """Refuse what may be a sparse drawing whose rows have equally many marks by chance."""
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
