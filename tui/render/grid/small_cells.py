"""Cells too small for numbers. Ten thousand may be in view, so all are worked out at once."""

import numpy as np

from rl_core.arrays import Bools
from rl_core.worlds.grid import START
from tui.render.board import Board
from tui.render.canvas import Canvas
from tui.render.grid.big_glyphs import AS_WRONG, one_glyph
from tui.render.grid.cell_contents import payoff_text, tag_ink
from tui.render.grid.geometry import Point
from tui.render.grid.window import GLYPH_OF, SIGNED_EXITS, Ground, Window
from tui.render.theme import Ink, Theme


def draw_glyphs(canvas: Canvas, board: Board, window: Window, hub: Point) -> None:
    """An arrow or a sign in the middle of each cell, and any letter at its left."""
    theme, world, states, grounds = canvas.theme, board.world, window.states, window.grounds

    def stamp(where: Bools, glyphs: str | np.ndarray, ink: Ink | None, at: Point = hub) -> None:
        """Put one character in each of these cells. With no `ink`, they keep their colours."""
        rows, columns = np.nonzero(where)
        ys = window.area.y + at[1] + rows * window.size.height
        xs = window.area.x + at[0] + columns * window.size.width
        each = np.broadcast_to(glyphs, where.shape)[where].tolist()
        for x, y, glyph in zip(xs.tolist(), ys.tolist(), each, strict=True):
            canvas.characters[y][x] = glyph
            canvas.inks[y][x] = ink or canvas.inks[y][x]

    texts = [one_glyph(text, board.model.n_actions) for text in board.arrow_texts]
    texts = [canvas.safe(text) for text in (*texts, *(text.translate(AS_WRONG) for text in texts))]
    bits, is_wrong = board.arrows[states], board.wrong[states]
    arrows = np.array(texts)[bits + is_wrong * len(board.arrow_texts)]
    has_arrow = (grounds == Ground.FLOOR) & (bits > 0) & (not board.is_random)
    stamp(has_arrow, arrows, None)
    if theme.ascii:  # ASCII has no hollow arrows
        stamp(has_arrow & is_wrong, arrows, theme.text.inverted())
    stamp(has_arrow & board.turned[states], arrows, theme.selected)
    if board.blamed is not None:
        stamp(states == board.blamed, "?", None)

    for ground, ink in zip(SIGNED_EXITS, (theme.hazard, theme.prize, theme.goal), strict=True):
        stamp(grounds == ground, canvas.safe(GLYPH_OF[ground]), ink.strong())
        for cell in window.cells_where(grounds == ground) if window.size.height > 1 else ():
            if (s := board.model.state(cell)) != board.agent:  # the agent takes that row
                payoff = payoff_text(board, s, ground, window.size.width)
                canvas.centre(window.box(cell), hub[1] + 1, payoff, ink)

    corner = 0, hub[1] + (window.size.height > 1)
    for letter in world.marks & {START, *world.cells}:
        is_there = (window.marks == letter) & (states >= 0)
        stamp(is_there, canvas.safe(str(letter))[0], tag_ink(theme, world, letter), corner)
    for cell, name in world.letter_at.items():
        if cell in window and not world.special(cell):
            box = window.box(cell)
            canvas.characters[box.y + corner[1]][box.x] = canvas.safe(name)[0]
    _draw_marks(canvas, board, window, hub)


def _draw_marks(canvas: Canvas, board: Board, window: Window, hub: Point) -> None:
    """Mark the update's cells and the agent. With no number to colour, a cell's middle is used."""
    model = board.model
    for s in board.marks.states:
        ink, cell = board.marks.ink(canvas.theme, s), model.cell(s)
        if ink and cell in window and model.state(cell) == s:
            box = window.box(cell)
            x, y = box.x + hub[0], box.y + hub[1]
            reach = board.marks.is_in_the_equation(s) and box.width >= 3 and not model.is_exit[s]
            canvas.inks[y][x - reach : x + reach + 1] = [ink] * (1 + 2 * reach)
    if board.agent is not None and (cell := model.cell(board.agent)) in window:
        box = window.box(cell)
        x, y = (0, hub[1] + 1) if model.is_exit[board.agent] else hub  # an exit keeps its sign
        if y < box.height:
            canvas.put(box.x + x, box.y + y, "@", board.agent_ink(canvas.theme))


def dot_inks(theme: Theme) -> tuple[Ink, Ink, Ink]:
    """The inks of the route, the path and the agent. None is green, which marks the goal."""
    return (
        theme.agent,
        theme.written,
        Ink(bg=theme.read_term.fg if theme.colours == 16 else theme.read.bg),
    )


def draw_dots(canvas: Canvas, board: Board, window: Window) -> None:
    """Only a colour for each cell, two to a character."""
    theme, area, model = canvas.theme, window.area, board.model
    inks, fills = window.fills(board, theme)
    colours = [ink.bg for ink in inks]
    route = [step.s for step in board.route.steps] if board.route else []
    path, agent = [step.s for step in board.path], [] if board.agent is None else [board.agent]
    for ink, states in zip(dot_inks(theme), (route, path, agent), strict=True):
        is_marked = np.zeros(model.n_states + 1, bool)  # the last stands for the walls' -1
        is_marked[states] = True
        fills[is_marked[window.states]] = len(colours)
        colours.append(ink.bg)
    if board.cursor:
        fills[window.place(board.cursor)] = len(colours)
    colours += [theme.slipped.bg, theme.text.bg]
    fills = np.vstack([fills, np.full((len(fills) % 2, fills.shape[1]), len(colours) - 1)])
    codes = (fills[::2] * len(colours) + fills[1::2]).tolist()
    in_use = {code: divmod(code, len(colours)) for code in set().union(*codes)}
    pairs = {code: Ink(colours[upper], colours[lower]) for code, (upper, lower) in in_use.items()}
    for y, indices in enumerate(codes, area.y):
        canvas.characters[y][area.x : area.right] = "▀" * area.width
        canvas.inks[y][area.x : area.right] = map(pairs.__getitem__, indices)
