"""Makes `q[s][a]` mean the same for arrays of runs as it does for a list of lists."""

from collections.abc import Iterator

import numpy as np

from rl_core.arrays import Floats, Ints

SPARE = -1
"""The state of an extra row, which takes updates that are meant to have no effect."""


class Places:
    """Where (s, a) lies in a flat table. A rule asks for one pair many times, so it is kept.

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
