"""The step size α: a constant, or a schedule in the count n of visits so far."""

import re
from collections.abc import Callable

from rl_core.errors import InputError, quoted
from rl_core.learning.ops import Each
from rl_core.numbers import NUMBER, parse_number
from rl_core.settings import Setting

StepSize = Callable[[Each], Each]

_NUMBER = r"(\d+\.?\d*|\.\d+)"
_SCHEDULE = re.compile(rf"{_NUMBER}/(?:n|\({_NUMBER}\+n\)|\(n\+{_NUMBER}\))")
_USUAL = ("1/n", "10/(9+n)", "30/(29+n)", "60/(59+n)", "0.01", "0.05", "0.1", "0.2", "0.5", "1")


class StepSizeSetting(Setting):
    def parse(self, value: object) -> StepSize:
        text = "".join(str(value).lower().split())
        if schedule := _SCHEDULE.fullmatch(text):
            a, b = parse_number(schedule[1]), parse_number(schedule[2] or schedule[3] or 0)
            if 0 < a <= b + 1:
                return lambda n: a / (b + n)
        elif NUMBER.fullmatch(text) or re.fullmatch(r"\d+/\d+", text):
            constant = parse_number(text)
            if 0 < constant <= 1:
                return lambda n: constant
        raise InputError(f"{self.name} must be {self.range}, not {quoted(value)}")

    @property
    def range(self) -> str:
        return "a constant, a/(b+n) or 1/n, above 0 and at most 1"

    def nudged(self, text: str, direction: int) -> str:
        return Setting(self.name, text, self.help, choices=_USUAL).nudged(text, direction)


ALPHA = StepSizeSetting(
    "alpha",
    "10/(9+n)",
    "The step size; n counts visits, this one included",
    slippery_default="30/(29+n)",
)
