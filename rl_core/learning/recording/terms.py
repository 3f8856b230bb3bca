"""Numbers that remember how they were made."""

from __future__ import annotations

import operator
import sys
from collections.abc import Callable
from numbers import Real
from opcode import opmap
from types import FrameType
from typing import Any, NamedTuple

ARITHMETIC = ("+", "-", "×", "/", "^")


class Entry(NamedTuple):
    """A place in one of a learner's tables."""

    table: str
    keys: tuple[Any, ...] = ()
    lengths: tuple[int | None, ...] = ()
    """Of what each key indexes, which tells a state from an action. None for a dict."""

    def inside(self, key: Any, length: int | None) -> Entry:
        return Entry(self.table, (*self.keys, key), (*self.lengths, length))


class Term(float):
    """A table's entry, a named or a bare number, or an operation on other terms."""

    __array_priority__ = 100  # so that numpy's own floats leave the arithmetic to this
    entry: Entry | None = None
    name = ""
    """The setting or variable that held it."""
    is_setting = False
    has_reward = False
    """Whether the reward of the move that is being recorded went into it."""
    operation = ""
    parts: tuple[Term, ...] = ()
    size = 1
    """How many numbers it takes to write out."""
    _won: tuple[str, tuple[Term, ...]] | None = None

    @classmethod
    def of(cls, value: float, **about: Any) -> Term:
        term = cls(value)
        vars(term).update(about)
        for part in term.parts:
            term.has_reward |= part.has_reward
        return term

    def __index__(self) -> int:
        """A table may hold states or actions, which index other tables."""
        if not self.is_integer():
            raise TypeError(f"{float(self)} is not a whole number")
        return int(self)

    def __neg__(self) -> Term:
        return Term.of(-float(self), operation="minus", parts=(self.as_used(),), size=self.size)

    def __gt__(self, other: float) -> bool:
        return self._contest("max", other, float(self) > _plain(other))

    def __lt__(self, other: float) -> bool:
        return self._contest("min", other, float(self) < _plain(other))

    def _contest(self, kind: str, other: float, wins: bool) -> bool:
        """The built-in max and min show themselves only by the comparisons that they make."""
        caller = sys._getframe(2)
        if isinstance(other, Term) and caller.f_code.co_code[caller.f_lasti] != opmap["COMPARE_OP"]:
            winner, loser = (self, other) if wins else (other, self)
            winner._won = kind, (*winner._beaten(kind), loser, *loser._beaten(kind))
        return wins

    def _beaten(self, kind: str) -> tuple[Term, ...]:
        return self._won[1] if self._won and self._won[0] == kind else ()

    def as_used(self) -> Term:
        """The max or min that it has just won, with itself as the first part."""
        if self._won is None:
            return self
        kind, beaten = self._won
        return Term.of(self, operation=kind, parts=(self, *beaten), size=self.size)


def _plain(other: Any) -> Any:
    return float(other) if isinstance(other, Term) else other


def as_term(number: float, caller: FrameType) -> Term:
    """A bare float is named after the caller's variable that holds it, if one does."""
    if isinstance(number, Term):
        return number.as_used()
    if isinstance(number, float):
        for variables in (caller.f_locals, caller.f_globals):
            for name, value in variables.items():
                if value is number:
                    return Term.of(number, name=name, is_setting=variables is caller.f_globals)
    return Term.of(number, is_setting=True)


def _recorded(sign: str, operate: Callable[[Any, Any], Any], reflected: bool) -> Any:
    def method(self: Term, other: Any) -> Any:
        if not isinstance(other, Real):
            return operate(other, float(self)) if reflected else operate(float(self), other)
        left, right = self.as_used(), as_term(other, sys._getframe(1))  # type: ignore[arg-type]
        if reflected:
            left, right = right, left
        value = operate(float(left), float(right))
        return Term.of(value, operation=sign, parts=(left, right), size=left.size + right.size)

    return method


def _unrecorded(compare: Callable[[Any, Any], Any]) -> Any:
    """An array leaves even its comparisons to a term, and a float would refuse them."""
    return lambda self, other: compare(float(self), _plain(other))


for _name in ("eq", "ne", "le", "ge"):
    setattr(Term, f"__{_name}__", _unrecorded(getattr(operator, _name)))
for _sign, _name in zip(ARITHMETIC, ("add", "sub", "mul", "truediv", "pow"), strict=True):
    setattr(Term, f"__{_name}__", _recorded(_sign, getattr(operator, _name), reflected=False))
    setattr(Term, f"__r{_name}__", _recorded(_sign, getattr(operator, _name), reflected=True))
