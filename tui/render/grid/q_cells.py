"""A cell of the Q view: each action's value on its own side, in a colour of its own."""

from functools import cache
from itertools import compress

from rl_core.worlds.grid import STAY, STEP_OF
from tui.render.canvas import Box, Canvas
from tui.render.grid.big_glyphs import (
    HOLLOW,
    SOLID,
    enlarged,
    has_large_digits,
    one_glyph,
    triangle,
)
from tui.render.grid.cell_contents import Contents
from tui.render.grid.geometry import has_sides_only
from tui.render.grid.large_cells import spot_for
from tui.render.number_text import fitted
from tui.render.theme import Ink


def draw_action_values(canvas: Canvas, box: Box, contents: Contents) -> Box:
    """Draw a cell's Q values. Gives the box in which marks such as the agent cover no number."""
    board, s = contents.board, contents.s
    if not has_sides_only(board.world):
        return _draw_ninths(canvas, box, contents)
    inks = contents.side_inks()
    for y, sides in enumerate(_wedges(box.width, box.height), box.y):
        canvas.characters[y][box.x : box.right] = " " * box.width
        canvas.inks[y][box.x : box.right] = map(inks.__getitem__, sides)
    is_large = has_large_digits(canvas.theme, box)
    room = 4 if is_large else min((box.width - 3) // 2, 6)
    margin = int(17 <= box.width < 29 or box.width > 31)
    inside = box.inset(left=margin, right=margin)
    for action, (value, ink) in zip(board.world.actions, contents.action_values(), strict=True):
        text = fitted(value, room, 3 if room == 6 else 2)
        rows = (is_large and enlarged(text.removeprefix("0") or text)) or [text]
        x, y = spot_for(inside, action, len(rows[0]), len(rows))
        for row, line in enumerate(rows, y - (is_large and action == "down")):
            canvas.put(x, row, line, ink)
    if board.has_chosen(s) and board.arrows[s]:
        _draw_choice(canvas, box, contents)
    return box


def _draw_choice(canvas: Canvas, box: Box, contents: Contents) -> None:
    """An arrow in the middle, over the colours that meet there."""
    board, s = contents.board, contents.s
    best = list(compress(board.world.actions, board.chosen(s)))
    rows = [one_glyph(board.arrow_texts[board.arrows[s]], board.model.n_actions)]
    if len(best) == 1 and has_large_digits(canvas.theme, box):
        rows = triangle(best[0], 3, bool(board.wrong[s]))
    elif len(best) == 1:
        rows = [(HOLLOW if board.wrong[s] else SOLID)[best[0]]]
    middle = canvas.inks[box.y + (box.height - 1) // 2][box.x + box.width // 2]
    for y, text in enumerate(rows, box.y + (box.height - 1) // 2 - len(rows) // 2):
        for x, glyph in enumerate(text, box.x + (box.width - len(text)) // 2):
            if glyph != " ":
                canvas.put(x, y, glyph, contents.arrow_ink(Ink(middle.fg, *canvas.inks[y][x][1:])))


def _draw_ninths(canvas: Canvas, box: Box, contents: Contents) -> Box:
    """With diagonal moves or staying put, a cell is a square of nine parts, and has no arrow."""
    actions = contents.board.world.actions
    for action, ink in contents.side_inks().items():
        canvas.fill(_ninth(box, action), ink)
    for action, (value, ink) in zip(actions, contents.action_values(is_inverted=True), strict=True):
        part = _ninth(box, action)
        canvas.line(part, part.height // 2, [(fitted(value, part.width - 1, 2), ink)], "right")
    centre = _ninth(box, STAY)
    return Box(centre.x, centre.y + centre.height // 2, 1 if STAY in actions else centre.width, 1)


def _ninth(box: Box, action: str) -> Box:
    column, row = STEP_OF[action][0] + 1, 1 - STEP_OF[action][1]
    left, right = (box.width * n // 3 for n in (column, column + 1))
    top, bottom = (box.height * n // 3 for n in (row, row + 1))
    return Box(box.x + left, box.y + top, right - left, bottom - top)


@cache
def _wedges(width: int, height: int) -> list[list[str]]:
    """[row][column]: the side to which each place in a cell belongs."""
    middle, half, rows = (height - 1) // 2, width // 2, []
    for row in range(height):
        from_edge = min(row, height - 1 - row)
        wing = round(width * (from_edge + 0.5) / height) if height >= 7 else 0
        wing = half if from_edge >= middle else wing
        left = wing + (wing == half) * (width % 2)
        between = ["up" if row < middle else "down"] * (width - left - wing)
        rows.append(["left"] * left + between + ["right"] * wing)
    return rows
