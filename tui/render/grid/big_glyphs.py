"""Signs for a cell's arrows, and large digits, arrows and signs for a projector."""

from functools import cache, lru_cache

import numpy as np

from rl_core.worlds.grid import STEP_OF
from tui.render.canvas import Box
from tui.render.theme import Theme

# Large glyphs, as rows of pixels that are drawn in half blocks.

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
    """A triangle that points up, down, left or right, `depth` half blocks from tip to base."""
    dx, dy = STEP_OF[direction]
    inward = np.arange(depth)[:, None] - abs(np.arange(1 - depth, depth))
    up = inward == 0 if is_hollow else inward >= 0
    pixels = up[::dy] if dy else up.T[:, ::-dx]
    clear = (dy > 0, dy < 0) if len(pixels) % 2 else (dy != 0,) * 2  # padding at the edge
    return _in_half_blocks(np.pad(pixels, (tuple(map(int, clear)), (0, 0))))


def _in_half_blocks(pixels: np.ndarray) -> list[str]:
    pixels = np.vstack([np.zeros_like(pixels[: len(pixels) % 2]), pixels])
    return ["".join(" ▄▀█"[n] for n in row) for row in (2 * pixels[::2] + pixels[1::2]).tolist()]


# Arrows of one character.

SOLID, HOLLOW, SMALL = (
    dict(zip(STEP_OF, glyphs, strict=True)) for glyphs in ("▲↗▶↘▼↙◀↖○", "△⇗▷⇘▽⇙◁⇖○", "▴↗▸↘▾↙◂↖○")
)
AS_WRONG = str.maketrans("↑↗→↘↓↙←↖", "⇧⇗⇨⇘⇩⇙⇦⇖")
"""An arrow that is not the best is hollow."""


@cache
def one_glyph(arrows: str, n_actions: int) -> str:
    """One glyph for tied arrows: a double arrow, the first, or a dot if all four or more tie."""
    if len(arrows) >= max(n_actions, 4):
        return "·"
    return {"→←": "↔", "↑↓": "↕"}.get(arrows, arrows[:1])


def arrow_depth(theme: Theme, box: Box) -> int:
    """The size of a cell's arrows in columns, from tip to base. 1 means a single character."""
    if not theme.blocks or box.width < 16 or box.height < 6:
        return 1
    return 4 if box.width >= 25 and box.height >= 9 else 3
