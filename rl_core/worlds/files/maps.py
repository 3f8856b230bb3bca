"""The text of a map becomes a grid of marks."""

from collections import Counter
from typing import NamedTuple

from rl_core.errors import InputError, located
from rl_core.numbers import counted, parse_number
from rl_core.worlds.directions import Cell
from rl_core.worlds.files.doubts import (
    UnclearMarksError,
    check_has_no_boxes,
    check_is_a_map,
    check_marks,
    packed_digits,
)
from rl_core.worlds.files.legends import FROZEN_LAKE, Meanings, spelling
from rl_core.worlds.files.lines import Row, cells_in, content_lines, is_rectangle
from rl_core.worlds.files.rows import map_rows
from rl_core.worlds.marks import WALL, Grid, Mark, check_size


class Map(NamedTuple):
    grid: Grid
    cell_names: dict[str, Cell]
    is_frozen_lake: bool


def parse_map(
    text: str, meanings: Meanings, first_line: int = 1, *, bare: bool = True, sheet: bool = False
) -> Map:
    """A `bare` map is a file of its own, and may well have been made for another program."""
    try:
        return _map(map_rows(text, meanings, first_line, sheet), meanings, bare)
    except InputError as error:
        lines = content_lines(text, meanings, first_line)
        check_has_no_boxes(lines, meanings)
        check_is_a_map(lines, meanings, words_may_be_marks=isinstance(error, UnclearMarksError))
        raise


def _map(rows: list[Row], meanings: Meanings, bare: bool) -> Map:
    check_size(max((len(row.cells) for row in rows), default=0), len(rows))
    if not is_rectangle(rows):
        raise _ragged(rows, meanings)
    spelled = {cell: spelling(cell) for cell in cells_in(rows)}
    rows = [Row(row.line, [spelled[cell] for cell in row.cells], row.packed) for row in rows]
    marks = _marks(rows, meanings)
    check_marks(rows, meanings, bare)
    words = set(marks)
    return Map(
        grid=tuple(tuple(marks[word] for word in row.cells) for row in rows),
        cell_names=_cell_names(rows, marks),
        is_frozen_lake={"F", "G"} <= words
        and all(marks[word] == FROZEN_LAKE.get(word) for word in words),
    )


def _ragged(rows: list[Row], meanings: Meanings) -> InputError:
    if doubt := packed_digits(rows, meanings):
        return InputError(doubt.cause)
    widths = Counter(len(row.cells) for row in rows)
    width = max(reversed(widths), key=widths.__getitem__)
    odd = next(row for row in rows if len(row.cells) != width)
    cause = f"this row has {counted(len(odd.cells), 'cell')}, and others have {width}"
    return InputError(f"line {odd.line}: ragged map: {cause}")


def _marks(rows: list[Row], meanings: Meanings) -> dict[str, Mark]:
    """Each word's meaning. One that has none stands for itself, until it is refused."""
    marks: dict[str, Mark] = {}
    for y, row in zip(range(len(rows), 0, -1), rows, strict=True):
        for x, word in enumerate(row.cells, 1):
            if word in marks:
                continue
            mark = meanings.of(word)
            is_number = isinstance(mark, float) and word not in FROZEN_LAKE
            if (is_number or word.lstrip("+-") in ("NAN", "INF")) and not meanings.explains(word):
                with located(f"line {row.line}, cell ({x},{y})"):
                    mark = parse_number(word)
            marks[word] = word if mark is None else mark
    return marks


def _cell_names(rows: list[Row], marks: dict[str, Mark]) -> dict[str, Cell]:
    counts = Counter(word for row in rows for word in row.cells)
    letters = {word for word in counts if len(word) == 1 == counts[word] and word.isalpha()}
    return {
        word: (row.cells.index(word) + 1, len(rows) - index)
        for index, row in enumerate(rows)
        for word in sorted(letters.intersection(row.cells))
        if marks[word] not in (word, WALL)
    }
