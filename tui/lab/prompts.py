"""What can lie over the grid (lists, prompts and the map editor), and the line editor for typing.

These layers are plain state and not Textual screens, so keys typed ahead on a slow link reach the
layer that they were meant for.
"""

from __future__ import annotations

import os
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import ClassVar, NamedTuple

from rl_core.errors import printable
from tui.render.words import searchable

# The one line editor, for every prompt, list and setting.

MAX_TYPED = 500


@dataclass
class TextLine:
    before: str = ""
    after: str = ""
    """The text on either side of the caret."""
    is_suggestion: bool = False
    """Typing replaces a suggestion, and any other key starts to edit it."""

    @property
    def text(self) -> str:
        return self.before + self.after

    def insert(self, text: str) -> None:
        if self.is_suggestion:
            self.clear()
        self.before += printable(text.strip("\r\n")[:MAX_TYPED])[: MAX_TYPED - len(self.text)]

    def move(self, by: int) -> None:
        text, at = self.text, max(len(self.before) + by, 0)
        self._become(text[:at], text[at:])

    def erase(self) -> None:
        self._become(self.before[:-1], self.after)

    def delete(self) -> None:
        self._become(self.before, self.after[1:])

    def erase_word(self) -> None:
        """Back to a space, or to a slash in a path."""
        self._become(re.sub(r"[^\s/\\]*[\s/\\]*$", "", self.before, count=1), self.after)

    def clear(self) -> None:
        self._become("", "")

    def complete_path(self) -> None:
        """Extend the typed path by the longest prefix that all matching file names share."""
        folder, begun = os.path.split(self.before)
        with suppress(OSError, RuntimeError):
            names = [
                path.name + "/" * path.is_dir()
                for path in Path(folder).expanduser().iterdir()
                if path.name.startswith(begun) and (begun or not path.name.startswith("."))
            ]
            self.is_suggestion = False
            self.insert(os.path.commonprefix(names)[len(begun) :])  # noqa: RUF071  (letter by letter)

    def _become(self, before: str, after: str) -> None:
        self.before, self.after, self.is_suggestion = before, after, False


# Layers: lists, prompts and the map editor.


class Layer:
    mode: ClassVar[str] = "popup"
    """Which of the table's keys are active."""
    situation: ClassVar[str] = "popup"
    """Which keys the footer offers."""
    lets_keys_through: ClassVar[bool] = False

    @cached_property
    def line(self) -> TextLine:
        return TextLine()

    @property
    def text(self) -> str:
        """What has been typed."""
        return self.line.text

    @property
    def is_typing(self) -> bool:
        """Whether the keys of the line editor come first."""
        return False

    @property
    def dial(self) -> str:
        """The setting for which it shows where the optimal policy changes, if any."""
        return ""

    def takes(self, character: str) -> bool:
        """Whether this character is text here, and not a command."""
        return False

    def type(self, text: str) -> None:
        self.edit(lambda line: line.insert(text))

    def edit(self, change: Callable[[TextLine], None]) -> None:
        change(self.line)

    def complete(self) -> None:
        """What tab does while typing."""

    def move(self, by: int) -> None:
        """Move the selection, or scroll."""

    def accept(self, layers: list[Layer]) -> None:
        layers.remove(self)


class Choice(NamedTuple):
    label: str
    detail: str
    pick: Callable[[], object]
    key: str = ""
    world: str = ""
    """The name of a world to preview."""
    group: str = ""
    """Its heading in the whole list."""


class Picker(Layer):
    """Typing narrows the list. `other` makes a choice from text that matches nothing."""

    situation = "picker"

    def __init__(
        self,
        title: str,
        choices: Sequence[Choice],
        at: int = 0,
        other: Callable[[str], Choice] | None = None,
        takes_paths: bool = False,
    ) -> None:
        self.title, self.all, self.at, self._other = title, choices, at, other
        self._takes_paths = takes_paths

    @property
    def choices(self) -> list[Choice]:
        typed = self.text.strip().lower()

        def rank(choice: Choice) -> int:
            label = choice.label.lower()
            everything = searchable(f"{choice.label} {choice.detail}")
            tests = (label == typed, label.startswith(typed), typed in label)
            return (*tests, all(word in everything for word in typed.split()), True).index(True)

        def has_the_letters(choice: Choice) -> bool:
            letters = iter(choice.label.lower())
            return all(letter in letters for letter in typed.replace(" ", ""))

        if found := sorted((choice for choice in self.all if rank(choice) < 4), key=rank):
            return found
        as_typed = [self._other(self.text.strip())] if self._other else []
        if as_typed and (set(typed) & set(":./\\") or os.path.lexists(self.text.strip())):
            return as_typed  # a path or a name with settings is meant as it stands
        return [*filter(has_the_letters, self.all), *as_typed]

    @property
    def is_typing(self) -> bool:
        return bool(self.text)

    @property
    def chosen(self) -> Choice | None:
        return self.choices[self.at] if self.choices else None

    def takes(self, character: str) -> bool:
        """Any character is text, except a first q, which closes a list that has no name in q."""
        return bool(self.text) or character != "q" or any(c.label[0] in "qQ" for c in self.all)

    def edit(self, change: Callable[[TextLine], None]) -> None:
        before = self.text
        change(self.line)
        self.at = self.at if self.text == before else 0

    def complete(self) -> None:
        before = self.text
        if self._takes_paths:
            self.edit(TextLine.complete_path)
        if self.text == before:
            self.move(1)

    def move(self, by: int) -> None:
        self.at = max(min(self.at + by, len(self.choices) - 1), 0)

    def accept(self, layers: list[Layer]) -> None:
        if choice := self.chosen:
            _close_unless_refused(self, layers, choice.pick)


class MultipleChoice(Picker):
    """A few choices, each with its own key."""

    def takes(self, character: str) -> bool:
        return False

    @property
    def keys(self) -> list[str]:
        return [choice.key for choice in self.all]

    def choose(self, key: str, layers: list[Layer]) -> None:
        self.at = self.keys.index(key)
        self.accept(layers)


class Prompt(Layer):
    situation = "prompt"

    def __init__(self, title: str, hint: str, text: str, answer: Callable[[str], object]) -> None:
        self.title, self.hint, self._answer = title, hint, answer
        self.line = TextLine(text, is_suggestion=bool(text))

    @property
    def is_typing(self) -> bool:
        return True

    def takes(self, character: str) -> bool:
        return True

    def complete(self) -> None:
        self.line.complete_path()

    def accept(self, layers: list[Layer]) -> None:
        _close_unless_refused(self, layers, lambda: self._answer(self.text.strip()))


class Editor(Layer):
    mode = situation = "edit"
    lets_keys_through = True


@dataclass(eq=False)
class Help(Layer):
    groups: dict[str, list[tuple[str, str]]]
    """Under each heading, keys and what they do. The first groups matter most."""
    last_line: str


@dataclass(eq=False)
class CommandLine(Layer):
    groups: list[str]


@dataclass
class Output(Layer):
    """What a watched program has printed. New lines come into view until the user scrolls up."""

    situation: ClassVar[str] = "output"
    lines: Callable[[], Sequence[str]]
    rows_up: int = 0

    def move(self, by: int) -> None:
        self.rows_up = min(max(self.rows_up - by, 0), max(len(self.lines()) - 1, 0))


def _close_unless_refused(layer: Layer, layers: list[Layer], job: Callable[[], object]) -> None:
    """Close the layer and run `job`. If that raises ValueError, reopen the layer as it was."""
    layers.remove(layer)
    try:
        job()
    except ValueError:
        layers.append(layer)
        raise
