"""Writing numbers in few characters, and rounding down to round numbers."""

import math
from collections.abc import Iterator
from functools import lru_cache

import numpy as np

from rl_core.numbers import fixed


@lru_cache(maxsize=4096)  # most cells are as they were in the last frame
def fitted(number: float, room: int, digits: int = 3) -> str:
    """As many of the decimals as fit, then thousands as k, then only the sign."""
    for text in _forms(number, digits):
        if len(text) <= room:
            return text
    return "-" if number < 0 else "+"


def _forms(number: float, digits: int) -> Iterator[str]:
    for decimals in range(digits, 0, -1):
        yield (text := fixed(number, decimals))
        if abs(number) < 1:
            yield text.replace("0.", ".", 1)
    yield fixed(number, 0)
    if math.isfinite(number) and abs(number) >= 1000:
        yield from [f"{number / 1e3:.0f}k", f"{number / 1e6:.0f}M"][int(abs(number) >= 1e6) :]


# Round numbers.


def round_down(number: float) -> float:
    """Round a positive number down to 1, 2 or 5 times a power of ten."""
    number *= 1.0001  # so that 0.3 - 0.1 counts as 0.2
    power = 10.0 ** math.floor(math.log10(number))
    return next((n * power for n in (5, 2) if n * power <= number), power)


def round_up(number: float) -> float:
    """Round up to 1, 1.5, 2, 3, 5 or 8 times a power of ten, so that a scale seldom changes."""
    if number <= 0:
        return 0.0
    power = 10.0 ** np.floor(np.log10(number))
    steps = (1, 1.5, 2, 3, 5, 8, 10, 15)
    return float(next(n * power for n in steps if n * power >= number * 0.9999))
