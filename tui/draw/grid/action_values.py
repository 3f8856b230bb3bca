"""A cell of the Q view: each action's value on its own side, in a colour of its own."""

from rl_core.worlds.directions import ARROW_OF, STAY, STEP_OF
from tui.draw.canvas import Box, Canvas, Span
from tui.draw.fitting import fitted
from tui.draw.grid.big import enlarged
from tui.draw.grid.board import Board
from tui.draw.grid.cells import one_glyph
from tui.draw.grid.compass import HOLLOW, SOLID, arrow_ink
from tui.draw.grid.geometry import has_sides_only
from tui.draw.theme import Ink


def draw_action_values(canvas: Canvas, box: Box, board: Board, s: int) -> Box:
    """Gives the part of the cell where marks such as the agent cover no number."""
    assert board.sides is not None
    theme, values, actions = canvas.theme, board.sides[s], board.world.actions
    bands, bits = board.scale.inks(theme), board.arrows.item(s)
    inks = dict.fromkeys(STEP_OF, theme.empty[0])
    inks.update(zip(actions, (bands[band] for band in board.scale.bands(values)), strict=True))
    has_chosen = not board.is_random and (bits < len(board.arrow_texts) - 1 or len(actions) < 4)

    def span(a: int, room: int, digits: int) -> Span:
        is_best, ink = bool(bits >> a & 1), inks[actions[a]]
        marked = board.marks.ink_of_action(theme, s, ARROW_OF[actions[a]], is_best)
        return fitted(values[a], room, digits), marked or (
            ink.strong() if is_best and has_chosen else ink
        )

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
    _fill_wedges(canvas, box, inks, inks[(best or actions)[0]])
    is_large = theme.blocks and box.width >= 29 and box.height >= 9
    room = 4 if is_large else min((box.width - 3) // 2, 6)
    for a, action in enumerate(actions):
        text, ink = span(a, room, 3 if room == 6 else 2)
        _draw_on_side(canvas, box, action, (is_large and enlarged(text)) or [text], ink)
    if has_chosen and bits:
        glyph = one_glyph(board.arrow_texts[bits], len(actions))
        glyph = glyph if best[1:] else (HOLLOW if board.wrong[s] else SOLID)[best[0]]
        ink = theme.selected if board.turned[s] else arrow_ink(theme, board, s, inks[best[0]])
        canvas.centre(box, (box.height - 1) // 2, f" {glyph} " if box.width >= 15 else glyph, ink)
    return box


def _draw_on_side(canvas: Canvas, box: Box, action: str, rows: list[str], ink: Ink) -> None:
    dx, dy = STEP_OF[action]
    width, margin = len(rows[0]), int(17 <= box.width < 29 or box.width > 31)
    x = ((box.width - width) // 2, box.width - width - margin, margin)[dx]
    y = ((box.height - 1) // 2 - len(rows) // 2, 0, box.height - len(rows))[dy]
    for row, text in enumerate(rows, box.y + y):
        canvas.put(box.x + x, row, text, ink)


def _ninth(box: Box, action: str) -> Box:
    column, row = STEP_OF[action][0] + 1, 1 - STEP_OF[action][1]
    left, right = (box.width * n // 3 for n in (column, column + 1))
    top, bottom = (box.height * n // 3 for n in (row, row + 1))
    return Box(box.x + left, box.y + top, right - left, bottom - top)


def _fill_wedges(canvas: Canvas, box: Box, inks: dict[str, Ink], centre: Ink) -> None:
    middle, half = (box.height - 1) // 2, box.width // 2
    for row in range(box.height):
        from_edge = min(row, box.height - 1 - row)
        wing = round(box.width * (from_edge + 0.5) / box.height) if box.height >= 7 else 0
        wing = half if from_edge >= middle else wing
        y = box.y + row
        canvas.fill(Box(box.x, y, box.width, 1), inks["up" if row < middle else "down"])
        canvas.fill(Box(box.x, y, wing, 1), inks["left"])
        canvas.fill(Box(box.right - wing, y, wing, 1), inks["right"])
        if from_edge >= middle and box.width % 2:
            canvas.put(box.x + half, y, " ", centre)
