"""A whole grid. Cells grow to fill the room, or shrink by steps, and at last the view scrolls."""

from typing import NamedTuple

import numpy as np

from rl_core.arrays import Ints
from rl_core.worlds.directions import ARROW_OF
from rl_core.worlds.marks import START, WALL
from rl_core.worlds.world import World
from tui.draw.action_values import least_size
from tui.draw.board import Board
from tui.draw.canvas import Box, Canvas
from tui.draw.cells import NEUTRAL, draw_cell, has_large_digits, one_glyph
from tui.draw.theme import Ink, Theme

COLOUR, ARROW, ONE_ROW, TWO_ROWS, FULL, LARGE = range(6)


class Fit(NamedTuple):
    detail: int
    width: int
    height: int
    """Of one cell, with its gaps. At COLOUR a row holds two cells."""
    label_width: int


class Drawn(NamedTuple):
    box: Box
    detail: int
    columns: int
    rows: int
    """How many cells are in view."""


def fit(world: World, width: int, height: int, theme: Theme, axes: bool = True) -> Fit:
    labels = (len(str(world.height)) + 1) * axes
    w, h = (width - labels + 1) // world.width, (height - axes) // world.height
    if w >= 5 and h >= 1 and (w >= 6 or h >= 2):
        w = min(w, max(round(3.3 * h), 9))
        h = min(h, max(w // 2, 2))
        detail = ONE_ROW if h == 1 else FULL if w >= 12 and h >= 4 else TWO_ROWS
        return Fit(LARGE if has_large_digits(theme, w - 1, h - 1) else detail, w, h, labels)
    if w >= 2 and h >= 1:
        return Fit(ARROW, min(w, 3), 1, labels)
    return Fit(COLOUR, 1, 1, labels) if theme.blocks else Fit(ARROW, 2, 1, labels)


def holds_action_values(world: World, size: Fit) -> bool:
    return size.detail >= FULL and size.width >= least_size(world)[0]


def draw_grid(canvas: Canvas, box: Box, board: Board, axes: bool = True) -> Drawn:
    world, theme = board.world, canvas.theme
    size = fit(world, box.width, box.height, theme, axes)
    if board.sides is not None and not holds_action_values(world, size):
        size = Fit(FULL, *least_size(world), size.label_width)
    per_row = 2 if size.detail == COLOUR else 1
    gap = size.detail > ARROW
    columns = min(world.width, (box.width - size.label_width + gap) // size.width)
    rows = min(world.height, (box.height - axes) // size.height * per_row)
    if min(columns, rows) < 1:
        return Drawn(box, size.detail, 0, 0)
    followed = board.model.starts[0] if board.agent is None else board.agent
    x, y = board.cursor or board.model.cell(followed)
    left, top = (
        _scrolled(x - 1, columns, world.width),
        _scrolled(world.height - y, rows, world.height),
    )

    width, height = columns * size.width - gap, -(-rows // per_row) * size.height
    origin_x = box.x + size.label_width + (box.width - size.label_width - width) // 2
    area = Box(origin_x, box.y + (box.height - axes - height) // 2, width, height)
    window = np.s_[top : top + rows, left : left + columns]
    inks, fills = _fills(board, theme, window)
    if size.detail > ARROW:
        for row, column in np.ndindex(rows, columns):
            spot = Box(
                area.x + column * size.width,
                area.y + row * size.height,
                size.width - 1,
                size.height,
            )
            ink = inks[fills[row, column]]
            cell = (left + column + 1, world.height - top - row)
            draw_cell(canvas, _framed(canvas, spot, ink), board, cell, ink)
    else:
        _draw_small(canvas, area, board, size, window, inks, fills)
    if axes:
        _draw_axes(canvas, area, world, size, range(left, left + columns), range(top, top + rows))
    return Drawn(area._replace(height=area.height + axes), size.detail, columns, rows)


def _scrolled(focus: int, span: int, total: int) -> int:
    """The first index in view. It moves half a view at a time, so most moves redraw little."""
    stride = max(span // 2, 1)
    return min(max((focus - span // 4) // stride * stride, 0), total - span)


def _fills(board: Board, theme: Theme, window: tuple[slice, slice]) -> tuple[list[Ink], Ints]:
    """Some inks, and the index of each visible cell's."""
    model, steps = board.model, len(theme.ramp)
    empty, optimistic, wall, cliff = range(steps, steps + 4)
    states = model.state_at[window]
    by_payoff = model.is_exit[states] & (board.view.scale == "utility")
    values = np.where(by_payoff, model.payoff[states], board.numbers[states])
    fills = np.where(board.known[states] | by_payoff, board.shades(values, steps), empty)
    fills[board.optimistic[states]] = optimistic
    fills[states < 0] = wall
    if any(special.back_to_start for special in board.world.cells.values()):
        marks = np.array([row[window[1]] for row in board.world.grid[window[0]]], dtype=object)
        fills[(states < 0) & (marks != WALL)] = cliff
    return [*theme.ramp, theme.empty, theme.optimistic, theme.wall, theme.warning], fills


def _framed(canvas: Canvas, spot: Box, ink: Ink) -> Box:
    """Fill a cell, parted from the one above if it can spare a row. Gives its inside."""
    theme = canvas.theme
    inside = spot.inset(top=spot.height >= 3)
    canvas.fill(inside, ink)
    edge = Box(spot.x, spot.y, spot.width, 1)
    if inside != spot:
        if theme.blocks and ink.bg != theme.text.bg:
            canvas.fill(edge, Ink(ink.bg, theme.text.bg), "▄")
        elif ink.bg == theme.text.bg:
            canvas.fill(edge, theme.dim, "─")
    return inside


def _draw_small(
    canvas: Canvas,
    area: Box,
    board: Board,
    size: Fit,
    window: tuple[slice, slice],
    inks: list[Ink],
    fills: Ints,
) -> None:
    """A glyph or a colour for each cell, a row at a time: there may be ten thousand in view."""
    theme, model, world = canvas.theme, board.model, board.world
    states = model.state_at[window]
    texts = [one_glyph(text, model.n_actions) or board.blank or " " for text in board.arrow_texts]
    glyphs = np.array(texts)[board.arrows[states]]
    glyphs[board.neutral[states]] = NEUTRAL
    glyphs[model.is_exit[states]] = "="
    if START in world.marks and size.width == 2:
        glyphs[np.isin(states, model.starts)] = "S"
    signs = np.full(states.shape, " ")
    if not theme.colours:
        signs[board.known[states] & (board.numbers[states] < 0)] = "-"
    exits = model.is_exit[states]
    signs[exits] = np.array(["-", "0", "+"])[np.sign(model.payoff[states][exits]).astype(int) + 1]
    if board.path:
        signs[np.isin(states, list(board.path)) & (signs == " ")] = "•"
    glyphs[states < 0] = signs[states < 0] = "▒"
    cliffs = fills == len(inks) - 1
    glyphs[cliffs] = signs[cliffs] = "x"

    wrong, agent, cursor = range(len(inks), len(inks) + 3)
    inks = [*inks, theme.wrong, theme.agent, theme.cursor]
    spots = {
        agent: None if board.agent is None else model.cell(board.agent),
        cursor: board.cursor,
    }
    for (index, cell), glyph in zip(spots.items(), "@[", strict=True):
        row, column = (
            (world.height - cell[1] - window[0].start, cell[0] - 1 - window[1].start)
            if cell
            else (-1, -1)
        )
        if 0 <= row < len(states) and 0 <= column < states.shape[1]:
            fills[row, column], signs[row, column] = index, glyph

    if size.detail == COLOUR:
        colours = [ink.fg if ink is theme.wall else ink.bg for ink in inks] + [theme.text.bg]
        inks = [Ink(upper, lower) for upper in colours for lower in colours]
        fills = np.vstack([fills, np.full((len(fills) % 2, fills.shape[1]), len(colours) - 1)])
        fills = fills[::2] * len(colours) + fills[1::2]
        rows = ["▀" * area.width] * area.height
    else:
        pad = np.where(states < 0, signs, " ")
        parts = np.stack([signs, glyphs, pad][: size.width], axis=2).reshape(len(states), -1)
        is_wrong = board.wrong[states] & (states >= 0) & (fills < wrong)
        rows, fills = ["".join(row) for row in parts.tolist()], fills.repeat(size.width, axis=1)
        fills[:, 1 :: size.width][is_wrong] = wrong
    for y, (text, indices) in enumerate(zip(rows, fills.tolist(), strict=True), area.y):
        canvas.put(area.x, y, text, theme.text)
        canvas.inks[y][area.x : area.right] = map(inks.__getitem__, indices)


def _draw_axes(
    canvas: Canvas, area: Box, world: World, size: Fit, columns: range, rows: range
) -> None:
    dim, per_row = canvas.theme.dim, 2 if size.detail == COLOUR else 1
    every = 1 if size.width > len(str(columns.stop)) else 5 if size.width > 1 else 10
    for offset, column in enumerate(columns):
        wind = world.wind[column] if world.wind else 0
        label, ink = str(column + 1) * ((column + 1) % every == 0), dim
        if wind:
            gust = ARROW_OF["up" if wind > 0 else "down"] * min(abs(wind), 3)
            label, ink = (
                f"{label}{gust}" if size.width > 4 else gust[: size.width],
                canvas.theme.accent,
            )
        x = area.x + offset * size.width + max(size.width - len(label), 0) // 2
        canvas.put(min(x, area.right - len(label)), area.bottom, label, ink)
    for offset, row in enumerate(rows):
        if per_row == 1 or (world.height - row) % 10 == 0:
            y = area.y + offset // per_row * size.height + size.height // 2
            canvas.put(
                area.x - size.label_width,
                y,
                str(world.height - row).rjust(size.label_width - 1),
                dim,
            )
