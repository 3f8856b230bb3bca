"""What a learner did with its last move, as data that the app and `--trace` both show."""

import math
import re
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from math import isfinite, nan
from typing import NamedTuple

import numpy as np

from rl_core.arrays import TIE, Floats, Ints
from rl_core.numbers import brief, exact, fixed, is_the_same
from rl_core.worlds.model import Model

# Rounding an equation's numbers so that a person with a calculator gets the result shown.

MOST_DIGITS = 15
Formula = Callable[[Sequence[float]], float]


def shown_numbers(working: str, numbers: Sequence[float], value: float, digits: int) -> list[str]:
    """`working` has {} for each number. Those whose rounding matters most get more digits."""
    places = [digits] * len(numbers)
    texts = [_never_zero(number, digits) for number in numbers]
    formula = as_function(working)
    if formula is None or not all(abs(number) < 1e150 for number in (*numbers, value)):
        return texts

    def miss(rounded: Sequence[float]) -> float:
        try:
            return abs(formula(rounded) - value)
        except (ArithmeticError, TypeError):
            return math.inf

    def gives_value(rounded: Sequence[float]) -> bool:
        return miss(rounded) < math.inf and fixed(formula(rounded), digits) == fixed(value, digits)

    while gives_value(numbers) and not gives_value(rounded := [float(text) for text in texts]):
        open_to_more = [
            i for i, n in enumerate(numbers) if n != rounded[i] and places[i] < MOST_DIGITS
        ]
        if not open_to_more:
            break
        worst = max(open_to_more, key=lambda i: miss([*numbers[:i], rounded[i], *numbers[i + 1 :]]))
        for i in open_to_more:
            if numbers[i] == numbers[worst]:  # a number that stands twice looks the same twice
                places[i] += 1
                texts[i] = _never_zero(numbers[i], places[i])
    return texts


def _never_zero(number: float, digits: int) -> str:
    """Round a number for display, but do not show a tiny one, such as a step size, as 0."""
    text = brief(number, digits)
    return f"{number:.1g}" if text == "0" and abs(number) > TIE else text


@lru_cache(maxsize=256)
def as_function(working: str) -> Formula | None:
    """The working as a function of its numbers, if it is nothing but arithmetic."""
    if not re.fullmatch(r"(?:\{\}|\de-|(?:max|min|abs)\(|, |[-+×/^()\[\] .\d])+", working):
        return None
    source = re.sub(r"(?<=[\d})\]])\s*(?=[\[(])", "*", working)  # α [ ... ] is a product
    source = source.translate(str.maketrans("×[]", "*()")).replace("^", "**")
    source = source.format(*(f"n[{index}]" for index in range(working.count("{}"))))
    try:
        formula: Formula = eval(f"lambda n: {source}")
    except SyntaxError:
        return None
    return formula


# Updates, and their explanation.


class Piece(NamedTuple):
    """A term or an operator of an equation: as a symbol, and as it appears among the numbers."""

    symbol: str
    working: str = "{}"
    read: tuple[int, ...] = ()
    """The states whose entries it stands for."""
    is_passed_over: bool = False
    """Whether it is in a part that a max or a min did not choose."""

    @classmethod
    def sign(cls, text: str) -> "Piece":
        return cls(text, text)


def symbols_of(pieces: Sequence[Piece]) -> str:
    return "".join([piece.symbol for piece in pieces])


def working_of(pieces: Sequence[Piece]) -> str:
    return "".join([piece.working for piece in pieces])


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
    """True of SARSA's update, and of most that Monte Carlo makes at a trial's end."""

    @property
    def symbols(self) -> str:
        """The rule as it applies to this cell."""
        return symbols_of(self.pieces) or self.rule

    def shown(self, digits: int = 3) -> list[str]:
        """The numbers as text, each with enough digits to give the value to `digits` places."""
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
    """An update that shows only the change in value, for arithmetic that could not be traced."""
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
        """A copy that marks no cell for state `x`. If `x` is -1, there is nothing to remove."""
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


# The Bellman backup at one cell, which explains every learner that solves a whole system.


def backup(
    model: Model,
    s: int,
    rule: str,
    reward: float,
    chances: Mapping[int, float],
    u: Floats | Mapping[int, float],
    symbols: tuple[str, str] = ("P", "U"),
) -> Update:
    """R + γ Σ chance × utility, the likeliest next state first. `symbols` names those two."""
    states, gamma = sorted(chances, key=lambda s2: -chances[s2]), model.discount
    value = reward + gamma * sum(chances[s2] * float(u[s2]) for s2 in states)
    chance, utility = symbols
    pieces = [Piece("R"), Piece.sign(" + ")]
    if gamma != 1:
        pieces += [Piece("γ", exact(gamma)), Piece.sign(" [ ")]
    for s2 in states:
        pieces += [Piece.sign(" + ")] * (s2 != states[0])
        pieces += [Piece(chance), Piece(" ", "×"), Piece(model.entry(utility, s2), read=(s2,))]
    pieces += [Piece.sign("0")] * (not states) + [Piece.sign(" ]")] * (gamma != 1)
    working = working_of(pieces)
    numbers = (reward, *(float(n) for s2 in states for n in (chances[s2], u[s2])))
    target = model.entry(utility, s)
    return Update(target, rule, working, numbers, value, s, tuple(states), tuple(pieces))


def true_chances(model: Model, s: int, weights: Floats) -> dict[int, float]:
    """The true probability of each next state, with the actions mixed by `weights`."""
    return by_next_state(model.dest[s], weights @ model.chances[model.kind[s]])


def by_next_state(dest: Ints, chances: Floats) -> dict[int, float]:
    """The chances of outcomes that lead to the same state, added up."""
    merged: dict[int, float] = {}
    for s2, chance in zip(dest.tolist(), chances.tolist(), strict=True):
        if chance:
            merged[s2] = merged.get(s2, 0.0) + chance
    return merged


def true_backup(model: Model, s: int, weights: Floats, u: Floats, rule: str = "") -> Update:
    """The backup at `s` under the world's true model, with the actions mixed by `weights`."""
    reward = float(weights @ model.averaged.reward[s])
    return backup(model, s, rule, reward, true_chances(model, s, weights), u)


def best_backup(model: Model, s: int, u: Floats, a: int | None = None) -> Update:
    """The true backup for the action `a`, or else for the one that is best under `u`."""
    only = np.eye(model.n_actions)
    if a is None:
        a = int(np.argmax([true_backup(model, s, weights, u).value for weights in only]))
    rule = f"max over a of  R + γ Σ P(s'|s,a) U(s'), by {model.arrow(a, s)}"
    return true_backup(model, s, only[a], u, rule)
