"""A whole grid, in layers: the ground, the lines over it, and then what each cell says."""

import numpy as np

from rl_core.arrays import Ints
from rl_core.worlds.grid import START, Cell
from rl_core.worlds.world import World
from tui.render.board import Board
from tui.render.canvas import Box, Canvas
from tui.render.grid import overlays
from tui.render.grid.cell_colours import GLYPH_OF, Ground, fills_of, grounds_in
from tui.render.grid.geometry import (
    DOT,
    GLYPH,
    Window,
    axis_width,
    draw_coordinates,
    fit,
    least_size,
)
from tui.render.grid.large_cells import Detail, detail_for, draw_exit, draw_floor
from tui.render.grid.named_boxes import draw_boxes
from tui.render.grid.path_lines import draw_lines, mend_route
from tui.render.grid.q_cells import draw_action_values
from tui.render.grid.small_cells import draw_dots, draw_glyphs
from tui.render.theme import Ink


def inside_axes(box: Box, world: World) -> Box:
    return box.inset(left=axis_width(world) if world.has_map else 1, bottom=1)


def draw_grid(canvas: Canvas, box: Box, board: Board, panels: int = 1) -> tuple[Window, Detail]:
    world, theme = board.world, canvas.theme
    room = inside_axes(box, world)
    size = fit(
        world, room.width, room.height, least_size(world, board.view, board.sides is not None)
    )
    size = GLYPH if size == DOT and not theme.blocks else size
    followed = next(s for s in (board.blamed, board.agent, board.model.starts[0]) if s is not None)
    window = Window(world, size, room, board.cursor or board.model.cell(followed))
    detail = detail_for(board, size, panels, theme)
    if not window.states.size:
        return window, detail
    if not world.has_map:
        draw_boxes(canvas, board, window)
        return window, detail
    draw_coordinates(canvas, window)
    grounds = grounds_in(window)
    inks, fills = fills_of(board, window, grounds, theme)
    if size == DOT:
        draw_dots(canvas, board, window, inks, fills)
        return window, detail

    _draw_ground(canvas, window, grounds, inks, fills)
    cliffs = overlays.draw_cliffs(canvas, window, grounds)
    route = draw_lines(canvas, board, window, detail)
    if detail.numbers:
        there = window.states >= 0
        by_cell = (part[there].tolist() for part in (window.states, grounds, fills))
        for cell, s, ground, fill in zip(window.cells_where(there), *by_cell, strict=True):
            _draw_cell(canvas, board, window.box(cell), cell, s, ground, inks[fill], detail)
    else:
        draw_glyphs(canvas, board, window, grounds, detail.hub)
        overlays.draw_letters(canvas, window, detail.hub)
        _mark_small_cells(canvas, board, window, detail)
    mend_route(canvas, route)
    for band, label in cliffs:  # over the lines, which could turn -100 into -1
        canvas.centre(band, band.height // 2, label, theme.hazard.strong())
    if board.cursor:
        overlays.draw_cursor(canvas, window.box(board.cursor), size.has_gaps)
    return window, detail


def _draw_ground(
    canvas: Canvas, window: Window, grounds: Ints, inks: list[Ink], fills: Ints
) -> None:
    theme, area, size = canvas.theme, window.area, window.size
    # With no colours, dots in the gaps separate the cells.
    gap, wall = canvas.safe(" " if theme.colours else "·"), canvas.safe(GLYPH_OF[Ground.WALL])
    is_gap = np.arange(area.width) % size.width >= size.width - size.gaps[0]
    inks = [*inks, theme.dim]
    fills = np.where(is_gap, len(inks) - 1, fills.repeat(size.width, axis=1)[:, : area.width])
    is_wall = (grounds == Ground.WALL).repeat(size.width, axis=1)[:, : area.width]
    characters = np.where(is_gap, gap, np.where(is_wall, wall, " "))
    for row, (indices, text) in enumerate(zip(fills.tolist(), characters.tolist(), strict=True)):
        top, row_inks = area.y + row * size.height, list(map(inks.__getitem__, indices))
        for y in range(top, top + size.height - size.gaps[1]):
            canvas.characters[y][area.x : area.right] = text
            canvas.inks[y][area.x : area.right] = row_inks
        if row and size.has_gaps:
            canvas.put(area.x, top - 1, gap * area.width, theme.dim)


def _draw_cell(
    canvas: Canvas,
    board: Board,
    box: Box,
    cell: Cell,
    s: int,
    ground: int,
    ink: Ink,
    detail: Detail,
) -> None:
    if ground != Ground.FLOOR:
        draw_exit(canvas, box, board, s, Ground(ground), ink)
    elif board.sides is not None and board.known[s]:
        box = draw_action_values(canvas, box, board, s)
        ink = canvas.inks[box.y][box.x]
    else:
        draw_floor(canvas, box, board, s, ink, detail)
    world = board.world
    if world.cells or world[cell] == START or cell in board.pins or cell in world.letter_at:
        overlays.draw_tag(canvas, box, board, cell, ink)
    if s == board.agent:
        overlays.draw_agent(canvas, box, board, detail.hub)


def _mark_small_cells(canvas: Canvas, board: Board, window: Window, detail: Detail) -> None:
    """Mark the update's cells and the agent. With no number to colour, a cell's middle is used."""
    model = board.model
    for s in board.marks.states:
        ink, cell = board.marks.ink(canvas.theme, s), model.cell(s)
        if ink and cell in window and model.state(cell) == s:
            box = window.box(cell)
            x, y = box.x + detail.hub[0], box.y + detail.hub[1]
            reach = board.marks.is_in_the_equation(s) and box.width >= 3 and not model.is_exit[s]
            canvas.inks[y][x - reach : x + reach + 1] = [ink] * (1 + 2 * reach)
    if board.agent is not None and model.cell(board.agent) in window:
        box = window.box(model.cell(board.agent))
        row = detail.hub[1] + bool(model.is_exit[board.agent])  # an exit keeps its sign
        if row < box.height:
            canvas.put(
                box.x + detail.hub[0] * (row == detail.hub[1]),
                box.y + row,
                "@",
                overlays.agent_ink(canvas.theme, board),
            )
