"""The step size α: a constant, or a schedule in the count n of visits so far."""

import re
from dataclasses import dataclass, replace
from functools import lru_cache
from math import log
from typing import NoReturn

from rl_core.errors import InputError, quoted
from rl_core.learners.parts.learner import mentions
from rl_core.learners.parts.ops import Each
from rl_core.numbers import NUMBER, exact, parse_number
from rl_core.settings import Setting

_NUMBER = r"((?:\d+\.?\d*|\.\d+)(?:e-\d+)?)"
_SCHEDULE = re.compile(rf"{_NUMBER}/(?:n|\({_NUMBER}\+n\)|\(n\+{_NUMBER}\))")
_DECAY = re.compile(rf"(?:{_NUMBER}\*)?{_NUMBER}(?:\^|\*\*)n")
_WITH_A_FLOOR = re.compile(rf"max\((?:{_NUMBER},(.+)|(.+),{_NUMBER})\)")
SCHEDULES = "a/(b+n), 1/n, a*b^n or max(floor,a*b^n)"
_USUAL = ("1/n", "10/(9+n)", "30/(29+n)", "60/(59+n)", "0.01", "0.05", "0.1", "0.2", "0.5", "1")


class StepSize:
    """`alpha(n)` is the step at the nth visit, and `alpha *= 0.9` shrinks all later ones."""

    def __call__(self, n: Each) -> Each:
        raise NotImplementedError


class Constant(StepSize, float):
    """A constant step size. It is also a plain number, as in the books' pseudocode."""

    def __call__(self, n: Each) -> float:
        return self.real

    def __imul__(self, factor: float) -> "Constant":
        return Constant(self * factor)

    def __str__(self) -> str:
        return f"{self.real:.6g}"


@dataclass(frozen=True, slots=True)
class Schedule(StepSize):
    """a/(b+n)"""

    a: float
    b: float
    floor: float = 0.0
    """What it falls toward."""

    def __call__(self, n: Each) -> Each:
        return self.a / (self.b + n)

    def __imul__(self, factor: float) -> "Schedule":  # type: ignore[misc]
        return replace(self, a=self.a * factor, floor=self.floor * factor)

    def __mul__(self, other: object) -> NoReturn:
        raise TypeError(
            f"alpha is {self} here: write self.alpha(n), or give a constant as alpha=0.1"
        )

    __rmul__ = __rsub__ = __mul__

    def __str__(self) -> str:
        return f"{self.a:.6g}/({exact(self.b)}+n)" if self.b else f"{self.a:.6g}/n"

    def when(self, step: float) -> str:
        """The n that gives this step, for a worksheet's key."""
        return f"n = {round(self.a / step - self.b)}"


class Decay(Schedule):
    """max(floor, a b^n)"""

    def __call__(self, n: float) -> float:
        step: float = self.a * self.b**n
        return step if step > self.floor else self.floor

    def __str__(self) -> str:
        decay = f"{self.a:.6g}*{exact(self.b)}^n".removeprefix("1*")
        return f"max({exact(self.floor)},{decay})" if self.floor else decay

    def when(self, step: float) -> str:
        if step <= self.floor:
            return "n is large enough for the floor"
        return f"n = {round(log(step / self.a, self.b))}"


def step_size_in(value: object) -> StepSize | None:
    """The step size in `value`, if any. Built-in learners hold its bound `__call__`, for speed."""
    held = getattr(value, "__self__", value)
    return held if isinstance(held, StepSize) else None


@lru_cache(maxsize=32)
def uses_alpha(kind: type) -> bool:
    """Whether a class's code uses `alpha`. One may inherit a step size and never use it."""
    return mentions(kind.__mro__, "alpha")


def schedule_in(typed: object) -> Schedule | None:
    """Parse one of `SCHEDULES`. None unless it falls, from above 0 and at most 1 where n is 1."""
    text, floor = "".join(str(typed).lower().split()), 0.0
    if found := _SCHEDULE.fullmatch(text):
        a, b = parse_number(found[1]), parse_number(found[2] or found[3] or 0)
        return Schedule(a, b) if 0 < a <= b + 1 else None
    if found := _WITH_A_FLOOR.fullmatch(text):
        text, floor = found[2] or found[3], parse_number(found[1] or found[4])
    if found := _DECAY.fullmatch(text):
        a, b = parse_number(found[1] or 1), parse_number(found[2])
        if b < 1 and floor < a * b <= 1:
            return Decay(a, b, floor)
    return None


@dataclass(frozen=True)
class StepSizeSetting(Setting):
    worth_trying: str = "0.05,0.1,0.2,0.4,0.8"

    def parse(self, value: object) -> StepSize:
        text = "".join(str(value).lower().split())
        if schedule := schedule_in(text):
            return schedule
        if NUMBER.fullmatch(text) or re.fullmatch(r"\d+/\d+", text):
            constant = parse_number(text)
            if 0 < constant <= 1:
                return Constant(constant)
        raise InputError(f"{self.name} must be {self.range}, not {quoted(value)}")

    @property
    def range(self) -> str:
        return f"above 0 and at most 1: a constant, or a falling {SCHEDULES}"

    def nudged(self, text: str, direction: int) -> str:
        return Setting(self.name, text, self.help, choices=_USUAL).nudged(text, direction)


ALPHA = StepSizeSetting(
    "alpha",
    "10/(9+n)",
    "The step size; n counts visits, this one included",
    slippery_default="30/(29+n)",
)
