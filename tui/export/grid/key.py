"""The screen's legend, under a figure."""

from collections.abc import Iterator

from rl_core.errors import printable
from tui.draw.canvas import Span
from tui.draw.grid.board import Board
from tui.draw.grid.geometry import GLYPH
from tui.draw.grid.legend import mark_entries, scale_entry
from tui.draw.grid.lines import DASHED, THIN
from tui.draw.theme import Theme
from tui.export.grid import signs
from tui.export.grid.plan import Plan, least_side
from tui.export.grid.whole import is_bare
from tui.export.shapes import Point, Polygon, Shape, Text, rectangle, width_of

SIZE, ROW, SWATCH, SAMPLE, SPACE = 14, 24, 8, 20, 16


def key_rows(
    board: Board, plan: Plan, theme: Theme, width: float, alone: bool
) -> list[list[list[Span]]]:
    """Its entries, in rows of this width."""
    if is_bare(board):
        return []
    window, detail = plan.as_on_screen(board)
    window.size = window.size if plan.has_arrows else GLYPH  # a figure has lines among dots too
    entries = [scale_entry(theme, board, 80), *mark_entries(theme, board, window, detail, alone)]
    if board.chances is not None:  # which have the place of the true value
        entries = [entry for entry in entries if entry[0][0] != "( )"]
    if not plan.has_arrows:
        entries = [entry for entry in entries if entry[0][0] not in ("▷", "▸", "→", "↑", "A'")]
    if not plan.has_numbers and least_side(board):
        entries.append([("", theme.dim), ("too many cells for numbers", theme.dim)])
    rows: list[list[list[Span]]] = [[]]
    for entry in entries:
        if rows[-1] and sum(sum(_widths(each)) + SPACE for each in (*rows[-1], entry)) > width:
            rows.append([])
        rows[-1].append(entry)
    return rows


def _widths(entry: list[Span]) -> list[float]:
    """An entry is a sample and its meaning, or else swatches between two numbers."""
    widths = [width_of(text, SIZE) * 0.9 for text, _ in entry]
    if len(entry) == 2:
        return [max(widths[0] + SIZE, SAMPLE), widths[1] + 4]
    return [widths[0] + 4, *[SWATCH] * (len(entry) - 2), widths[-1] + 4]


def row_shapes(row: list[list[Span]], centre: Point, theme: Theme) -> Iterator[Shape]:
    x, y = centre
    x -= (sum(sum(_widths(entry)) + SPACE for entry in row) - SPACE) / 2
    for entry in row:
        for place, ((text, ink), width) in enumerate(zip(entry, _widths(entry), strict=True)):
            words = signs.with_minus(printable(text).strip())
            if place == len(entry) - 1:
                yield Text((x + 4, y), words, SIZE, ink.fg, align="left")
            elif len(entry) == 2:
                yield from _sample((x + width / 2, y), (text, ink), theme)
            elif place == 0:
                yield Text((x + width - 4, y), words, SIZE, ink.fg, align="right")
            else:
                yield Polygon(rectangle((x + width / 2, y), width, SIZE), ink.bg, ink.bg, 0.3)
            x += width
        x += SPACE


def _sample(at: Point, span: Span, theme: Theme) -> Iterator[Shape]:
    pens = (theme.route, theme.path, theme.slip)
    if span[0] in ("━", THIN[2], DASHED[2]):
        pen = next(pen for pen in pens if pen.over(theme.text) == span[1])
        ends = [(at[0] - SAMPLE / 2 + 2, at[1]), (at[0] + SAMPLE / 2 - 2, at[1])]
        yield from signs.stroke(ends, pen, 1.75 if span[0] == THIN[2] else 3, span[0] == DASHED[2])
    else:
        yield from signs.written(at, span, SIZE, theme.text.bg)
