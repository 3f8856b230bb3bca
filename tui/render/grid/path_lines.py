"""A trial's path and the arrows' route, as lines from cell to cell."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from rl_core.worlds.grid import STEP_OF, Cell
from tui.render.arrows import Step
from tui.render.board import Board
from tui.render.canvas import Canvas
from tui.render.grid.geometry import Detail, Point
from tui.render.grid.window import Window
from tui.render.theme import Pen, Theme

_ARM = {(0, -1): 1, (1, 0): 2, (0, 1): 4, (-1, 0): 8}
# Box-drawing characters, indexed by the sum of the `_ARM` bits of the sides that they join.
THIN, HEAVY, DASHED = " │─╰││╭├─╯─┴╮┤┬┼", " ┃━┗┃┃┏┣━┛━┻┓┫┳╋", " ┇┅┗┇┇┏┣┅┛┅┻┓┫┳╋"
_GIVES_WAY = " ↑↗→↘↓↙←↖⇧⇗⇨⇘⇩⇙⇦⇖▲▶▼◀△▷▽◁↔↕"
Piece = tuple[int, int, str]
"""The x, y and glyph of one character of a line."""


class Leg(NamedTuple):
    """The line that one move leaves."""

    here: Cell
    there: Cell
    """The same cell, after a slip into a wall."""
    heading: tuple[int, int]


def ways_of(board: Board, theme: Theme) -> list[tuple[list[Step], str, Pen]]:
    """The steps, glyphs and pen of each line, lowest first. Between trials, the route is on top."""
    path = [step for step in board.path if not step.slipped], path_glyphs(board, theme), theme.path
    slips = [step for step in board.path if step.slipped], DASHED, theme.slip
    route = board.route.steps if board.route else [], HEAVY, theme.route
    return [route, path, slips] if board.is_under_way else [path, slips, route]


def leg_of(board: Board, step: Step) -> Leg | None:
    model, s = board.model, step.s
    here, there = model.cell(s), model.cell(model.dest.item(s, step.outcome))
    dx, dy = STEP_OF.get(model.headings[model.kind.item(s)][step.outcome], (0, 0))
    special = board.world.special(here)
    if (special and special.jump_to) or not (dx or dy or board.world.wind):
        return None  # a jump, which passes over no cells between
    if here == there and not (step.slipped and model.bumps[s, step.outcome]):
        return None
    ahead = (here[0] + dx, here[1] + dy)
    cliff = ahead in board.world and board.world.special(ahead)
    if cliff and cliff.back_to_start:
        return Leg(here, ahead, (dx, dy))
    return Leg(here, there, (dx, dy)) if abs(there[0] - here[0]) <= 1 else None


def draw_lines(canvas: Canvas, board: Board, window: Window, detail: Detail) -> list[Piece]:
    """Gives the pieces of the route that no other line covers."""
    in_view, dest = set(window.states.ravel().tolist()), board.model.dest.item
    area, on_top = window.area, dict[Point, Piece]()
    columns, rows = range(area.x, area.right), range(area.y, area.bottom)
    for steps, glyphs, pen in ways_of(board, canvas.theme):
        seen = (step for step in steps if step.s in in_view or dest(*step[:2]) in in_view)
        is_route = bool(board.route and steps is board.route.steps)
        for (x, y), which in _arms(board, window, detail, seen).items():
            if x in columns and y in rows:
                canvas.put(x, y, glyphs[which], pen.over(canvas.inks[y][x]))
                on_top[x, y] = x, y, glyphs[which] * is_route
    return [piece for piece in on_top.values() if piece[2]]


def mend_route(canvas: Canvas, pieces: list[Piece]) -> None:
    """Draw the route again over any arrows that have cut it, since it says what they do."""
    gives_way = canvas.safe(_GIVES_WAY) + "▀▄█"  # large arrows are made of blocks
    for x, y, glyph in pieces:
        row = canvas.characters[y]
        # In ASCII, a double arrow is the same character as a minus sign.
        if row[x] in gives_way and not (
            row[x] == "-" and re.match(r"[\d.]", "".join(row[x + 1 :]))
        ):
            canvas.put(x, y, glyph, canvas.theme.route.over(canvas.inks[y][x]))


def path_glyphs(board: Board, theme: Theme) -> str:
    """The path is thin if it lies under the route, or if no colour tells the two apart."""
    return THIN if board.route and not (board.is_under_way and theme.colours) else HEAVY


def _arms(board: Board, window: Window, detail: Detail, steps: Iterable[Step]) -> dict[Point, int]:
    arms, model = dict[Point, int](), board.model
    for leg in filter(None, (leg_of(board, step) for step in set(steps))):
        box, end = window.box(leg.here), window.box(leg.there)
        x, y, s2 = box.x + detail.hub[0], box.y + detail.hub[1], model.state(leg.there)
        stops_short = detail.numbers and s2 >= 0 and model.is_exit[s2]  # of the exit's own words
        right, down = _reach(leg, window, detail.hub)
        # A slanting move turns between the columns, so that it crosses no hub and no number.
        turn = (right + 1) // 2
        if detail.numbers and right and down:
            turn = min(right, 0) + (box.width - detail.hub[0]) * window.size.has_gaps
        for dx, dy, which in _stroke(right, down, turn):
            if not (stops_short and end.x <= x + dx < end.right and end.y <= y + dy < end.bottom):
                arms[x + dx, y + dy] = arms.get((x + dx, y + dy), 0) | which
    return arms


def _reach(leg: Leg, window: Window, hub: Point) -> Point:
    """How far right and down a leg's line goes. A slip into a wall ends at the cell's edge."""
    (x, y), (x2, y2) = leg.here, leg.there
    if leg.here != leg.there:
        return (x2 - x) * window.size.width, (y - y2) * window.size.height
    box = window.box(leg.here)
    across, down = (0, box.width - 1 - hub[0], -hub[0]), (0, -hub[1], box.height - 1 - hub[1])
    return across[leg.heading[0]], down[leg.heading[1]]


@lru_cache(maxsize=256)
def _stroke(right: int, down: int, turn: int) -> list[tuple[int, int, int]]:
    """The x, y and arms of each character of a line from (0, 0)."""
    arms, x, y = defaultdict[Point, int](int), 0, 0
    for corner in ((turn, 0), (turn, down), (right, down)):
        while (x, y) != corner:
            dx, dy = (corner[0] > x) - (corner[0] < x), (corner[1] > y) - (corner[1] < y)
            arms[x, y] |= _ARM[dx, dy]
            x, y = x + dx, y + dy
            arms[x, y] |= _ARM[-dx, -dy]
    return [(*point, which) for point, which in arms.items()]
