"""Writes a recorded term out twice: in symbols, and as a sum to put its numbers in."""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

from rl_core.learning.explanation import Piece
from rl_core.learning.recording.notation import place_of, symbol
from rl_core.learning.recording.terms import ARITHMETIC, Term
from rl_core.numbers import brief
from rl_core.worlds.model import Model

LONGEST = 16
"""A sum with more numbers than this is folded into a name."""
SUM, PRODUCT, POWER, ATOM = range(4)
_BINDS = {"+": SUM, "-": SUM, "×": PRODUCT, "/": PRODUCT, "^": POWER}


class Formula(NamedTuple):
    pieces: tuple[Piece, ...]
    numbers: tuple[float, ...]
    binds: int = ATOM

    @classmethod
    def of(cls, symbol: str, number: float, read: tuple[int, ...] = ()) -> "Formula":
        return cls((Piece(symbol, read=read),), (float(number),))

    @property
    def symbols(self) -> str:
        return "".join(piece.symbol for piece in self.pieces)

    @property
    def working(self) -> str:
        return "".join(piece.working for piece in self.pieces)

    @property
    def read(self) -> tuple[int, ...]:
        """The states whose entries it has."""
        return tuple(dict.fromkeys(state for piece in self.pieces for state in piece.read))

    def between(self, before: Piece, *after: Piece) -> "Formula":
        return self._replace(pieces=(before, *self.pieces, *after))

    def within(self, binds: int) -> "Formula":
        if self.binds >= binds:
            return self
        return self.between(Piece.sign("[ "), Piece.sign(" ]"))._replace(binds=ATOM)


class Writer:
    def __init__(self, model: Model, folded: Mapping[str, Term]) -> None:
        self._model, self._folded = model, folded
        self._running = {name for name, term in folded.items() if _builds_on_itself(term)}

    def definition(self, term: Term) -> str:
        """Of a folded name that is built on its own past, if that fits a line."""
        size = sum(_size(part, self._folded) for part in term.parts)
        if term.name not in self._running or size > LONGEST:
            return ""
        name, text = symbol(term.name), self.formula(term, is_whole=True).symbols
        words = [f"{word}'" if word == name else word for word in text.split()]
        return f"{name} = {' '.join(words)}." if f"{name}'" in words else ""

    def formula(self, term: Term, is_whole: bool = False) -> Formula:
        """A term that `is_whole` is written out even if it has a name that is folded."""
        if term.entry and not term.parts:
            place = place_of(term.entry, self._model)
            read: tuple[int, ...] = () if place.state is None else (place.state,)
            return Formula.of(str(place), term, read)
        if not term.parts or (term.name in self._folded and not is_whole):
            # What a running sum has read belongs to the earlier updates that it served.
            read = () if term.name in self._running else self._states_in(term)
            return Formula.of(symbol(term.name) or brief(term, 6), term, read)
        if term.operation == "minus":
            return self.formula(term.parts[0]).within(PRODUCT).between(Piece.sign("-"))
        if term.operation not in ARITHMETIC:
            return self._over_many(term)
        left, right = term.parts
        if term.operation in "+-" and self._is_nothing(right):
            return self.formula(left)
        if term.operation == "+" and self._is_nothing(left):
            return self.formula(right)
        if not is_whole and self._is_long_sum(term):
            long, short = sorted(term.parts, key=lambda part: -part.size)
            rest = Formula.of("Σ", long, self._states_in(long))
            return _joined(rest, "+", self.formula(short))
        return _joined(self.formula(left), term.operation, self.formula(right))

    def _over_many(self, term: Term) -> Formula:
        """A max, a min or a mean. The first part of a max is the one that won."""
        entries = [part.entry for part in term.parts if part.entry and not part.parts]
        if len(entries) < len(term.parts):
            winner = self.formula(term.parts[0]).within(ATOM)
            return winner.between(Piece(f"{term.operation} ", ""))
        places = [place_of(entry, self._model) for entry in entries]
        read = tuple(place.state for place in places if place.state is not None)
        rows = {(entry.table, entry.keys[:-1]) for entry in entries}
        one_row = len(rows) == 1 or len({(p.table, p.keys[:-1]) for p in places}) == 1
        if places[0].state in self._model.learned_exits and len(set(places)) == 1:
            symbols = str(places[0])  # an exit has one action
        elif one_row and len(places[0].keys) > 1 and len(set(places)) == self._model.n_actions:
            symbols = f"{term.operation} {places[0]._replace(keys=(*places[0].keys[:-1], '·'))}"
        else:
            symbols = f"{term.operation}({', '.join(sorted(map(str, places)))})"
        return Formula.of(symbols, term, read)

    def _is_nothing(self, term: Term) -> bool:
        """The 0 that starts a sum, or an exit's own entry: its utility comes with the reward."""
        if float(term) or term.operation in ("/", "^"):
            return False
        if term.parts:
            return (any if term.operation == "×" else all)(map(self._is_nothing, term.parts[:9]))
        if term.entry is None:
            return not term.name
        state = place_of(term.entry, self._model).state
        return state is not None and bool(self._model.is_exit[state]) and not term.name

    def _states_in(self, term: Term) -> tuple[int, ...]:
        terms = [term]
        for part in terms:
            terms += part.parts
        places = (place_of(part.entry, self._model) for part in terms if part.entry)
        return tuple(place.state for place in places if place.state is not None)

    def _is_long_sum(self, term: Term) -> bool:
        """Whether it is too long even when folded, and none of its parts accounts for that."""
        if term.size <= LONGEST or _size(term, self._folded) <= LONGEST:
            return False
        inner = max(term.parts, key=lambda part: part.size)
        return term.operation == "+" and (inner.operation == "+" or inner.size <= LONGEST)


def _joined(left: Formula, sign: str, right: Formula) -> Formula:
    binds = _BINDS[sign]
    left, right = left.within(binds + (sign == "^")), right.within(binds + (sign in "-/^"))
    between, in_numbers = (f" {sign} ",) * 2
    if sign == "×":
        between = "×" if right.symbols[0] in "-0123456789" else " "
        in_numbers = " " if right.working[0] == "[" else "×"
    elif sign == "^":
        between = in_numbers = sign
        if left.numbers[0] < 0:
            left = left.between(Piece("", "("), Piece("", ")"))
    pieces = (*left.pieces, Piece(between, in_numbers), *right.pieces)
    return Formula(pieces, left.numbers + right.numbers, binds)


def names_to_fold(terms: Collection[Term]) -> dict[str, Term]:
    """Variables built on their own past, as G = r + γ G is, and then any that are still long."""
    named = [part for term in terms for part in named_parts(term)]
    folded: dict[str, Term] = {}
    for term in named:
        if term.name not in folded and _builds_on_itself(term):
            folded[term.name] = term
    for term in sorted(named, key=lambda term: term.size):
        if term.size > LONGEST and _size(term, folded) > LONGEST:
            folded[term.name] = term
    return folded


def _builds_on_itself(term: Term) -> bool:
    return any(part.name == term.name for child in term.parts for part in named_parts(child))


def _size(term: Term, folded: Collection[str], depth: int = LONGEST) -> int:
    if term.name in folded or term.operation not in ARITHMETIC:
        return 1 if term.name in folded else term.size
    return sum(_size(part, folded, depth - 1) for part in term.parts) if depth else term.size


def named_parts(term: Term, depth: int = 8) -> Iterator[Term]:
    if term.parts and term.name:
        yield term
    if depth and term.operation in ARITHMETIC:
        for part in term.parts:
            yield from named_parts(part, depth - 1)
