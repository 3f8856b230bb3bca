"""The numbers that people count in."""

import math


def round_down(number: float) -> float:
    """A positive number, to 1, 2 or 5 times a power of ten."""
    number *= 1.0001  # so that 0.3 - 0.1 counts as 0.2
    power = 10.0 ** math.floor(math.log10(number))
    return next((n * power for n in (5, 2) if n * power <= number), power)
