"""Writing a world file, in marks that its legend reads back."""

import json
import re
from collections.abc import Mapping
from dataclasses import asdict
from string import ascii_uppercase
from typing import Any

from rl_core.errors import InputError
from rl_core.worlds.files import named_states
from rl_core.worlds.files.legends import Meanings, legend_text
from rl_core.worlds.files.world_file import KEYS
from rl_core.worlds.grid import FLOOR, Cell, Grid, Mark, Special, mark_text
from rl_core.worlds.mapless import MaplessWorld
from rl_core.worlds.policies import policy_text
from rl_core.worlds.world import Change, World

_ALWAYS_WRITTEN = ("step_reward", "noise", "discount", "rewards")
_NEEDS_ESCAPE = re.compile(r'[\x00-\x08\x0b-\x1f\x7f\\]|"(?="|\Z)')
"""In a TOML string of several lines."""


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
        world = self.world
        self.legend |= {letter: world[cell] for cell, letter in world.letter_at.items()}
        return self._rows(world.grid, world.letter_at)

    def document(self, map_text: str) -> dict[str, Any]:
        """The world as the keys of a world file, with this text for its first map."""
        world, document = self.world, dict[str, Any](map=map_text)
        changes = [*map(self._change_table, world.changes)]  # first, as they may add to the legend
        if self.legend:
            document["legend"] = legend_text(self.legend)
        for key in KEYS:
            if key not in ("map", "legend", "cells", "change"):
                value = getattr(world, key)
                if key in _ALWAYS_WRITTEN or value != getattr(World, key):
                    document[key] = value
        if not isinstance(world.policy, str):
            document["policy"] = policy_text(world, "\n") + "\n"
        if world.cells:
            document["cells"] = {key: _special_table(cell) for key, cell in world.cells.items()}
        if changes:
            document["change"] = changes
        return document

    def _change_table(self, change: Change) -> dict[str, object]:
        table = {"after_trials": change.after_trials, **change.parts}
        if table.pop("grid", None) and change.grid:
            table["map"] = self._rows(change.grid, {})
        return table

    def _rows(self, grid: Grid, letter_at: Mapping[Cell, str]) -> str:
        """A map with its columns lined up, and with the letters of the cells that have them."""
        rows = [list(row) for row in grid]
        for x, y in sorted(letter_at, reverse=True):  # a lettered cell needs no word for its mark
            del rows[-y][x - 1]
        words = {mark: self.word(mark) for mark in sorted(set().union(*rows), key=mark_text)}
        width = max(map(len, words.values()), default=1)
        padded = {mark: word.rjust(width) for mark, word in words.items()}
        cells = [list(map(padded.__getitem__, row)) for row in rows]
        for (x, y), letter in sorted(letter_at.items()):
            cells[-y].insert(x - 1, letter.rjust(width))
        return "".join(" ".join(row) + "\n" for row in cells)


def _special_table(special: Special) -> dict[str, Any]:
    def given(values: dict[str, Any]) -> dict[str, Any]:
        return {k: v for k, v in values.items() if v is not None and v is not False and v != ""}

    table = given(asdict(special))
    for outcome in table.pop("outcomes"):
        table.setdefault(outcome.pop("action"), []).append(given(outcome))
    return table


def world_document(world: World) -> dict[str, Any]:
    if isinstance(world, MaplessWorld):
        return _mapless_document(world)
    speller = Speller(world)
    return speller.document(speller.map_text())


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
    """A world file with no comments."""
    document = world_document(world)
    sections = [(f"[states.{_key(k)}]", v) for k, v in document.pop("states", {}).items()]
    sections += [("[cells]", document.pop("cells"))] if world.cells else []
    sections += [("[[change]]", table) for table in document.pop("change", ())]
    lines = _pairs(document)
    for heading, table in sections:
        lines += ["", heading, *_pairs(table)]
    return "\n".join(lines) + "\n"


def _pairs(table: dict[str, object]) -> list[str]:
    return [f"{_key(key)} = {toml_value(value)}" for key, value in table.items()]


def _key(key: str) -> str:
    return key if re.fullmatch(r"[A-Za-z0-9_-]+", key) else toml_value(key)


def toml_value(value: object) -> str:
    if isinstance(value, dict):
        return f"{{ {', '.join(_pairs(value))} }}"
    if isinstance(value, list | tuple):
        return f"[{', '.join(map(toml_value, value))}]"
    if isinstance(value, str) and "\n" in value:
        escaped = _NEEDS_ESCAPE.sub(lambda match: f"\\u{ord(match[0]):04x}", value)
        return f'"""\n{escaped}"""'
    # JSON's strings, numbers and booleans are TOML's too, but for one control character.
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")
