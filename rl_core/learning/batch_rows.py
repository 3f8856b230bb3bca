"""Makes `q[s][a]` mean the same for arrays of runs as it does for a list of lists."""

from collections.abc import Iterator

import numpy as np

from rl_core.arrays import Floats, Ints


class Rows:
    def __init__(self, flat: Floats, n_actions: int) -> None:
        self.flat, self.by_state = flat, flat.reshape(-1, n_actions)

    def __getitem__(self, s: Ints) -> "Row":
        return Row(self, s)

    def __setitem__(self, s: Ints, by_action: list[Floats]) -> None:
        self.by_state[s] = np.transpose(by_action)


class SharedRows:
    """Rows that never change, each of them read by many states."""

    def __init__(self, rows: Ints, row_of: Ints) -> None:
        self._rows, self._row_of = Rows(rows.ravel(), rows.shape[1]), row_of  # type: ignore[arg-type]

    def __getitem__(self, s: Ints) -> "Row":
        return Row(self._rows, self._row_of[s])


class Row:
    """One state's entries in each run. As a sequence or an array, it runs over the actions."""

    def __init__(self, rows: Rows, s: Ints) -> None:
        self._rows, self._s = rows, s

    def __getitem__(self, a: Ints) -> Floats:
        return self._rows.flat[self._index(a)]

    def __setitem__(self, a: Ints, values: Floats) -> None:
        self._rows.flat[self._index(a)] = values

    def __array__(self, dtype: object = None, copy: object = None) -> Floats:
        return self._rows.by_state.take(self._s, axis=0).T.copy()

    def __iter__(self) -> Iterator[Floats]:
        return iter(self.__array__())

    def _index(self, a: Ints) -> Ints:
        return self._s * self._rows.by_state.shape[1] + a
