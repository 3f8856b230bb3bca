"""A table of utilities to start a learner from, laid out like the map."""

import re

import numpy as np

from rl_core.arrays import Floats
from rl_core.errors import InputError, located
from rl_core.numbers import counted, has_decimal_comma, looks_like_a_number, parse_number
from rl_core.worlds.files.labels import without_labels
from rl_core.worlds.files.legends import Meanings
from rl_core.worlds.files.lines import Line, Row, cells_in, check_extent, content_lines
from rl_core.worlds.files.lists import list_rows, looks_like_a_list
from rl_core.worlds.files.sheets import (
    filled_columns,
    is_sheet,
    looks_like_a_sheet,
    sheet_rows,
    without_blank_lines,
)
from rl_core.worlds.files.text import Source, read_text
from rl_core.worlds.marks import FLOOR, WALL
from rl_core.worlds.world import World

_USUAL = Meanings({})


def load_utilities(path: Source, world: World) -> Floats:
    """Rows from the top. A blank, or a mark for floor or a wall, counts as 0.

    A number in place of the path is every cell's utility. A file with such a name is `./1`.
    """
    if isinstance(path, str) and looks_like_a_number(path):
        return as_table(path, world)
    text = read_text(path)
    with located(str(path)):
        rows = _rows(content_lines(text, _USUAL), is_sheet(path), world)
        _check_shape(rows, world)
        # One 0,5 shows that 1,125 is not a thousand.
        decimal_commas = any(map(has_decimal_comma, cells_in(rows)))
        table = np.zeros((world.height, world.width))
        for y, row in enumerate(rows):
            with located(f"line {row.line}"):
                table[y] = [_utility(cell, decimal_commas) for cell in row.cells]
        return table


def as_table(initial: Floats | float | str, world: World) -> Floats:
    """A table as it is, or one number for every cell."""
    if np.ndim(initial):
        return np.asarray(initial, dtype=float)
    with located("initial"):
        return np.full((world.height, world.width), parse_number(initial))


def _utility(cell: str, decimal_commas: bool) -> float:
    if not re.search(r"\d", cell) and _USUAL.of(cell) in (FLOOR, WALL):
        return 0.0
    return parse_number(cell, decimal_commas)


def _rows(lines: list[Line], sheet: bool, world: World) -> list[Row]:
    if looks_like_a_list(lines):
        return list_rows(lines)
    if not sheet:
        check_extent(sum(bool(text.strip(" \t,;")) for _, text in lines), "rows")
        words = [Row(number, text.split()) for number, text in lines if text.strip()]
        has_separators = any(cell[-1] in ",;" for cell in cells_in(words))
        if (_fits(words, world) and not has_separators) or not looks_like_a_sheet(lines):
            return words if _fits(words, world) else without_labels(words)
    rows = without_blank_lines(sheet_rows(lines))
    if _fits(rows, world):
        return rows
    if _fits(unlabelled := without_labels(rows), world):
        return unlabelled
    return _without_padding(rows, world)


def _fits(rows: list[Row], world: World) -> bool:
    return len(rows) == world.height and all(len(row.cells) == world.width for row in rows)


def _without_padding(rows: list[Row], world: World) -> list[Row]:
    filled = [y for y, row in enumerate(rows) if any(row.cells)]
    kept = filled if len(filled) == world.height else _kept(filled, len(rows), world.height)
    rows = [rows[y] for y in kept]
    width = max((len(row.cells) for row in rows), default=0)
    check_extent(len(rows), "rows")
    columns = _kept(filled_columns(rows), width, world.width)
    check_extent(len(columns), "columns")
    return [Row(row.line, [row.cells[x] for x in columns if x < len(row.cells)]) for row in rows]


def _kept(filled: list[int], count: int, wanted: int) -> list[int]:
    """Which of `count` rows or columns are the table's, where only one choice holds all of it."""
    if filled:
        firsts = range(max(filled[-1] + 1 - wanted, 0), min(filled[0], count - wanted) + 1)
        if len(firsts) == 1:
            return list(range(firsts[0], firsts[0] + wanted))
    return list(range(count))


def _check_shape(rows: list[Row], world: World) -> None:
    if len(rows) != world.height:
        advice = "; put // in front of any title or heading" if len(rows) > world.height else ""
        raise InputError(
            f"the table has {counted(len(rows), 'row')}, and the map {world.height}{advice}"
        )
    for row in rows:
        if len(row.cells) != world.width:
            advice = "write # for a wall" if len(row.cells) < world.width else "delete the rest"
            raise InputError(
                f"line {row.line}: this row has {counted(len(row.cells), 'cell')}, "
                f"and the map {world.width}; {advice}"
            )
