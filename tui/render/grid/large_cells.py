"""The inside of a floor cell or an exit that is large enough to hold its number."""

from functools import cache

from rl_core.worlds.grid import DIRECTIONS, STAY, STEP_OF
from tui.render.canvas import Box, Canvas
from tui.render.grid.big_glyphs import (
    AS_WRONG,
    HOLLOW,
    SMALL,
    SOLID,
    arrow_depth,
    enlarged,
    has_large_digits,
    one_glyph,
    triangle,
)
from tui.render.grid.cell_contents import Contents
from tui.render.grid.window import Ground
from tui.render.theme import Ink


def draw_exit(canvas: Canvas, box: Box, contents: Contents) -> None:
    room = box.width - 1
    (sign, sign_ink), (payoff, payoff_ink), note = contents.exit_spans(room, box.height >= 3)
    says_goal = contents.ground == Ground.GOAL and box.width >= 14 and payoff != "goal"
    signs = [sign + " goal" * says_goal]
    numbers = [contents.padded((payoff, payoff_ink), room)]
    if has_large_digits(canvas.theme, box):
        signs = enlarged(sign) if box.height >= 12 else signs
        if (large := enlarged(payoff)) and len(large[0]) + 2 <= room:
            numbers = [(f" {text} ", payoff_ink) for text in large]
    first = max((box.height - 1) // 2 - len(numbers) // 2 - len(signs), 0)
    for row, span in enumerate([*((text, sign_ink) for text in signs), *numbers, note], first):
        canvas.centre(box, row, *span)


def draw_floor(canvas: Canvas, box: Box, contents: Contents) -> None:
    _draw_numbers(canvas, box, contents)
    if contents.detail.compass:
        _draw_compass(canvas, box, contents)
    elif not contents.board.is_random:
        arrows = _arrows_in_a_row(contents, box.width - 2)
        canvas.centre(box, 0, arrows, contents.arrow_ink(contents.ink))


def _draw_numbers(canvas: Canvas, box: Box, contents: Contents) -> None:
    board, s, detail = contents.board, contents.s, contents.detail
    depth = arrow_depth(canvas.theme, box)
    row, room = 1, 2 * detail.hub[0] + 1 - box.width  # centred text that stops short of the hub
    # A badge is words, which cannot be shortened as numbers can.
    note_room = box.width if s in board.badges and depth == 1 else room
    if detail.compass:
        row = (box.height - 1) // 2
        room = min(room + (depth > 1), box.width - 2)  # a number's padding may reach the hub
    (number, number_ink), (note, note_ink) = contents.number_and_note(
        room, note_room, contents.number_ink, has_two_rows=box.height > row + 1
    )
    has_chances = detail.compass and board.chances is not None
    if has_chances and board.view.is_layer and box.height >= 4:
        number = board.blank  # the chances stand round it
    is_large = has_large_digits(canvas.theme, box) and number != board.blank
    large = enlarged(contents.number(6)) if is_large else []
    note_row = min(row + 3, box.height - 4)  # a large down arrow has the last three rows
    if large and len(large[0]) + 2 <= room and (note_row > row + 1 or not note):
        for offset, text in enumerate(large, -1):
            canvas.centre(box, row + offset, f" {text} ", number_ink)
        canvas.centre(box, note_row, note, note_ink)
        return
    canvas.centre(box, row, *contents.padded((number, number_ink), room))
    if not note or (has_chances and box.height < 6):
        return  # the chances may have that row
    points_down = "↓" in board.arrow_texts[board.arrows[s]]
    if detail.compass and points_down and row + 2 == box.height:
        box = box._replace(width=(box.width - 1) // 2)
    elif room < len(note) <= detail.hub[0]:
        box = box._replace(width=detail.hub[0])
    canvas.centre(box, row + 1, note, note_ink)


def _arrows_in_a_row(contents: Contents, room: int) -> str:
    board, s = contents.board, contents.s
    text = board.arrow_texts[board.arrows.item(s)]
    if board.chances is not None and board.view.scale != "share" and len(text) == 1 and room >= 4:
        text += f"{board.chances[s].max():.0%}"
    elif len(text) > room or len(text) == board.model.n_actions >= 4:
        text = one_glyph(text, board.model.n_actions)
    return text.translate(AS_WRONG) if board.wrong[s] else text


# Where there is room, each arrow stands at the edge that it points to.


def _draw_compass(canvas: Canvas, box: Box, contents: Contents) -> None:
    ink, depth = contents.ink, arrow_depth(canvas.theme, box)
    pen, has_turned = contents.arrow_ink(ink), bool(contents.board.turned[contents.s])
    for action, glyphs, is_best, chance in contents.arrows():
        shape = action, glyphs[action], depth
        if glyphs is SMALL and depth > 1:
            shape = action, SOLID[action], 1
        for x, y, text in _arrow(box.width, box.height, *shape, is_best and has_turned):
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
    x, top = spot_for(inside, action, len(rows[0]), len(rows))
    if is_highlighted:  # on a whole rectangle, or the highlight would fray its outline
        return [(x, y, row) for y, row in enumerate(rows, top)]
    return [(x + len(row) - len(row.lstrip()), y, row.strip()) for y, row in enumerate(rows, top)]


def _draw_chance(canvas: Canvas, box: Box, action: str, chance: float, ink: Ink) -> None:
    """Write an action's chance beside an up or down arrow, or under a sideways one."""
    (dx, dy), depth, text = STEP_OF[action], arrow_depth(canvas.theme, box), f"{chance:.0%}"
    if box.width < 9 or box.height < 4 or bool(dx) == bool(dy):
        return
    x, y = spot_for(box, action, len(text) if dx else 1, 1)
    x += 0 if dx else depth if dy < 0 else 1 - depth - len(text)  # the top right is the agent's
    canvas.put(x, y + (depth + 1) // 2 + (depth == 4) if dx else y, text, ink)


def spot_for(box: Box, action: str, width: int, height: int) -> tuple[int, int]:
    """The top left corner of something this large, on the action's side of the cell."""
    dx, dy = STEP_OF[action]
    if action == STAY:  # the number has the middle
        return box.x + box.width // 4, box.bottom - 1
    x = ((box.width - width) // 2, box.width - width, 0)[dx]
    y = ((box.height - 1) // 2 - height // 2, 0, box.height - height)[dy]
    return box.x + x, box.y + y
