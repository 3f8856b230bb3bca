"""A tour, and how far it has got."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from tui.lab.scenario import Scenario

TOURS = {
    "lecture": "Utilities, passive learning, and exploring",
    "q-learning": "Q values, regret, SARSA, features, and policy search",
    "sutton-barto": "The book's grid examples, from chapter 3 to 12",
}
PAGE_COLUMNS, PAGE_ROWS = 72, 16
"""The room for the text of a stop that has only words."""


class Stop(NamedTuple):
    title: str
    text: str
    to_try: str
    scenario: Scenario
    has_only_words: bool = False


@dataclass
class Tour:
    stops: list[Stop]
    words: str = ""
    """The textbook whose words the tour asks for, if any."""
    path: Path | None = None
    """The tour's file, or None for a built-in tour."""
    at: int = 0
    showing: bool = False
    """Whether the caption is drawn."""
    put_away: bool = False
    """Whether the caption was hidden while its stop is still on screen."""

    @property
    def stop(self) -> Stop:
        return self.stops[self.at]

    @property
    def shows_only_words(self) -> bool:
        return self.showing and self.stop.has_only_words

    def show_caption(self) -> None:
        self.showing, self.put_away = True, False

    def put_caption_away(self) -> None:
        self.showing, self.put_away = False, True
