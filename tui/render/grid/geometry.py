"""How large the cells are, which are in view and where, and the numbers along the grid's edges."""

from typing import NamedTuple

import numpy as np
from rich.cells import cell_len

from rl_core.arrays import Ints
from rl_core.worlds.grid import ARROW_OF, DIRECTIONS, Cell
from rl_core.worlds.world import World
from tui.render.caching import once_each
from tui.render.canvas import Box, Canvas
from tui.render.views import View

Point = tuple[int, int]
FEW_CELLS = 36
"""With more cells than this, narrow ones drop their numbers, which would be a wall of digits."""


class CellSize(NamedTuple):
    """A cell's size in characters, including the gap after it if it is large enough to have one."""

    width: int
    height: int

    @property
    def has_gaps(self) -> bool:
        return self.width >= 8 and self.height >= 4

    @property
    def gaps(self) -> tuple[int, int]:
        return (2 if self.width >= 13 else 1, 1) if self.has_gaps else (0, 0)

    @property
    def cells_a_row(self) -> int:
        """A dot is half a character tall."""
        return 2 if self == DOT else 1

    @property
    def can_hold_numbers(self) -> bool:
        return self.width >= 4 and self.height >= 2

    def count_in(self, room: Box) -> tuple[int, int]:
        """How many columns and rows of such cells fit in `room`."""
        columns, rows = (
            (room.width + self.gaps[0]) // self.width,
            (room.height + self.gaps[1]) // self.height,
        )
        return columns, rows * self.cells_a_row

    def suits_numbers(self, world: World, panels: int) -> bool:
        """Whether cells of this size show their numbers by default."""
        cells = world.width * world.height * panels
        is_roomy = (self.width >= 7 and self.height >= 3) or not world.has_map
        return is_roomy or (self.width >= 5 and self.height >= 2 and cells <= FEW_CELLS)


DOT, GLYPH, NUMBER = CellSize(1, 1), CellSize(2, 1), CellSize(5, 2)
WIDEST_NAME, SMALLEST_BOX, LARGEST_BOX = 16, CellSize(9, 4), CellSize(42, 14)


def axis_width(world: World) -> int:
    return len(str(world.height)) + 1


def has_sides_only(world: World) -> bool:
    return set(world.actions) <= set(DIRECTIONS)


def least_size(world: World, view: View, by_action: bool) -> CellSize:
    """The smallest cell that a view allows. The grid scrolls rather than shrink below it."""
    if not world.has_map:
        return CellSize(_name_widths(world)[1] + 9, len(world.actions) + 2) if by_action else DOT
    if by_action:
        return CellSize(12 if has_sides_only(world) else 20, 4)
    return NUMBER if view.keeps_numbers else DOT


def fit(world: World, width: int, height: int, least: CellSize = DOT) -> CellSize:
    """The largest cells, not too far from square, with which the whole world is in view."""
    if not world.has_map:
        return _box_size(world, Box(0, 0, width, height), least)
    for gaps in ((2, 1), (1, 1), (0, 0)):
        w, h = (width + gaps[0]) // world.width, (height + gaps[1]) // world.height
        w = min(w, 4 if h == 1 else round(3.3 * h))
        size = CellSize(w, min(h, (w + 1) // 2 if w > 4 else w - 1 + (world.height == 1)))
        if size.gaps >= gaps:
            break
    if least == DOT:
        return size if size.width >= 2 and size.height >= 1 else DOT
    return CellSize(max(size.width, least.width), max(size.height, least.height))


def _box_size(world: World, room: Box, least: CellSize) -> CellSize:
    """The best size that has every box in view, or else the smallest that holds their names."""
    least = CellSize(max(least.width, SMALLEST_BOX.width), max(least.height, SMALLEST_BOX.height))
    for_names = max(_name_widths(world)) + 3
    for_names = max(for_names + (for_names >= 13), least.width)  # the gap is wider from there
    sizes = {}
    for columns in range(1, min((room.width + 1) // least.width, world.width) + 1):
        width = min((room.width + 1) // columns, LARGEST_BOX.width)
        height = min((room.height + 1) // -(-world.width // columns), LARGEST_BOX.height)
        if height >= least.height:
            height = max(min(height, width * 2 // 5), least.height)
            size = CellSize(min(width, max(3 * height + 2, for_names)), height)
            is_a_roomy_row = columns == world.width and width >= 14
            sizes[size] = size.width >= for_names, is_a_roomy_row, size.width * height
    scrolling = CellSize(
        max(min(for_names, room.width + 1), 1), max(min(least.height, room.height + 1), 1)
    )
    return max(sizes, key=sizes.__getitem__, default=scrolling)


@once_each
def _name_widths(world: World) -> tuple[int, int]:
    """The room that its states' names need, and that its actions' names need."""
    actions = set(world.actions).union(*world.model.own_actions.values())
    states, actions_width = (max(map(cell_len, names)) for names in (world.cell_names, actions))
    return min(states, WIDEST_NAME), min(actions_width, WIDEST_NAME)


def extent(world: World, size: CellSize, room: Box) -> tuple[int, int]:
    """The columns and rows that a world is drawn in. Without a map, its one row is wrapped."""
    if world.has_map:
        return world.width, world.height
    columns = min(max(size.count_in(room)[0], 1), world.width)
    return columns, -(-world.width // columns)


class Window:
    """The cells in view. If not all fit, the window scrolls to keep `followed` in sight."""

    def __init__(self, world: World, size: CellSize, room: Box, followed: Cell) -> None:
        self.world, self.size = world, size
        self._inside = size.width - size.gaps[0], size.height - size.gaps[1]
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
        self.part = np.s_[self.top : self.top + self.rows, self.left : self.left + self.columns]
        states = world.model.state_at
        if not world.has_map:
            spare = self._across * self._down - world.width
            states = np.append(states, np.full(spare, -1)).reshape(self._down, -1)
        self.states: Ints = states[self.part]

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


def _scrolled(focus: int, span: int, total: int) -> int:
    """The first index in view. It moves half a view at a time, so most moves redraw little."""
    stride = max(span // 2, 1)
    return min(max((focus - span // 4) // stride * stride, 0), total - span)


# The numbers of a grid's rows and columns, and each column's wind.


def draw_coordinates(canvas: Canvas, window: Window) -> None:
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
            at = (
                area.y
                + row // size.cells_a_row * size.height
                + (size.height - size.gaps[1] - 1) // 2
            )
            canvas.put(area.x - width, at, str(y).rjust(width - 1), theme.dim)
