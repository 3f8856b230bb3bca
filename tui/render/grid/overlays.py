"""Marks drawn over the cells: the start, cliffs and lettered cells, the agent and the cursor."""

from collections.abc import Iterator
from itertools import groupby

import numpy as np

from rl_core.arrays import Ints
from rl_core.worlds.grid import START, Cell, Special, cell_name, mark_text
from rl_core.worlds.world import World
from tui.render.board import Board
from tui.render.canvas import Box, Canvas
from tui.render.grid.big_glyphs import arrow_depth
from tui.render.grid.cell_colours import GLYPH_OF, Ground
from tui.render.grid.geometry import Point, Window, has_sides_only
from tui.render.grid.small_cells import stamp
from tui.render.theme import Ink, Theme

PIN = "●"


def draw_cliffs(canvas: Canvas, window: Window, grounds: Ints) -> list[tuple[Box, str]]:
    """Fill each band of cliff cells. Gives the box and label of each, to be written later."""
    ink, sign, bands = canvas.theme.hazard.strong(), GLYPH_OF[Ground.CLIFF], []
    for band, forms in cliff_bands(window, grounds):
        box = window.box(band[0])
        box = box._replace(width=window.box(band[-1]).right - box.x)
        if not canvas.theme.colours:
            canvas.fill(box, ink, sign)
        elif window.size.has_gaps:
            canvas.fill(box, ink)
        bands.append((box, next(form for form in forms if len(form) <= box.width)))
    return bands


def cliff_bands(window: Window, grounds: Ints) -> Iterator[tuple[list[Cell], list[str]]]:
    """Each run of adjacent cliff cells in a row, with its possible labels, longest first."""
    world, sign = window.world, GLYPH_OF[Ground.CLIFF]
    cells = window.cells_where(grounds == Ground.CLIFF)
    for _, run in groupby(enumerate(cells), lambda at: (at[1][0] - at[0], at[1][1], world[at[1]])):
        band = [cell for _, cell in run]
        cost = mark_text(world.reward_of(world.cells[str(world[band[0]])]))
        in_full = f" {sign} cliff: {cost}, and back to the start "
        yield band, [in_full, f" {sign} cliff {cost} ", cost, sign]


def draw_letters(canvas: Canvas, window: Window, hub: Point) -> None:
    """Mark the start and the lettered cells with one character, in cells too small for more."""
    world, (rows, columns) = window.world, window.part
    corner = 0, hub[1] + (window.size.height > 1)
    if START in world.marks:
        stamp(
            canvas, window, corner, np.where(np.isin(window.states, world.model.starts), START, "")
        )
    for cell, name in world.letter_at.items():
        if cell in window:
            box = window.box(cell)
            canvas.characters[box.y + corner[1]][box.x] = canvas.safe(name)[0]
    lettered = {k: v for k, v in world.cells.items() if k in world.marks and not v.back_to_start}
    if lettered:
        marks = np.array([row[columns] for row in world.grid[rows]], dtype=object)
    for letter, special in lettered.items():
        letters = np.where(marks == letter, canvas.safe(letter)[0], "")
        stamp(canvas, window, corner, letters, tag_ink(canvas.theme, world, special))


def draw_tag(canvas: Canvas, box: Box, board: Board, cell: Cell, ink: Ink) -> None:
    """Draw a cell's tag and any pin at its top right, or at the left if the agent is there."""
    world, special, margin = board.world, board.world.special(cell), _margin(board, box)
    room = (box.width - 1) // 2 - arrow_depth(canvas.theme, box) + 1 - margin
    has_arrows, has_agent = board.arrows[s := board.model.state(cell)], s == board.agent
    room -= 3 * (has_agent and board.chances is not None)  # for the chance of going up
    tag = tag_text(world, cell, room if has_arrows else box.width - 2 - 3 * margin)
    own_ink = special and tag_ink(canvas.theme, world, special)
    x = box.right - margin - canvas.measure(tag)
    if has_agent:
        x = box.x + max(margin, cell in board.pins)
    canvas.put(x, box.y, tag, own_ink or ink.strong())
    if cell in board.pins:
        canvas.put(x - 1, box.y, PIN, canvas.theme.series[board.pins.index(cell)])


def tag_text(world: World, cell: Cell, room: int) -> str:
    """As much of the cell's meaning as fits. A' is where the jump from A lands."""
    special, letter = world.special(cell), str(world[cell])
    if cell in world.letter_at and not special:
        return world.letter_at[cell]
    if letter == START:
        return "start" if room >= 6 else START
    if special is None:
        jumps = (name for name, other in world.cells.items() if other.jump_to == cell)
        return next((f"{name}'" for name in jumps if name in world.marks), "")
    if (reward := _own_reward(special)) is None:
        return letter
    paid = letter + mark_text(reward)
    forms = [f"{paid} to {cell_name(special.jump_to)}"] if special.jump_to else []
    return next((form for form in (*forms, paid) if len(form) <= room), letter)


def _own_reward(special: Special) -> float | None:
    """A cell's own reward, or the largest in size if its outcomes have their own."""
    rewards = (special.reward, *(outcome.reward for outcome in special.outcomes))
    return max((reward for reward in rewards if reward is not None), key=abs, default=None)


def tag_ink(theme: Theme, world: World, special: Special) -> Ink | None:
    reward = _own_reward(special)
    if reward is None or reward == world.step_reward or special is world.cells.get(START):
        return None
    return theme.goal if reward > world.step_reward else theme.hazard


def _margin(board: Board, box: Box) -> int:
    """The columns to keep clear at a cell's corner, where a diagonal arrow may be."""
    return int(box.width >= 10 or (box.width >= 7 and not has_sides_only(board.world)))


def draw_agent(canvas: Canvas, box: Box, board: Board, hub: Point) -> None:
    """Draw the agent at the top of its cell, where its path ends."""
    is_padded = box.width >= 9 and has_sides_only(board.world)
    word = " agent" if box.width >= 29 and board.sides is None else ""
    text = f"{word} @ " if is_padded else "@"
    end = hub[0] + 1 + is_padded if board.sides is None else box.width
    canvas.put(box.x + min(end, box.width) - len(text), box.y, text, agent_ink(canvas.theme, board))
    if board.has_slipped and is_padded and box.height >= 4:
        canvas.put(box.x, box.bottom - 1, "slip", canvas.theme.slipped)


def agent_ink(theme: Theme, board: Board) -> Ink:
    return theme.slipped if board.has_slipped else theme.agent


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
