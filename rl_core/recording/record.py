"""Reads what `recorder.py` wrote: a list of events, each a move or a change to a table.

A site is a place in the program that makes moves. A table's life lasts until it is made anew.
"""

import json
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import numpy as np

from rl_core.arrays import Bools, Floats, Ints
from rl_core.recording.recorder import ANEW, CHANGE, CREATION, EVENT, EVENTS, FIRST, TERMINAL
from rl_core.worlds.gym_worlds import world_of_environment
from rl_core.worlds.world import World

CLEARED = -1
"""In place of an entry, where a whole table is made anew."""
PRECISIONS = {"float32": 5e-7, "float16": 2e-3}


def events_in(folder: str, first: int = 0, last: int | None = None) -> np.ndarray:
    """The events from `first` to `last`, as far as they have been written."""
    path = Path(folder, "events")
    count = path.stat().st_size // EVENT.size if path.exists() else 0
    count = (count if last is None else min(count, last)) - first
    return (
        np.fromfile(path, EVENTS, count, offset=first * EVENT.size)
        if count > 0
        else np.zeros(0, EVENTS)
    )


def notes_in(folder: str) -> dict[str, list[Any]]:
    """Each kind of note, in the order written."""
    notes: dict[str, list[Any]] = {}
    with suppress(FileNotFoundError):
        for line in Path(folder, "notes").read_text("utf-8").split("\n")[:-1]:
            for kind, note in json.loads(line).items():
                notes.setdefault(kind, []).append(note)
    return notes


@dataclass(frozen=True)
class Stretch:
    """The part of a record that is one run. Its bounds count events."""

    folder: str
    tables: tuple[int, ...]
    """Two, for double Q-learning."""
    name: str
    """The variable that holds the first table."""
    number_type: str
    n_states: int
    width: int
    """A table's entries for each state: 1 for V."""
    sites: frozenset[int]
    made: int
    first: int
    last: int | None = None
    is_remade: bool = False
    """Whether its table is made anew in most trials."""
    changing: range = field(default=range(0), compare=False)
    """The events from its first change to its latest."""

    @property
    def size(self) -> int:
        """The entries in one table."""
        return self.n_states * self.width

    @property
    def precision(self) -> float:
        """How far rounding may throw an update, as a share of its numbers."""
        return PRECISIONS.get(self.number_type, 1e-11)


class Moves:
    """Some of a stretch's events, as arrays by move and by change."""

    def __init__(self, stretch: Stretch, events: np.ndarray, offset: int) -> None:
        self.stretch, kind, source = stretch, events["kind"], events["source"]
        is_move = (kind < CHANGE) & np.isin(source, [*stretch.sites])
        is_move[: max(stretch.first - offset, 0)] = False
        moves = events[is_move]
        self.places: Ints = np.flatnonzero(is_move) + offset
        self.s, self.a, self.s2 = (moves[name].astype(np.intp) for name in ("s", "a", "s2"))
        self.r: Floats = moves["value"]
        self.is_first: Bools = moves["kind"] & FIRST > 0
        self.is_terminal: Bools = moves["kind"] & TERMINAL > 0
        self.is_last: Bools = np.append(self.is_first[1:], True)[: len(moves)]
        is_change = (kind >= CHANGE) & np.isin(source, stretch.tables)
        changes = events[is_change]
        self.when: Ints = np.cumsum(is_move)[is_change] - 1
        """By change: the move that it followed, or -1."""
        second = (changes["source"] != stretch.tables[0]) * stretch.n_states
        entries = (second + changes["s"]) * stretch.width + changes["a"]
        self.changed: Ints = np.where(changes["kind"] == ANEW, CLEARED, entries)
        """By change: the entry's place in the tables, laid end to end."""
        self.value: Floats = changes["value"]
        self.is_update: Bools = changes["kind"] == CHANGE
        self.updated_after: Ints = self.when[self.is_update & (self.when >= 0)]
        """By update: the move that it followed."""

    def __len__(self) -> int:
        return len(self.s)

    @cached_property
    def entry(self) -> Ints:
        """By move: the place of its own entry in a table."""
        return self.s * self.stretch.width + self.a * (self.stretch.width > 1)

    @cached_property
    def trial(self) -> Ints:
        return np.cumsum(self.is_last) - self.is_last

    @cached_property
    def is_first_visit(self) -> Bools:
        """By move: whether its trial has not come to its entry before."""
        return np.asarray(count_so_far((self.trial << 32) + self.entry) == 1)

    @cached_property
    def end_of_trial(self) -> Ints:
        """By move: the last move of its trial."""
        return np.flatnonzero(self.is_last)[self.trial]

    @cached_property
    def _history(self) -> tuple[Ints, Floats]:
        """Every change, by entry and then by time. A creation precedes its move's updates."""
        keys = self._key(self.changed, self.when) + self.is_update
        order = np.argsort(keys, kind="stable")
        return np.append(-(2**62), keys[order]), np.append(0.0, self.value[order])

    def _key(self, entries: Ints, when: Ints) -> Ints:
        return (entries << 32) + 2 * (when + 1)

    def held(self, entries: Ints, when: Ints, after: bool = False) -> Floats:
        """What these entries held before, or after, the updates that followed those moves."""
        keys, values = self._history
        places = np.searchsorted(keys, self._key(entries, when) + after, "right") - 1
        return np.where(keys[places] >> 32 == entries, values[places], 0.0)

    def rows(self, states: Ints, when: Ints, table: Ints | int = 0) -> Floats:
        width = self.stretch.width
        entries = ((states + table * self.stretch.n_states) * width)[:, None] + np.arange(width)
        return self.held(entries, when[:, None])

    def is_created(self, entries: Ints, when: Ints) -> Bools:
        """Whether the entries were first seen after those moves, so that their past is unknown."""
        made = self._key(self.changed, self.when)[~self.is_update]
        return np.isin(self._key(entries, when), made)


def count_so_far(keys: Ints) -> Ints:
    """For each key, how often it has come up, this time included."""
    order = np.argsort(keys, kind="stable")
    starts = np.flatnonzero(np.diff(keys[order], prepend=-1))
    counts = np.empty_like(order)
    counts[order] = np.arange(len(keys)) - np.repeat(starts, np.diff(starts, append=len(keys))) + 1
    return counts


class Record:
    """All that has been recorded so far."""

    def __init__(self, folder: str) -> None:
        self.folder, notes = folder, notes_in(folder)
        self.is_over = "failure" in notes
        self.events = events_in(folder)
        self.notes = notes if self.is_over else notes_in(folder)  # now with all that events name
        self.tables, self.sites = self.notes.get("table", []), self.notes.get("site", [])
        self.worlds = self.notes.get("world", [])

    @property
    def failure(self) -> str:
        """Where and why the program stopped, if it did not end well."""
        failure = "".join(self.notes.get("failure", ()))
        return failure and f"It stopped at {failure}"

    def moves(self, stretch: Stretch) -> Moves:
        return Moves(stretch, self.events[stretch.made : stretch.last], stretch.made)

    def world(self, number: int, max_moves: int | None) -> World:
        facts = self.worlds[number]
        return world_of_environment(SimpleNamespace(**facts), facts["name"], max_moves, True)

    @cached_property
    def move_places(self) -> Ints:
        return np.flatnonzero(self.events["kind"] < CHANGE)

    @cached_property
    def trial_places(self) -> Ints:
        """The events that are the first moves of trials."""
        kind = self.events["kind"]
        return np.flatnonzero((kind < CHANGE) & (kind & FIRST > 0))

    @cached_property
    def trials_by_site(self) -> Ints:
        return np.bincount(self.events["source"][self.trial_places])

    def values_named(self, setting: str) -> set[float]:
        """What the program's variables with a name for this setting have held."""
        return {value for _, value in self.notes.get(setting, ())}

    @property
    def named_discounts(self) -> set[float]:
        return {value for value in self.values_named("discount") if 0 < value <= 1}

    def lives(self, table: int) -> Iterator[tuple[int, int | None, Ints]]:
        """Each time that a table was made: where, where it was next made, and where it changed."""
        own = np.flatnonzero((self.events["source"] == table) & (self.events["kind"] >= CHANGE))
        kinds = self.events["kind"][own]
        made = own[kinds == ANEW]
        # Its first values follow at once. Any later ones are entries that a dict has gained.
        is_first_value = np.searchsorted(self.move_places, own) == np.searchsorted(
            self.move_places, made[np.searchsorted(made, own, "right") - 1]
        )
        changed = own[(kinds == CHANGE) | ((kinds == CREATION) & ~is_first_value)]
        bounds = np.searchsorted(changed, [*made, len(self.events)])
        for number, place in enumerate(made.tolist()):
            following = int(made[number + 1]) if number + 1 < len(made) else None
            yield place, following, changed[bounds[number] : bounds[number + 1]]

    def stretch(self, table: int, sites: Ints, made: int, **more: Any) -> Stretch:
        facts = {**self.tables[table], "sites": frozenset(np.unique(sites).tolist()), **more}
        return Stretch(self.folder, (table,), made=made, first=made, **facts)

    def candidates(self) -> Iterator[Stretch]:
        """A stretch for each life of each table in which it changed.

        Its sites are those at which it changed, which leaves out any evaluation.
        """
        for table in range(len(self.tables)):
            all_lives = [*self.lives(table)]
            lives = [life for life in all_lives if len(life[2])]
            if is_remade := self._are_single_trials(lives):
                changes = np.concatenate([life[2] for life in lives])
                lives = [(all_lives[0][0], all_lives[-1][1], changes)]
            for made, last, changed in lives:
                updates = changed[self.events["kind"][changed] == CHANGE]
                before = np.searchsorted(self.move_places, updates if len(updates) else changed) - 1
                sites = self.events["source"][self.move_places[before]]
                span = range(changed[0], changed[-1] + 1)
                yield self.stretch(
                    table, sites, made, last=last, is_remade=is_remade, changing=span
                )

    def _are_single_trials(self, lives: list[tuple[int, int | None, Ints]]) -> bool:
        spans = np.searchsorted(self.trial_places, [(life[2][0], life[2][-1]) for life in lives])
        return len(lives) > 3 and bool(np.median(np.diff(spans)) == 0)

    def last_values(self, table: int) -> Floats:
        """[state, entry]"""
        facts, (made, _, _) = self.tables[table], [*self.lives(table)][-1]
        events = self.events[made + 1 :]
        own = events[(events["source"] == table) & (events["kind"] >= CHANGE)]
        values = np.zeros((facts["n_states"], facts["width"]))
        values[own["s"], own["a"]] = own["value"]  # the last of any repeats stands
        return values
