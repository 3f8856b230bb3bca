"""A setting is declared once. Parsers, panels and listings all read the declaration."""

import math
from dataclasses import dataclass

from rl_core.errors import InputError, located, unknown
from rl_core.numbers import exact, parse_number


@dataclass(frozen=True)
class Setting:
    """A number in a range, or one of `choices`."""

    name: str
    default: float | str
    help: str
    low: float = -math.inf
    high: float = math.inf
    step: float = 0.05
    """How far an arrow key nudges a number."""
    whole: bool = False
    choices: tuple[str, ...] = ()
    slippery_default: float | str | None = None
    """The default in worlds where most moves slip, if another is needed there."""
    mapless_default: str = ""
    """The default in worlds without a map, if another is needed there."""
    needs: tuple[str, str] | None = None
    """Another setting, and the value without which a built-in learner never reads this one."""
    needs_some: str = ""
    """The name of another setting. When that is 0, this one has no effect."""
    worth_trying: str = ""
    """The values that an experiment offers to vary it over."""
    title: str = ""
    """What the learner is called when this setting is not 0, if it has another name then."""

    def parse(self, value: object) -> object:
        """The value that a learner or world gets, from what a person typed."""
        if self.choices:
            choice = str(value).strip().lower()
            if choice not in self.choices:
                raise InputError(str(unknown(self.name, value, self.choices)), self.name)
            return choice == "true" if isinstance(self.default, bool) else choice
        if isinstance(self.default, str) and value == self.default:
            return value
        return self.number(value)

    def allows(self, value: object) -> bool:
        try:
            self.parse(value)
        except InputError:
            return False
        return True

    def number(self, value: object) -> float:
        with located(self.name, key=self.name):
            number = parse_number(value)
        if not self.low <= number <= self.high or (self.whole and not number.is_integer()):
            raise InputError(f"{self.name} must be {self.range}, not {exact(number)}", self.name)
        return int(number) if self.whole else number

    def default_text(self, noise: float = 0.0, has_map: bool = True) -> str:
        if noise > 0.5 and self.slippery_default is not None:
            return as_text(self.slippery_default)
        if self.mapless_default and not has_map:
            return self.mapless_default
        return as_text(self.default)

    @property
    def range(self) -> str:
        if self.choices:
            return " | ".join(self.choices)
        kind = "a whole number" if self.whole else "a number"
        if math.isinf(self.high):
            return kind if math.isinf(self.low) else f"{kind} from {exact(self.low)}"
        return f"{kind} from {exact(self.low)} to {exact(self.high)}"

    def nudged(self, text: str, direction: int) -> str:
        """The next value up or down from `text`."""
        if self.choices:
            at = self.choices.index(text) if text in self.choices else 0
            return self.choices[(at + direction) % len(self.choices)]
        number = round(parse_number(text) + direction * self.step, 9)
        return exact(min(max(number, self.low), self.high) + 0.0)


def split_at_commas(text: str) -> list[str]:
    """A comma inside brackets, as in `max(0.1,0.9^n)`, parts nothing."""
    parts: list[str] = []
    for piece in text.split(","):
        is_inside = parts and parts[-1].count("(") > parts[-1].count(")")
        parts.append(f"{parts.pop()},{piece}" if is_inside else piece)
    return parts


def as_text(value: object) -> str:
    if isinstance(value, bool):
        return str(value).lower()
    return exact(value) if isinstance(value, float) else str(value)
