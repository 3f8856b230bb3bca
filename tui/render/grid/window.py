"""The cells in view: which they are, where each one lies, and what is on the map there."""

from collections.abc import Iterator
from enum import IntEnum
from functools import cached_property
from itertools import groupby
from typing import NamedTuple

import numpy as np

from rl_core.arrays import Ints
from rl_core.worlds.grid import WALL, Cell, mark_text
from rl_core.worlds.world import World
from tui.render.board import Board
from tui.render.canvas import Box
from tui.render.grid.geometry import CellSize, extent
from tui.render.theme import Ink, Theme


class Ground(IntEnum):
    FLOOR, WALL, CLIFF, HAZARD, PRIZE, GOAL, EXIT = range(7)


GLYPH_OF = {
    Ground.WALL: "▒",
    Ground.CLIFF: "✕",
    Ground.HAZARD: "✕",
    Ground.PRIZE: "☆",
    Ground.GOAL: "★",
}
SIGNED_EXITS = (Ground.HAZARD, Ground.PRIZE, Ground.GOAL)


class Fills(NamedTuple):
    """The colours of the cells in view."""

    inks: list[Ink]
    """These begin with each `Ground`'s own."""
    indices: Ints
    """[row, column], into `inks`."""


class Window:
    """The cells in view. If not all fit, the window scrolls to keep `followed` in sight."""

    def __init__(self, world: World, size: CellSize, room: Box, followed: Cell) -> None:
        self.world, self.size = world, size
        self._inside = size.inside
        (gap_x, gap_y), per_row = size.gaps, size.cells_a_row
        columns, rows = size.count_in(room)
        self._across, self._down = extent(world, size, room)
        self.columns, self.rows = min(self._across, columns), min(self._down, rows)
        self.left = self.top = 0
        row, column = self.place(followed)
        self.left = _scrolled(column, self.columns, self._across)
        self.top = _scrolled(row, self.rows, self._down)
        width = max(self.columns * size.width - gap_x, 0)
        height = max(-(-self.rows // per_row) * size.height - gap_y, 0)
        x, y = room.x + (room.width - width) // 2, room.y + (room.height - height) // 2
        self.area = Box(x, y, width, height)
        self._part = np.s_[self.top : self.top + self.rows, self.left : self.left + self.columns]
        states = world.model.state_at
        if not world.has_map:
            spare = self._across * self._down - world.width
            states = np.append(states, np.full(spare, -1)).reshape(self._down, -1)
        self.states: Ints = states[self._part]
        """[row, column], and -1 at a wall or a cliff."""

    @property
    def is_whole(self) -> bool:
        return (self.columns, self.rows) == (self._across, self._down)

    def place(self, cell: Cell) -> tuple[int, int]:
        """A cell's row and column in the window, which may be out of view."""
        if self.world.has_map:
            return self._down - cell[1] - self.top, cell[0] - 1 - self.left
        return divmod(cell[0] - 1 - self.top * self._across, self._across)

    def cell(self, row: int, column: int) -> Cell:
        if self.world.has_map:
            return self.left + column + 1, self._down - self.top - row
        return (self.top + row) * self._across + column + 1, 1

    def __contains__(self, cell: Cell) -> bool:
        row, column = self.place(cell)
        return 0 <= row < self.rows and 0 <= column < self.columns

    def cells_where(self, chosen: np.ndarray) -> list[Cell]:
        return [self.cell(row, column) for row, column in np.argwhere(chosen).tolist()]

    def box(self, cell: Cell) -> Box:
        """The inside of a cell."""
        (row, column), (width, height) = self.place(cell), self.size
        return Box(self.area.x + column * width, self.area.y + row * height, *self._inside)

    @cached_property
    def marks(self) -> np.ndarray:
        """[row, column], as in the map."""
        rows, columns = self._part
        return np.array([row[columns] for row in self.world.grid[rows]], dtype=object)

    @cached_property
    def grounds(self) -> Ints:
        """Each cell's `Ground`. An exit that pays nothing is a hazard if another pays more."""
        world, states = self.world, self.states
        payoff, is_exit = world.model.payoff[states], world.model.is_exit[states]
        if not world.has_map:  # no exit is a goal or a hazard, as rewards belong to moves
            return np.where(is_exit, Ground.EXIT, Ground.FLOOR)
        best = max((mark for mark in world.marks if not isinstance(mark, str)), default=0)
        is_goal = (payoff == best) & (best >= min(world.step_reward, 0))
        grounds = np.select(
            [states < 0, ~is_exit, is_goal, payoff > 0],
            [Ground.WALL, Ground.FLOOR, Ground.GOAL, Ground.PRIZE],
            Ground.HAZARD,
        )
        if any(special.back_to_start for special in world.cells.values()):
            grounds[(states < 0) & (self.marks != WALL)] = Ground.CLIFF
        return grounds

    def cliff_bands(self) -> Iterator[tuple[Cell, Cell, list[str]]]:
        """The ends of each run of cliff cells in a row, and its possible labels, longest first."""
        world, sign = self.world, GLYPH_OF[Ground.CLIFF]
        cells = enumerate(self.cells_where(self.grounds == Ground.CLIFF))
        for _, run in groupby(cells, lambda at: (at[1][0] - at[0], at[1][1], world[at[1]])):
            band = [cell for _, cell in run]
            cost = mark_text(world.reward_of(world.cells[str(world[band[0]])]))
            in_full = f" {sign} cliff: {cost}, and back to the start "
            yield band[0], band[-1], [in_full, f" {sign} cliff {cost} ", cost, sign]

    def fills(self, board: Board, theme: Theme) -> Fills:
        """An exit or a wall has a colour of its own, and a floor cell that of its number."""
        empty, other = theme.empty
        inks = [empty, theme.wall, theme.hazard, theme.hazard, theme.prize, theme.goal, other]
        chequer, optimistic, blamed, first_step = range(len(inks), len(inks) + 4)
        inks += [other, theme.optimistic, theme.written, *board.scale.inks(theme)]
        states, grounds = self.states, self.grounds
        is_chequered = not self.size.has_gaps and self.size.width > 2
        is_odd = (np.indices(states.shape).sum(axis=0) + self.left + self.top) % 2 == 1
        fills = np.select(
            [grounds != Ground.FLOOR, board.optimistic[states], board.known[states]],
            [grounds, optimistic, first_step + board.scale.steps(board.numbers[states])],
            np.where(is_odd & is_chequered, chequer, Ground.FLOOR),
        )
        if board.blamed is not None:
            fills[states == board.blamed] = blamed
        return Fills(inks, fills)


def _scrolled(focus: int, span: int, total: int) -> int:
    """The first index in view. It moves half a view at a time, so most moves redraw little."""
    stride = max(span // 2, 1)
    return min(max((focus - span // 4) // stride * stride, 0), total - span)
