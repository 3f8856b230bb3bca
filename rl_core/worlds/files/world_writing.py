"""A world as the keys of a world file, in marks that its legend reads back."""

from collections.abc import Iterable
from itertools import repeat
from string import ascii_uppercase

from rl_core.errors import InputError
from rl_core.worlds.files.legends import Meanings, legend_text
from rl_core.worlds.files.world_file import KEYS, special_table
from rl_core.worlds.grid import FLOOR, Mark, mark_text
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
        world = self.world
        names = {cell: letter for letter, cell in world.cell_names.items()}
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
