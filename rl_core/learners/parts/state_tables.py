"""A learner's tables: to read them, to tie a learned exit's row (keep it equal) or reset a cell.

A student may keep a table in lists, an array or a dict, under any name. So tables are known by
their shape and by what is done to them, and never by what they are called.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

import numpy as np

from rl_core.arrays import TIE, Floats, Ints
from rl_core.errors import InputError
from rl_core.learners.parts.batch_ops import Rows
from rl_core.learners.parts.ops import LargeTable
from rl_core.side_effects import unnoticed
from rl_core.worlds.model import EXIT_ACTION, Model

if TYPE_CHECKING:
    from rl_core.learners.parts.learner import Learner

Path = tuple[object, ...]
"""A table's attribute, and its place there if that is a short list of tables."""
MOST_IN_A_LIST = 8
_WHOLE = (int, np.integer)


def tables_of(learner: Learner) -> Iterator[tuple[Path, Any]]:
    """Everything that the learner keeps which may be indexed by state."""
    n_states, constants = learner.setup.model.n_states, learner.setup.ops.constants

    def within(path: Path, held: Any) -> Iterator[tuple[Path, Any]]:
        is_an_array = isinstance(held, np.ndarray) and held.ndim > 0
        size = len(held) if is_an_array or isinstance(held, list | tuple) else 0
        if any(held is constant for constant in constants):
            return
        if isinstance(held, dict) or (size == n_states and not isinstance(held, tuple)):
            yield path, held
        elif size <= MOST_IN_A_LIST and len(path) == 1:
            for at in range(size):
                yield from within((*path, at), held[at])

    for name, held in vars(learner).items():
        yield from within((name,), held)


class ExitRow(list[Any]):
    """A learned exit has one action, but a rule reads a whole row, as in `max(q[s2])`.

    So every entry of its row is kept equal to that of the one action, and no rule need know. This
    class does that on each write, even in the middle of a rule that makes many updates.
    """

    def __setitem__(self, a: Any, value: Any) -> None:
        if isinstance(a, slice):
            super().__setitem__(a, value)
        elif a == EXIT_ACTION:
            super().__setitem__(slice(None), [value] * len(self))

    def copy(self) -> ExitRow:
        return ExitRow(self)


class ExitTies:
    """Ties the exits' rows in each table that is by state and action.

    Shape alone does not tell, as a state may have as many features as actions. But in a table by
    action, leaving an exit changes the first entry of its row, and no other.
    """

    def __init__(self) -> None:
        self._by_action: set[Path] = set()
        self._last_rows: dict[Path, list[list[Any]]] = {}

    def tie(self, learner: Learner, exits: Any) -> None:
        """Tie the exits' rows. Call it after each trial, as only list rows stay tied unaided."""
        if learner.solves:  # its model ties an exit's actions itself
            return
        ops, n_actions = learner.setup.ops, learner.setup.model.n_actions
        q = getattr(learner, "q", None)
        for path, table in (tables := [*tables_of(learner)]):
            is_known = table is q or ops.made(table) or path in self._by_action
            if is_known or self._is_by_action(path, [_values(table, s, n_actions) for s in exits]):
                _tie_rows(table, exits, n_actions)
        if isinstance(getattr(type(learner), "q", None), property):
            if not _is_tied(learner, exits, n_actions):  # q reads tables not yet tied
                for _, table in tables:
                    _tie_rows(table, exits, n_actions)
            if not _is_tied(learner, exits, n_actions):
                raise InputError(
                    "a learned exit has one action, but self.q gives its others other values. Keep "
                    "Q in tables from self.by_action(), or use --exits known"
                )

    def untie(self, learner: Learner, states: Iterable[int]) -> None:
        """Make the rows of these states plain lists again, as they may have ceased to be exits."""
        self._last_rows = {}
        for _, table in tables_of(learner):
            for s in states:
                if isinstance(row := _entry(table, s), ExitRow):
                    table[s] = list(row)

    def _is_by_action(self, path: Path, rows: list[list[Any]]) -> bool:
        for was, now in zip(self._last_rows.get(path, rows), rows, strict=True):
            # Entries that a dict has only just got have its default, which is the same for all.
            is_fresh = None in was[1:] and len(set(now[1:])) == 1 and now[0] != now[1]
            if was[0] != now[0] and (was[1:] == now[1:] or is_fresh):
                self._by_action.add(path)
        self._last_rows[path] = rows
        return path in self._by_action


def tie_batch_rows(learner: Learner, exits: Ints) -> None:
    """Tie the exits' rows in a batch of runs, whose tables are all gridlab's own."""
    for table in vars(learner).values():
        if isinstance(table, Rows):
            table.by_state[exits] = table.by_state[exits, EXIT_ACTION, None]


def _is_tied(learner: Any, exits: Any, n_actions: int) -> bool:
    rows = map(learner.q.__getitem__, exits)
    return not any(abs(row[a] - row[EXIT_ACTION]) > TIE for row in rows for a in range(n_actions))


def _tie_rows(table: Any, exits: Any, n_actions: int) -> None:
    for s in exits:
        holder, keys = _places(table, s, n_actions)
        value = _entry(holder, keys[EXIT_ACTION])
        if isinstance(holder, ExitRow) or not _is_a_number(value):
            continue
        if type(holder) is list:
            table[s] = ExitRow([value] * n_actions)
        else:
            for key in keys:
                holder[key] = value


def _values(table: Any, s: int, n_actions: int) -> list[Any]:
    """A state's number for each action, or None where it has none."""
    holder, keys = _places(table, s, n_actions)
    return [value if _is_a_number(value := _entry(holder, key)) else None for key in keys]


def _places(table: Any, s: int, n_actions: int) -> tuple[Any, Sequence[Any]]:
    """What holds a state's entries by action, and their keys: its row, or a dict by (s, a)."""
    row, actions = _entry(table, s), range(n_actions)
    if row is None and _is_a_dict(table):
        return table, [(s, a) for a in actions]
    is_a_row = isinstance(row, list | np.ndarray) and len(row) == n_actions
    return row if is_a_row or isinstance(row, dict) else {}, actions


def row_in(table: Any, s: Any, n_actions: int) -> Any:
    """A state's values by action, as a rule would read them, however a student keys the table."""
    if not _is_a_dict(table):
        row = table[s]
    elif isinstance(table, defaultdict):
        if _is_a_number(row := table[s]):  # its default is for one entry, so its keys are (s, a)
            del table[s]
            return [table.get((s, a), row) for a in range(n_actions)]
    elif (row := table.get(s)) is None:
        return [table.get((s, a), 0.0) for a in range(n_actions)]
    return [row[a] for a in range(n_actions)] if isinstance(row, dict) else row


def row_of(table: Any, s: int, n_actions: int) -> list[float]:
    """A state's entries in a student's table of Q, read without adding any to a dict.

    They are zeros if the table cannot be read so, which `as_array` reports in its turn.
    """
    actions = range(n_actions)
    try:
        if not isinstance(table, dict):
            return [*map(float, table[s])][:n_actions]
        if (row := table.get(s)) is None:
            return [float(table.get((s, a), 0)) for a in actions]
        return [float(row.get(a, 0) if isinstance(row, dict) else row[a]) for a in actions]
    except (LookupError, TypeError, ValueError):
        return [0.0] * n_actions


def _dict_as_array(table: dict[Any, Any], name: str, *shape: int) -> Floats:
    array, entries = np.zeros(shape), [*table.items()]
    if isinstance(table, defaultdict) and table.default_factory:
        entries.insert(0, ((), table.default_factory()))  # () indexes the whole array
    for key, value in entries:
        if not all(isinstance(k, Integral) for k in (key if isinstance(key, tuple) else [key])):
            raise TypeError(f"gridlab reads self.{name} by numbers from 0, and not by {key!r}")
        array[key] = _dict_as_array(value, name, *shape[1:]) if isinstance(value, dict) else value
    return array


def as_array(table: Any, name: str, *shape: int) -> Floats:
    """A learner's table as an array. It may be lists, an array, or a dict with some states."""
    if _is_a_dict(table):
        with unnoticed():  # a default may be drawn at random
            return _dict_as_array(table, name, *shape)
    try:
        if (array := np.array(table, dtype=float)).shape == shape:
            return array
    except (ValueError, TypeError):
        pass
    keys = "[s][a]" if len(shape) > 1 else "[s]"
    raise TypeError(
        f"gridlab reads self.{name}{keys} for every state, so it must hold such numbers"
    )


def set_to_zero(table: Any, s: int, n_actions: int, is_q: bool) -> None:
    """Zero the entries that a table of U or of Q has for a state, or would give by default."""
    if isinstance(table, defaultdict) and s not in table:
        default = row_in(table, s, n_actions) if is_q else [table[s]]  # reading it makes the entry
        if s not in table and any(default):
            table.update({(s, a): 0.0 for a in range(n_actions)})
    if _is_a_number(entry := _entry(table, s)):
        table[s] = 0.0
    elif isinstance(entry, list | np.ndarray):
        entry[:] = [0.0] * len(entry)
    else:
        holder, keys = _places(table, s, n_actions)
        holder.update({key: 0.0 for key in keys if _is_a_number(holder.get(key))})


def first_entries(learner: Learner, states: Iterable[int]) -> dict[tuple[Path, int], Any]:
    """Copies of the learner's initial entries for these states, which `forget` restores."""
    return {
        (path, s): deepcopy(entry)
        for path, table in tables_of(learner)
        for s in states
        if _holds_numbers(entry := _entry(table, s))
    }


def forget(learner: Learner, s: int, first: Mapping[tuple[Path, int], Any]) -> None:
    """Put a state's entries back as they began, in every table of numbers: counts too."""
    model = learner.setup.model
    for path, table in tables_of(learner):
        if (path, s) in first:
            table[s] = deepcopy(first[path, s])
        elif _is_a_dict(table):
            # Keys that are all cells may well be (x, y), and say nothing of a state.
            pairs = [key for key in table if type(key) is tuple and len(key) == 2]
            is_by_cell = all(is_a_cell(key, model) for key in pairs)
            own = [key for key in ([] if is_by_cell else pairs) if key[0] == s]
            for key in (s, *own):
                if _is_a_number(table.get(key)) and not isinstance(table, defaultdict):
                    table[key] = 0 * table[key]  # the learner may rely on finding the key
                elif _holds_numbers(table.get(key)):
                    del table[key]


def is_a_cell(key: object, model: Model) -> bool:
    """Whether a dict's key may be an (x, y) of the map, and not a state and an action."""
    is_a_pair = type(key) is tuple and len(key) == 2 and all(isinstance(n, _WHOLE) for n in key)
    return is_a_pair and model.state(key) >= 0  # type: ignore[arg-type]


def _entry(table: Any, key: object) -> Any:
    """`table[key]`, but without adding an entry to a defaultdict."""
    return table.get(key) if _is_a_dict(table) else table[key]


def _is_a_dict(table: object) -> bool:
    return isinstance(table, dict) and not isinstance(table, LargeTable)


def _is_a_number(value: object) -> bool:
    return isinstance(value, float | Real)  # `Real` alone would do, but is slow to test for


def _holds_numbers(entry: object) -> bool:
    """False for a tuple: a model keeps a move as one, and the rule may still look it up."""
    if isinstance(entry, list | dict):
        return all(map(_holds_numbers, entry.values() if isinstance(entry, dict) else entry))
    return _is_a_number(entry) or (isinstance(entry, np.ndarray) and entry.dtype != object)
