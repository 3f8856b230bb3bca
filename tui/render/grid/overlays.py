"""Marks drawn over the cells: the start, cliffs and lettered cells, the agent and the cursor."""

from rl_core.worlds.grid import Cell
from tui.render.board import Board
from tui.render.canvas import Box, Canvas
from tui.render.grid.big_glyphs import arrow_depth
from tui.render.grid.cell_contents import tag_ink, tag_text
from tui.render.grid.geometry import Point, has_sides_only
from tui.render.grid.window import GLYPH_OF, Ground, Window
from tui.render.theme import Ink

PIN = "●"


def draw_cliffs(canvas: Canvas, window: Window) -> list[tuple[Box, str]]:
    """Fill each band of cliff cells. Gives the box and label of each, to be written later."""
    ink, sign, bands = canvas.theme.hazard.strong(), GLYPH_OF[Ground.CLIFF], []
    for first, last, forms in window.cliff_bands():
        box = window.box(first)
        box = box._replace(width=window.box(last).right - box.x)
        if not canvas.theme.colours:
            canvas.fill(box, ink, sign)
        elif window.size.has_gaps:
            canvas.fill(box, ink)
        bands.append((box, next(form for form in forms if len(form) <= box.width)))
    return bands


def draw_tag(canvas: Canvas, box: Box, board: Board, cell: Cell, ink: Ink) -> None:
    """Draw a cell's tag and any pin at its top right, or at the left if the agent is there."""
    world = board.world
    # A diagonal arrow may be in the corner.
    margin = int(box.width >= 10 or (box.width >= 7 and not has_sides_only(world)))
    room = (box.width - 1) // 2 - arrow_depth(canvas.theme, box) + 1 - margin
    has_arrows, has_agent = board.arrows[s := board.model.state(cell)], s == board.agent
    room -= 3 * (has_agent and board.chances is not None)  # for the chance of going up
    tag = tag_text(world, cell, room if has_arrows else box.width - 2 - 3 * margin)
    x = box.right - margin - canvas.measure(tag)
    if has_agent:
        x = box.x + max(margin, cell in board.pins)
    canvas.put(x, box.y, tag, tag_ink(canvas.theme, world, world[cell]) or ink.strong())
    if cell in board.pins:
        canvas.put(x - 1, box.y, PIN, canvas.theme.series[board.pins.index(cell)])


def draw_agent(canvas: Canvas, box: Box, board: Board, hub: Point) -> None:
    """Draw the agent at the top of its cell, where its path ends."""
    is_padded = box.width >= 9 and has_sides_only(board.world)
    word = " agent" if box.width >= 29 and board.sides is None else ""
    text = f"{word} @ " if is_padded else "@"
    end = hub[0] + 1 + is_padded if board.sides is None else box.width
    canvas.put(box.x + min(end, box.width) - len(text), box.y, text, board.agent_ink(canvas.theme))
    if board.has_slipped and is_padded and box.height >= 4:
        canvas.put(box.x, box.bottom - 1, "slip", canvas.theme.slipped)


def draw_cursor(canvas: Canvas, box: Box, has_gaps: bool) -> None:
    """Frame the cell if there are gaps, and otherwise highlight it, so that no text is covered."""
    theme = canvas.theme
    if not has_gaps:
        for y in range(box.y, box.bottom):
            canvas.inks[y][box.x : box.right] = [theme.cursor] * box.width
        return
    for y in range(box.y - 1, box.bottom + 1):
        ends = "╔═╗" if y < box.y else "╚═╝" if y == box.bottom else "║ ║"
        for x, glyph in enumerate(ends[0] + ends[1] * box.width + ends[2], box.x - 1):
            if glyph != " " and not canvas.has_text(x, y):
                canvas.put(x, y, glyph, theme.text.strong())
