"""The row under a grid that says how to read it."""

from rl_core.numbers import brief
from rl_core.worlds.marks import START
from tui.draw.board import Board
from tui.draw.canvas import Canvas, Line, Span
from tui.draw.cells import NEUTRAL
from tui.draw.grid import ARROW, COLOUR, ONE_ROW, Drawn


def legend(canvas: Canvas, board: Board, drawn: Drawn, room: int) -> Line:
    """What the numbers and colours mean, and as many of the marks in use as there is room for."""
    theme = canvas.theme
    if not board.known.any() and board.blank != "·":
        return [(board.title, theme.dim)]
    spans: list[Span] = [(board.title, theme.text)]
    if theme.colours:
        ramp = theme.ramp[:: 2 if theme.colours > 256 else 1]
        swatches = [(" ", ink) for ink in (ramp if board.low else ramp[len(ramp) // 2 :])]
        digits = 3 if board.high < 0.1 else 2 if board.high < 10 else 0
        spans += [(f" {brief(board.low, digits)} ", theme.dim), *swatches]
        spans.append((f" {'+' if board.low else ''}{brief(board.high, digits)}", theme.dim))
    world, has_glyphs = board.world, drawn.detail > COLOUR
    if (drawn.columns, drawn.rows) != (world.width, world.height):
        spans.append((f"  {drawn.columns}x{drawn.rows} in view", theme.text))
    path = ("↑", theme.agent) if drawn.detail == ONE_ROW else ("•", theme.text)
    has_cliff = any(special.back_to_start for special in world.cells.values())
    marks = [
        (board.turned.any() and drawn.detail > ARROW, "↑", theme.selected, "turned"),
        (board.sides is not None, "n", theme.selected, "chosen"),
        (board.optimistic.any() and theme.colours, " ", theme.optimistic, "optimistic"),
        (board.wrong.any() and has_glyphs, "↑", theme.wrong, "not best"),
        (has_cliff and drawn.detail == ARROW, "x", theme.warning, "cliff"),
        (world.wind, "↑", theme.accent, "wind"),
        (board.neutral.any() and has_glyphs, NEUTRAL, theme.text, "random"),
        (board.agent is not None, "@" if has_glyphs else " ", theme.agent, "agent"),
        (board.path and has_glyphs, *path, "path"),
        (START in world.marks and drawn.detail > ONE_ROW, "S", theme.text, "start"),
    ]
    for in_use, glyph, ink, meaning in marks:
        entry = [("  ", theme.dim), (glyph, ink), (f" {meaning}", theme.dim)]
        if in_use and canvas.measure(spans + entry) <= room:
            spans += entry
    return spans
