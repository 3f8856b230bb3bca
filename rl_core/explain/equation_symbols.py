"""Writes a recorded term out twice: in symbols, and as a sum to put its numbers in."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from rl_core.explain.terms import ARITHMETIC, Entry, Term, choice
from rl_core.learners.parts.explanation import Piece, Update, symbols_of, working_of
from rl_core.numbers import brief
from rl_core.worlds.model import Model, entry_name

# The books' names for a learner's tables, settings and entries.

_LETTERS = {
    **{"alpha": "α", "beta": "β", "gamma": "γ", "delta": "δ", "epsilon": "ε", "theta": "θ"},
    **dict.fromkeys(("lambda", "lambda_", "lam", "lmbda", "lambd"), "λ"),
    **{"pi": "π", "g": "G", "reward": "r", "kappa": "κ", "tau": "τ", "root_tau": "√τ"},
}


def symbol(name: str) -> str:
    return _LETTERS.get(name.lower(), name)


class Place(NamedTuple):
    """A table entry as it is shown, such as U(1,1)."""

    table: str
    state: int | None
    keys: tuple[str, ...]

    def __str__(self) -> str:
        if self.state is None:
            return self.table + "".join(f"[{key}]" for key in self.keys)
        return entry_name(self.table, *self.keys)


class Notation:
    def __init__(self, model: Model, feature_name: Callable[[int], str] | None) -> None:
        """`feature_name` is for a linear learner, whose weights `w` go by their features."""
        self.model, self.feature_name = model, feature_name
        self._places: dict[Entry, Place] = {}

    def place_of(self, entry: Entry) -> Place:
        if entry not in self._places:  # a move's equations name the same few entries many times
            self._places[entry] = self._find_place(entry)
        return self._places[entry]

    def _find_place(self, entry: Entry) -> Place:
        """The first key that can be a state is taken for one, and the next for an action."""
        if self.feature_name and entry.table == "w" and len(entry.keys) == 1:
            return Place("w", None, (self.feature_name(entry.keys[0]),))
        keys: list[tuple[object, int | None]] = []
        for key, length in zip(entry.keys, entry.lengths, strict=True):
            is_several = isinstance(key, tuple) and length is None
            keys += [(part, None) for part in key] if is_several else [(key, length)]
        model, state, texts, name = self.model, None, [], symbol(entry.table.lstrip("_"))
        for key, length in keys:
            size = model.n_states if state is None else model.n_actions
            if not (
                isinstance(key, int | np.integer)
                and 0 <= int(key) < size
                and length in (size, None)
            ):
                texts.append(str(key))
            elif state is None:
                state = int(key)
                texts.append(model.symbol(state))
            else:
                texts.append(model.arrow(int(key), state))
        is_letter = name.isascii() and len(name.rstrip("0123456789")) == 1 and state is not None
        return Place(name.upper() if is_letter else name, state, tuple(texts))

    def row_of(self, place: Place) -> set[Place]:
        """The places of all the actions in its state, if it is that of one of them."""
        if place.state is None or len(place.keys) != 2:
            return set()
        name, arrows = self.model.symbol(place.state), range(self.model.n_actions)
        return {place._replace(keys=(name, self.model.arrow(a, place.state))) for a in arrows}


# Writing a term out.

LONGEST = 16
"""A sum with more numbers than this is folded into a name."""
LONGEST_CHOICE = 8
"""Of a longer max or min, only the part that was chosen is written."""
MOST_PARTS = 250
SUM, QUOTIENT, PRODUCT, POWER, ATOM = range(5)
_BINDS = {"+": SUM, "-": SUM, "×": PRODUCT, "/": QUOTIENT, "^": POWER}
_NEEDS_ON_ITS_RIGHT = {"+": SUM, "-": QUOTIENT, "×": PRODUCT, "/": POWER, "^": ATOM}
_OPEN, _CLOSE = Piece.sign("[ "), Piece.sign(" ]")


class TooLongError(Exception):
    """The term has no name to fold it into, and would fill the screen."""


class Formula(NamedTuple):
    pieces: tuple[Piece, ...]
    binds: int = ATOM

    def within(self, binds: int) -> tuple[Piece, ...]:
        """Its pieces, in brackets unless it binds at least so tightly."""
        return self.pieces if self.binds >= binds else (_OPEN, *self.pieces, _CLOSE)


class Writer:
    """Writes out the terms of one move. A long part is folded: shown as its variable's name."""

    def __init__(self, notation: Notation, written: Collection[Term]) -> None:
        self._notation, self._model = notation, notation.model
        named = [part for term in written for part in _named_parts(term)]
        self._running: dict[str, list[Term]] = {}
        """The values of each variable that is built on its own past, as G = r + γ G' is."""
        for term in filter(_builds_on_itself, named):
            self._running.setdefault(term.name, []).append(term)
        self._folded = set(self._running)
        for term in sorted(named, key=lambda term: term.size):
            if term.size > LONGEST and self._size(term) > LONGEST:
                self._folded.add(term.name)

    def update(self, place: Place, term: Term) -> tuple[Update, list[Term]]:
        """`place ← term`, and the table entries that its symbols name."""
        pieces = _with_primes(self._from_the_top(term, term.size <= LONGEST), self._numbers)
        texts = str(place), symbols_of(pieces), working_of(pieces)
        read = tuple(dict.fromkeys(state for piece in pieces for state in piece.read))
        update = Update(*texts, tuple(self._numbers), float(term), place.state, read, pieces)
        return update, self._entries

    def _from_the_top(self, term: Term, is_whole: bool) -> tuple[Piece, ...]:
        self._parts_left, self._numbers, self._entries = MOST_PARTS, list[float](), list[Term]()
        return self._formula(term, is_whole).pieces

    def _number(self, symbols: str, term: Term, read: Iterable[int], binds: int = ATOM) -> Formula:
        """The next number of the equation, which is written from left to right."""
        self._numbers.append(float(term))
        return Formula((Piece(symbols, "{}", tuple(read)),), binds)

    def badge(self, term: Term) -> str:
        """The value of the first name that is folded in it, such as `G 0.8`."""
        folded = (part for part in _named_parts(term) if part.name in self._folded)
        return next((f"{symbol(part.name)} {brief(part, 2)}" for part in folded), "")

    def definitions(self) -> Iterator[str]:
        """An equation such as G = r + γ G' for each variable that always recurs in the same way."""
        for variable, terms in self._running.items():
            name = symbol(variable)
            short = (term for term in terms if sum(map(self._size, term.parts)) <= LONGEST)
            written = (symbols_of(self._from_the_top(term, True)) for term in short)
            texts = {
                " ".join(f"{word}'" if word == name else word for word in text.split())
                for text in written
            }
            step = min(texts, key=len, default="")
            # Between two updates it may have taken that step several times.
            twice = step.replace(f"{name}'", f"[ {step} ]")
            for _ in range(LONGEST):
                texts = {text.replace(twice, step) for text in texts}
            if texts == {step} and f"{name}'" in step.split():
                yield f"{name} = {step}."

    def _formula(self, term: Term, is_whole: bool = False) -> Formula:
        """A term that `is_whole` is written out even if it has a name that is folded."""
        self._parts_left -= 1
        if self._parts_left < 0:
            raise TooLongError
        if term.entry:
            place = self._notation.place_of(term.entry)
            self._entries.append(term)
            return self._number(str(place), term, _states_of([place]))
        name = term.name
        if not (term.parts or name):
            return self._number(_bare(term), term, (), PRODUCT if term < 0 else ATOM)
        if not term.parts or (name in self._folded and not is_whole):
            # What a running sum has read belongs to the earlier updates that it served.
            read = () if name in self._running else self._states_in(term)
            return self._number(symbol(name), term, read)
        if term.operation == "minus":
            negated = self._formula(term.parts[0]).within(PRODUCT)
            return Formula((Piece.sign("-"), *negated), PRODUCT)
        if term.operation not in ARITHMETIC:
            return self._function(term)
        left, right = term.parts
        if term.operation in "+-" and self._is_nothing(right):
            return self._formula(left)
        if term.operation == "+" and self._is_nothing(left):
            return self._formula(right)
        if not is_whole and self._is_long_sum(term):
            long, short = sorted(term.parts, key=lambda part: -part.size)
            rest = self._number("Σ", long, self._states_in(long))
            return _joined(rest, "+", self._formula(short))
        base = self._formula(left)
        if term.operation == "^" and base.binds == ATOM and len(base.pieces) == 1 and left < 0:
            base = Formula((Piece("", "("), *base.pieces, Piece("", ")")))
        return _joined(base, term.operation, self._formula(right))

    def _function(self, term: Term) -> Formula:
        """A max, a min, an abs or a mean over π."""
        if term.operation != "abs" and all(part.is_an_entry for part in term.parts):
            return self._over_entries(term)
        parts = self._with_entries_as_one(term)
        chosen = next((part for part in parts if part == term), parts[0])
        if len(parts) > 1 and term.size > LONGEST_CHOICE:
            alone = self._formula(chosen)
            if working_of(alone.pieces).count("{}") == 1:
                return alone
            return Formula((Piece(f"{term.operation} ", ""), _OPEN, *alone.pieces, _CLOSE), PRODUCT)
        listed: list[Piece] = []
        for part in parts:
            pieces = self._formula(part).pieces
            listed.append(Piece.sign(", " if listed else f"{term.operation}("))
            listed += (
                pieces if part is chosen else [p._replace(is_passed_over=True) for p in pieces]
            )
        return Formula((*listed, Piece.sign(")")))

    def _with_entries_as_one(self, term: Term) -> Sequence[Term]:
        """The parts of max(0, Q(s,↑), Q(s,→), ...) as those of max(0, max Q(s,·))."""
        entries = [part for part in term.parts if part.is_an_entry]
        if len(entries) < 2:
            return term.parts
        best = (max if term.operation == "max" else min)(entries)
        others = (part for part in term.parts if not part.is_an_entry)
        return [*others, choice(term.operation, best, entries)]

    def _over_entries(self, term: Term) -> Formula:
        places = [self._notation.place_of(part.entry) for part in term.parts if part.entry]
        first, binds = places[0], ATOM
        if first.state in self._model.learned_exits and len(set(places)) == 1:
            symbols = str(first)  # an exit has one action
        elif set(places) == self._notation.row_of(first):
            symbols = f"{term.operation} {first._replace(keys=(first.keys[0], '·'))}"
            binds = PRODUCT
        else:
            symbols = f"{term.operation}({', '.join(sorted(map(str, places)))})"
        self._entries += term.parts
        return self._number(symbols, term, _states_of(places), binds)

    def _is_nothing(self, term: Term) -> bool:
        """The 0 that starts a sum, or an exit's own entry: its utility comes with the reward."""
        if float(term) or term.operation in ("/", "^"):
            return False
        if term.parts:
            return (any if term.operation == "×" else all)(map(self._is_nothing, term.parts[:9]))
        if term.entry is None:
            return not term.name
        state = self._notation.place_of(term.entry).state
        return state is not None and bool(self._model.is_exit[state]) and not term.name

    def _states_in(self, term: Term) -> Iterable[int]:
        terms, seen = [term], {id(term)}
        for part in terms:
            terms += [inner for inner in part.parts if id(inner) not in seen]
            seen.update(map(id, part.parts))
        return _states_of(self._notation.place_of(part.entry) for part in terms if part.entry)

    def _is_long_sum(self, term: Term) -> bool:
        """Whether it is too long even when folded, and none of its parts accounts for that."""
        if term.size <= LONGEST or self._size(term) <= LONGEST:
            return False
        inner = max(term.parts, key=lambda part: part.size)
        has_long_parts = term.size - 1 > inner.size <= LONGEST  # unlike Q + α [ ... ]
        return term.operation == "+" and (inner.operation == "+" or has_long_parts)

    def _size(self, term: Term, depth: int = LONGEST) -> int:
        """How many numbers the term takes to write, counting each folded name as one."""
        if term.name in self._folded:
            return 1
        if term.operation not in ARITHMETIC or not depth:
            return term.size
        return sum(self._size(part, depth - 1) for part in term.parts)


def _named_parts(term: Term, depth: int = 8) -> Iterator[Term]:
    """The operations in it, itself included, whose results a variable held."""
    if term.parts and term.name:
        yield term
    if depth and term.size > 1:
        for part in term.parts:
            yield from _named_parts(part, depth - 1)


def _builds_on_itself(term: Term) -> bool:
    return any(part.name == term.name for child in term.parts for part in _named_parts(child))


def _states_of(places: Iterable[Place]) -> list[int]:
    return [place.state for place in places if place.state is not None]


def _with_primes(pieces: Iterable[Piece], numbers: Iterable[float]) -> tuple[Piece, ...]:
    """Where one name has held several numbers, they are r, r' and r''."""
    numbers, held, primed = iter(numbers), dict[str, list[str]](), []
    for piece in pieces:
        number = repr(next(numbers) + 0.0) if piece.working == "{}" else ""
        if number and not _is_a_number(piece.symbol):
            others = held.setdefault(piece.symbol, [])
            others += [number] * (number not in others)
            if primes := "'" * others.index(number):
                piece = piece._replace(symbol=piece.symbol + primes)
        primed.append(piece)
    return tuple(primed)


def _is_a_number(symbols: str) -> bool:
    """Whether the text begins like a number."""
    return symbols[0] in "-0123456789"


def _bare(number: float) -> str:
    return brief(number, 6) if abs(number) >= 0.001 else f"{number + 0.0:.6g}"


def _joined(left: Formula, sign: str, right: Formula) -> Formula:
    before = left.within(ATOM if sign == "^" else _BINDS[sign])
    after = right.within(_NEEDS_ON_ITS_RIGHT[sign])
    between = Piece.sign(sign if sign == "^" else f" {sign} ")
    if sign == "×":
        in_symbols = "×" if _is_a_number(symbols_of(after)) else " "
        between = Piece(in_symbols, " " if working_of(after)[0] == "[" else "×")
    return Formula((*before, between, *after), _BINDS[sign])
