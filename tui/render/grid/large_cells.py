"""The inside of a floor cell or an exit that is large enough to hold its number."""

from functools import cache
from typing import NamedTuple

from rl_core.worlds.grid import ARROW_OF, mark_text
from tui.render.board import Board, as_read
from tui.render.canvas import Box, Canvas, Span
from tui.render.grid.big_glyphs import (
    AS_WRONG,
    arrow_depth,
    arrow_ink,
    draw_compass,
    enlarged,
    has_large_digits,
)
from tui.render.grid.cell_colours import GLYPH_OF, Ground
from tui.render.grid.geometry import FEW_CELLS, CellSize, Point
from tui.render.number_text import fitted
from tui.render.theme import Ink, Theme

MANY_CELLS = 250
"""In grids with more cells than this, showing the cursor does not bring back the numbers."""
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
    hub: Point
    """The point within a cell through which paths pass. It is clear of any numbers."""


def detail_for(board: Board, size: CellSize, panels: int, theme: Theme) -> Detail:
    world, view = board.world, board.view
    width, height = size.width - size.gaps[0], size.height - size.gaps[1]
    if not world.has_map:
        return Detail(True, board.digits, height >= 4, False, (0, 0))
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
    if numbers and width < 11 and not are_the_point:
        digits = 1 if board.has_large_numbers else 2 if width < 7 or height < 3 else digits
    hub = max((width - 1) // 2, 1), (height - 1) // 2
    if numbers:  # at the top right, between the number and any arrow at that edge
        depth = arrow_depth(theme, Box(0, 0, width, height))
        hub = width - 1 - (depth + (depth > 1)) * (compass and width >= 9), 0
    return Detail(numbers, digits, notes, compass, hub)


def draw_floor(canvas: Canvas, box: Box, board: Board, s: int, ink: Ink, detail: Detail) -> None:
    _draw_numbers(canvas, box, board, s, ink, detail)
    if detail.compass:
        draw_compass(canvas, box, board, s, ink)
    elif not board.is_random:
        canvas.centre(box, 0, *_arrows_in_a_row(canvas.theme, board, s, box.width - 2, ink))


def _draw_numbers(canvas: Canvas, box: Box, board: Board, s: int, ink: Ink, detail: Detail) -> None:
    theme, depth = canvas.theme, arrow_depth(canvas.theme, box)
    row, room = 1, 2 * detail.hub[0] + 1 - box.width  # centred text that stops short of the hub
    note_room = room
    if detail.compass:
        row = (box.height - 1) // 2
        room = min(room + (depth > 1), box.width - 2)  # a number's padding may reach the hub
    if s in board.badges and depth == 1:  # words cannot be shortened as numbers can
        note_room = box.width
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
    note_row = min(row + 3, box.height - 4)  # a large down arrow has the last three rows
    if large and len(large[0]) + 2 <= room and (note_row > row + 1 or not note):
        for offset, text in enumerate(large, -1):
            canvas.centre(box, row + offset, f" {text} ", number_ink)
        canvas.centre(box, note_row, note, note_ink)
        return
    canvas.centre(box, row, padded(theme, number, room, number_ink), number_ink)
    if not note or (detail.compass and board.chances is not None and box.height < 6):
        return  # the chances may have that row
    points_down = "↓" in board.arrow_texts[board.arrows[s]]
    if detail.compass and points_down and row + 2 == box.height:
        box = box._replace(width=(box.width - 1) // 2)
    elif room < len(note) <= detail.hub[0]:
        box = box._replace(width=detail.hub[0])
    canvas.centre(box, row + 1, note, note_ink)


def number_text(board: Board, s: int, room: int, digits: int) -> str:
    if s == board.blamed and not (board.known[s] and room >= 6):
        arrow = board.badges.get(s, "")[:1]  # a quiz's question clears the badges
        return f"{arrow}?" if arrow in ARROW_OF.values() else "?"
    if not board.known[s]:
        return board.blank
    if board.chances is not None and board.view.scale == "share":
        return f"{board.numbers[s]:.0%}"
    if board.view.scale == "difference" and board.numbers[s] > 0:
        return "+" + fitted(board.numbers[s], room - 1, digits)
    return fitted(board.numbers.item(s), room, digits)


def other_action_written(board: Board, s: int, room: int) -> str:
    """An update's action and new value, if that is not the value that the cell shows."""
    update = board.marks.written.get(s)
    if not (update and update.target.startswith("Q")):
        return ""
    if board.marks.is_read(s) or update.value == board.numbers[s]:
        return ""
    if (a := board.model.action_named(update.target, s)) is None:
        return ""
    name = board.model.arrow(a, s)
    if not board.model.has_map:
        name = f"{name[: room - 5]} "
    elif room >= 8:
        name = f"{update.target.partition('(')[0]}{name} "
    return name + fitted(update.value, room - len(name))


def padded(theme: Theme, text: str, room: int, ink: Ink) -> str:
    """Pad a number with spaces, so that a mark on it is wide enough to see."""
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
    """One glyph for tied arrows: a double arrow, the first, or a dot if all four or more tie."""
    return (
        "·" if len(arrows) >= max(n_actions, 4) else {"→←": "↔", "↑↓": "↕"}.get(arrows, arrows[:1])
    )


def note_of(board: Board, s: int, room: int, ink: Ink, digits: int, is_labelled: bool) -> Span:
    badge = board.badges.get(s, "")
    if board.unit and board.known[s] and not badge:
        return board.unit, ink
    if board.untried is not None and board.untried[s]:
        badge = f"{board.untried[s]} to try"
    if badge and len(badge) <= room:
        return badge, ink.strong()
    if board.truth is None or room < 6:
        return "", ink
    if is_labelled:
        return f"true {fitted(board.truth[s], room - 5, digits)}", ink
    return f"({fitted(board.truth[s], room - 2, digits)})", ink


# The inside of an exit: its sign, its payoff and a note.


def payoff_text(board: Board, s: int, ground: Ground, room: int) -> str:
    """An exit's payoff as text, or "goal" for a goal that pays the same as any move."""
    world, payoff = board.world, board.model.payoff[s]
    if ground == Ground.GOAL and world.rewards == "entering" and payoff == world.step_reward:
        return "goal" * (room >= 4)
    return mark_text(payoff) if len(mark_text(payoff)) <= room else fitted(payoff, room)


def exit_spans(
    theme: Theme, board: Board, s: int, ground: Ground, ink: Ink, room: int, has_note: bool
) -> tuple[Span, Span, Span]:
    """An exit's sign, payoff and note."""
    head_ink = payoff_ink = ink.strong()
    note, marked = (board.badges.get(s, "exit"), ink), board.marks.ink(theme, s)
    if board.view.scale == "count" and not board.view.is_layer:
        note = f"{board.numbers[s]:,.0f} {board.title}", ink
    if board.exit_symbol:  # it is the estimate that an update reads and writes, not the payoff
        symbol = f"{board.exit_symbol} " * (room >= 7)
        note = symbol + fitted(board.numbers[s], min(room, 6)), marked or ink
        head_ink = marked if marked and not has_note else head_ink
    elif marked and board.world.rewards == "leaving":
        payoff_ink = marked
    elif marked and has_note:  # the payoff came as the move's reward
        note = "U = 0", marked
    elif marked:
        head_ink = marked
    return (GLYPH_OF[ground], head_ink), (payoff_text(board, s, ground, room), payoff_ink), note


def draw_exit(canvas: Canvas, box: Box, board: Board, s: int, ground: Ground, ink: Ink) -> None:
    theme, room = canvas.theme, box.width - 1
    (head, head_ink), (payoff, payoff_ink), note = exit_spans(
        theme, board, s, ground, ink, room, has_note=box.height >= 3
    )
    heads = [head + " goal" * (ground == Ground.GOAL and box.width >= 14 and payoff != "goal")]
    numbers = [padded(theme, payoff, room, payoff_ink)]
    if has_large_digits(theme, box):
        heads = enlarged(head) if box.height >= 12 else heads
        if (large := enlarged(payoff)) and len(large[0]) + 2 <= room:
            numbers = [f" {text} " for text in large]
    rows = [*((text, head_ink) for text in heads), *((text, payoff_ink) for text in numbers), note]
    first = max((box.height - 1) // 2 - len(numbers) // 2 - len(heads), 0)
    for row, (text, row_ink) in enumerate(rows, first):
        canvas.centre(box, row, text, row_ink)
