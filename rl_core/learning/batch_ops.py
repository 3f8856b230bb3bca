"""The operations of `ops.py`, for many runs in step."""

import numpy as np

from rl_core.arrays import TIE, Floats, Ints
from rl_core.learning import die as dice
from rl_core.learning.batch_rows import Rows, SharedRows
from rl_core.learning.ops import Each, Ops, Table


class BatchOps(Ops):
    def __init__(self, n_actions: int, runs: int) -> None:
        super().__init__(n_actions, runs)
        self.max, self.any = np.maximum.reduce, np.any
        self._picks = dice.picks(n_actions)
        # The smallest type that can index the picks is the quickest.
        self._bits = (1 << np.arange(n_actions)[:, None]).astype(
            np.min_scalar_type(self._picks.size)
        )

    def table(self, size: int) -> Table:
        return self.array(size)

    def shared_rows(self, rows: Ints, row_of: Ints) -> Table:
        return SharedRows(rows, self.constant(row_of))

    def constant(self, values: Table) -> Table:
        return np.tile(values.ravel(), self.runs)

    def rows(self, size: int) -> Table:
        return Rows(self.array(size * self.n_actions), self.n_actions)

    def whole(self, rows: Table) -> Floats:
        return np.array(rows.by_state)

    def column(self, array: Table, s: Each) -> Each:
        return array.take(s, axis=1)

    def position(self, table: Table, row: Each, width: int, value: Each) -> Each:
        first, found = row * width, 0
        for later in reversed(range(width - 1)):
            found = (table.take(first + later) != value) * (1 + found)
        return found

    def choose(self, values: Each, any_will_do: Each, die: Each) -> Each:
        values = np.asarray(values)
        best = values >= np.maximum.reduce(values) - TIE
        best |= any_will_do
        bits = np.add.reduce(best.view(np.uint8) * self._bits, dtype=self._bits.dtype)
        return self._picks.take(bits * self._picks.shape[1] + die)
