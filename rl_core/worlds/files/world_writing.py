"""A world as the keys of a world file, in marks that its legend reads back, and as its text."""

import json
import re
from collections.abc import Iterable
from itertools import repeat
from string import ascii_uppercase

from rl_core.errors import InputError
from rl_core.worlds.files import named_states
from rl_core.worlds.files.legends import Meanings, legend_text
from rl_core.worlds.files.world_file import KEYS, special_table
from rl_core.worlds.grid import FLOOR, Mark, mark_text
from rl_core.worlds.mapless import MaplessWorld
from rl_core.worlds.policies import policy_text
from rl_core.worlds.world import World

_ALWAYS_WRITTEN = ("step_reward", "noise", "discount", "rewards")


class Speller:
    """Finds a word for each mark. If the legend has taken the usual one, it adds another."""

    def __init__(self, world: World) -> None:
        self.world, self.legend = world, dict(world.legend)

    def word(self, mark: Mark) -> str:
        meanings, names = Meanings(self.legend, self.world.cells), self.world.cell_names
        own = [word for word, meaning in self.legend.items() if meaning == mark]
        # A letter may be some cell's name, so it is the last resort.
        codes = [word for word in own if not word.isalpha()]
        for word in [*codes, mark_text(mark), *own, *(["_"] if mark == FLOOR else [])]:
            if word and word not in names and meanings.of(word) == mark:
                return word
        for word in f"@$&~?{ascii_uppercase}":
            if meanings.of(word) is None:
                self.legend[word] = mark
                return word
        raise InputError(f"the legend leaves no mark free for {mark_text(mark)}")

    def map_text(self) -> str:
        world, names = self.world, self.world.letter_at
        self.legend |= {letter: world[cell] for cell, letter in names.items()}
        unnamed = {world[cell] for cell in world if cell not in names} if names else world.marks
        words = self._words(unnamed)
        width = max(map(len, words.values()), default=1)
        rows = [list(map(words.get, row, repeat(""))) for row in world.grid]
        for (x, y), letter in names.items():
            rows[-y][x - 1] = letter.rjust(width)
        return _text_of(rows)

    def change_tables(self) -> list[dict[str, object]]:
        tables = []
        for change in self.world.changes:
            table = {"after_trials": change.after_trials, **change.parts}
            if table.pop("grid", None) and change.grid:
                words = self._words(frozenset().union(*change.grid))
                table["map"] = _text_of([[words[mark] for mark in row] for row in change.grid])
            tables.append(table)
        return tables

    def _words(self, marks: Iterable[Mark]) -> dict[Mark, str]:
        """A word for each mark, all padded to one width."""
        words = {mark: self.word(mark) for mark in sorted(marks, key=mark_text)}
        width = max(map(len, words.values()), default=1)
        return {mark: word.rjust(width) for mark, word in words.items()}


def _text_of(rows: list[list[str]]) -> str:
    return "".join(" ".join(row) + "\n" for row in rows)


def world_document(world: World) -> dict[str, object]:
    """The world as the table of a world file, ready for a TOML writer."""
    if isinstance(world, MaplessWorld):
        return _mapless_document(world)
    speller = Speller(world)
    document: dict[str, object] = {"map": speller.map_text()}
    changes = speller.change_tables()  # first, as their maps may add to the legend
    if speller.legend:
        document["legend"] = legend_text(speller.legend)
    for key in KEYS:
        if key not in ("map", "legend", "cells", "change"):
            value = getattr(world, key)
            if key in _ALWAYS_WRITTEN or value != getattr(World, key):
                document[key] = value
    if not isinstance(world.policy, str):
        document["policy"] = policy_text(world, "\n") + "\n"
    if world.cells:
        document["cells"] = {letter: special_table(cell) for letter, cell in world.cells.items()}
    if changes:
        document["change"] = changes
    return document


def _mapless_document(world: MaplessWorld) -> dict[str, object]:
    values = {key: getattr(world, key) for key in named_states.KEYS}
    values["policy"] = policy_text(world)
    values["states"] = {
        state.name: {
            action: [result._asdict() for result in results]
            for action, results in zip(state.actions, state.results, strict=True)
        }
        for state in world.states
    }
    return {key: value for key, value in values.items() if value != getattr(MaplessWorld, key)}


def plain_text(world: World) -> str:
    """A world file with no comments. Unlike the app's saving, it needs no TOML library."""
    document = world_document(world)
    states: dict[str, dict[str, object]] = document.pop("states", {})  # type: ignore[assignment]
    lines = _pairs(document)
    for name, actions in states.items():
        lines += ["", f"[states.{_key(name)}]", *_pairs(actions)]
    return "\n".join(lines) + "\n"


def _pairs(table: dict[str, object]) -> list[str]:
    return [f"{_key(key)} = {_value(value)}" for key, value in table.items()]


def _key(key: str) -> str:
    return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else _value(key)


def _value(value: object) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(_pairs(value))} }}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(_value, value))}]"
    # JSON's strings, numbers and booleans are TOML's too, but for one control character.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
