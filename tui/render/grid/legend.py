"""How to read the grid: what its colours mean, and each mark that is on it now."""

import math
from itertools import groupby
from typing import NamedTuple

import numpy as np

from rl_core.numbers import brief
from rl_core.worlds.grid import START
from tui.render.board import Board
from tui.render.canvas import Canvas, Line, Span
from tui.render.grid.cell_contents import WRONG
from tui.render.grid.geometry import DOT, Detail
from tui.render.grid.path_lines import path_glyphs
from tui.render.grid.small_cells import dot_inks
from tui.render.grid.window import Window
from tui.render.theme import Ink, Theme

MOST_SWATCHES = 16


class Entry(NamedTuple):
    """Some words, a sample of what is on the grid, and more words. Any part may be empty."""

    before: str
    sample: list[Span]
    after: str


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
    gap = "   " if width > 30 else "  "
    lines, room = [list[Span]() for _ in range(rows)], [width + len(gap)] * rows
    count = f"{(window.states >= 0).sum()} of {board.world.width:,}"
    count = f"{window.columns}x{window.rows}" if board.world.has_map else count
    in_view = [] if window.is_whole else [Entry("", [(f"{count} in view", theme.text)], "")]
    marks = mark_entries(theme, board, window, detail, alone)
    for before, sample, after in (scale_entry(theme, board, width), *in_view, *marks):
        entry = [(before, theme.dim), *sample, (f" {after}".rstrip(), theme.dim)]
        needed = len(gap) + canvas.measure(entry)
        for row, line in enumerate(lines):
            if needed <= room[row]:
                line += [(gap, theme.dim), *entry] if line else entry
                room[row] -= needed
                break
    return [line for line in lines if line]


def scale_entry(theme: Theme, board: Board, width: int) -> Entry:
    scale = board.scale
    is_all_infinite = not len(board.sample) and np.isinf(board.numbers).any()
    if is_all_infinite or not theme.colours:
        return Entry(board.title, [], "")
    digits = max(2 - math.floor(math.log10(scale.high - scale.low)), 0)
    low, high = (brief(end, digits) for end in (scale.low, scale.high))
    inks = [ink for ink, _ in groupby(scale.inks(theme))]
    fits = len(f"{board.title} {low}  {high}") + 4 <= width
    title = board.title if fits else board.view.symbol or board.title.split()[0]
    count = max(min(width - len(f"{title} {low}  {high}"), len(inks), MOST_SWATCHES), 2)
    swatches = [(" ", inks[round(n * (len(inks) - 1) / (count - 1))]) for n in range(count)]
    return Entry(f"{title} {low} ", swatches, high)


def mark_entries(
    theme: Theme, board: Board, window: Window, detail: Detail, alone: bool
) -> list[Entry]:
    world, marks, text = board.world, board.marks, theme.text
    route = f"route: {board.route.verdict}" if board.route and alone else "where the arrows lead"
    has_agent, has_exit = board.agent is not None, world.model.is_exit.any()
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
        shows_truth = detail.numbers and detail.notes and board.truth is not None
        shows_truth = shows_truth and board.sides is None
        which, blamed = board.which_truth, " " if theme.colours else "?"
        written = "updated" if board.learns else world.worded("this cell")
        from_itself = "from itself" * (marks.reads_only_its_own and board.has_stayed_put)
        read, path = "read" if theme.colours else "[read]", path_glyphs(board, theme)[2]
        wrong = "wrong" if alone and not which else f"not best {which}"
        keys = [
            (board.is_greedy, turned, text, "greedy in U"),
            (board.turned.any(), turned, theme.selected, "turned"),
            (board.blamed is not None, blamed, theme.written, "most to blame"),
            (shows_truth and not detail.labels_truth, "( )", text, f"true {which}"),
            (shows_truth and detail.labels_truth and which, "true", text, which),
            (board.route, "━", theme.route.over(text), route),
            (board.optimistic.any() and theme.colours, " ", theme.optimistic, "optimistic"),
            (marks.written, written, theme.written, from_itself),
            (any(map(marks.is_read, marks.read)), read, theme.read, ""),
            (any(step.slipped for step in board.path), "┅", theme.slip.over(text), "slip"),
            (board.wrong.any(), wrong_arrow, text.inverted() if theme.ascii else text, wrong),
            (any(world.wind), "↑", theme.accent, "wind"),
            (has_agent, "@", theme.agent, "agent"),
            (board.path and world.has_map, path, theme.path.over(text), "path"),
            (len(marks.written) > 1, "also updated", theme.also_written, ""),
            (board.is_random and detail.compass, "▸", text, "all as likely"),
            (has_exit and not detail.numbers, "★", theme.goal, "goal"),
            (has_jumps, "A'", text, "where A lands"),
            (theme.colours and has_unvisited, " ", theme.empty[0], "unvisited"),
            (START in world.marks, START, text, "start"),
        ]
    return [Entry("", [(glyph, ink)], meaning) for in_use, glyph, ink, meaning in keys if in_use]
