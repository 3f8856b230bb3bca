"""The page of all keys, from the table of actions."""

from tui.state.keymap import Action
from tui.state.lab import Lab
from tui.state.layers import Layer

HELP_COLUMN = 38
AROUND_THE_PAGE = 4
"""The rows of the status, the footer and its own frame."""
_SECTIONS = {
    "lab": "Keys",
    "settings": "In the settings",
    "edit": "While editing",
    "drive": "While driving",
    "king": "Where there are diagonal moves, or staying",
    "experiment": "In an experiment",
    "typing": "While typing",
}
_FAMILIES = {
    "learner_": ("Pick a learner", "1-9"),
    "cursor_": ("Inspect a cell", "arrows hjkl"),
    "drive_": ("Drive the agent", "arrows hjkl"),
}
"""Actions that share one row of the help, as long as they have these keys."""


class Help(Layer):
    mode, situation = "popup", "page"

    def __init__(self, lab: Lab) -> None:
        self._lab, self._first_mode, self.top = lab, lab.modes[0], 0

    def columns(self, width: int) -> int:
        return min(max((width - 4) // HELP_COLUMN, 1), 3)

    def rows(self, width: int) -> list[str | list[tuple[str, str]]]:
        """Headings, and rows of keys with what they do."""
        rows: list[str | list[tuple[str, str]]] = []
        for mode in sorted(_SECTIONS, key=lambda mode: mode != self._first_mode):
            entries = self._entries(self._lab.keys.of_mode(mode))
            depth = -(-len(entries) // self.columns(width))
            rows += ["", _SECTIONS[mode], *(entries[row::depth] for row in range(depth))]
        return rows[1:]

    def move(self, by: int) -> None:
        width, height = self._lab.size
        last = len(self.rows(width)) - (height - AROUND_THE_PAGE)
        self.top = max(min(min(self.top, last) + by, last), 0)

    def _entries(self, actions: list[Action]) -> list[tuple[str, str]]:
        entries = {}
        for action in actions:
            prefix = next((p for p in _FAMILIES if action.id.startswith(p)), None)
            family = {other.id for other in actions if prefix and other.id.startswith(prefix)}
            if prefix and family.isdisjoint(self._lab.keys.remapped):
                entries[_FAMILIES[prefix][0]] = _FAMILIES[prefix][1]
            else:
                entries[action.help] = " ".join(action.keys[:2])
        return [(keys, text) for text, keys in entries.items()]
