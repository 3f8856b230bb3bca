"""A whole grid, in layers: the ground, the lines over it, and then what each cell says."""

from rl_core.worlds.grid import ARROW_OF, START, Cell
from rl_core.worlds.world import World
from tui.render.board import Board
from tui.render.canvas import Box, Canvas
from tui.render.grid import overlays
from tui.render.grid.cell_contents import Contents, contents_in
from tui.render.grid.geometry import DOT, GLYPH, Detail, axis_width, detail_for, fit, least_size
from tui.render.grid.large_cells import draw_exit, draw_floor
from tui.render.grid.named_boxes import draw_box
from tui.render.grid.path_lines import draw_lines, mend_route
from tui.render.grid.q_cells import draw_action_values
from tui.render.grid.small_cells import draw_dots, draw_glyphs
from tui.render.grid.window import GLYPH_OF, Fills, Ground, Window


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
    if world.has_map:
        _draw_coordinates(canvas, window)
        if size == DOT:
            draw_dots(canvas, board, window)
            return window, detail
        _draw_map(canvas, board, window, detail)
    else:
        for cell, contents in contents_in(window, window.fills(board, theme), board, theme, detail):
            draw_box(canvas, window.box(cell), contents)
    if board.cursor:
        overlays.draw_cursor(canvas, window.box(board.cursor), size.has_gaps)
    return window, detail


def _draw_map(canvas: Canvas, board: Board, window: Window, detail: Detail) -> None:
    fills = window.fills(board, canvas.theme)
    _draw_ground(canvas, window, fills)
    cliffs = overlays.draw_cliffs(canvas, window)
    route = draw_lines(canvas, board, window, detail)
    if detail.numbers:
        for cell, contents in contents_in(window, fills, board, canvas.theme, detail):
            _draw_cell(canvas, window.box(cell), cell, contents)
    else:
        draw_glyphs(canvas, board, window, detail.hub)
    mend_route(canvas, route)
    for band, label in cliffs:  # over the lines, which could turn -100 into -1
        canvas.centre(band, band.height // 2, label, canvas.theme.hazard.strong())


def _draw_ground(canvas: Canvas, window: Window, fills: Fills) -> None:
    theme, area, size = canvas.theme, window.area, window.size
    (width, height), spare = size.inside, size.gaps[0]
    # With no colours, dots in the gaps separate the cells.
    gap, wall = canvas.safe(" " if theme.colours else "·"), canvas.safe(GLYPH_OF[Ground.WALL])
    # What one cell and the gap after it put on a row, for each of the inks.
    inks = [[ink] * width + [theme.dim] * spare for ink in fills.inks]
    texts = [" " * width + gap * spare] * len(inks)
    texts[Ground.WALL] = wall * width + gap * spare
    for row, indices in enumerate(fills.indices.tolist()):
        text = "".join([texts[index] for index in indices])[: area.width]
        row_inks = [ink for index in indices for ink in inks[index]][: area.width]
        top = area.y + row * size.height
        for y in range(top, top + height):
            canvas.characters[y][area.x : area.right] = text
            canvas.inks[y][area.x : area.right] = row_inks
        if row and size.has_gaps:
            canvas.put(area.x, top - 1, gap * area.width, theme.dim)


def _draw_cell(canvas: Canvas, box: Box, cell: Cell, contents: Contents) -> None:
    board, ink = contents.board, contents.ink
    if contents.ground != Ground.FLOOR:
        draw_exit(canvas, box, contents)
    elif contents.is_split:
        box = draw_action_values(canvas, box, contents)
        ink = canvas.inks[box.y][box.x]
    else:
        draw_floor(canvas, box, contents)
    world = board.world
    if world.cells or world[cell] == START or cell in board.pins or cell in world.letter_at:
        overlays.draw_tag(canvas, box, board, cell, ink)
    if contents.s == board.agent:
        overlays.draw_agent(canvas, box, board, contents.detail.hub)


def _draw_coordinates(canvas: Canvas, window: Window) -> None:
    """The numbers of the rows and columns, and each column's wind."""
    world, size, area, theme = window.world, window.size, window.area, canvas.theme
    longest = len(str(window.left + window.columns))
    every = 1 if size.width > longest else 5 if size.width > 1 else 10
    for column in range(window.columns):
        x = window.cell(0, column)[0]
        label, ink = str(x) * (x % every == 0), theme.dim
        if wind := world.wind[x - 1] if world.wind else 0:
            gust = ARROW_OF["up" if wind > 0 else "down"] * min(abs(wind), 3)
            label, ink = (
                label + gust if len(label + gust) < size.width else gust[: size.width],
                theme.accent,
            )
        if label:
            box = window.box((x, 1))
            at = box.x + max((box.width - 1) // 2 - (len(label) - 1) // 2, 0)
            canvas.put(min(at, area.right - len(label)), area.bottom, label, ink)
    left = area.x - axis_width(world) - 1
    touches_a_grid = left >= 0 and canvas.inks[area.y][left].bg != theme.text.bg
    for row in range(window.rows):
        y, width = window.cell(row, 0)[1], axis_width(world)
        if (size.cells_a_row == 1 or y % 10 == 0) and not touches_a_grid:
            at = area.y + row // size.cells_a_row * size.height + (size.inside[1] - 1) // 2
            canvas.put(area.x - width, at, str(y).rjust(width - 1), theme.dim)
