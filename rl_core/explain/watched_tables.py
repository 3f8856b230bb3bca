"""Copies of a learner's lists, dicts and arrays, which tell its `Scratch` of each read and write.

Only the outermost level is copied. What lies inside is copied when it is first read.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain, islice
from operator import index
from typing import TYPE_CHECKING, Any

import numpy as np

from rl_core.explain.terms import Entry, Term, is_this_move
from rl_core.learners.parts.ops import LargeTable
from rl_core.learners.parts.state_tables import is_a_cell
from rl_core.worlds.model import EXIT_ACTION

if TYPE_CHECKING:
    from rl_core.explain.scratch_copy import Scratch

KEYS_SAMPLED = 50


class Watched:
    watcher: Scratch
    entry: Entry | None = None

    def watched_by(self, watcher: Scratch, entry: Entry) -> Any:
        self.watcher, self.entry = watcher, entry
        return self


class WatchedList(Watched, list[Any]):
    entry: Entry
    _holds_moves = False

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice):
            return [self[at] for at in range(len(self))[key]]
        value = super().__getitem__(key)
        if self._holds_moves and type(value) is tuple:
            value = tuple([Term.of(x, has_past=True) if type(x) is float else x for x in value])
        return self.watcher.read(value, self._entry_at(key))

    def append(self, value: Any) -> None:
        self._holds_moves |= is_this_move(value)
        super().append(value)

    def __setitem__(self, key: Any, new: Any) -> None:
        if isinstance(key, slice):
            before = super().copy()
            super().__setitem__(key, new)
            self.watcher.write(self.entry, before, super().copy())
            return
        old = super().__getitem__(key)
        super().__setitem__(key, self.watcher.write(self._entry_at(key), old, new))

    def __iter__(self) -> Iterator[Any]:
        at = 0
        while at < len(self):  # as a list does, it sees what is added on the way
            yield self[at]
            at += 1

    def __reversed__(self) -> Iterator[Any]:
        return (self[at] for at in reversed(range(len(self))))

    def __add__(self, other: Any) -> Any:
        return self[:] + other

    def __radd__(self, other: Any) -> Any:
        return other + self[:]

    def __mul__(self, times: Any) -> Any:
        return self[:] * times

    def copy(self) -> Any:
        return self[:]

    def pop(self, key: Any = -1) -> Any:
        value = self[key]
        del self[key]
        return value

    def max(self, axis: None = None, out: None = None) -> Any:
        """np.max looks for this."""
        return max(self)

    def _entry_at(self, key: Any) -> Entry:
        return self.entry.inside(index(key) % len(self), len(self))


class WatchedExitRow(WatchedList):
    """Its entries stay equal, as those of an `ExitRow` do."""

    def __setitem__(self, key: Any, new: Any) -> None:
        if isinstance(key, slice):
            super().__setitem__(key, new)
        elif key == EXIT_ACTION:
            kept = self.watcher.write(self._entry_at(key), list.__getitem__(self, key), new)
            list.__setitem__(self, slice(None), [kept] * len(self))


class WatchedLargeTable(Watched):
    """Keeps writes in a dict of its own, so that the large table need not be copied."""

    entry: Entry

    def __init__(self, table: LargeTable) -> None:
        self._table, self._written = table, dict[int, Any]()

    def __len__(self) -> int:
        return len(self._table)

    def __getitem__(self, s: int) -> Any:
        value = self._written.get(s, self._table[s])
        return self.watcher.read(value, self.entry.inside(s, len(self)))

    def __setitem__(self, s: int, new: Any) -> None:
        old = self._written.get(s, self._table[s])
        self._written[s] = self.watcher.write(self.entry.inside(s, len(self)), old, new)


class WorkedOut:
    """Stands for a table from `Learner.worked_out`."""

    def __init__(self, table: Any, entry: Entry, n_states: int) -> None:
        self._table, self._entry, self._n_states = table, entry, n_states

    def __getitem__(self, s: int) -> Any:
        found, entry = self._table[s], self._entry.inside(s, self._n_states)
        if not isinstance(found, list):
            return Term.of(found, entry=entry)
        return [Term.of(x, entry=entry.inside(a, len(found))) for a, x in enumerate(found)]

    def __array__(self, dtype: object = None, copy: object = None) -> Any:
        return np.asarray(self._table)


class WatchedDict(Watched, defaultdict[Any, Any]):
    entry: Entry

    def __getitem__(self, key: Any) -> Any:
        return self.watcher.read(super().__getitem__(key), self._entry_at(key))

    def __setitem__(self, key: Any, new: Any) -> None:
        if key in self or isinstance(new, Term):
            new = self.watcher.write(self._entry_at(key), super().get(key, 0.0), new)
        super().__setitem__(key, new)

    def get(self, key: Any, default: Any = None) -> Any:
        if key not in self and type(default) not in (int, float):
            return default
        return self.watcher.read(super().get(key, default), self._entry_at(key))

    def setdefault(self, key: Any, default: Any = None) -> Any:
        super().setdefault(key, default)
        return self[key]

    def pop(self, key: Any, *default: Any) -> Any:
        return self.watcher.read(super().pop(key, *default), self._entry_at(key))

    def values(self) -> Any:
        return [self[key] for key in self]

    def items(self) -> Any:
        return [(key, self[key]) for key in self]

    def copy(self) -> Any:
        return defaultdict(self.default_factory, self.items())

    def _entry_at(self, key: Any) -> Entry:
        """A pair is a state and an action, unless every key here may as well be an (x, y)."""
        keys, model = chain([key], islice(self, KEYS_SAMPLED)), self.watcher.model
        may_be_a_cell = self.entry.table != "q" and all(is_a_cell(each, model) for each in keys)
        return self.entry.inside(key, 0 if may_be_a_cell else None)


class WatchedArray(Watched, np.ndarray[Any, Any]):
    """Follows one entry or row at a time. What numpy does to many at once is found afterwards."""

    def __getitem__(self, key: Any) -> Any:
        entry = self._entry_at(key)
        if entry is None or self.entry is None:
            return np.asarray(self)[key]
        value = np.asarray(self)[entry.keys[len(self.entry.keys) :]]
        if isinstance(value, np.ndarray):
            return value.view(WatchedArray).watched_by(self.watcher, entry)
        return self.watcher.read(value, entry)

    def __setitem__(self, key: Any, new: Any) -> None:
        entry, plain = self._entry_at(key), np.asarray(self)
        if entry and isinstance(new, float) and np.ndim(plain[key]) == 0:
            new = self.watcher.write(entry, plain[key], new)
        plain[key] = new

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        if "out" in options:
            options["out"] = tuple(map(np.asarray, options["out"]))
        result = getattr(ufunc, method)(*map(np.asarray, inputs), **options)
        return inputs[0] if "out" in options and np.may_share_memory(result, inputs[0]) else result

    def max(self, *where: Any, **options: Any) -> Any:
        if self.ndim == 1 and self.entry and not where and options.get("axis") is None:
            return max(self[at] for at in range(len(self)))
        return np.asarray(self).max(*where, **options)

    def _entry_at(self, key: Any) -> Entry | None:
        entry, keys = self.entry, key if isinstance(key, tuple) else (key,)
        while keys and isinstance(keys[-1], slice) and keys[-1] == slice(None):
            keys = keys[:-1]
        if entry is None or not all(isinstance(k, int | np.integer | Term) for k in keys):
            return None
        for k, length in zip(keys, self.shape, strict=False):
            entry = entry.inside(range(length)[k], length)
        return entry
