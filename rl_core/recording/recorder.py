"""Writes a record of a program's moves in a Gymnasium environment, and of what it learns.

Before each move it looks at the program's tables, which it finds among the callers' variables by
their shapes. It only ever reads them. It imports nothing of gridlab's, which may not be installed.
"""

from __future__ import annotations

import json
import re
import struct
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from numbers import Real
from pathlib import Path
from types import FrameType
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np

EVENT = struct.Struct("<BBHHHd")
"""Its kind, an action, a site or a table, s, s', and a reward or a value."""
EVENTS = np.dtype(
    [("kind", "u1"), ("a", "u1"), ("source", "<u2"), ("s", "<u2"), ("s2", "<u2"), ("value", "<f8")]
)
FIRST, TERMINAL, CHANGE, CREATION, ANEW = 1, 2, 4, 5, 6
"""A move is 0, plus FIRST and TERMINAL. A creation is an entry's first value, and no update."""
MOST_EVENTS = 25_000_000
MOST_STATES, MOST_ACTIONS, MOST_TABLES, MOST_SITES = 65_535, 255, 12, 1000
SETTING_NAMES = re.compile(
    r"(?P<discount>.*(gamma|discount).*)|(?P<alpha>alpha|lr|learning_rate|step_size)"
    r"|(?P<lambda>lam|la?mbda?_?)|(?P<n>n|n_steps)|(?P<epsilon>eps(ilon)?)",
    re.IGNORECASE,
)
NOT_THE_PROGRAM = ("gym", "gymnasium", "rl_core", "gridlab_", "runpy", "IPython", "ipykernel")

if TYPE_CHECKING:
    Change = tuple[int, int, int, float]
    """Its kind, s, a and the value."""


# Tables, however they are kept. `changes` packs an event for each entry that has changed since it
# was last called. It is given the table's number, the states `near` the agent, and its last action.


class ArrayTable:
    def __init__(self, held: Any, width: int, n_states: int, is_transposed: bool) -> None:
        self.held, self.width, self._is_transposed = held, width, is_transposed
        self.number_type = np.asarray(held).dtype.name
        self._bytes = bytearray(8 * n_states * width)
        self._seen, self._seen_items = np.frombuffer(self._bytes), memoryview(self._bytes).cast("d")
        is_plain = type(held) is np.ndarray and held.dtype == float and held.flags.c_contiguous
        self._items = (
            memoryview(held).cast("B").cast("d") if is_plain and not is_transposed else None
        )

    def changes(self, number: int, near: tuple[int, ...], a: int, is_between_trials: bool) -> bytes:
        items, seen, width = self._items, self._seen_items, self.width
        if items is not None and near:
            # Usually only the last move's entry has changed. Comparing bytes proves that quickest.
            i = near[0] * width + a % width
            old = seen[i]
            seen[i] = new = items[i]
            if self._bytes == items:
                is_the_same = new == old or (new != new and old != old)
                return (
                    b"" if is_the_same else EVENT.pack(CHANGE, a % width, number, near[0], 0, new)
                )
            seen[i] = old
        array = np.asarray(self.held)
        flat = (array.T if self._is_transposed else array).ravel()
        places = (flat != self._seen).nonzero()[0]
        values = flat[places]
        if len(places) < 30:
            found = b"".join(
                [
                    EVENT.pack(CHANGE, i % width, number, i // width, 0, new)
                    for i, new in zip(places.tolist(), values.tolist())
                    if new == new or seen[i] == seen[i]  # NaN equals nothing, but has not changed
                ]
            )
        else:
            events = np.zeros(len(places), EVENTS)
            events["kind"], events["source"], events["value"] = CHANGE, number, values
            events["s"], events["a"] = np.divmod(places, width)
            found = events[~(np.isnan(values) & np.isnan(self._seen[places]))].tobytes()
        self._seen[:] = flat
        return found

    def values(self) -> list[float]:
        values: list[float] = self._seen.tolist()
        return values


class RowTable:
    """Lists or dicts. To read them whole takes longer than a move does, so it mostly reads only the
    rows of the last two moves. It reads them all for as long as others are found to change."""

    number_type = "float64"
    SPELL = 150
    """After a change far from the agent, so many moves read every row."""

    def __init__(self, held: Any, width: int, keys: list[Any], is_by_pair: bool) -> None:
        self.held, self.width, self._keys = held, width, keys
        self._pairs = [[(key, a) for a in range(width)] for key in keys] if is_by_pair else None
        self._seen: list[list[Any]] = [[None] * width for _ in keys]
        self._moves, self._thorough_until, self._next_spell = 0, self.SPELL, 0
        self._quiet_trials = 0

    def _row(self, s: int) -> list[Any]:
        held = self.held
        if self._pairs:
            return [*map(held.get, self._pairs[s])]
        row = held.get(self._keys[s]) if isinstance(held, dict) else held[s]
        if type(row) is list:
            return row[:]
        if isinstance(row, np.ndarray) and row.size == self.width:
            self.number_type = self.number_type if self._moves > 1 else row.dtype.name
            return row.ravel().tolist()
        if isinstance(row, dict):
            return [*map(row.get, range(self.width))]
        return [*row] if isinstance(row, (list, tuple)) else [row] * self.width

    def changes(self, number: int, near: tuple[int, ...], a: int, is_between_trials: bool) -> bytes:
        self._moves += 1
        is_whole = self._moves <= self._thorough_until
        if is_between_trials:
            self._quiet_trials += 1
            is_whole |= self._quiet_trials < 50 or self._quiet_trials % 16 == 0
        if isinstance(self.held, list) and len(self.held) != len(self._keys):
            raise ValueError("a list that grows is no table")
        found = []
        for s in range(len(self._keys)) if is_whole else {*near}:
            row, seen = self._row(s), self._seen[s]
            if row != seen:
                self._seen[s] = row
                for b, (new, old) in enumerate(zip(row, seen)):
                    if new != old and (new == new or old == old) and (new or old):
                        found.append((CREATION if old is None else CHANGE, s, b, float(new or 0)))
        if not found:
            return b""
        if not is_whole and found[-1][0] == CHANGE and found[-1][1] not in near[::2]:
            self._thorough_until = self._moves + 1  # a change in s' may be one of many
            return _packed(number, found) + self.changes(number, near, a, False)
        if is_whole and any(change[1] not in near for change in found):
            self._quiet_trials = 0
            if not is_between_trials or self._moves > self._next_spell:
                self._thorough_until = self._moves + self.SPELL
                self._next_spell = 2 * self._moves + 10 * self.SPELL
        return _packed(number, found)

    def values(self) -> list[float]:
        return [float(value or 0) for row in self._seen for value in row]


def _packed(number: int, changes: list[Change]) -> bytes:
    return b"".join([EVENT.pack(kind, a, number, s, 0, value) for kind, s, a, value in changes])


class Sizes(NamedTuple):
    n_states: int
    n_actions: int
    columns: int
    """Of the environment's map, or 0."""


def as_table(value: Any, sizes: Sizes) -> ArrayTable | RowTable | None:
    """A table of Q or V, if the value has the shape of one."""
    n, actions, columns = sizes
    if isinstance(value, np.ndarray) or type(value).__name__ == "DataFrame":
        shape = tuple(length for length in value.shape if length != 1)
        states = ((n,), (n // columns, columns)) if columns else ((n,),)
        widths = {**dict.fromkeys(states, 1), (actions, n): actions}
        widths.update({(*each, actions): actions for each in states})
        if shape in widths and np.asarray(value).dtype.kind in "fiu":
            return ArrayTable(value, widths[shape], n, shape == (actions, n) != (n, actions))
        return None
    keys: list[Any] = [*range(n)]
    if isinstance(value, dict) and 0 < len(value) <= n * actions:
        key, row = next(iter(value.items()))
        is_by_pair = isinstance(key, tuple) and len(key) == 2 and isinstance(row, Real)
        if columns and isinstance(key[0] if is_by_pair else key, tuple):
            keys = [divmod(s, columns) for s in keys]
        elif isinstance(key[0] if is_by_pair else key, str):
            keys = [*map(str, keys)]
        table = RowTable(
            value, actions if is_by_pair else _width_of(row, actions), keys, is_by_pair
        )
        known = {pair for pairs in table._pairs for pair in pairs} if table._pairs else {*keys}
        return table if table.width and known.issuperset(value) else None
    if isinstance(value, list) and len(value) == n and _width_of(value[0], actions):
        return RowTable(value, _width_of(value[0], actions), keys, False)
    return None


def _width_of(row: Any, actions: int) -> int:
    if isinstance(row, dict):
        fits = all(a in range(actions) and isinstance(q, Real) for a, q in row.items())
    elif isinstance(row, (list, tuple, np.ndarray)) and np.ndim(row[:1]) == 1:
        fits = len(row) == actions and all(isinstance(q, Real) for q in row)
    else:
        return int(isinstance(row, Real))
    return actions if fits else 0


# Finding tables among a program's variables.


def _parts_of(value: Any) -> dict[Any, Any]:
    """An object's attributes, or the items of a short list or dict, which may hold tables."""
    if isinstance(value, (list, tuple, dict)):
        items = value.items() if isinstance(value, dict) else enumerate(value)
        return dict(items) if len(value) <= 4 else {}
    module = str(getattr(type(value), "__module__", "")).partition(".")[0]
    is_foreign = module in ("builtins", "numpy", "pandas", "matplotlib", *NOT_THE_PROGRAM)
    return {} if is_foreign or hasattr(type(value), "unwrapped") else getattr(value, "__dict__", {})


def _candidates(names: dict[Any, Any], path: tuple[Any, ...] = ()) -> Iterator[tuple[Any, Any]]:
    for name, value in list(names.items()):
        if path or not str(name).startswith("_"):
            yield (*path, name), value
            if len(path) < 2:
                yield from _candidates(_parts_of(value), (*path, name))


def _is_the_programs(frame: FrameType) -> bool:
    return str(frame.f_globals.get("__name__")).partition(".")[0] not in NOT_THE_PROGRAM


class Variable:
    """A variable that holds a table. It may come to hold another."""

    def __init__(
        self, number: int, frame: FrameType, is_global: bool, path: Any, table: Any, sizes: Sizes
    ) -> None:
        self.number, self.table, self.sizes = number, table, sizes
        self.frame, self.is_global, self.path = frame, is_global, path
        self.is_rebound_in_trials = False
        self.is_level = False
        """Whether all its entries have been alike since it was made."""
        self.times_made, self._total = 0, 0.0

    def is_of_no_interest(self) -> bool:
        """Whether it holds counts, or is made anew again and again, as traces are."""
        values, before = self.table.values(), self._total
        is_whole = all(value >= 0 and value % 1 == 0 for value in values)
        self._total = sum(values) if is_whole else 0.0
        return 0 < before < self._total - 250 or self.times_made > 100

    def value(self) -> Any:
        value = (self.frame.f_globals if self.is_global else self.frame.f_locals).get(self.path[0])
        for name in self.path[1:]:
            value = _parts_of(value).get(name)
        return value


def _name_of(path: tuple[Any, ...]) -> str:
    later = (f".{name}" if str(name).isidentifier() else f"[{name!r}]" for name in path[1:])
    return "".join([path[0], *later])


# The record.


class Recorder:
    """It writes two files in a folder: `events`, and `notes` with a JSON object on each line."""

    def __init__(self, folder: str, callers: Callable[[], list[FrameType]] | None = None) -> None:
        self._callers = callers or _callers
        self._events = Path(folder, "events").open("wb")  # noqa: SIM115
        self._notes = Path(folder, "notes").open("w", encoding="utf-8")  # noqa: SIM115
        self._room = MOST_EVENTS * EVENT.size
        self._worlds: dict[str, int] = {}
        self._envs: dict[int, tuple[Any, int, Sizes | None]] = {}
        self._sites: dict[Any, int] = {}
        self._variables: dict[Any, Variable] = {}
        self._watched: list[Variable] = []
        self._dull: set[Variable] = set()
        self._frames: list[FrameType] = []
        """Where to search for tables."""
        self._last_callers: list[FrameType] = []
        """The frames that began the last trial."""
        self._settings: set[tuple[Any, float]] = set()
        self._env: Any = None
        self._met: Any = None
        self._passed_over: object = None
        self._sizes, self._site = Sizes(0, 0, 0), -1
        self._state: dict[int, int | None] = {}
        self._near: tuple[int, ...] = ()
        """The last move's s and s', and the s before."""
        self._moves_here = self._moves_after_the_end = self._action = 0
        self._seed: object = None
        self._resets, self._has_the_last_seed = 0, False
        self._reseeded: dict[int, int] = {}
        """By site: the trials that began with the same seed as the one before."""
        self.is_on = True

    def note(self, **facts: Any) -> None:
        self._notes.write(json.dumps(facts, default=lambda value: value.tolist()) + "\n")
        self._notes.flush()

    def flush(self) -> None:
        self._events.flush()

    def close(self) -> None:
        self._events.close()
        self._notes.close()

    def meet(self, env: Any) -> None:
        """A program that only plans never steps, so its variables are reached from here."""
        self._met, self._frames = env, self._callers()

    def pass_over(self, table: object) -> None:
        """Never watch this one."""
        self._passed_over = table

    def reset(self, env: Any, result: Any, seed: object = None) -> None:
        observation = result[0] if isinstance(result, tuple) else result
        self._env, self._resets = None, self._resets + 1
        self._seed, self._has_the_last_seed = seed, seed is not None and seed == self._seed
        if self._described(env)[1]:
            self._state[id(env)] = int(observation)

    def step(self, env: Any, action: Any, step: Callable[[Any], Any]) -> Any:
        """Look at the tables, make the move, and record both."""
        s = self._state.get(id(env))
        if s is None or not self.is_on:
            if id(env) in self._state and self.is_on:
                late = self._moves_after_the_end = self._moves_after_the_end + 1
                if late & (late - 1) == 0:  # at powers of 2, as the program may be killed
                    self.note(moves_after_the_end=late)
            return step(action)
        is_first = env is not self._env or s != getattr(env, "s", s)  # it may have set the state
        if is_first:
            s = int(getattr(env, "s", s))
            self._begin_trial(env)
        self._moves_here += 1
        self._look(is_first)
        # A search is slow, so it is made at powers of 2, and later at even intervals.
        if self._moves_here & (self._moves_here - 1) == 0 or self._moves_here % 4096 == 0:
            self._find_tables()
        result = step(action)
        s2, is_terminal = int(result[0]), bool(result[2])
        kind = FIRST * is_first + TERMINAL * is_terminal
        self._action = a = int(action)
        self._write(EVENT.pack(kind, a, self._site, s, s2, result[1]))
        self._state[id(env)], self._near = None if is_terminal else s2, (s, s2, *self._near[:1])
        return result

    def finish(self) -> None:
        """Take a last look. It may be called again, if the program goes on."""
        if self._site < 0 and self._met is not None:
            self._sizes = self._described(self._met)[1] or self._sizes
        if self.is_on and self._sizes.n_states:
            self._frames = self._frames or self._callers()
            self._look(is_between_trials=True, is_last=True)
            self._find_tables()
        self.note(moves_after_the_end=self._moves_after_the_end, resets=self._resets)
        self.flush()

    def _write(self, events: bytes) -> None:
        self._room -= self._events.write(events)
        if self._room <= 0 and self.is_on:
            self.is_on = False
            self.note(is_full=True)

    def _described(self, env: Any) -> tuple[int, Sizes | None]:
        """The number of its world, and its sizes unless it has too many states for a table."""
        if id(env) not in self._envs:
            facts, sizes = _facts_of(env)
            text = json.dumps(facts, default=lambda value: value.tolist())
            if text not in self._worlds:
                self._worlds[text] = len(self._worlds)
                self.note(world=facts)
            self._envs[id(env)] = env, self._worlds[text], sizes  # holding it keeps its id unique
        return self._envs[id(env)][1:]

    def _begin_trial(self, env: Any) -> None:
        """A site is a world and a place in the program, which tells training from evaluation."""
        (world, sizes), callers = self._described(env), self._callers()
        sizes = sizes or self._sizes
        key = (world, *((frame.f_code, frame.f_lineno) for frame in callers))
        if key not in self._sites and len(self._sites) < MOST_SITES:
            self._sites[key] = len(self._sites)
            self.note(site={"world": world, "max_moves": _limit_on_moves()})
        site, self._env = self._sites.get(key, self._site), env
        if site != self._site or callers != self._last_callers:
            self._look(is_between_trials=True)  # through the old frames, to catch their last update
            self._watched = [each for each in self._watched if each.sizes[:2] == sizes[:2]]
            by_code = {frame.f_code: frame for frame in reversed(callers)}
            for variable in self._watched:
                variable.frame = by_code.get(variable.frame.f_code, variable.frame)
        if self._has_the_last_seed:
            count = self._reseeded[site] = self._reseeded.get(site, 0) + 1
            if count & (count - 1) == 0:
                self.note(reseeded=[site, count])
        self._moves_here *= site == self._site
        self._site, self._sizes = site, sizes
        self._frames = self._last_callers = callers

    def _look(self, is_between_trials: bool, is_last: bool = False) -> None:
        """Writes what has changed in each table. One set to a single value counts as made anew."""
        for variable in self._watched:
            table = variable.table
            try:
                if is_last and isinstance(table, RowTable):
                    table._quiet_trials = 0
                changes = table.changes(
                    variable.number, self._near, self._action, is_between_trials
                )
                if (
                    is_between_trials
                    and len(changes) > 3 * EVENT.size
                    and not variable.is_level
                    and len({*table.values()}) == 1
                ):
                    self._write_anew(variable)
                    continue
                if changes:
                    variable.is_level = variable.is_level and len({*table.values()}) == 1
                    self._write(changes)
                # Reading a variable is slow. One that is assigned within trials shows that early.
                if is_between_trials or variable.is_rebound_in_trials or self._moves_here < 1000:
                    value = variable.value()
                    if value is not table.held and all(
                        value is not v.table.held for v in self._watched
                    ):
                        self._follow(variable, value, is_between_trials)
            except (LookupError, TypeError, ValueError):  # it has stopped being a table
                self._watched = [each for each in self._watched if each is not variable]

    def _follow(self, variable: Variable, value: Any, is_between_trials: bool) -> None:
        """A new object may be a new table, or the same after an update such as Q = Q + α δ E."""
        old, new = variable.table, as_table(value, self._sizes)
        if new is None and isinstance(old, RowTable) and isinstance(value, dict) and not value:
            new = RowTable(value, old.width, old._keys, bool(old._pairs))
        if new is None or new.width != old.width:
            return
        new.changes(0, (), 0, is_between_trials=True)
        variable.table, before, after = new, old.values(), new.values()
        changed = [i for i, (was, now) in enumerate(zip(before, after)) if was != now]
        looks_new = len({*after}) <= 2  # one starting value, and 0 for the exits
        if variable.is_rebound_in_trials:
            looks_new = looks_new and len(changed) > 1
        else:
            looks_new = looks_new or len(changed) > 0.6 * len(after)
        if len(before) != len(after) or (is_between_trials and looks_new):
            self._write_anew(variable)
            return
        variable.is_rebound_in_trials |= not is_between_trials
        variable.is_level &= len({*after}) == 1
        self._write(
            _packed(
                variable.number,
                [(CHANGE, i // new.width, i % new.width, after[i]) for i in changed],
            )
        )

    def _write_anew(self, variable: Variable) -> None:
        variable.times_made += 1
        self._write(EVENT.pack(ANEW, 0, variable.number, 0, 0, 0.0))
        width, values = variable.table.width, variable.table.values()
        variable.is_level = len({*values}) == 1
        firsts = [(CREATION, i // width, i % width, v) for i, v in enumerate(values) if v]
        self._write(_packed(variable.number, firsts))

    def _find_tables(self) -> None:
        """An object that several variables hold is watched through the innermost."""
        fitting = (each for each in self._variables.values() if each.sizes[:2] == self._sizes[:2])
        known = {id(variable.table.held): variable for variable in fitting}
        found: dict[int, Variable] = {}
        spaces = [(frame, False) for frame in self._frames if frame.f_locals is not frame.f_globals]
        modules = {id(frame.f_globals): frame for frame in self._frames}
        for frame, is_global in (*spaces, *((frame, True) for frame in modules.values())):
            for path, value in _candidates(frame.f_globals if is_global else frame.f_locals):
                if type(value) in (float, int):
                    self._note_setting(path, value)
                if id(value) in found or value is self._passed_over or len(found) == MOST_TABLES:
                    continue
                variable = known.get(id(value)) or self._new_variable(frame, is_global, path, value)
                if variable:
                    variable.frame, variable.is_global, variable.path = frame, is_global, path
                    found[id(value)] = variable
        dull = [each for each in found.values() if each in self._dull or each.is_of_no_interest()]
        self._dull.update(dull if len(dull) < len(found) else ())
        self._watched = [each for each in found.values() if each not in self._dull]

    def _note_setting(self, path: tuple[Any, ...], value: float) -> None:
        found = SETTING_NAMES.fullmatch(str(path[-1]))
        if found and (path, value) not in self._settings and len(self._settings) < MOST_SITES:
            self._settings.add((path, value))
            self.note(**{str(found.lastgroup): [_name_of(path), value]})

    def _new_variable(self, frame: FrameType, is_global: bool, path: Any, value: Any) -> Any:
        with suppress(LookupError, TypeError, ValueError):
            table = as_table(value, self._sizes)
            if table and len(self._variables) < MOST_STATES:
                table.changes(0, (), 0, is_between_trials=True)
                variable = Variable(
                    len(self._variables), frame, is_global, path, table, self._sizes
                )
                self._variables[variable.number] = variable
                facts = {"width": table.width, "number_type": table.number_type}
                self.note(table={"name": _name_of(path), "n_states": self._sizes.n_states, **facts})
                self._write_anew(variable)
                return variable
        return None


def _frames() -> Iterator[FrameType]:
    frame: FrameType | None = sys._getframe()
    while frame:
        yield frame
        frame = frame.f_back


def _callers() -> list[FrameType]:
    """The program's frames, from the innermost out to the one that began it."""
    found = []
    for frame in _frames():
        if _is_the_programs(frame):
            found.append(frame)
            if frame.f_code.co_name == "<module>":
                break
    return found


def _limit_on_moves() -> int | None:
    """That of any TimeLimit through which the move is being made."""
    for frame in _frames():
        wrapper = frame.f_locals.get("self") if frame.f_code.co_name == "step" else None
        while wrapper is not None:
            if type(wrapper).__name__ == "TimeLimit":
                return int(wrapper._max_episode_steps)
            wrapper = getattr(wrapper, "__dict__", {}).get("env")
    return None


def _facts_of(env: Any) -> tuple[dict[str, Any], Sizes | None]:
    spec, table = getattr(env, "spec", None), getattr(env, "P", None)
    n, actions = (
        int(getattr(space, "n", 0)) for space in (env.observation_space, env.action_space)
    )
    is_tabular = 0 < n <= MOST_STATES and 0 < actions <= MOST_ACTIONS
    facts: dict[str, Any] = {"name": getattr(spec, "id", type(env).__name__)}
    if not is_tabular or np.ndim(getattr(env.observation_space, "n", 0)):
        return {**facts, "space": type(env.observation_space).__name__}, None
    facts.update(n_states=n, n_actions=actions, max_moves=None)
    with suppress(Exception):  # the library's own error, if the id is not registered
        library = sys.modules[type(spec).__module__.partition(".")[0]]
        facts["max_moves"] = library.spec(facts["name"]).max_episode_steps
    with suppress(LookupError, TypeError, ValueError):
        if table is not None:
            facts["P"] = [
                [
                    [(float(p), int(s2), float(r), bool(end)) for p, s2, r, end in table[s][a]]
                    for a in range(actions)
                ]
                for s in range(n)
            ]
    for name in ("initial_state_distrib", "shape", "world_text", "fickle_passenger"):
        facts[name] = getattr(env, name, None)
    rows = getattr(env, "desc", None)
    facts["desc"] = None if rows is None else ["".join(row) for row in np.asarray(rows).astype(str)]
    shape: Any = facts["shape"] or (np.shape(rows) if rows is not None else ())
    columns = shape[1] if len(shape) == 2 and shape[0] * shape[1] == n else 0
    return facts, Sizes(n, actions, int(columns))
