"""A learned exit has one action, but a rule reads a whole row, as in `max(q[s2])`.

So in an exit's row every entry is kept equal to that of its one action, and no rule need know.
"""

from collections.abc import Iterable
from numbers import Real
from typing import TYPE_CHECKING, Any

import numpy as np

from rl_core.arrays import TIE
from rl_core.errors import InputError
from rl_core.learning.batch_rows import Rows
from rl_core.learning.large_table import LargeTable
from rl_core.worlds.exit_moves import EXIT_ACTION

if TYPE_CHECKING:
    from rl_core.learning.learner import Learner


class ExitRow(list[Any]):
    """Stays equal by itself, even in the middle of a rule that makes many updates."""

    def __setitem__(self, a: Any, value: Any) -> None:
        if isinstance(a, slice):
            super().__setitem__(a, value)
        elif a == EXIT_ACTION:
            super().__setitem__(slice(None), [value] * len(self))

    def copy(self) -> "ExitRow":
        return ExitRow(self)


def tie_rows(learner: "Learner", exits: Any) -> None:
    """In each of its tables by state and action. Those that are not lists need it after updates."""
    if learner.solves:  # its model knows an exit when it has left one
        return
    shape = learner.setup.model.n_states, learner.setup.model.n_actions
    is_worked_out = isinstance(getattr(type(learner), "q", None), property)
    shown = learner.q if is_worked_out else None  # type: ignore[attr-defined]
    for name, table in vars(learner).items():
        # Its shape alone is not enough: a state may have as many features as actions.
        is_behind_q = is_worked_out and (table is shown or _is_keyed_by_pairs(table))
        if not (
            is_behind_q or name.lower().lstrip("_").startswith("q") or learner.setup.ops.made(table)
        ):
            continue
        if isinstance(table, Rows):
            table.by_state[exits] = table.by_state[exits, EXIT_ACTION, None]
        elif isinstance(table, np.ndarray) and table.shape == shape:
            table[exits] = table[exits, EXIT_ACTION, None]
        elif isinstance(table, dict) or (isinstance(table, list) and len(table) == shape[0]):
            for s in exits:
                _tie(table, s, shape[1])
    if is_worked_out:
        _check_that_tied(learner.q, exits, shape[1])  # type: ignore[attr-defined]


def _is_keyed_by_pairs(table: object) -> bool:
    return isinstance(table, dict) and isinstance(next(iter(table), None), tuple)


def _check_that_tied(q: Any, exits: Any, n_actions: int) -> None:
    """Or a max would find the entries of actions that an exit does not have."""
    for row in map(q.__getitem__, exits):
        if any(abs(row[a] - row[EXIT_ACTION]) > TIE for a in range(n_actions)):
            raise InputError(
                "a learned exit has one action, but self.q gives its others other values. Keep "
                "Q in a table whose name starts with q, or use --exits known"
            )


def untie_rows(learner: "Learner", states: Iterable[int]) -> None:
    """For cells that are exits no more."""
    for table in vars(learner).values():
        for s in states:
            if isinstance(table, list | dict) and isinstance(row := _row(table, s), ExitRow):
                table[s] = list(row)


def _tie(table: Any, s: int, n_actions: int) -> None:
    row, actions = _row(table, s), range(n_actions)
    if type(row) is list and len(row) == n_actions and isinstance(row[EXIT_ACTION], Real):
        table[s] = ExitRow([row[EXIT_ACTION]] * n_actions)
    elif isinstance(row, np.ndarray) and row.shape == (n_actions,):
        row[:] = row[EXIT_ACTION]
    elif isinstance(row, dict) and isinstance(value := row.get(EXIT_ACTION), Real):
        row.update(dict.fromkeys(actions, value))
    elif isinstance(table, dict) and isinstance(value := table.get((s, EXIT_ACTION)), Real):
        table.update({(s, a): value for a in actions})


def _row(table: Any, s: int) -> object:
    """With no new entry made in a defaultdict."""
    if isinstance(table, dict) and not isinstance(table, LargeTable):
        return table.get(s)
    return table[s] if s < len(table) else None
