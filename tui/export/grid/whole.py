"""One grid of a figure, in the screen's layers: the ground, the lines, and what each cell says."""

from collections.abc import Iterator

import numpy as np

from rl_core.arrays import Ints
from rl_core.worlds.directions import ARROW_OF, Cell
from rl_core.worlds.marks import START
from tui.draw.grid import labels
from tui.draw.grid.board import Board
from tui.draw.grid.geometry import Window, has_sides_only
from tui.draw.grid.ground import GLYPH_OF, Ground, fills_of, grounds_in
from tui.draw.grid.lines import DASHED, THIN, leg_of, ways_of
from tui.draw.theme import Ink, Theme
from tui.export.grid import signs
from tui.export.grid.insides import Inside, parts_of
from tui.export.grid.plan import Plan
from tui.export.shapes import Line, Pixels, Point, Polygon, Shape, Text, rectangle, width_of

AXIS_SIZE, LANDMARK = 14, 14
MOST_LANDMARKS = 30
"""Among dots, so many exits, or starts, are each drawn large enough to find."""


def is_bare(board: Board) -> bool:
    """Whether it is a map with nothing on it, to be filled in by hand."""
    return not board.known.any() and board.blank != "·"


def grid_shapes(board: Board, plan: Plan, theme: Theme) -> Iterator[Shape]:
    window, detail = plan.as_on_screen(board)
    grounds = grounds_in(window)
    inks, fills = fills_of(board, window, grounds, theme)
    if is_bare(board):  # paper to write on, and walls that a photocopy keeps
        inks[Ground.FLOOR], inks[Ground.WALL] = theme.text, Ink(bg=theme.dim.fg)
    yield from _coordinates(board, plan, theme)
    if not plan.has_arrows:
        yield Pixels(plan.top_left, plan.side, [ink.bg for ink in inks], fills)
        if is_bare(board):
            (x, y), (height, width) = plan.top_left, np.multiply(fills.shape, plan.side).tolist()
            frame = rectangle((x + width / 2, y - height / 2), width, height)
            yield Polygon(frame, None, theme.dim.fg, 1)
        yield from _ways(board, plan, theme)
        yield from _landmarks(board, window, grounds, inks, plan, theme)
        return
    for cell in window.cells_where(grounds != Ground.CLIFF):
        place = window.place(cell)
        yield from _ground(board, cell, Ground(grounds[place]), inks[fills[place]], plan, theme)
    yield from _cliffs(window, grounds, plan, theme)
    yield from _ways(board, plan, theme)
    on_route = {step.s for step in board.route.steps} if board.route else set()
    for cell in window.cells_where(window.states >= 0):
        place = window.place(cell)
        inside = Inside(board, cell, inks[fills[place]], plan, detail, theme)
        yield from inside.shapes(Ground(grounds[place]), inside.s in on_route)


def _ground(
    board: Board, cell: Cell, ground: Ground, ink: Ink, plan: Plan, theme: Theme
) -> Iterator[Shape]:
    square, thin = rectangle(plan.at(cell), plan.inside, plan.inside), min(plan.side / 30, 1.2)
    yield Polygon(square, ink.bg)
    if ground == Ground.FLOOR and is_bare(board):
        is_split = board.view.by_action and plan.has_numbers
        parts = parts_of(plan, cell, has_sides_only(board.world)).values() if is_split else ()
        yield from (Polygon(part, None, theme.empty[0].bg, thin) for part in parts)
        yield Polygon(square, None, theme.dim.fg, thin)
    if ground == Ground.WALL and plan.has_numbers and not is_bare(board):
        for slide in np.linspace(-0.8, 0.8, 9).tolist():
            low, high = max(slide, 0) - 0.5, min(slide, 0) + 0.5
            ends = plan.at(cell, low, low - slide), plan.at(cell, high, high - slide)
            yield Line(ends, theme.empty[0].bg, thin)


def _cliffs(window: Window, grounds: Ints, plan: Plan, theme: Theme) -> Iterator[Shape]:
    size, ink = plan.side * (0.24 if plan.has_numbers else 0.6), theme.hazard.strong()
    for band, forms in labels.cliff_bands(window, grounds):
        (left, y), (right, _) = plan.at(band[0]), plan.at(band[-1])
        centre, width = ((left + right) / 2, y), right - left + plan.inside
        yield Polygon(rectangle(centre, width, plan.inside), ink.bg)
        label = next(form for form in forms if width_of(form, size) <= width)
        yield from signs.written(centre, (label.strip(), ink), size, ink.bg)


def _ways(board: Board, plan: Plan, theme: Theme) -> Iterator[Shape]:
    for steps, glyphs, pen in ways_of(board, theme):
        width = plan.line_width * (0.5 if glyphs is THIN else 1)
        lines: list[list[Point]] = []
        for leg in filter(None, (leg_of(board, step) for step in dict.fromkeys(steps))):
            reach = 0.5 * (leg.here == leg.there)
            end = plan.at(leg.there, leg.heading[0] * reach, leg.heading[1] * reach)
            if not lines or lines[-1][-1] != plan.at(leg.here):
                lines.append([plan.at(leg.here)])
            lines[-1].append(end)
        strokes = [signs.stroke(points, pen, width, glyphs is DASHED) for points in lines]
        for layer in zip(*strokes, strict=True):  # so that no dark edge cuts a line at a crossing
            yield from layer


def _landmarks(
    board: Board, window: Window, grounds: Ints, inks: list[Ink], plan: Plan, theme: Theme
) -> Iterator[Shape]:
    model = board.model
    kinds = [
        (window.cells_where(grounds == ground), GLYPH_OF[ground], inks[ground])
        for ground in (Ground.HAZARD, Ground.PRIZE, Ground.GOAL)
    ]
    if START in board.world.marks:
        kinds.append(([model.cell(s) for s in model.starts], START, theme.text.strong()))
    if board.agent is not None:
        kinds.append(([model.cell(board.agent)], "@", theme.agent))
    for cells, glyph, ink in kinds:
        for cell in cells if len(cells) <= MOST_LANDMARKS else ():
            yield Polygon(rectangle(plan.at(cell), LANDMARK, LANDMARK), ink.bg, theme.text.fg, 0.8)
            yield from signs.written(plan.at(cell), (glyph, ink), 0.8 * LANDMARK, ink.bg)


def _coordinates(board: Board, plan: Plan, theme: Theme) -> Iterator[Shape]:
    world, (left, top) = board.world, plan.top_left
    bottom, longest = top - world.height * plan.side, str(max(world.width, world.height))
    needed = width_of(longest, AXIS_SIZE) + 6
    every = next(n for n in (1, 5, 10, 50) if n * plan.side >= needed)
    for y in range(every, world.height + 1, every):
        yield Text((left - 8, plan.at((1, y))[1]), str(y), AXIS_SIZE, theme.dim.fg, align="right")
    for x in range(every, world.width + 1, every):
        yield Text((plan.at((x, 1))[0], bottom - 14), str(x), AXIS_SIZE, theme.dim.fg)
    for x, wind in enumerate(world.wind, 1):
        if wind and plan.has_arrows:
            text = ARROW_OF["up" if wind > 0 else "down"] + str(abs(wind))
            size = min(AXIS_SIZE, plan.side / 2)
            yield Text((plan.at((x, 1))[0], bottom - 32), text, size, theme.accent.fg)
