"""Large digits, arrows and signs for a projector, drawn in half blocks."""

from functools import lru_cache

import numpy as np

from rl_core.worlds.directions import STEP_OF
from tui.draw.canvas import Box
from tui.draw.theme import Theme

_GLYPHS = {
    "0": "### #.# #.# #.# ###",
    "1": ".#. ##. .#. .#. ###",
    "2": "### ..# ### #.. ###",
    "3": "### ..# ### ..# ###",
    "4": "#.# #.# ### ..# ..#",
    "5": "### #.. ### ..# ###",
    "6": "### #.. ### #.# ###",
    "7": "### ..# ..# ..# ..#",
    "8": "### #.# ### #.# ###",
    "9": "### #.# ### ..# ###",
    ".": ". . . . #",
    "-": ".. .. ## .. ..",
    "+": "... .#. ### .#. ...",
    "★": "....#.... ...###... ######### .#######. ..#####.. .###.###. .#.....#.",
    "☆": "....#.... ...#.#... ####.#### .#.....#. ..#.#.#.. .###.###. .#.....#.",
    "✕": "##...## ###.### .#####. ..###.. .#####. ###.### ##...##",
}


def has_large_digits(theme: Theme, box: Box) -> bool:
    return theme.blocks and box.width >= 29 and box.height >= 9


@lru_cache(maxsize=512)
def enlarged(text: str) -> list[str]:
    """Rows of half blocks, or none if the text has a character with no large form."""
    if not text or not set(text) <= set(_GLYPHS):
        return []
    rows = [".".join(row) for row in zip(*(_GLYPHS[c].split() for c in text), strict=True)]
    return _in_half_blocks(np.array([list(row) for row in rows]) == "#")


@lru_cache(maxsize=64)
def triangle(direction: str, depth: int, is_hollow: bool) -> list[str]:
    """One that points up, down, left or right, `depth` half blocks from its tip to its base."""
    dx, dy = STEP_OF[direction]
    inward = np.arange(depth)[:, None] - abs(np.arange(1 - depth, depth))
    up = inward == 0 if is_hollow else inward >= 0
    pixels = up[::dy] if dy else up.T[:, ::-dx]
    clear = (dy > 0, dy < 0) if len(pixels) % 2 else (dy != 0,) * 2  # of the cell's edge
    return _in_half_blocks(np.pad(pixels, (tuple(map(int, clear)), (0, 0))))


def _in_half_blocks(pixels: np.ndarray) -> list[str]:
    pixels = np.vstack([np.zeros_like(pixels[: len(pixels) % 2]), pixels])
    return ["".join(" ▄▀█"[n] for n in row) for row in (2 * pixels[::2] + pixels[1::2]).tolist()]
