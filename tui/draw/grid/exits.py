"""The inside of an exit: its sign, its payoff and a note."""

from rl_core.worlds.marks import mark_text
from tui.draw.canvas import Box, Canvas, Span
from tui.draw.fitting import fitted
from tui.draw.grid.big import enlarged, has_large_digits
from tui.draw.grid.board import Board
from tui.draw.grid.cells import padded
from tui.draw.grid.ground import GLYPH_OF, Ground
from tui.draw.theme import Ink, Theme


def payoff_text(board: Board, s: int, ground: Ground, room: int) -> str:
    """A goal that pays what any move does has no payoff to speak of."""
    world, payoff = board.world, board.model.payoff[s]
    if ground == Ground.GOAL and world.rewards == "entering" and payoff == world.step_reward:
        return "goal" * (room >= 4)
    return mark_text(payoff) if len(mark_text(payoff)) <= room else fitted(payoff, room)


def exit_spans(
    theme: Theme, board: Board, s: int, ground: Ground, ink: Ink, room: int, has_note: bool
) -> tuple[Span, Span, Span]:
    """Its sign, its payoff and its note."""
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
