"""Large digits, arrows and signs for a projector, and where a large cell's arrows stand."""

from collections.abc import Iterator
from functools import cache, lru_cache
from typing import NamedTuple

import numpy as np

from rl_core.worlds.grid import DIRECTIONS, STAY, STEP_OF
from tui.render.board import Board
from tui.render.canvas import Box, Canvas
from tui.render.theme import Ink, Theme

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


# The arrows of a large cell, each at the edge that it points to.

SOLID, HOLLOW, SMALL = (
    dict(zip(STEP_OF, glyphs, strict=True)) for glyphs in ("▲↗▶↘▼↙◀↖○", "△⇗▷⇘▽⇙◁⇖○", "▴↗▸↘▾↙◂↖○")
)
AS_WRONG = str.maketrans("↑↗→↘↓↙←↖", "⇧⇗⇨⇘⇩⇙⇦⇖")
"""An arrow that is not the best is hollow."""
LIKELY, UNLIKELY = 0.5, 0.05


def arrow_depth(theme: Theme, box: Box) -> int:
    """The size of a cell's arrows in columns, from tip to base. 1 means a single character."""
    if not theme.blocks or box.width < 16 or box.height < 6:
        return 1
    return 4 if box.width >= 25 and box.height >= 9 else 3


def arrow_ink(theme: Theme, board: Board, s: int, ink: Ink) -> Ink:
    if board.turned[s]:
        return theme.selected
    if board.wrong[s] and theme.ascii:  # ASCII has no hollow arrows
        return ink.inverted()
    return ink if board.is_random or not board.known[s] else ink.strong()


class Arrow(NamedTuple):
    action: str
    glyphs: dict[str, str]
    """SOLID, HOLLOW or SMALL."""
    is_best: bool
    chance: float | None = None


def arrows_in(board: Board, s: int) -> Iterator[Arrow]:
    actions, bits = board.world.actions, board.arrows.item(s)
    for a, action in enumerate(actions):
        is_best = bool(bits >> a & 1)
        if board.chances is not None and bits and (chance := board.chances[s, a]) >= UNLIKELY:
            yield Arrow(action, SOLID if chance > LIKELY else SMALL, is_best, chance)
        elif is_best:
            glyphs = SMALL if not board.has_chosen(s) else HOLLOW if board.wrong[s] else SOLID
            yield Arrow(action, glyphs, is_best)


def draw_compass(canvas: Canvas, box: Box, board: Board, s: int, ink: Ink) -> None:
    pen, depth = arrow_ink(canvas.theme, board, s, ink), arrow_depth(canvas.theme, box)
    for action, glyphs, is_best, chance in arrows_in(board, s):
        shape = action, glyphs[action], depth
        if glyphs is SMALL and depth > 1:
            shape = action, SOLID[action], 1
        is_highlighted = is_best and bool(board.turned[s])
        for x, y, text in _arrow(box.width, box.height, *shape, is_highlighted):
            canvas.put(box.x + x, box.y + y, text, pen if is_best else ink)
        if chance is not None:
            _draw_chance(canvas, box, action, chance, ink)


@cache
def _arrow(
    width: int, height: int, action: str, glyph: str, depth: int, is_highlighted: bool
) -> list[tuple[int, int, str]]:
    """The x, y and text of each of its rows, in a cell of this size."""
    rows = [glyph]
    if depth > 1 and action in DIRECTIONS:
        rows = triangle(action, depth, glyph == HOLLOW[action])
    # At the very edge, a large dark arrow would look like a bite out of the cell.
    inside = Box(0, 0, width, height).inset(left=depth > 1, right=depth > 1)
    x, top = _spot(inside, action, len(rows[0]), len(rows))
    if is_highlighted:  # on a whole rectangle, or the highlight would fray its outline
        return [(x, y, row) for y, row in enumerate(rows, top)]
    return [(x + len(row) - len(row.lstrip()), y, row.strip()) for y, row in enumerate(rows, top)]


def _draw_chance(canvas: Canvas, box: Box, action: str, chance: float, ink: Ink) -> None:
    """Write an action's chance beside an up or down arrow, or under a sideways one."""
    (dx, dy), depth, text = STEP_OF[action], arrow_depth(canvas.theme, box), f"{chance:.0%}"
    if box.width < 9 or box.height < 4 or bool(dx) == bool(dy):
        return
    x, y = _spot(box, action, len(text) if dx else 1, 1)
    x += 0 if dx else depth if dy < 0 else 1 - depth - len(text)  # the top right is the agent's
    canvas.put(x, y + (depth + 1) // 2 + (depth == 4) if dx else y, text, ink)


def _spot(box: Box, action: str, width: int, height: int) -> tuple[int, int]:
    """The top left corner of something this large, on the action's side of the cell."""
    dx, dy = STEP_OF[action]
    if action == STAY:  # the number has the middle
        return box.x + box.width // 4, box.bottom - 1
    x = ((box.width - 1) // 2 - width // 2, box.width - width, 0)[dx]
    y = ((box.height - 1) // 2 - height // 2, 0, box.height - height)[dy]
    return box.x + x, box.y + y
