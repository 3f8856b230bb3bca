"""A world without a map, as a box for each state: its name, its number and its best action."""

from rl_core.worlds.grid import START
from tui.render.board import Board
from tui.render.canvas import Box, Canvas, Span, in_width
from tui.render.grid import overlays
from tui.render.grid.big_glyphs import arrow_ink, enlarged, has_large_digits
from tui.render.grid.cell_colours import fills_of, grounds_in
from tui.render.grid.geometry import Window
from tui.render.grid.large_cells import (
    LABELLED_TRUTH,
    note_of,
    number_text,
    other_action_written,
    padded,
)
from tui.render.number_text import fitted
from tui.render.theme import Ink, Theme

WRONG = "✕"


# What stands in a box, on the screen and in a figure.


def rows_under_name(
    theme: Theme, board: Board, s: int, ink: Ink, room: int, rows: int
) -> list[Span]:
    """`ink` is the box's own, and `room` its width in characters."""
    marked = board.marks.ink(theme, s)
    if board.model.is_exit[s]:  # no colour of a goal, as the reward came with the move
        has_number = board.exit_symbol or board.view.scale == "count" or marked
        number = number_text(board, s, room, board.digits) if has_number else ""
        return [(number, marked or ink), ("exit", ink)]
    if board.sides is not None and board.known[s]:
        return _action_values(theme, board, s, room, rows)
    number = number_text(board, s, room - 2, board.digits)
    plain = ink.strong() if board.known[s] else ink
    choice = _choice(board, s, room), arrow_ink(theme, board, s, ink)
    if other := other_action_written(board, s, room):
        note = other, marked or ink
        return [(number, plain), choice, note] if rows > 2 else [note, choice]
    note = note_of(board, s, room, ink, board.digits, room >= LABELLED_TRUTH)
    return [(padded(theme, number, room, marked or plain), marked or plain), choice, note][:rows]


def _choice(board: Board, s: int, room: int) -> str:
    chosen, sign = board.chosen(s), f"{WRONG} " * bool(board.wrong[s])
    if board.is_random and any(chosen):
        return "at random" if room >= 9 else "random"
    text = sign + board.model.arrows(chosen, s)
    if sum(chosen) > 1 and len(text) > room:
        first = f"{sign}{board.model.arrow(chosen.index(True), s)}/…"
        return "any" if all(chosen) else first
    chance = "" if board.chances is None or not text else f" {board.chances[s].max():.0%}"
    return text + chance * (len(text + chance) <= room)


def _action_values(theme: Theme, board: Board, s: int, room: int, rows: int) -> list[Span]:
    """A row for each action, in its value's colour. If there are too few rows, the best."""
    assert board.sides is not None
    values, chosen, spans = board.sides[s].tolist(), board.chosen(s), []
    for a in sorted(sorted(range(len(values)), key=lambda a: -values[a])[:rows]):
        own, is_choice = board.scale.ink_of(theme, values[a]), chosen[a] and board.has_chosen(s)
        sign = (WRONG if board.wrong[s] else "•") if is_choice else " "
        number = fitted(values[a], 6, 3 if room > 16 else 2)
        name = in_width(board.model.arrow(a, s), room - len(number) - 2)
        marked = board.marks.ink_of_action(theme, board.model, s, a, chosen[a])
        spans.append((f"{sign}{name} {number}", marked or (own.strong() if is_choice else own)))
    return spans


# The boxes on the screen.


def draw_boxes(canvas: Canvas, board: Board, window: Window) -> None:
    inks, fills = fills_of(board, window, grounds_in(window), canvas.theme)
    for s, fill in zip(window.states.ravel().tolist(), fills.ravel().tolist(), strict=True):
        if s >= 0:
            _draw_box(canvas, window.box(board.model.cell(s)), board, s, inks[fill])
    if board.cursor:
        overlays.draw_cursor(canvas, window.box(board.cursor), window.size.has_gaps)


def _draw_box(canvas: Canvas, box: Box, board: Board, s: int, ink: Ink) -> None:
    theme, cell = canvas.theme, board.model.cell(s)
    canvas.fill(box, ink)
    band, top = theme.name_band, box._replace(height=1)
    canvas.fill(top, band)
    canvas.line(top.inset(1, 0, 1), 0, [(board.model.name(s), band)], "centre")
    if board.world[cell] == START:
        canvas.put(box.right - 1, box.y, START, band._replace(bold=False))
    if cell in board.pins:
        canvas.put(box.right - 1, box.y, overlays.PIN, theme.series[board.pins.index(cell)])
    if s == board.agent:
        canvas.put(box.x, box.y, "@", theme.agent)
    inside = box.inset(top=1)
    rows = rows_under_name(theme, board, s, ink, min(box.width, 24), inside.height)
    if has_large_digits(theme, box) and board.sides is None and not board.model.is_exit[s]:
        large = enlarged(number_text(board, s, 6, board.digits))
        rows[:1] = [*((f" {text} ", rows[0][1]) for text in large), ("", ink)]
    for row, span in enumerate(rows, max(inside.height - len(rows) + 1, 0) // 2):
        canvas.line(inside, row, [span], "centre")
