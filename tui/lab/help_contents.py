"""The help page, which lists every key. Its rows are built from the table of actions."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import groupby, zip_longest
from typing import NamedTuple

from rl_core.worlds.world import World
from tui.lab.key_lookup import Action, label
from tui.lab.lab import Lab
from tui.lab.prompts import Layer

COLUMN, GUTTER, MAX_COLUMNS = 36, 4, 4
BESIDE_THE_PAGE = 4
"""The screen columns that the page's frame takes."""
AROUND_THE_PAGE = 4
"""The screen rows that the status line, the footer and the page's frame take."""


class Heading(NamedTuple):
    title: str
    columns: int = 1


class Entry(NamedTuple):
    key: str
    other_key: str
    text: str


Row = list[Heading | Entry | None]
"""What stands in each column."""


class Help(Layer):
    mode, situation = "popup", "page"

    def __init__(self, lab: Lab) -> None:
        self._lab, self.top, world = lab, 0, lab.scenario.world
        by_name = lab.keys.actions["palette"].keys  # for an action with no key of its own
        actions = [replace(a, keys=a.keys or by_name) for a in lab.keys.actions.values() if a.group]
        self._groups = {
            title: _entries(group, "help", world)
            for title, group in groupby(actions, lambda a: a.group)
        }
        of_the_mode = dict.fromkeys(a.group for a in actions if a.mode in {*lab.modes} - {"lab"})
        self._opening = {title: self._groups.pop(title) for title in of_the_mode}
        first = _entries((action for action in actions if action.hints_in("start")), "start", world)
        self._opening["Start here"] = [entry._replace(other_key="") for entry in first]

    def columns(self, width: int) -> int:
        return min(max((width - BESIDE_THE_PAGE + GUTTER) // (COLUMN + GUTTER), 1), MAX_COLUMNS)

    def rows(self, width: int) -> list[Row]:
        """The opening groups span the page. Each other group goes under the shortest column."""
        count, rows = self.columns(width), list[Row]()
        for title, entries in self._opening.items():
            depth = -(-len(entries) // count)
            rows += [[], [Heading(title, count)]]
            rows += [list(entries[row::depth]) for row in range(depth)]
        columns: list[Row] = [[] for _ in range(count)]
        for title, entries in self._groups.items():
            min(columns, key=len).extend([None, Heading(title), *entries])
        return [*rows, *map(list, zip_longest(*columns))]

    @property
    def last_top(self) -> int:
        """The furthest that the page can scroll, in rows."""
        width, height = self._lab.size
        return max(len(self.rows(width)) - (height - AROUND_THE_PAGE), 0)

    def move(self, by: int) -> None:
        last = self.last_top
        self.top = max(min(min(self.top, last) + by, last), 0)


def _entries(actions: Iterable[Action], situation: str, world: World) -> list[Entry]:
    """The entries for some actions. Neighbours with the same text share one entry."""

    def words(action: Action) -> str:
        return next((hint.word for hint in action.hints_in(situation)), action.help)

    entries = []
    for text, sharing in groupby(actions, words):
        first, *others = map(label, zip(*(action.keys for action in sharing), strict=False))
        entries.append(Entry(first, others[0] if others else "", world.worded(text)))
    return entries
