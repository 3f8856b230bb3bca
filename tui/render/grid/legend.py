"""How to read the grid: what its colours mean, and each mark that is on it now."""

import math
from itertools import groupby

import numpy as np

from rl_core.numbers import brief
from rl_core.worlds.grid import START
from tui.render.board import Board, as_read
from tui.render.canvas import Canvas, Line, Span
from tui.render.grid.geometry import DOT, Window
from tui.render.grid.large_cells import LABELLED_TRUTH, Detail
from tui.render.grid.named_boxes import WRONG
from tui.render.grid.path_lines import path_glyphs
from tui.render.grid.small_cells import dot_inks
from tui.render.theme import Ink, Theme

MOST_SWATCHES = 16


def legend(
    canvas: Canvas,
    board: Board,
    window: Window,
    detail: Detail,
    width: int,
    rows: int,
    alone: bool = True,
) -> list[Line]:
    """The legend's lines: as many entries as fit, the most useful first."""
    theme = canvas.theme
    if not board.has_numbers:
        return [[(board.title, theme.dim)]]
    lines: list[list[Span]] = [[] for _ in range(rows)]
    for entry in (
        scale_entry(theme, board, width),
        *mark_entries(theme, board, window, detail, alone),
    ):
        for line in lines:
            spaced = [("   " if width > 30 else "  ", theme.dim), *entry] if line else entry
            if canvas.measure([*line, *spaced]) <= width:
                line += spaced
                break
    return [line for line in lines if line]


def scale_entry(theme: Theme, board: Board, width: int) -> list[Span]:
    scale = board.scale
    is_all_infinite = not len(board.sample) and np.isinf(board.numbers).any()
    if is_all_infinite or not theme.colours:
        return [(board.title, theme.dim)]
    digits = max(2 - math.floor(math.log10(scale.high - scale.low)), 0)
    low, high = (brief(end, digits) for end in (scale.low, scale.high))
    inks = [ink for ink, _ in groupby(scale.inks(theme))]
    fits = len(f"{board.title} {low}  {high}") + 4 <= width
    title = board.title if fits else board.view.symbol or board.title.split()[0]
    count = max(min(width - len(f"{title} {low}  {high}"), len(inks), MOST_SWATCHES), 2)
    swatches = [(" ", inks[round(n * (len(inks) - 1) / (count - 1))]) for n in range(count)]
    return [(f"{title} {low} ", theme.dim), *swatches, (f" {high}", theme.dim)]


def mark_entries(
    theme: Theme, board: Board, window: Window, detail: Detail, alone: bool
) -> list[list[Span]]:
    world, marks, text = board.world, board.marks, theme.text
    route = f"route: {board.route.verdict}" if board.route and alone else "where the arrows lead"
    has_agent, has_exit = board.agent is not None, world.model.is_exit.any()
    shows_truth = (
        detail.numbers and detail.notes and board.truth is not None and board.sides is None
    )
    keys: list[tuple[object, str, Ink, str]]
    if window.size == DOT:
        route_ink, path_ink, agent_ink = dot_inks(theme)
        keys = [
            (board.blamed is not None, " ", theme.written, "most to blame"),
            (board.route, " ", route_ink, route),
            (has_exit, " ", theme.goal, "goal"),
            (has_agent, " ", agent_ink, "agent"),
            (board.path, " ", path_ink, "path"),
            (board.optimistic.any(), " ", theme.optimistic, "optimistic"),
        ]
    else:
        wrong_arrow = "▷" if detail.compass or board.sides is not None else "⇨"
        turned, wrong_arrow = ("→", wrong_arrow) if world.has_map else ("action", WRONG)
        has_jumps = any(special.jump_to for special in world.cells.values())
        floor = window.states[window.states >= 0]
        floor = floor[~world.model.is_exit[floor]]
        has_unvisited = board.blank and not (board.known[floor].all() or board.view.is_layer)
        is_bracketed = shows_truth and window.box((1, 1)).width < LABELLED_TRUTH
        wrong = "wrong" if alone and not board.which_truth else f"not best {board.which_truth}"
        keys = [
            (board.is_greedy, turned, text, "greedy in U"),
            (board.turned.any(), turned, theme.selected, "turned"),
            (
                board.blamed is not None,
                " " if theme.colours else "?",
                theme.written,
                "most to blame",
            ),
            (is_bracketed, "( )", text, f"true {board.which_truth}"),
            (
                shows_truth and board.which_truth and not is_bracketed,
                "true",
                text,
                board.which_truth,
            ),
            (board.route, "━", theme.route.over(text), route),
            (board.optimistic.any() and theme.colours, " ", theme.optimistic, "optimistic"),
            (
                marks.written,
                "updated" if board.learns else world.worded("this cell"),
                theme.written,
                "from itself" * (marks.reads_only_its_own and board.has_stayed_put),
            ),
            (any(map(marks.is_read, marks.read)), as_read(theme, "read"), theme.read, ""),
            (any(step.slipped for step in board.path), "┅", theme.slip.over(text), "slip"),
            (board.wrong.any(), wrong_arrow, text.inverted() if theme.ascii else text, wrong),
            (any(world.wind), "↑", theme.accent, "wind"),
            (has_agent, "@", theme.agent, "agent"),
            (
                board.path and world.has_map,
                path_glyphs(board, theme)[2],
                theme.path.over(text),
                "path",
            ),
            (len(marks.written) > 1, "also updated", theme.also_written, ""),
            (board.is_random and detail.compass, "▸", text, "all as likely"),
            (has_exit and not detail.numbers, "★", theme.goal, "goal"),
            (has_jumps, "A'", text, "where A lands"),
            (theme.colours and has_unvisited, " ", theme.empty[0], "unvisited"),
            (START in world.marks, START, text, "start"),
        ]
    count = f"{(window.states >= 0).sum()} of {world.width:,}"
    count = f"{window.columns}x{window.rows}" if world.has_map else count
    in_view = not window.is_whole, f"{count} in view", text, ""
    return [
        [(glyph, ink), (f" {meaning}".rstrip(), theme.dim)]
        for in_use, glyph, ink, meaning in (in_view, *keys)
        if in_use
    ]
