"""A table for a large world, which costs what a rule touches and not what the world holds.

A rule is quickest on Python's own floats and lists, and all else is quickest on an array. So the
table is an array, and an entry or row is taken out of it when a rule first asks.
Even `table[s]` alone may change the dict, so only one thread may use a table at a time.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np

from rl_core.arrays import Floats


class LargeTable(dict[int, Any]):
    """Read and written as `table[s]` or `table[s][a]`. As a dict, it holds what is taken out."""

    def __init__(self, array: Floats) -> None:
        self.array = array

    def __missing__(self, s: int) -> Any:
        return self.setdefault(s, self.array[s].tolist())

    def __len__(self) -> int:
        return len(self.array)

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))

    def __array__(self, dtype: object = None, copy: object = None) -> Floats:
        return self._with_what_is_out(self.array.copy("K"))

    def put_back(self) -> None:
        """Between moves, when no rule has a row in hand. A row of a special kind stays out."""
        self._with_what_is_out(self.array)
        special = self._special_rows()
        self.clear()
        self.update(special)

    def overwrite(self, values: Floats) -> None:
        self.clear()
        self.array[:] = values

    def copy(self) -> "LargeTable":
        table = LargeTable(np.array(self))
        table.update({s: row.copy() for s, row in self._special_rows().items()})
        return table

    def _with_what_is_out(self, array: Floats) -> Floats:
        if out := dict(self.items()):
            array[list(out)] = list(out.values())
        return array

    def _special_rows(self) -> dict[int, Any]:
        rows = ((s, row) for s, row in self.items() if type(row) is not list)
        return {s: row for s, row in rows if isinstance(row, list)}
