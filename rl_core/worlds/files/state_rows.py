"""Utilities or Q values with a row for each state: an exercise's, or what a program has saved.

Programs number states and actions in different ways, so an order is taken only where it is sure.
"""

import re
from collections.abc import Container, Sequence
from pathlib import Path

import numpy as np

from rl_core.arrays import Floats
from rl_core.errors import InputError, located, quoted, spelled
from rl_core.numbers import LARGEST, counted, has_decimal_comma, looks_like_a_number, parse_number
from rl_core.worlds.files.rows import (
    MAX_TITLES,
    Line,
    Row,
    cells_in,
    counts_off,
    filled_lines,
    is_rectangle,
    list_rows,
    looks_like_a_list,
    looks_like_a_sheet,
    sheet_rows,
)
from rl_core.worlds.files.text import MAX_BYTES, Source
from rl_core.worlds.files.trial_lines import ACTION_OF
from rl_core.worlds.world import World

_STATE = ("state", "s", "cell", "obs", "observation")
_VALUE = ("u", "v", "q", "utility", "value")
_CELL = re.compile(r"\(? *([0-9]{1,9}) *[,:] *([0-9]{1,9}) *\)?")
_OR_GYM = "or use a gym: world, which has the program's order"


def in_layout(by_state: Floats, world: World) -> Floats:
    """Values by state, checked and laid out like the map, with the top row first.

    An exit has only one action, so all its columns get the entry that is largest in size.
    """
    model, table = world.model, np.nan_to_num(by_state).reshape(len(by_state), -1)
    is_sound = (abs(by_state) <= LARGEST).reshape(table.shape).all(axis=1)
    for s in np.flatnonzero(~is_sound & model.is_on_the_map).tolist():
        if not model.is_exit[s] or table[s].any():
            raise InputError(f"{model.name(s)} has a value that is nan, or past {LARGEST:,.0f}")
    exits = np.flatnonzero(model.is_exit)
    table[exits] = table[exits, abs(table[exits]).argmax(axis=1), None]
    grid = np.zeros((world.height, world.width, *by_state.shape[1:]))
    grid[world.height - model.xy[1], model.xy[0] - 1] = table.reshape(by_state.shape)
    return grid


# Bare numbers.


def read_npy(path: Source) -> Floats:
    """A memory map runs no pickle, and allocates nothing for the shape that a header claims."""
    if not Path(path).is_file():
        raise InputError("no such file")
    try:
        array = np.lib.format.open_memmap(path, mode="r")
    except Exception:  # numpy's reader of headers has many ways to fail
        array = None
    if array is None or array.dtype.kind not in "fiu" or array.nbytes > MAX_BYTES:
        raise InputError(
            f"not a .npy array of numbers, of up to {MAX_BYTES // 10**6} MB; save one with "
            "numpy.save. A dict or any other pickle is not read, as that could run code"
        )
    return np.array(array, dtype=float)


def by_number(array: Floats, world: World) -> Floats | None:
    """From a flat list, or a row for each state. None if it has the shape of neither."""
    counts, n_actions = row_counts(world), world.model.n_actions
    shapes = [(world.height, world.width, n_actions), *((n, n_actions) for n in counts)]
    is_flat = array.size in array.shape
    if is_flat and array.size in counts:
        rows = array.reshape(-1, 1)
    elif array.shape in shapes or (is_flat and array.size / n_actions in counts):
        _need_numbered_actions(world)
        rows = array.reshape(-1, n_actions)
    else:
        return None
    table = np.zeros((world.model.n_states + 1, rows.shape[1]))  # the last row takes the walls
    table[_states_in_order(rows, world)] = rows
    return in_layout(table[:-1] if rows.shape[1] > 1 else table[:-1, 0], world)


def row_counts(world: World) -> list[int]:
    """A program may number the walls too, and it has no row for a gym: world's added `end`."""
    n_states, has_end = world.model.n_states, _is_gyms(world) and "end" in world.cell_names
    return sorted({n_states - has_end, n_states, world.width * world.height})


def _is_gyms(world: World) -> bool:
    return world.name.lower().startswith("gym:")


def _need_numbered_actions(world: World) -> None:
    if not _is_gyms(world):
        raise InputError(
            "the order of its actions is in doubt; save it as text, under a header that names "
            f"each column's action, {_OR_GYM}"
        )


def _actions_of(world: World) -> list[str]:
    each = world.model.own_actions.values() or [world.actions]
    return list(dict.fromkeys(action for actions in each for action in actions))


def _states_in_order(rows: Floats, world: World) -> list[int]:
    """The state of each row, or -1 for a wall. On a map, only reading order is taken.

    A program leaves the rows of exits and walls as they were, and so they show its order.
    """
    model, grid = world.model, world.model.state_at
    if len(rows) not in (counts := row_counts(world)):
        wanted = " or ".join(f"{count:,}" for count in counts)
        raise InputError(f"{counted(len(rows), 'row')}; name their states, or give all {wanted}")
    if _is_gyms(world) or not world.has_map:
        return list(range(len(rows)))
    flat = (each.ravel() for each in (grid, grid[::-1], grid.T, grid[::-1].T))
    orders = [tuple(each[(each >= 0) | (len(rows) == grid.size)].tolist()) for each in flat]

    def fits(s: int, row: Floats) -> bool:
        return not row.any() or (s >= 0 and (not model.is_exit[s] or model.payoff[s] in row))

    fitting = {order for order in orders if all(map(fits, order, np.nan_to_num(rows)))}
    if len(set(orders)) > 1 and fitting != {orders[0]}:
        raise InputError(
            "the order of its states is in doubt; give each row's cell as (x,y), in a column "
            f"headed state, {_OR_GYM}"
        )
    return list(orders[0])


# Text, which may name its states and actions.


def header_in(lines: list[Line], world: World) -> Row | None:
    """A line that names actions or states, even in the comment that `numpy.savetxt` makes of it."""
    names = ACTION_OF if world.has_map else {*_actions_of(world), *world.cell_names}
    known = {name.lower() for name in names if not looks_like_a_number(name)}
    for number, text in filled_lines(lines)[: MAX_TITLES + 1]:
        line = Line(number, text.lstrip("# "))
        has_separators = re.search("[,;\t]", text) and not line.text.startswith("sep=")
        cells = sheet_rows([line])[0].cells if has_separators else line.text.split()
        words = [cell.lower() for cell in cells if cell]
        count = sum(word in known for word in words)
        is_data = any(looks_like_a_number(word) and word not in names for word in words)
        if count > max((len(words) - 1) / 2, 1) and not (is_data or counts_off(words)):
            return Row(number, cells)
    return None


def by_state(lines: list[Line], world: World) -> Floats | None:
    """Text with no header of actions. None unless it names its rows, or has one for each state."""
    rows = _rows(lines, world)
    while rows[1:] and _is_a_title(rows[0]):
        title = rows.pop(0)
        words = [cell.lower() for cell in title.cells]
        if {*words} & {*_STATE, *_VALUE} and 1 < len(words) == len(rows[0].cells):
            return _by_name(title, rows, world)
    if not rows:
        return None
    first, counts = rows[0].cells, row_counts(world)
    labels = first[first[0].lower() in ("", *_STATE) :]
    if labels == [*map(str, range(len(labels)))] and len(rows) - 1 in counts:  # as pandas writes
        return _by_name(rows[0], rows[1:], world)
    is_a_name = _CELL.fullmatch(first[0]) if world.has_map else first[0] in world.cell_names
    if first[1:] and is_a_name and not looks_like_a_number(first[0]):
        return _by_name(Row(0, ["state", *map(str, range(len(first) - 1))]), rows, world)
    if is_rectangle(rows) and (len(rows) in counts or 1 in (len(rows), len(first))):
        return by_number(numbers_in(rows, range(len(first))), world)
    return None


def _is_a_title(row: Row) -> bool:
    is_worded = re.match(r"(?!nan|none|inf)[^\W\d]", "".join(row.cells), re.IGNORECASE)
    return bool(is_worded) and not any(map(looks_like_a_number, row.cells))


def under_header(header: Row, lines: list[Line], world: World) -> Floats:
    rows = _rows([line for line in lines if line.number > header.line], world)
    if not rows:
        raise InputError(f"line {header.line}: the header has no rows under it")
    if len(rows) == 1 and not world.has_map and {*header.cells} <= {"", *world.cell_names}:
        pairs = zip(header.cells, rows[0].cells, strict=False)  # a column for each state
        rows = [Row(rows[0].line, [*pair]) for pair in pairs if pair[0]]
        header = Row(header.line, ["state", "u"])
    return _by_name(header, rows, world)


def _rows(lines: list[Line], world: World) -> list[Row]:
    if looks_like_a_list(lines):
        return list_rows(lines)
    lines = filled_lines(lines)
    if world.has_map:  # so that the comma in (2,1) needs no quotes
        lines = [
            Line(n, re.sub(r"\( *(\d+) *[,;] *(\d+) *\)", r"(\1:\2)", text)) for n, text in lines
        ]
    names = (*world.cell_names, *_actions_of(world))
    if looks_like_a_sheet(lines[-1:]) or any(" " in name for name in names):
        rows = sheet_rows(lines)
    else:
        rows = [Row(number, text.split()) for number, text in lines]
    width = max((at for row in rows for at, cell in enumerate(row.cells, 1) if cell), default=0)
    return [Row(row.line, row.cells[:width]) for row in rows if any(row.cells)]


def numbers_in(
    rows: list[Row], columns: Sequence[int], zeros: Container[str] = ("", "-", "#")
) -> Floats:
    table = np.zeros((len(rows), len(columns)))
    # One 0,5 shows that 1,125 is not a thousand.
    decimal_commas = any(map(has_decimal_comma, cells_in(rows)))
    for numbers, row in zip(table, rows, strict=True):
        with located(f"line {row.line}"):
            for at, cell in enumerate(row.cells[c] for c in columns if c < len(row.cells)):
                if cell.lower() in ("nan", "none"):
                    numbers[at] = np.nan
                elif cell.upper() not in zeros:
                    numbers[at] = parse_number(cell, decimal_commas)
    return table


def _columns(header: Row, world: World) -> tuple[list[int], list[int], list[int]]:
    """The numbers of the columns that hold the state (or x and y), the action, and the values."""
    words = [head.lower() for head in header.cells]

    def headed(*names: str) -> list[int]:
        return [at for at, word in enumerate(words) if word in names][:1]

    # Beside a column `n`, a column `s` is south, and not the state.
    keys = headed(*(name for name in _STATE if name != "s" or "n" not in words))
    if not keys and world.has_map and {"x", "y"} <= {*words}:
        keys = headed("x") + headed("y")
    elif not keys and words[0] == "q":  # as `train` prints it
        keys = [0]
    action = headed("action", "a") if keys and words[-1] in _VALUE else []
    values = [at for at, word in enumerate(words) if word and at not in keys + action]
    if not values:
        raise InputError(f"line {header.line}: the header names no action, and no value")
    return keys or [values[0] - 1][: values[0]], action, values  # an index has no heading


def _by_name(header: Row, rows: list[Row], world: World) -> Floats:
    """Under a header: a column of U, a column of Q for each action, or `state, action, q`."""
    model, (keys, action, values) = world.model, _columns(header, world)
    heads, width = [header.cells[at] for at in values], max(values + keys) + 1
    for row in rows:
        if any(row.cells[width:]) or len(row.cells) <= max([0, *keys, *action]):
            count = counted(len(row.cells), "column")
            raise InputError(f"line {row.line}: this row has {count}, and the header {width}")
    names = [",".join(row.cells[at] for at in keys) for row in rows]
    numbers = numbers_in(rows, values)
    is_an_index = names == [*map(str, range(len(rows)))] and names[0] not in world.cell_names
    is_in_order = not any(names) or (is_an_index and not _is_gyms(world))
    states = _states_in_order(numbers, world) if is_in_order else []
    is_u = not action and len(heads) == 1 and heads[0].lower() in (*_VALUE, "0")
    table, seen = np.zeros((model.n_states, 1 if is_u else model.n_actions)), set()
    for at, row in enumerate(rows):
        with located(f"line {row.line}"):
            s = states[at] if states else _state(names[at], world)
            words = [row.cells[column] for column in action] or heads
            for word, value in zip(words, numbers[at], strict=False):
                if s >= 0 and (s, word) in seen:
                    raise InputError(f"{quoted(word)} is given twice for {model.name(s)}")
                seen.add((s, word))
                if s >= 0 and value:
                    table[s, 0 if is_u else _action(word, s, world)] = value
    return in_layout(table[:, 0] if is_u else table, world)


def _state(name: str, world: World) -> int:
    """-1 for a wall."""
    model, match = world.model, _CELL.fullmatch(name)
    if not world.has_map:
        return model.state(world.cell_named(spelled("state", name, world.cell_names)))
    if match:
        x, y = map(int, match.groups())
        if (x, y) not in world:
            raise InputError(f"({x},{y}) is off the map; cells are (x,y), and count from 1")
        return model.state((x, y))
    if _is_gyms(world) and name in map(str, range(model.n_states)):
        return int(name)
    if not name.isalpha():
        raise InputError(f"{quoted(name)} is not a cell such as (1,1)")
    return model.state(world.cell_named(name))


def _action(word: str, s: int, world: World) -> int:
    model, names = world.model, world.model.actions_in(s)
    if model.is_exit[s] and word.lower() == "exit":
        return 0
    if word.isdigit() and word not in names:
        _need_numbered_actions(world)
        names = tuple(map(str, range(len(names))))
    name = ACTION_OF.get(word.lower(), word) if world.has_map else word
    return names.index(spelled("action", name, names))
