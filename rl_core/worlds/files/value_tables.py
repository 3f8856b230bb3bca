"""Tables that are laid out like the map: initial utilities, and the arrows of a policy."""

import re
from collections.abc import Callable
from pathlib import Path

import numpy as np

from rl_core.arrays import Floats
from rl_core.errors import InputError, located, quoted
from rl_core.numbers import counted, looks_like_a_number, parse_number
from rl_core.worlds.files import state_rows
from rl_core.worlds.files.legends import USUAL, Meanings
from rl_core.worlds.files.rows import (
    MAX_TITLES,
    Line,
    Row,
    cells_in,
    check_extent,
    content_lines,
    filled_columns,
    filled_lines,
    is_prose,
    is_sheet,
    list_rows,
    looks_like_a_list,
    looks_like_a_sheet,
    sheet_rows,
    without_blank_lines,
    without_labels,
)
from rl_core.worlds.files.text import Source, read_text
from rl_core.worlds.grid import FLOOR, STEP_OF, WALL
from rl_core.worlds.policies import Policy, parse_policy
from rl_core.worlds.world import World

_USUAL = Meanings({})
_FLOOR_AND_WALLS = {word for word, mark in USUAL.items() if mark in (FLOOR, WALL)}
_WITH_DIRECTIONS = Meanings(dict.fromkeys([*map(str.upper, STEP_OF), *"URDLVO"], FLOOR))
"""So that `# right up` is a row of a policy, and no comment."""


def load_utilities(path: Source, world: World) -> Floats:
    """A table of utilities, top row first, or of Q, with a value for each action in each place.

    A number in place of the path is every cell's utility. A file with such a name is `./1`.
    """
    if isinstance(path, str) and looks_like_a_number(path):
        return as_table(path, world)
    if Path(path).suffix.lower() in (".npy", ".npz", ".pkl", ".pickle"):
        with located(str(path)):
            array = state_rows.read_npy(path)
            if array.shape == (world.height, world.width):
                return state_rows.in_layout(world.model.by_state(array), world)
            if (table := state_rows.by_number(array, world)) is None:
                raise _misfit(array, world)
            return table
    text = read_text(path)
    with located(str(path)):
        lines = content_lines(text, _USUAL)
        first_lines = [Line(*each) for each in enumerate(text.split("\n", 20)[:20], 1)]
        if header := state_rows.header_in(first_lines, world):
            return state_rows.under_header(header, lines, world)
        try:
            return _laid_out(lines, is_sheet(path), world)
        except InputError:
            if (table := state_rows.by_state(lines, world)) is None:
                raise
            return table


def _laid_out(lines: list[Line], sheet: bool, world: World) -> Floats:
    """A blank, or a mark for floor or a wall, counts as 0."""
    rows = _table(lines, sheet, world, _is_title_of_utilities)
    _check_shape(rows, world)
    table = state_rows.numbers_in(rows, range(world.width), _FLOOR_AND_WALLS)
    for y, x in np.argwhere(np.isnan(table)):  # as programs write a wall's value
        if world.can_stand(world.grid[y][x]):
            cell = quoted(rows[y].cells[x])
            raise InputError(f"line {rows[y].line}: {cell} is not a finite number")
    return np.nan_to_num(table)


def load_policy(path: Source, world: World) -> Policy:
    """The policy in a file of arrows, top row first. The result does not refer to the file."""
    text = read_text(path)
    with located(str(path)):
        if not world.has_map:
            return parse_policy(text, world)
        rows = _table(content_lines(text, _WITH_DIRECTIONS), is_sheet(path), world, _has_prose)
        arrows = "\n".join(" ".join(cell or WALL for cell in row.cells) for row in rows)
        return world.with_settings(policy=parse_policy(arrows, world)).policy


def as_table(initial: Floats | float | str, world: World) -> Floats:
    """From one number for all, or an array: as rows from the top, or by the world's own numbers."""
    layout, model = (world.height, world.width), world.model
    with located("initial"):
        if not np.ndim(initial):
            return np.full(layout, parse_number(initial))
        array = np.asarray(initial, dtype=float)
        if array.shape in (layout, (*layout, model.n_actions)):
            array = model.by_state(array)
        elif array.shape not in ((model.n_states,), (model.n_states, model.n_actions)):
            raise _misfit(array, world)
        return state_rows.in_layout(array, world)


def _misfit(array: Floats, world: World) -> InputError:
    model = world.model
    return InputError(
        f"the table, of shape {array.shape}, and the world differ in size: it has "
        f"{counted(model.n_states, 'state')} and {counted(model.n_actions, 'action')}"
    )


def _is_title_of_utilities(line: str) -> bool:
    """It opens with a word, or it numbers the columns from 0, as pandas does."""
    words = re.findall(r"[^\s,;\"]+", line)
    is_worded = any(map(str.isalpha, words[0])) and _USUAL.of(words[0]) is None
    return is_worded or words == [str(column) for column in range(max(len(words), 2))]


def _has_prose(line: str) -> bool:
    return any(is_prose(word, _WITH_DIRECTIONS) for word in re.findall(r"\w+", line))


def _table(
    lines: list[Line], sheet: bool, world: World, is_title: Callable[[str], bool]
) -> list[Row]:
    """Titles are skipped only while there are rows to spare, so a mistyped row is not lost."""
    rows = _rows(lines, sheet, world)
    for title in filled_lines(lines)[:MAX_TITLES]:
        if len(rows) <= world.height or not is_title(title.text):
            break
        rows = _rows([line for line in lines if line.number > title.number], sheet, world)
    return rows


def _rows(lines: list[Line], sheet: bool, world: World) -> list[Row]:
    if looks_like_a_list(lines):
        return list_rows(lines)
    check_extent(lines)
    words = [Row(number, text.split()) for number, text in lines if text.strip()]
    if not sheet and _fits(words, world) and not any(c[-1] in ",;" for c in cells_in(words)):
        return words
    is_a_sheet = sheet or looks_like_a_sheet(lines)
    rows = without_blank_lines(sheet_rows(lines)) if is_a_sheet else words
    for table in (rows, without_labels(rows)):
        if _fits(table, world):
            return table
    return _without_padding(rows, world) if is_a_sheet else table


def _fits(rows: list[Row], world: World) -> bool:
    return len(rows) == world.height and all(len(row.cells) == world.width for row in rows)


def _without_padding(rows: list[Row], world: World) -> list[Row]:
    filled = [y for y, row in enumerate(rows) if any(row.cells)]
    if len(filled) == world.height:
        rows = [rows[y] for y in filled]
    else:
        rows = rows[_kept(filled, len(rows), world.height)]
    width = max((len(row.cells) for row in rows), default=0)
    columns = _kept(filled_columns(rows), width, world.width)
    return [Row(row.line, row.cells[columns]) for row in rows]


def _kept(filled: list[int], count: int, wanted: int) -> slice:
    """Which of `count` rows or columns are the table's, where only one choice holds all of it."""
    if filled and (first := max(filled[-1] + 1 - wanted, 0)) == min(filled[0], count - wanted):
        return slice(first, first + wanted)
    return slice(None)


def _check_shape(rows: list[Row], world: World) -> None:
    if not (world.has_map or _fits(rows, world)):
        raise InputError(
            f"give one row, with a number for each of the {world.width:,} states, or a row for each"
        )
    if len(rows) != world.height:
        raise InputError(
            f"the table has {counted(len(rows), 'row')}, and the map {world.height}; "
            f"with a row for each state, it would have {world.model.n_states:,}"
        )
    for row in rows:
        if len(row.cells) != world.width:
            advice = "write # for a wall" if len(row.cells) < world.width else "delete the rest"
            raise InputError(
                f"line {row.line}: this row has {counted(len(row.cells), 'cell')}, "
                f"and the map {world.width}; {advice}"
            )
