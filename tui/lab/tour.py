"""A tour, and how far it has got."""

from dataclasses import dataclass
from typing import NamedTuple

from tui.lab.scenario import Scenario

TOURS = {
    "lecture": "Utilities, passive learning, and exploring",
    "q-learning": "Q values, regret, SARSA, features, and policy search",
    "sutton-barto": "The book's grid examples, from chapter 3 to 12",
}


class Stop(NamedTuple):
    title: str
    text: str
    to_try: str
    scenario: Scenario


@dataclass
class Tour:
    stops: list[Stop]
    words: str = ""
    """The book whose words it is in, if it says."""
    is_built_in: bool = False
    at: int = 0
    showing: bool = False
    """Whether the caption is drawn."""
    put_away: bool = False
    """Whether the caption was hidden while its stop is still on screen."""

    @property
    def stop(self) -> Stop:
        return self.stops[self.at]

    def show_caption(self) -> None:
        self.showing, self.put_away = True, False

    def put_caption_away(self) -> None:
        self.showing, self.put_away = False, True
