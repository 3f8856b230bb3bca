"""The inside of a cell that has room for its number, up to a quarter of a projector."""

from functools import cache
from typing import NamedTuple

from tui.draw.canvas import Box, Canvas, Span
from tui.draw.fitting import fitted
from tui.draw.grid.big import enlarged, has_large_digits
from tui.draw.grid.board import Board
from tui.draw.grid.compass import AS_WRONG, arrow_depth, arrow_ink, draw_compass
from tui.draw.grid.geometry import FEW_CELLS, CellSize, Point
from tui.draw.grid.marks import arrow_in, as_read
from tui.draw.theme import Ink, Theme

MANY_CELLS = 250
"""Past this, the cursor brings back the number of its own cell alone, in the inspector."""
LABELLED_TRUTH = 13
"""In a narrower cell, the true value is in brackets."""


class Detail(NamedTuple):
    """What the cells of one grid have room for."""

    numbers: bool
    digits: int
    notes: bool
    """Under the number: the true value, or a badge."""
    compass: bool
    """Arrows at the edges. If not, they stand in a row over any number."""
    is_full: bool
    """Whether the text leaves a line no room, so that it shows only in the gaps."""
    hub: Point
    """Where lines cross a cell."""


def detail_for(board: Board, size: CellSize, panels: int, theme: Theme) -> Detail:
    world, view = board.world, board.view
    width, height = size.width - size.gaps[0], size.height - size.gaps[1]
    are_the_point = view.keeps_numbers or view.scale != "utility"
    cells = world.width * world.height * panels
    would_help = (bool(board.cursor) or not theme.colours) and cells <= MANY_CELLS
    numbers = size.suits_numbers(world, panels) or (
        size.can_hold_numbers and (are_the_point or would_help)
    )
    is_crowded = cells > FEW_CELLS or panels > 1
    notes = height >= (5 if is_crowded and not view.keeps_numbers else 3)
    compass = size.has_gaps and (
        height >= 4 or not (view.keeps_numbers or (notes and board.truth is not None))
    )
    digits = board.digits
    if width < 11 and not are_the_point:
        digits = 1 if board.scale.reach >= 5 else 2 if width < 7 or height < 3 else digits
    hub = max((width - 1) // 2, 1), (height - 1) // 2 if compass or not numbers else 0
    return Detail(numbers, digits, notes, compass, size.gaps[0] == 2 and height <= 4, hub)


def draw_floor(canvas: Canvas, box: Box, board: Board, s: int, ink: Ink, detail: Detail) -> None:
    _draw_numbers(canvas, box, board, s, ink, detail)
    if detail.compass:
        draw_compass(canvas, box, board, s, ink)
    elif not board.is_random:
        canvas.centre(box, 0, *_arrows_in_a_row(canvas.theme, board, s, box.width - 2, ink))


def _draw_numbers(canvas: Canvas, box: Box, board: Board, s: int, ink: Ink, detail: Detail) -> None:
    theme, depth = canvas.theme, arrow_depth(canvas.theme, box)
    row, room = 1, box.width - 1
    if detail.compass:
        row, room = detail.hub[1], box.width - 2 * (depth + (depth > 1))
    note_room = room if depth > 1 else box.width  # a large arrow stands beside both rows
    number = number_text(board, s, room, detail.digits)
    plain = ink.strong() if board.known[s] else ink
    if detail.compass and board.chances is not None and board.view.is_layer and box.height >= 4:
        number = board.blank  # the chances stand round it
    number_ink = board.marks.ink(theme, s) or plain
    note, note_ink = (
        note_of(board, s, note_room, ink, detail.digits, box.width >= LABELLED_TRUTH)
        if detail.notes
        else ("", ink)
    )
    if other := other_action_written(board, s, note_room):
        if box.height > row + 1:
            note, note_ink, number_ink = other, number_ink, plain
        else:
            number = other
    is_large = has_large_digits(theme, box) and number != board.blank
    large = enlarged(number_text(board, s, 6, detail.digits)) if is_large else []
    if large and len(large[0]) + 2 <= room:
        for offset, text in enumerate(large, -1):
            canvas.centre(box, row + offset, f" {text} ", number_ink)
        # Large digits cannot be selected or read aloud, so the small ones stay.
        canvas.centre(box, row + 2, number, ink)
        canvas.centre(box, row + 3, note, note_ink)
        return
    canvas.centre(box, row, padded(theme, number, room, number_ink), number_ink)
    if not note or (detail.compass and board.chances is not None and box.height < 6):
        return  # the chances may have that row
    points_down = "↓" in board.arrow_texts[board.arrows[s]]
    if detail.compass and points_down and row + 2 == box.height:
        box = box._replace(width=(box.width - 1) // 2)
    canvas.centre(box, row + 1, note, note_ink)


def number_text(board: Board, s: int, room: int, digits: int) -> str:
    if not board.known[s]:
        return board.blank
    if board.chances is not None and board.view.scale == "share":
        return f"{board.numbers[s]:.0%}"
    if board.view.scale == "difference" and board.numbers[s] > 0:
        return "+" + fitted(board.numbers[s], room - 1, digits)
    return fitted(board.numbers.item(s), room, digits)


def other_action_written(board: Board, s: int, room: int) -> str:
    """A cell shows its best action's value. If another's was written, that one has the mark."""
    update = board.marks.written.get(s)
    if not (update and update.target.startswith("Q")):
        return ""
    if board.marks.is_read(s) or update.value == board.numbers[s]:
        return ""
    arrow = arrow_in(update.target)
    name = f"{update.target.partition('(')[0]}{arrow} " if room >= 8 else arrow
    return arrow and name + fitted(update.value, room - len(name))


def padded(theme: Theme, text: str, room: int, ink: Ink) -> str:
    """A line stops short of a number, or it would read as a minus."""
    if not text or len(text) + 2 > room:
        return text
    return as_read(theme, text) if ink == theme.read and not theme.colours else f" {text} "


def _arrows_in_a_row(theme: Theme, board: Board, s: int, room: int, ink: Ink) -> Span:
    text = board.arrow_texts[board.arrows[s]]
    if board.chances is not None and board.view.scale != "share" and len(text) == 1 and room >= 4:
        text += f"{board.chances[s].max():.0%}"
    elif len(text) > room or len(text) == board.model.n_actions >= 4:
        text = one_glyph(text, board.model.n_actions)
    if board.wrong[s]:
        text = text.translate(AS_WRONG)
    return text, arrow_ink(theme, board, s, ink)


@cache
def one_glyph(arrows: str, n_actions: int) -> str:
    """With room for one of several tied arrows, any will do, unless all of four or more tie."""
    return (
        "·" if len(arrows) >= max(n_actions, 4) else {"→←": "↔", "↑↓": "↕"}.get(arrows, arrows[:1])
    )


def note_of(board: Board, s: int, room: int, ink: Ink, digits: int, is_labelled: bool) -> Span:
    badge = board.badges.get(s, "")
    if board.untried is not None and board.untried[s]:
        badge = f"{board.untried[s]} to try"
    if badge and len(badge) <= room:
        return badge, ink.strong()
    if board.truth is None or room < 7:
        return "", ink
    if is_labelled:
        return f"true {fitted(board.truth[s], room - 5, digits)}", ink
    return f"({fitted(board.truth[s], room - 2 - (room == 7), digits)})", ink
