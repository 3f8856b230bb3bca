"""Rounds the numbers in an equation so that a person with a calculator gets the result shown."""

import math
import re
from collections.abc import Callable, Sequence
from functools import lru_cache

from rl_core.arrays import TIE
from rl_core.numbers import brief, fixed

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
    """A tiny step size still has to look like one."""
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
