"""The few operations that differ between one run on lists and many runs on arrays.

`u[s] += alpha * (target - u[s])` needs none of them. It holds as written whether `s` is an int and
`u` a list, or `s` is an array with one state for each run and `u` has all the runs end to end.
"""

from collections.abc import Iterator
from functools import cache
from itertools import chain
from math import inf, lcm
from operator import mul
from typing import Any, TypeAlias

import numpy as np

from rl_core.arrays import TIE, Bools, Floats, Ints

# The die that chooses evenly among some of a world's actions.


def faces(n_actions: int) -> int:
    """The die's number of faces, which any number of tied actions divides: 12, for up to four."""
    return lcm(12, *range(1, n_actions + 1))


def as_bits(choices: Bools) -> Ints:
    """Each set of actions, given as booleans [..., action], as a bit mask."""
    return choices @ (1 << np.arange(choices.shape[-1]))


@cache
def picks(n_actions: int) -> Ints:
    """[set of actions as bits, die]: the action that each face picks."""
    sets = ([a for a in range(n_actions) if bits >> a & 1] or [0] for bits in range(1 << n_actions))
    return np.array([np.resize(actions, faces(n_actions)) for actions in sets])


# A table for a large world, whose cost depends only on the entries that a rule touches.
#
# A rule is quickest on Python's own floats and lists, and all else is quickest on an array. So the
# table is an array, and an entry or row is cached in a dict when a rule first reads it.
# Even `table[s]` alone may change the dict, so only one thread may use a table at a time.


class LargeTable(dict[int, Any]):
    """An array that is read and written as `table[s]` or `table[s][a]`, in Python's quick floats.

    The dict itself is the cache, so even a read may change it, and only one thread may use it.
    """

    def __init__(self, array: Floats) -> None:
        self.array = array

    def __missing__(self, s: int) -> Any:
        return self.setdefault(s, self.array[s].tolist())

    def __len__(self) -> int:
        return len(self.array)

    def __iter__(self) -> Iterator[Any]:
        return map(self.__getitem__, range(len(self)))

    def __array__(self, dtype: object = None, copy: object = None) -> Floats:
        return self._with_the_cache(self.array.copy("K"))

    def put_back(self) -> None:
        """Flush the cache to the array, but keep any `ExitRow` cached. Call only between moves."""
        self._with_the_cache(self.array)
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

    def _with_the_cache(self, array: Floats) -> Floats:
        if cached := dict(self.items()):
            array[list(cached)] = list(cached.values())
        return array

    def _special_rows(self) -> dict[int, Any]:
        rows = ((s, row) for s, row in self.items() if type(row) is not list)
        return {s: row for s, row in rows if isinstance(row, list)}


# The operations.

Each: TypeAlias = Any
"""One number, or an array with one for each run."""
Table: TypeAlias = Any
"""A list for one run, or an array for many."""
LARGE = 2000
"""In a world of more states, a built-in learner's lists would be slow to read and to copy."""


def _tied(values: list[float], good_enough: float) -> list[int]:
    return [a for a, value in enumerate(values) if not value < good_enough]


class Ops:
    """The operations for one run."""

    def __init__(self, n_actions: int, runs: int = 1, is_large: bool = False) -> None:
        self.n_actions, self.runs, self.is_large = n_actions, runs, is_large
        self.tables: list[Table] = []
        """All that a learner has learned, in the order in which it asked for the space."""
        self.constants: list[Table] = []
        self.max: Each = max
        self.any: Each = bool

    def table(self, size: int) -> Table:
        """Zeros, `size` of them for each run."""
        self.tables.append(LargeTable(np.zeros(size)) if self.is_large else [0.0] * size)
        return self.tables[-1]

    def array(self, *shape: int) -> Table:
        """A table that is an array even for one run. Runs lie end to end along its last axis."""
        self.tables.append(np.zeros((*shape[:-1], shape[-1] * self.runs)))
        return self.tables[-1]

    def shared_rows(self, rows: Ints, row_of: Ints) -> Table:
        """A constant to be read as `table[s][i]`, where many states have the same row."""
        lists = {row: rows[row].tolist() for row in set(row_of.tolist())}
        self.constants.append([lists[row] for row in row_of.tolist()])
        return self.constants[-1]

    def constant(self, values: Table) -> Table:
        """A flat table that is the same for every run, and never changes."""
        self.constants.append(values.ravel().tolist())
        return self.constants[-1]

    def rows(self, size: int) -> Table:
        """A table of zeros to be read as `q[s][a]`."""
        if self.is_large:
            self.tables.append(LargeTable(np.zeros((size, self.n_actions), order="F")))
        else:
            self.tables.append([[0.0] * self.n_actions for _ in range(size)])
        return self.tables[-1]

    def made(self, rows: Table) -> bool:
        """Whether this object made `rows`, rather than the learner itself."""
        return any(rows is table for table in self.tables)

    def whole(self, rows: Table) -> Floats:
        """A copy of a table from `rows` as an array of [state, action]."""
        if self.is_large:
            return np.array(rows)
        return np.fromiter(chain.from_iterable(rows), float).reshape(-1, self.n_actions)

    def column(self, array: Table, s: Each) -> Each:
        """A state's entries, one for each action, from an array of [action, state]."""
        return array[:, s].tolist()

    def position(self, table: Table, row: Each, width: int, value: Each) -> Each:
        """Where a value first stands in a row of a flat table."""
        first = row * width
        return table.index(value, first) - first

    def dot(self, weights: Each, values: Each) -> Each:
        """Σ weight × value. Not `sum`, which from Python 3.12 rounds differently from arrays."""
        total = 0.0
        for product in map(mul, weights, values):
            total = total + product
        return total

    def choose(self, values: Each, any_will_do: Each, die: Each) -> Each:
        """A best action, or any action at all, with the die choosing among them.

        With no die, a tie gives the list of those that tie.
        """
        if any_will_do:
            return die % self.n_actions
        # Mostly one action is clearly best, and this plain loop is the quickest way to see so.
        top = second = -inf
        a = best = 0
        for value in values:
            if value > top:
                second, top, best = top, value, a
            elif value > second:
                second = value
            a += 1  # noqa: SIM113
        if second < top - TIE:
            return best
        tied = _tied(values, top - TIE)
        return tied if die is None else tied[die % len(tied)]

    def chances(self, values: Each, at_random: float) -> Each:
        """Each action's probability under ε-greedy choice, where `at_random` is ε."""
        chances = [at_random / self.n_actions] * self.n_actions
        best = self.choose(values, False, None)
        if type(best) is int:
            chances[best] += 1 - at_random
        else:
            for a in best:
                chances[a] += (1 - at_random) / len(best)
        return chances

    def put_back(self) -> None:
        """Flush each large table's cache, so that reading the whole table stays quick."""
        for table in self.tables:
            if isinstance(table, LargeTable):
                table.put_back()

    def copies(self) -> dict[int, Table]:
        """A memo for `copy.deepcopy`, which is slow on tables and need not copy constants."""
        memo = {id(constant): constant for constant in self.constants}
        for table in self.tables:
            memo[id(table)] = [row.copy() for row in table] if _is_nested(table) else table.copy()
        return memo

    def copy_runs(self, into: Each, source: "Ops", runs: Each) -> None:
        """Overwrite some of these runs with some of the runs of `source`."""
        for mine, theirs in zip(self.tables, source.tables, strict=True):
            lead = theirs.shape[:-1] if isinstance(theirs, np.ndarray) else ()
            theirs = source.whole(theirs) if _is_nested(theirs) else np.asarray(theirs)
            taken = theirs.reshape((*lead, source.runs, -1)).take(runs, axis=-2)
            if isinstance(mine, np.ndarray):
                mine.reshape(*lead, self.runs, -1)[..., into, :] = taken
            else:
                overwrite(mine, taken.reshape(np.shape(mine)))


def _is_nested(table: Table) -> bool:
    return isinstance(table, list) and isinstance(table[0], list)


def overwrite(table: Table, values: Floats) -> None:
    """In place, whatever kind of table it is."""
    if isinstance(table, LargeTable):
        table.overwrite(values)
    else:
        table[:] = values.tolist()
