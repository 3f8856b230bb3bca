"""The operations of `ops.py`, for a batch of runs in step. Speed comes from few numpy calls."""

from collections.abc import Iterator

import numpy as np

from rl_core.arrays import TIE, Floats, Ints
from rl_core.learners.parts import ops
from rl_core.learners.parts.ops import Each, Ops, Table

# `Rows` and `Row` make `q[s][a]` mean the same for arrays of runs as for a list of lists.

SPARE = -1
"""The state of an extra row, which takes updates that are meant to have no effect."""


class Places:
    """The index of (s, a) in a flat table. The last is cached, as a rule reuses one pair often.

    So an array of states or actions must not be changed in place once a rule has seen it.
    """

    def __init__(self, n_actions: int) -> None:
        self.n_actions = n_actions
        self._s = self._a = self._places = np.zeros(0, np.intp)

    def of(self, s: Ints, a: Ints) -> Ints:
        if s is not self._s or a is not self._a:
            self._s, self._a, self._places = s, a, s * self.n_actions + a
        return self._places


class Rows:
    def __init__(self, flat: Floats, places: Places) -> None:
        self.flat, self.by_state = flat, flat.reshape(-1, places.n_actions)
        self.place_of = places.of

    def __getitem__(self, s: Ints) -> "Row":
        return Row(self, s)

    def __setitem__(self, s: Ints, by_action: list[Floats]) -> None:
        self.by_state[s] = np.transpose(by_action)


class SharedRows:
    """Rows that never change, each of them read by many states."""

    def __init__(self, rows: Ints, row_of: Ints) -> None:
        self._rows, self._row_of = Rows(rows.ravel(), Places(rows.shape[1])), row_of  # type: ignore[arg-type]

    def __getitem__(self, s: Ints) -> "Row":
        return Row(self._rows, self._row_of[s])


class Row:
    """One state's entries in each run. As a sequence or an array, it runs over the actions."""

    __slots__ = ("_rows", "_s")

    def __init__(self, rows: Rows, s: Ints) -> None:
        self._rows, self._s = rows, s

    def __getitem__(self, a: Ints) -> Floats:
        return self._rows.flat[self._rows.place_of(self._s, a)]

    def __setitem__(self, a: Ints, values: Floats) -> None:
        self._rows.flat[self._rows.place_of(self._s, a)] = values

    def by_action(self) -> Floats:
        """[action, run]"""
        return self._rows.by_state.take(self._s, axis=0).T.copy()

    def __iter__(self) -> Iterator[Floats]:
        return iter(self.by_action())


# The operations.


def _by_action(values: Each) -> Floats:
    return values.by_action() if type(values) is Row else np.asarray(values)


def _largest(values: Each) -> Each:
    return np.maximum.reduce(_by_action(values))


class BatchOps(Ops):
    def __init__(self, n_actions: int, runs: int) -> None:
        super().__init__(n_actions, runs)
        self.max, self.any = _largest, np.any
        self._places, self._picks = Places(n_actions), ops.picks(n_actions)
        # Summed over a set of actions, these give its offset in `_picks`. Floats make `dot` quick.
        self._bits = 2.0 ** np.arange(n_actions) * self._picks.shape[1]

    def table(self, size: int) -> Table:
        return self.array(size)

    def shared_rows(self, rows: Ints, row_of: Ints) -> Table:
        return SharedRows(rows, self.constant(row_of))

    def constant(self, values: Table) -> Table:
        return np.tile(values.ravel(), self.runs)

    def rows(self, size: int) -> Table:
        flat = np.zeros((size * self.runs + 1) * self.n_actions)
        self.tables.append(flat[: SPARE * self.n_actions])
        return Rows(flat, self._places)

    def made(self, rows: Table) -> bool:
        return isinstance(rows, Rows)

    def whole(self, rows: Table) -> Floats:
        return np.array(rows.by_state[:SPARE], order="F")

    def column(self, array: Table, s: Each) -> Each:
        return array.take(s, axis=1)

    def position(self, table: Table, row: Each, width: int, value: Each) -> Each:
        first, found = row * width, 0
        for later in reversed(range(width - 1)):
            found = (table.take(first + later) != value) * (1 + found)
        return found

    def dot(self, weights: Each, values: Each) -> Each:
        return super().dot(weights, _by_action(values))

    def choose(self, values: Each, any_will_do: Each, die: Each) -> Each:
        best = self._best(values)
        best |= any_will_do
        return self._picks.take(self._bits.dot(best).astype(np.intp) + die)

    def chances(self, values: Each, at_random: float) -> Each:
        best = self._best(values)
        return at_random / self.n_actions + (1 - at_random) / best.sum(axis=0) * best

    def _best(self, values: Each) -> Each:
        values = _by_action(values)
        return values >= np.maximum.reduce(values) - TIE
