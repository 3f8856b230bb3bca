"""A cell of the Q view: each action's value on its own side, in a colour of its own."""

from functools import cache

from rl_core.worlds.grid import STAY, STEP_OF
from tui.render.board import Board
from tui.render.canvas import Box, Canvas, Span
from tui.render.grid.big_glyphs import (
    HOLLOW,
    SOLID,
    arrow_ink,
    enlarged,
    has_large_digits,
    triangle,
)
from tui.render.grid.geometry import has_sides_only
from tui.render.grid.large_cells import one_glyph
from tui.render.number_text import fitted
from tui.render.theme import Ink, Theme


def side_inks(theme: Theme, board: Board, s: int) -> dict[str, Ink]:
    """The ink for each direction's side of a cell. Those that are not actions look empty."""
    assert board.sides is not None
    inks = dict.fromkeys(STEP_OF, theme.empty[0])
    own = [board.scale.ink_of(theme, value) for value in board.sides[s].tolist()]
    return inks | dict(zip(board.world.actions, own, strict=True))


def value_ink(theme: Theme, board: Board, s: int, a: int, side: Ink) -> Ink:
    is_best = bool(board.arrows.item(s) >> a & 1)
    marked = board.marks.ink_of_action(theme, board.model, s, a, is_best)
    return marked or (side.strong() if is_best and board.has_chosen(s) else side)


def draw_action_values(canvas: Canvas, box: Box, board: Board, s: int) -> Box:
    """Draw a cell's Q values. Gives the box in which marks such as the agent cover no number."""
    assert board.sides is not None
    theme, values, actions = canvas.theme, board.sides[s].tolist(), board.world.actions
    inks, bits, has_chosen = side_inks(theme, board, s), board.arrows.item(s), board.has_chosen(s)

    def span(a: int, room: int, digits: int) -> Span:
        return fitted(values[a], room, digits), value_ink(theme, board, s, a, inks[actions[a]])

    if not has_sides_only(board.world):
        for action, ink in inks.items():
            canvas.fill(_ninth(box, action), ink)
        for a, action in enumerate(actions):
            part = _ninth(box, action)
            text, ink = span(a, part.width - 1, 2)
            if has_chosen and bits >> a & 1 and ink.bg == inks[action].bg:
                ink = ink.inverted()
            canvas.line(part, part.height // 2, [(text, ink)], "right")
        centre = _ninth(box, STAY)
        return Box(
            centre.x, centre.y + centre.height // 2, 1 if STAY in actions else centre.width, 1
        )

    best = [action for a, action in enumerate(actions) if bits >> a & 1]
    _fill_wedges(canvas, box, inks)
    is_large = has_large_digits(theme, box)
    room = 4 if is_large else min((box.width - 3) // 2, 6)
    inside = box.inset(bottom=1) if is_large else box
    for a, action in enumerate(actions):
        text, ink = span(a, room, 3 if room == 6 else 2)
        large = enlarged(text.removeprefix("0") if len(text) > 1 else text) if is_large else []
        _draw_on_side(canvas, inside, action, large or [text], ink)
    if has_chosen and bits:
        _draw_choice(canvas, box, board, s, best)
    return box


def _draw_choice(canvas: Canvas, box: Box, board: Board, s: int, best: list[str]) -> None:
    """An arrow in the middle, over the colours that meet there."""
    rows = [one_glyph(board.arrow_texts[board.arrows[s]], board.model.n_actions)]
    if len(best) == 1 and has_large_digits(canvas.theme, box):
        rows = triangle(best[0], 3, bool(board.wrong[s]))
    elif len(best) == 1:
        rows = [(HOLLOW if board.wrong[s] else SOLID)[best[0]]]
    middle = canvas.inks[box.y + (box.height - 1) // 2][box.x + box.width // 2]
    for y, text in enumerate(rows, box.y + (box.height - 1) // 2 - len(rows) // 2):
        for x, glyph in enumerate(text, box.x + (box.width - len(text)) // 2):
            if glyph != " ":
                ink = Ink(middle.fg, *canvas.inks[y][x][1:])
                canvas.put(x, y, glyph, arrow_ink(canvas.theme, board, s, ink))


def _draw_on_side(canvas: Canvas, box: Box, action: str, rows: list[str], ink: Ink) -> None:
    dx, dy = STEP_OF[action]
    width, margin = len(rows[0]), int(17 <= box.width < 29 or box.width > 31)
    x = ((box.width - width) // 2, box.width - width - margin, margin)[dx]
    y = ((box.height - 1 + (len(rows) > 1)) // 2 - len(rows) // 2, 0, box.height - len(rows))[dy]
    for row, text in enumerate(rows, box.y + y):
        canvas.put(box.x + x, row, text, ink)


def _ninth(box: Box, action: str) -> Box:
    column, row = STEP_OF[action][0] + 1, 1 - STEP_OF[action][1]
    left, right = (box.width * n // 3 for n in (column, column + 1))
    top, bottom = (box.height * n // 3 for n in (row, row + 1))
    return Box(box.x + left, box.y + top, right - left, bottom - top)


def _fill_wedges(canvas: Canvas, box: Box, inks: dict[str, Ink]) -> None:
    x, right = box.x, box.right
    for y, sides in enumerate(_wedges(box.width, box.height), box.y):
        canvas.characters[y][x:right] = " " * box.width
        canvas.inks[y][x:right] = map(inks.__getitem__, sides)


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
