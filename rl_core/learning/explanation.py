"""What a learner did with its last move, as data that the app and `--trace` both show."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from math import isfinite, nan
from typing import NamedTuple

from rl_core.learning.rounding import as_function, shown_numbers
from rl_core.numbers import is_the_same


class Piece(NamedTuple):
    """A term of an equation, or what stands between two, in symbols and in the working."""

    symbol: str
    working: str = "{}"
    read: tuple[int, ...] = ()
    """The states whose entries it stands for."""
    is_passed_over: bool = False
    """Whether it is in a part that a max or a min did not choose."""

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
    is_of_an_earlier_move: bool = False
    """As SARSA's is, and most of those that Monte Carlo makes at a trial's end."""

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


def confirmed(update: Update, old: float | None, new: float, tolerance: float = 1e-9) -> Update:
    """The update, if its numbers give the value that was written. Otherwise only what changed.

    Every equation passes through here before it is shown.
    """
    formula = as_function(update.working)
    try:
        result = formula(update.numbers) if formula else update.value
    except (ArithmeticError, LookupError):
        result = nan
    # A small difference of large numbers is only as exact as they are.
    size = max([1.0, *(abs(number) for number in update.numbers if isfinite(number))])
    if is_the_same(result, new, tolerance * size):
        return replace(update, value=new)
    return changed(update.target, update.written, old, new)


def changed(target: str, state: int | None, old: float | None, new: float) -> Update:
    """For arithmetic that could not be followed."""
    if old is None or not isfinite(old):
        return Update(target, "arithmetic that cannot be followed", "", (), new, state)
    rule = f"{target} + a change that cannot be followed"
    return Update(target, rule, "{} + {}", (old, new - old), new, state)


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
