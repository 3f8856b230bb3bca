"""How to read the grid: what its colours mean, and each mark that is on it now."""

import numpy as np

from rl_core.numbers import brief
from rl_core.worlds.marks import START
from tui.draw.board import Board
from tui.draw.canvas import Canvas, Line, Span
from tui.draw.cells import LABELLED_TRUTH, Detail
from tui.draw.geometry import DOT, Window
from tui.draw.lines import path_glyphs
from tui.draw.theme import Ink, Pen, Theme


def legend(
    canvas: Canvas,
    board: Board,
    window: Window,
    detail: Detail,
    width: int,
    rows: int,
    alone: bool = True,
) -> list[Line]:
    """The most telling first, and as many as there is room for."""
    theme = canvas.theme
    if not board.known.any() and board.blank != "·":
        return [[(board.title, theme.dim)]]
    lines: list[list[Span]] = [[] for _ in range(rows)]
    for entry in (_scale(theme, board, width), *_marks(theme, board, window, detail, alone)):
        for line in lines:
            spaced = [("   " if width > 30 else "  ", theme.dim), *entry] if line else entry
            if canvas.measure([*line, *spaced]) <= width:
                line += spaced
                break
    return [line for line in lines if line]


def _scale(theme: Theme, board: Board, width: int) -> list[Span]:
    scale = board.scale
    if not theme.colours:
        return [(board.title, theme.dim)]
    digits = (
        3
        if scale.high - scale.low < 0.1
        else 2
        if scale.reach < 2
        else 1
        if scale.reach < 10
        else 0
    )
    low, high = (brief(end, digits) for end in (scale.low, scale.high))
    inks = scale.inks(theme)
    if board.view.scale == "utility":
        first, last = scale.bands(np.array([scale.low, scale.high]))
        inks = inks[first : last + 1]
    title = board.title if len(f"{board.title} {low}  {high}") + 4 <= width else board.view.symbol
    count = max(min(width - len(f"{title} {low}  {high}"), len(inks)), 2)
    swatches = [(" ", inks[round(n * (len(inks) - 1) / (count - 1))]) for n in range(count)]
    return [(f"{title} {low} ", theme.dim), *swatches, (f" {high}", theme.dim)]


def _marks(
    theme: Theme, board: Board, window: Window, detail: Detail, alone: bool
) -> list[list[Span]]:
    world, marks, has_glyphs = board.world, board.marks, window.size != DOT

    def mark(glyph: str, ink: Ink | Pen, meaning: str) -> list[Span]:
        ink = ink.over(theme.text) if isinstance(ink, Pen) else ink
        return [(glyph, ink), (f" {meaning}", theme.dim)]

    route = f"route: {board.route.verdict}" if board.route and alone else "where the arrows lead"
    wrong_ink = theme.text.inverted() if theme.ascii else theme.text
    is_read = any(map(marks.is_read, marks.read))
    shows_truth = (
        detail.numbers and detail.notes and board.truth is not None and board.sides is None
    )
    has_bare_truth = shows_truth and window.box((1, 1)).width < LABELLED_TRUTH
    written = "changed" if board.learns else "this cell"
    entries = [
        (not window.is_whole, [(f"{window.columns}x{window.rows} in view", theme.text)]),
        (board.turned.any() and has_glyphs, mark("→", theme.selected, "turned")),
        (has_bare_truth, mark("( )", theme.text, "true")),
        (board.route, mark("━", theme.route, route)),
        (board.optimistic.any() and theme.colours, mark(" ", theme.optimistic, "optimistic")),
        (
            marks.written and has_glyphs,
            [
                (written, theme.written),
                (" from " * is_read, theme.dim),
                ("read" * is_read, theme.read),
            ],
        ),
        (len(marks.written) > 1 and has_glyphs, [("also changed", theme.also_written)]),
        (any(step.slipped for step in board.path) and has_glyphs, mark("┅", theme.slip, "slip")),
        (board.wrong.any() and has_glyphs, mark("▷", wrong_ink, "not best")),
        (any(world.wind), mark("↑", theme.accent, "wind")),
        (
            board.agent is not None,
            mark("@", theme.agent, "agent") if has_glyphs else mark(" ", theme.read, "agent"),
        ),
        (board.path, mark(path_glyphs(board, theme)[2], theme.path, "path")),
        (board.is_random and detail.compass, mark("▸", theme.text, "all as likely")),
        (
            not detail.numbers and world.model.is_exit.any(),
            mark("★" if has_glyphs else " ", theme.goal, "goal"),
        ),
        (START in world.marks and has_glyphs, mark(START, theme.text, "start")),
    ]
    return [entry for in_use, entry in entries if in_use]
