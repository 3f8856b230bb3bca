"""The cells that an update wrote and read, which take the colours of its terms."""

from collections.abc import Sequence

from rl_core.learning.explanation import Update
from rl_core.worlds.directions import ARROW_OF
from tui.draw.theme import Ink, Theme


class Marks:
    def __init__(self, main: Update | None = None, updates: Sequence[Update] = ()) -> None:
        """`main` is the update whose equation is on show."""
        self.written = {u.written: u for u in (*updates, main) if u and u.written is not None}
        self.read = dict.fromkeys(main.read if main else (), "")
        self.read |= {
            s: piece.symbol for piece in (main.pieces if main else ()) for s in piece.read
        }
        """The symbol of each entry read, by state."""
        self._own = main.written if main else None

    @property
    def states(self) -> list[int]:
        return [*self.read, *self.written]

    @property
    def reads_only_its_own(self) -> bool:
        return set(self.read) == {self._own}

    def is_in_the_equation(self, s: int) -> bool:
        return s == self._own or s in self.read

    def is_read(self, s: int) -> bool:
        """A cell that the update both read and wrote counts as written."""
        return s in self.read and s != self._own

    def ink(self, theme: Theme, s: int) -> Ink | None:
        if self.is_read(s):
            return theme.read
        if s not in self.written:
            return None
        return theme.written if s == self._own else theme.also_written

    def ink_of_action(self, theme: Theme, s: int, arrow: str, is_best: bool) -> Ink | None:
        """A symbol with no arrow, such as U(1,2) or max Q((1,2),·), stands for the best action."""
        if self.is_read(s):
            symbol = self.read[s]
        elif s in self.written:
            symbol = self.written[s].target
        else:
            return None
        named = arrow_in(symbol)
        return self.ink(theme, s) if (arrow == named if named else is_best) else None


def arrow_in(symbol: str) -> str:
    return next((arrow for arrow in ARROW_OF.values() if arrow in symbol), "")


def as_read(theme: Theme, text: str) -> str:
    """With no colours, brackets tell a cell that was read from one that was written."""
    return text if theme.colours else f"[{text}]"
