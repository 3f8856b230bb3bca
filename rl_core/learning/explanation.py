"""What a learner did with its last move, as data that the app and `--trace` both show."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import NamedTuple

from rl_core.learning.rounding import shown_numbers


class Piece(NamedTuple):
    """A term of an equation, or what stands between two, in symbols and in the working."""

    symbol: str
    working: str = "{}"
    read: tuple[int, ...] = ()
    """The states whose entries it stands for."""

    @classmethod
    def sign(cls, text: str) -> "Piece":
        return cls(text, text)


@dataclass(frozen=True)
class Update:
    """`target ← rule = working = value`"""

    target: str
    rule: str
    working: str
    """The rule again, with {} where each of `numbers` goes. It may be empty."""
    numbers: tuple[float, ...]
    value: float
    written: int | None = None
    """The state whose entry this is."""
    read: tuple[int, ...] = ()
    """The states whose entries the rule read."""
    pieces: tuple[Piece, ...] = ()
    """The working, cut up so that each number can stand under its symbol. There may be none."""

    @property
    def symbols(self) -> str:
        """The rule as it applies to this cell."""
        return "".join(piece.symbol for piece in self.pieces) or self.rule

    def shown(self, digits: int = 3) -> list[str]:
        """The numbers, with enough more digits, where needed, to give the value to `digits`."""
        return shown_numbers(self.working, self.numbers, self.value, digits)

    def filled_in(self, digits: int = 3) -> str:
        text = self.working.format(*self.shown(digits))
        return text.replace("+ -", "- ").replace("- -", "+ ")


@dataclass(frozen=True)
class Explanation:
    updates: tuple[Update, ...] = ()
    note: str = ""
    badges: Mapping[int, str] = field(default_factory=dict)
    """A few characters to show in some states' cells."""

    def without_state(self, x: int) -> "Explanation":
        """The same words, but pointing to no cell for this state. -1 is no state."""
        if x < 0:
            return self

        def others(states: tuple[int, ...]) -> tuple[int, ...]:
            return tuple(s for s in states if s != x)

        updates = tuple(
            replace(
                update,
                written=None if update.written == x else update.written,
                read=others(update.read),
                pieces=tuple(piece._replace(read=others(piece.read)) for piece in update.pieces),
            )
            for update in self.updates
        )
        return Explanation(updates, self.note, {s: b for s, b in self.badges.items() if s != x})
