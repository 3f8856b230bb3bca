"""What a learner did with its last move, as data that the app and `--trace` both show."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from rl_core.learning.rounding import shown_numbers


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

    def filled_in(self, digits: int = 3) -> str:
        """With enough more digits, where they are needed, to give the value to `digits`."""
        text = self.working.format(*shown_numbers(self.working, self.numbers, self.value, digits))
        return text.replace("+ -", "- ").replace("- -", "+ ")


@dataclass(frozen=True)
class Explanation:
    updates: tuple[Update, ...] = ()
    note: str = ""
    badges: Mapping[int, str] = field(default_factory=dict)
    """A few characters to show in some states' cells."""
