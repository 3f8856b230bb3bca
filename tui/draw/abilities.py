"""What a screen can show. `terminal/detection.py` finds that out."""

from dataclasses import dataclass

TRUECOLOR = 1 << 24


@dataclass(frozen=True)
class Abilities:
    colours: int = 256
    """0, 16, 256 or TRUECOLOR."""
    ascii: bool = False
