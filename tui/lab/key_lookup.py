"""Which key does what. The footer, help and palette all read the same actions."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import product
from typing import TYPE_CHECKING, NamedTuple

from rl_core.errors import InputError, unknown

if TYPE_CHECKING:
    from tui.lab.lab import Lab

NAMED_KEYS = (
    *("space", "enter", "tab", "shift+tab", "escape", "backspace", "delete", "insert"),
    *("up", "down", "left", "right", "home", "end", "pageup", "pagedown"),
    *(f"f{number}" for number in range(1, 13)),
    *(f"ctrl+{letter}" for letter in "abdefgklnopqrstuvwxy"),
)
NEWER_THAN_PREFERENCES = (
    *("caption", "vary", "why", "output", "big_chart", "race", "line_ups", "edit_reward", "runs"),
    *("worst_run", "save_csv", "king_up_left", "king_up_right", "king_down_left"),
    "king_down_right",
)
"""Actions whose default keys came after format 1 of the preferences, and so yield to a user's."""
ON_A_PAGE_OF_WORDS = ("Tour", "The app")
"""The groups whose keys still work at a stop that has only text. They form the mode "tour"."""
_ARROWS = {"left": "←", "down": "↓", "up": "↑", "right": "→"}
_SHORT_NAMES = {"escape": "esc", "backspace": "bksp", "pageup": "PgUp", "pagedown": "PgDn"}


class Hint(NamedTuple):
    """An action's word on the screen. Actions with the same word share it, as in `↑↓ choose`."""

    word: str
    situations: str
    """Where the hint is shown, separated by spaces: values of `Lab.situation` for the footer,
    "tour" for the caption, and "help" for the help, where no word means the action's own text."""
    when: Callable[[Lab], object] = lambda _: True
    """The hint is shown only while this is true."""
    keys: str = ""
    """Text to show in place of the action's own key."""
    stays: bool = False
    """Whether the hint is among the last to be dropped when room is short."""


@dataclass(frozen=True)
class Action:
    mode: str
    group: str
    """Its heading in the help and the palette."""
    id: str
    keys: tuple[str, ...]
    help: str
    run: Callable[[Lab], object]
    hints: tuple[Hint, ...] = ()
    needs_the_trial: bool = True
    """Whether the action waits until the worker has turned pending moves into a position."""
    is_a_step: bool = False
    """Whether repeats of a held key are dropped while the worker is behind."""

    @property
    def modes(self) -> tuple[str, ...]:
        return (self.mode, "tour") if self.group in ON_A_PAGE_OF_WORDS else (self.mode,)

    def hints_in(self, situation: str) -> list[Hint]:
        return [hint for hint in self.hints if situation in hint.situations.split()]


def label(keys: Sequence[str]) -> str:
    """Keys as the screen names them: `esc`, `+ -`, `←→` or `1-9`."""
    if len(keys) > 2 and all(map(str.isdigit, keys)) and "".join(keys) in "123456789":
        return f"{keys[0]}-{keys[-1]}"
    if set(keys) <= set(_ARROWS):
        return "".join(_ARROWS[key] for key in keys)
    names = " ".join(_SHORT_NAMES.get(key, key) for key in keys)
    return "hjkl" if names == "h j k l" else names


def _given_away(action: Action, chosen: list[Action]) -> set[str]:
    """The keys that `action` gives up, because preferences bound them to one of `chosen`."""
    if action.mode == "typing":  # this mode is searched first, and would hide those keys
        return {
            key for other in chosen if other.mode in ("popup", "settings") for key in other.keys
        }
    if action.id in NEWER_THAN_PREFERENCES and action not in chosen:
        return {key for other in chosen if other.mode == action.mode for key in other.keys}
    return set()


class Keymap:
    def __init__(self, actions: Iterable[Action], remapped: Mapping[str, Sequence[str]]) -> None:
        self.actions = {action.id: action for action in actions}
        for name, keys in remapped.items():
            if name not in self.actions:
                raise unknown("action", name, self.actions)
            for key in keys:
                if key not in NAMED_KEYS and not (len(key) == 1 and key.strip()):
                    raise unknown("key", key, NAMED_KEYS)
            self.actions[name] = replace(self.actions[name], keys=tuple(keys))
        self._bound: dict[tuple[str, str], Action] = {}
        chosen = [self.actions[name] for name in remapped]
        for action in self.actions.values():
            if lost := _given_away(action, chosen):
                kept = tuple(key for key in action.keys if key not in lost)
                action = self.actions[action.id] = replace(action, keys=kept)
            for mode, key in product(action.modes, action.keys):
                other = self._bound.setdefault((mode, key), action)
                if other is not action:
                    raise InputError(f"'{key}' is the key of both {other.id} and {action.id}")

    def find(self, key: str, modes: Iterable[str]) -> Action | None:
        return next((self._bound[mode, key] for mode in modes if (mode, key) in self._bound), None)

    def of_modes(self, modes: Iterable[str]) -> list[Action]:
        return [each for mode in modes for each in self.actions.values() if mode in each.modes]

    def __getitem__(self, name: str) -> str:
        """An action's first key, for use in a sentence. One with no key is in the palette."""
        return (self.actions[name].keys or self.actions["palette"].keys)[0]
