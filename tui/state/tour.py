"""A tour, and how far it has got."""

from dataclasses import dataclass

from tui.state.scenario import Scenario


@dataclass(frozen=True)
class Stop:
    title: str
    text: str
    to_try: str
    scenario: Scenario


@dataclass
class Tour:
    stops: list[Stop]
    at: int = 0
    showing: bool = False

    @property
    def stop(self) -> Stop:
        return self.stops[self.at]
