"""What a screen can show. `terminal/detection.py` finds that out."""

from typing import NamedTuple

TRUECOLOR = 1 << 24


class Abilities(NamedTuple):
    colours: int = 256
    """0, 16, 256 or TRUECOLOR."""
    ascii: bool = False
