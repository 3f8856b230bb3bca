"""Cells too small for numbers. Ten thousand may be in view, so all are worked out at once."""

import numpy as np

from rl_core.arrays import Ints
from tui.render.board import Board
from tui.render.canvas import Canvas
from tui.render.grid.big_glyphs import AS_WRONG
from tui.render.grid.cell_colours import GLYPH_OF, Ground
from tui.render.grid.geometry import Point, Window
from tui.render.grid.large_cells import one_glyph, payoff_text
from tui.render.theme import Ink, Theme


def draw_glyphs(canvas: Canvas, board: Board, window: Window, grounds: Ints, hub: Point) -> None:
    """An arrow or a sign in each cell."""
    theme, states, is_floor = canvas.theme, window.states, grounds == Ground.FLOOR
    texts = [one_glyph(text, board.model.n_actions) for text in board.arrow_texts]
    texts = [canvas.safe(text) for text in (*texts, *(text.translate(AS_WRONG) for text in texts))]
    arrows = board.arrows[states] * (not board.is_random)
    glyphs = np.array(texts)[arrows + board.wrong[states] * len(board.arrow_texts)]
    glyphs[~is_floor] = ""
    stamp(canvas, window, hub, glyphs)
    if theme.ascii:  # ASCII has no hollow arrows
        stamp(canvas, window, hub, np.where(board.wrong[states], glyphs, ""), theme.text.inverted())
    stamp(canvas, window, hub, np.where(board.turned[states], glyphs, ""), theme.selected)
    if board.blamed is not None:
        stamp(canvas, window, hub, np.where(states == board.blamed, "?", ""))
    exits = {Ground.HAZARD: theme.hazard, Ground.PRIZE: theme.prize, Ground.GOAL: theme.goal}
    for ground, ink in exits.items():
        signs = np.where(grounds == ground, canvas.safe(GLYPH_OF[ground]), "")
        stamp(canvas, window, hub, signs, ink.strong())
        for cell in window.cells_where(grounds == ground) if window.size.height > 1 else ():
            if (s := board.model.state(cell)) != board.agent:  # the agent takes that row
                payoff = payoff_text(board, s, ground, window.size.width)
                canvas.centre(window.box(cell), hub[1] + 1, payoff, ink)


def stamp(
    canvas: Canvas, window: Window, at: Point, glyphs: np.ndarray, ink: Ink | None = None
) -> None:
    """One character at the same place in each cell that has one."""
    rows, columns = np.nonzero(glyphs != "")
    ys = window.area.y + at[1] + rows * window.size.height
    xs = window.area.x + at[0] + columns * window.size.width
    for x, y, glyph in zip(xs.tolist(), ys.tolist(), glyphs[rows, columns].tolist(), strict=True):
        canvas.characters[y][x] = glyph
        canvas.inks[y][x] = ink or canvas.inks[y][x]


def dot_inks(theme: Theme) -> tuple[Ink, Ink, Ink]:
    """The inks of the route, the path and the agent. None is green, which marks the goal."""
    return (
        theme.agent,
        theme.written,
        Ink(bg=theme.read_term.fg if theme.colours == 16 else theme.read.bg),
    )


def draw_dots(canvas: Canvas, board: Board, window: Window, inks: list[Ink], fills: Ints) -> None:
    """Only a colour for each cell, two to a character."""
    theme, area, model = canvas.theme, window.area, board.model
    colours, fills = [ink.bg for ink in inks], fills.copy()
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
