"""Numbers that remember how they were made. Once a term is made, it can only gain a name."""

from __future__ import annotations

import builtins
import operator
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from numbers import Real
from types import FrameType
from typing import Any, NamedTuple

ARITHMETIC = ("+", "-", "×", "/", "^")
_REAL = (float, int, Real)
"""`Real` alone would do, but is slow to test for."""


class Entry(NamedTuple):
    """A place in one of a learner's tables."""

    table: str
    keys: tuple[Any, ...] = ()
    lengths: tuple[int | None, ...] = ()
    """The length of what each key indexes, which tells a state from an action. None for a dict,
    and 0 for a key that is neither."""

    def inside(self, key: Any, length: int | None) -> Entry:
        return Entry(self.table, (*self.keys, key), (*self.lengths, length))


class Term(float):
    """A table's entry, a named or a bare number, or an operation on other terms."""

    __array_priority__ = 100  # so that numpy's own floats leave the arithmetic to this

    entry: Entry | None = None
    name = ""
    """The setting or variable that held it, if that is known."""
    is_setting = False
    has_reward = False
    """Whether the reward of the move that is being recorded went into it."""
    has_past = False
    """Whether a number went into it that the learner had kept from an earlier move."""
    operation = ""
    parts: tuple[Term, ...] = ()
    size = 1
    """How many numbers it takes to write out."""

    @classmethod
    def of(cls, value: float, **about: Any) -> Term:
        term = cls(value)
        term.__dict__ = about
        for part in term.parts:
            if part.has_reward:
                term.has_reward = True
            if part.has_past:
                term.has_past = True
        return term

    @property
    def is_an_entry(self) -> bool:
        return self.entry is not None

    def __index__(self) -> int:
        """A table may hold states or actions, which index other tables."""
        if not self.is_integer():
            raise TypeError(f"{float(self)} is not a whole number")
        return int(self)

    def __neg__(self) -> Term:
        return Term.of(-float(self), operation="minus", parts=(self,), size=self.size)

    def __abs__(self) -> Term:
        return Term.of(abs(float(self)), operation="abs", parts=(self,), size=self.size)


def is_this_move(kept: object) -> bool:
    """Whether a learner has put the move that is being recorded in this tuple."""
    return type(kept) is tuple and any(isinstance(x, Term) and x.has_reward for x in kept)


def as_term(number: float, caller: FrameType) -> Term:
    """A bare float is named after the caller's variable that holds it, if one does."""
    if isinstance(number, Term) and (number.parts or number.name or not number.has_past):
        return number
    is_past = isinstance(number, Term)  # a waiting move's number, which has no name yet
    for variables in (caller.f_locals, caller.f_globals) if isinstance(number, float) else ():
        for name, value in variables.items():
            if value is number:
                is_setting = variables is caller.f_globals
                return Term.of(number, name=name, is_setting=is_setting, has_past=is_past)
    return Term.of(number, is_setting=not is_past, has_past=is_past)


def _recorded(sign: str, operate: Callable[[Any, Any], Any], reflected: bool) -> Any:
    def method(self: Term, other: Any) -> Any:
        if not isinstance(other, _REAL):
            return operate(other, float(self)) if reflected else operate(float(self), other)
        caller = sys._getframe(1)
        left, right = as_term(self, caller), as_term(other, caller)  # type: ignore[arg-type]
        if reflected:
            left, right = right, left
        value = operate(float(left), float(right))
        return Term.of(value, operation=sign, parts=(left, right), size=left.size + right.size)

    return method


def _unrecorded(compare: Callable[[Any, Any], Any]) -> Any:
    """A plain comparison. numpy defers `array < term` to the term, and float's would fail."""
    return lambda self, other: compare(float(self), float(other) if type(other) is Term else other)


for _name in ("eq", "ne", "lt", "le", "gt", "ge"):
    setattr(Term, f"__{_name}__", _unrecorded(getattr(operator, _name)))

for _sign, _name in zip(ARITHMETIC, ("add", "sub", "mul", "truediv", "pow"), strict=True):
    setattr(Term, f"__{_name}__", _recorded(_sign, getattr(operator, _name), reflected=False))
    setattr(Term, f"__r{_name}__", _recorded(_sign, getattr(operator, _name), reflected=True))


def choice(name: str, chosen: float, parts: Sequence[Term]) -> Term:
    """A max or a min. All its table entries count as one in `size`, as in max Q(s,·)."""
    others = [part for part in parts if not part.is_an_entry]
    size = sum(part.size for part in others) + (len(others) < len(parts))
    return Term.of(chosen, operation=name, parts=tuple(parts), size=size)


def _recorded_choice(choose: Callable[..., Any]) -> Callable[..., Any]:
    """`max` or `min`, but with a new term for its result. On other things it is the usual one."""

    def recorded(*arguments: Any, **options: Any) -> Any:
        if not arguments or options.get("key"):
            return choose(*arguments, **options)
        among = [*arguments[0]] if len(arguments) == 1 else arguments
        chosen = choose(among, **options)
        has_terms = any(isinstance(each, Term) for each in among)
        if len(among) < 2 or not has_terms or not all(isinstance(each, _REAL) for each in among):
            return chosen
        caller, name, parts = sys._getframe(1), choose.__name__, list[Term]()
        for each in (as_term(each, caller) for each in among):
            # A loop that keeps the best so far has made one choice among them all.
            is_so_far = each.operation == name and len(among) == 2 and len(each.parts) < 9
            parts += each.parts if is_so_far else [each]
        return choice(name, chosen, parts)

    return recorded


_USUAL = max, min
recorded_max, recorded_min = map(_recorded_choice, _USUAL)


@contextmanager
def max_and_min_recorded() -> Iterator[None]:
    """Swap in a `max` and `min` that record the choice. The built-in ones leave no sign of it."""
    builtins.max, builtins.min = recorded_max, recorded_min
    try:
        yield
    finally:
        builtins.max, builtins.min = _USUAL
