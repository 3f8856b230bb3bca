"""The operations of `ops.py`, for many runs in step. Their cost is in the number of numpy calls."""

import numpy as np

from rl_core.arrays import TIE, Floats, Ints
from rl_core.learning import die as dice
from rl_core.learning.batch_rows import SPARE, Places, Row, Rows, SharedRows
from rl_core.learning.ops import Each, Ops, Table


def _by_action(values: Each) -> Floats:
    return values.by_action() if type(values) is Row else np.asarray(values)


def _largest(values: Each) -> Each:
    return np.maximum.reduce(_by_action(values))


class BatchOps(Ops):
    def __init__(self, n_actions: int, runs: int) -> None:
        super().__init__(n_actions, runs)
        self.max, self.any = _largest, np.any
        self._places, self._picks = Places(n_actions), dice.picks(n_actions)
        # What each action adds to a set's place among the picks. As floats, for a quick `dot`.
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
