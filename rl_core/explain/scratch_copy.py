"""A stand-in for a learner, on which its rule can be run and watched without changing it."""

import copy
import random
import sys
from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from types import FunctionType
from typing import Any, NamedTuple

import numpy as np

from rl_core.explain.terms import Entry, Term, as_term, recorded_max
from rl_core.explain.watched_tables import (
    Watched,
    WatchedArray,
    WatchedDict,
    WatchedExitRow,
    WatchedLargeTable,
    WatchedList,
    WorkedOut,
)
from rl_core.learners.parts.learner import Learner
from rl_core.learners.parts.ops import LargeTable
from rl_core.learners.parts.q_learner import QLearner
from rl_core.learners.parts.state_tables import ExitRow
from rl_core.learners.parts.step_size import StepSize, step_size_in

_UNCHANGING = (int, float, str, bytes, type(None), np.generic, range, frozenset, type, Watched)
_MUTABLE = (list, dict, set, np.ndarray)


class Write(NamedTuple):
    entry: Entry
    old: float
    new: float
    """A Term, unless the arithmetic could not be followed."""


class EnoughRecorded(BaseException):
    """Stops a rule at the limit of reads. A rule's `except Exception` cannot swallow it."""


class _NamedStepSize(Term):
    step_size: StepSize

    def __call__(self, n: float) -> Term:
        return Term.of(self.step_size(float(n)), name=self.name, is_setting=True)

    def __imul__(self, factor: float) -> "_NamedStepSize":
        return self


class Scratch:
    def __init__(self, learner: Learner, most_reads: float) -> None:
        self.writes: list[Write] = []
        self.paths: dict[str, tuple[Any, ...]] = {}
        """For each table, the attributes and keys that lead to it from the learner."""
        self._original, self._reads_left = learner, most_reads
        setup, self.model = learner.setup, learner.setup.model
        self._copies: dict[int, Any] = {id(x): x for x in (setup, setup.ops, *setup.ops.constants)}
        self._alive: list[object] = []  # so that no id is used twice
        self.learner: Learner = self._copy_of(learner)
        if getattr(self.learner, "dot", None) == setup.ops.dot:
            self.learner.dot = self._dot
        if getattr(self.learner, "max", None) is max:
            self.learner.max = recorded_max
        n_states = self.model.n_states
        vars(self.learner).setdefault(
            "worked_out", lambda name, table: WorkedOut(table, Entry(name), n_states)
        )
        self._given = dict(vars(self.learner))

    def read(self, value: Any, entry: Entry) -> Any:
        """What the rule gets in place of this value."""
        self._reads_left -= 1
        if self._reads_left < 0:
            raise EnoughRecorded
        if isinstance(value, int | float) and not isinstance(value, bool | Term):
            return Term.of(value, entry=entry)
        return self._watched(value, entry)

    def write(self, entry: Entry, old: Any, new: Any) -> Any:
        """Note a write, and return the value to store. Only a table's `__setitem__` may call it."""
        if isinstance(new, Term):
            rule = sys._getframe(2)
            for name, value in rule.f_locals.items():  # so that a long sum can go by its name
                if isinstance(value, Term) and value.parts and not value.name:
                    value.name = name
            self.writes.append(Write(entry, float(old or 0), as_term(new, rule)))
            return float(new)
        self.writes += _changes(entry, old, new)
        return new

    def find_other_changes(self) -> None:
        """Record the changes that were not watched: by numpy, or by replacing a table or number."""
        followed = {write.entry for write in self.writes}
        for name, now in vars(self.learner).items():
            if isinstance(now, np.ndarray) or now is not self._given.get(name):
                old = getattr(self._original, name, None)
                is_a_weight = isinstance(now, Term) and now.has_reward and now.parts
                if isinstance(old, list | np.ndarray) or (isinstance(old, float) and is_a_weight):
                    changes = _changes(Entry(name), old, now)
                    self.writes += [write for write in changes if write.entry not in followed]

    def _copy_of(self, original: Any, entry: Entry | None = None) -> Any:
        kind: type = type(original)
        stand_in: Any = object.__new__(kind)
        self._copies[id(original)] = stand_in
        way_here = (*self.paths[entry.table], *entry.keys) if entry else ()
        shared = {name: getattr(original, name) for name in _shared_names(kind)}
        for name, value in (shared | vars(original)).items():
            table = _name_within(entry, name)
            self.paths[table] = (*way_here, name)
            if (step := step_size_in(value)) is not None:
                value = _NamedStepSize.of(step(1), name=name, is_setting=True, step_size=step)
            elif type(value) is float and entry is None:
                value = Term.of(value, name=name, is_setting=True)
            else:
                value = self._watched(value, Entry(table))
            vars(stand_in)[name] = value
        return stand_in

    def _watched(self, value: Any, entry: Entry) -> Any:
        if isinstance(value, _UNCHANGING):
            return value
        if type(value) is tuple:
            if all(isinstance(item, _UNCHANGING) for item in value):
                return value
            places = (entry.inside(at, len(value)) for at in range(len(value)))
            return tuple(map(self._watched, value, places))
        if id(value) not in self._copies:
            self._alive.append(value)
            self._copies[id(value)] = self._new_copy(value, entry)
        return self._copies[id(value)]

    def _new_copy(self, value: Any, entry: Entry) -> Any:
        if type(value) is list:
            return WatchedList(value).watched_by(self, entry)
        if type(value) is LargeTable:
            return WatchedLargeTable(value).watched_by(self, entry)
        if type(value) is ExitRow:
            return WatchedExitRow(value).watched_by(self, entry)
        if type(value) in (dict, defaultdict):
            factory = getattr(value, "default_factory", None)
            return WatchedDict(factory, value).watched_by(self, entry)
        if type(value) is np.ndarray and value.dtype != object:
            return value.copy().view(WatchedArray).watched_by(self, entry)
        if type(value) is random.Random:
            return copy.copy(value)
        if isinstance(value, FunctionType) and self._reaches_original(value):
            raise TypeError("a function that holds the learner itself would change it")
        is_plain = all(
            "__new__" not in vars(base) for base in type(value).__mro__[:-1]
        ) and hasattr(value, "__dict__")
        if is_plain and not hasattr(value, "__deepcopy__") and not hasattr(value, "__slots__"):
            return self._copy_of(value, entry)
        return copy.deepcopy(value, self._copies)

    def _reaches_original(self, function: FunctionType) -> bool:
        held = [cell.cell_contents for cell in function.__closure__ or ()]
        return any(value is self._original or isinstance(value, _MUTABLE) for value in held)

    def _dot(self, weights: Sequence[float], values: Sequence[Term]) -> Any:
        """A recorded `dot`. It is shown as Σ π only for a state's Q values weighted by π."""
        learner, dot, parts = self.learner, self._original.setup.ops.dot, tuple(values)
        first = parts[0].entry if isinstance(parts[0], Term) else None
        is_q = first and first.table == "q" and isinstance(learner, QLearner)
        if not (is_q and [*weights] == QLearner.pi(learner, first.keys[0])):  # type: ignore[arg-type, union-attr]
            return sum(weight * part for weight, part in zip(weights, parts, strict=False))
        return Term.of(dot(map(float, weights), map(float, parts)), operation="Σ π", parts=parts)


def _name_within(helper: Entry | None, name: str) -> str:
    """Such as `critic.u`, for a table that one of the learner's own objects keeps."""
    if helper is None or helper == Entry(name):
        return name
    return f"{helper.table}{''.join(f'[{key}]' for key in helper.keys)}.{name}"


@lru_cache(maxsize=64)
def _shared_names(kind: type) -> list[str]:
    """The class attributes that are floats or containers, which a stand-in must copy too."""
    values = {name: getattr(kind, name, None) for name in dir(kind) if not name.startswith("__")}
    return [name for name, value in values.items() if isinstance(value, (*_MUTABLE, float))]


def _changes(entry: Entry, old: Any, new: Any) -> Iterator[Write]:
    """The numbers that differ between two tables of one shape."""
    if isinstance(new, int | float) and isinstance(old, int | float):
        if old != new or isinstance(new, Term):
            yield Write(entry, float(old), new if isinstance(new, Term) else float(new))
    elif isinstance(new, np.ndarray) and np.shape(old) == new.shape and new.dtype == float:
        old, new = np.asarray(old), np.asarray(new)
        for keys in map(tuple, np.argwhere(old != new).tolist()):
            place = Entry(entry.table, (*entry.keys, *keys), (*entry.lengths, *new.shape))
            yield Write(place, float(old[keys]), float(new[keys]))
    elif isinstance(new, list) and isinstance(old, list | np.ndarray) and len(old) == len(new):
        for at, (was, now) in enumerate(zip(_unwatched(old), _unwatched(new), strict=True)):
            if was is not now:
                yield from _changes(entry.inside(at, len(new)), was, now)


def _unwatched(table: Any) -> list[Any]:
    return list.copy(table) if isinstance(table, list) else np.asarray(table).tolist()
