"""The few operations that differ between one run on lists and many runs on arrays.

`u[s] += alpha * (target - u[s])` needs none of them. It holds as written whether `s` is an int and
`u` a list, or `s` is an array with one state for each run and `u` has all the runs end to end.
"""

from typing import Any, TypeAlias

import numpy as np

from rl_core.arrays import TIE, Bools, Ints

Each: TypeAlias = Any
"""One number, or an array with one for each run."""
Table: TypeAlias = Any
"""A list for one run, or an array for many."""

DIE_FACES = 12
"""A die with this many faces chooses evenly among one, two, three or four actions."""
_BITS = np.array([1, 2, 4, 8], dtype=np.uint8)
_CHOICES = [[a for a in range(4) if bits >> a & 1] or [0] for bits in range(16)]
_PICKS = np.array([[c[die % len(c)] for die in range(DIE_FACES)] for c in _CHOICES])


def picks(choices: Bools) -> Ints:
    """[state, die]: the action that each face picks among the `choices` [state, action]."""
    picked: Ints = _PICKS[choices @ _BITS[: choices.shape[1]]]
    return picked


class Ops:
    """The operations for one run."""

    def __init__(self, n_actions: int, runs: int = 1) -> None:
        self.n_actions, self.runs = n_actions, runs
        self.tables: list[Table] = []
        """All that a learner has learned, in the order in which it asked for the space."""
        self.constants: list[Table] = []

    def table(self, size: int) -> Table:
        """Zeros, `size` of them for each run."""
        self.tables.append([0.0] * size)
        return self.tables[-1]

    def array(self, *shape: int) -> Table:
        """A table that is an array even for one run. Runs lie end to end along its last axis."""
        self.tables.append(np.zeros((*shape[:-1], shape[-1] * self.runs)))
        return self.tables[-1]

    def constant(self, values: Table) -> Table:
        """A table that is the same for every run, and never changes."""
        self.constants.append(values.ravel().tolist())
        return self.constants[-1]

    def row(self, table: Table, s: Each) -> Each:
        """A state's entries, one for each action, from a table indexed by s * n_actions + a."""
        first = s * self.n_actions
        return table[first : first + self.n_actions]

    def column(self, array: Table, s: Each) -> Each:
        """The same from an array of [action, state]."""
        return array[:, s].tolist()

    max: Each = staticmethod(max)
    any: Each = staticmethod(bool)

    def where(self, condition: Each, if_so: Each, otherwise: Each) -> Each:
        return if_so if condition else otherwise

    def choose(self, values: Each, any_will_do: Each, die: Each) -> Each:
        """A best action, or any action at all, with the die choosing among them."""
        if any_will_do:
            return die % self.n_actions
        good_enough = max(values) - TIE
        best = [a for a, value in enumerate(values) if not value < good_enough]
        return best[die % len(best)]

    def copy_runs(self, into: Each, source: "Ops", runs: Each) -> None:
        """Overwrite some of these runs with some of the runs of `source`."""
        for mine, theirs in zip(self.tables, source.tables, strict=True):
            lead = np.shape(theirs)[:-1]
            taken = np.reshape(theirs, (*lead, source.runs, -1))[..., runs, :]
            if isinstance(mine, list):
                mine[:] = taken.ravel().tolist()
            else:
                mine.reshape(*lead, self.runs, -1)[..., into, :] = taken


class BatchOps(Ops):
    """The same operations for many runs in step."""

    def table(self, size: int) -> Table:
        return self.array(size)

    def constant(self, values: Table) -> Table:
        return np.tile(values.ravel(), self.runs)

    def row(self, table: Table, s: Each) -> Each:
        return table.reshape(-1, self.n_actions).take(s, axis=0).T.copy()

    def column(self, array: Table, s: Each) -> Each:
        return array.take(s, axis=1)

    max = staticmethod(np.maximum.reduce)
    any = staticmethod(np.any)

    def where(self, condition: Each, if_so: Each, otherwise: Each) -> Each:
        return np.where(condition, if_so, otherwise)

    def choose(self, values: Each, any_will_do: Each, die: Each) -> Each:
        best = values >= np.maximum.reduce(values) - TIE
        best |= any_will_do
        bits = np.add.reduce(best.view(np.uint8) * _BITS[: self.n_actions, None], dtype=np.uint8)
        return _PICKS.take(bits * DIE_FACES + die)
