"""Numbers as a person with a calculator reads, rounds and writes them."""

import re
from decimal import ROUND_HALF_UP, Decimal

from rl_core.learners.parts.explanation import Update
from rl_core.numbers import is_exactly, written

WORKING_DECIMALS = 6
LARGEST = 1e6
"""Values past this have diverged, and make no exercise."""
_GIVEN = ("α", "β", "γ", "r", "x_i")
"""The symbols whose numbers come straight from the sheet, and so are written exactly."""


def rounded(number: float, decimals: int) -> float:
    """Halves go away from zero, as on paper, whichever side of the half a float has fallen."""
    if not abs(number) < LARGEST:
        return number
    return float(Decimal(f"{number:.10f}").quantize(Decimal(10) ** -decimals, ROUND_HALF_UP)) + 0.0


def symbols_of(update: Update) -> list[str]:
    """The symbol of each of its numbers."""
    return [piece.symbol for piece in update.pieces if piece.working == "{}"]


def old_value(update: Update) -> float | None:
    """The value of the updated entry before the update, if the rule reads it."""
    return dict(zip(symbols_of(update), update.numbers, strict=False)).get(update.target)


def can_be_worked(update: Update) -> bool:
    numbers = (update.value, *update.numbers)
    return bool(update.pieces) and all(abs(number) < LARGEST for number in numbers)


def learns(update: Update, decimals: int, old: float | None = None) -> bool:
    """Whether an update changes its entry visibly, and not just across a rounding boundary."""
    new, old = update.value, (old_value(update) or 0.0) if old is None else old
    return rounded(new, decimals) != rounded(old, decimals) and bool(rounded(new - old, decimals))


def _texts(update: Update) -> list[str]:
    numbers = zip(symbols_of(update), update.numbers, update.shown(WORKING_DECIMALS), strict=True)
    return [
        written(number) if symbol.rstrip("'") in _GIVEN else text
        for symbol, number, text in numbers
    ]


def working(update: Update) -> str:
    """The rule in numbers, with every sign and bracket that a calculator needs."""
    text, *between = re.sub(r"(?<=[}\]\d]) (?=\[)|×", " × ", update.working).split("{}")
    for number, after in zip(_texts(update), between, strict=True):
        comes_first = not text or text.endswith("[ ")
        needs_brackets = "/" in number or (number.startswith("-") and not comes_first)
        text += (f"({number})" if needs_brackets else number) + after
    return text


def is_a_close_call(update: Update, decimals: int) -> bool:
    """Whether the digits that its working leaves out could decide how the answer is rounded."""
    margin = 10**-WORKING_DECIMALS
    is_near_a_half = len({rounded(update.value + by, decimals) for by in (-margin, margin)}) > 1
    return is_near_a_half and not all(map(is_exactly, _texts(update), update.numbers))
