"""How large a figure's cells are, what they have room for, and where each one lies."""

from typing import NamedTuple

from rl_core.worlds.directions import Cell
from tui.draw.canvas import Box
from tui.draw.grid.board import Board
from tui.draw.grid.cells import Detail
from tui.draw.grid.geometry import DOT, GLYPH, CellSize, Window, has_sides_only
from tui.export.shapes import Point

SLIDE, SHEET = (860, 420), (860, 720)
"""The room for grids. Those too large for arrows on a slide get a taller page."""
LARGEST_CELL, FOR_NOTES, FOR_NUMBERS, FOR_ARROWS, SMALLEST_CELL = 130, 80, 40, 10, 1.5
FOR_WEDGES, FOR_NINTHS = 64, 96
"""The sides of cells, in points."""
MOST_NUMBERS = 2500
"""Where the screen would scroll to keep its numbers, the page grows, for up to so many."""


class Plan(NamedTuple):
    side: float
    """Of a cell, with the gap between two."""
    rows: int
    top_left: Point = (0, 0)

    @property
    def inside(self) -> float:
        return self.side * 0.94

    @property
    def line_width(self) -> float:
        """Among numbers it is thin, as the arrows lie on it."""
        return min(max(self.side / (22 if self.has_numbers else 8), 1.6), 3.5)

    @property
    def has_numbers(self) -> bool:
        return self.side >= FOR_NUMBERS

    @property
    def has_notes(self) -> bool:
        return self.side >= FOR_NOTES

    @property
    def has_arrows(self) -> bool:
        return self.side >= FOR_ARROWS

    def at(self, cell: Cell, dx: float = 0, dy: float = 0) -> Point:
        """Its centre, or a point so many shares of its inside from there."""
        x, y = self.top_left
        return (
            x + (cell[0] - 0.5) * self.side + dx * self.inside,
            y - (self.rows - cell[1] + 0.5) * self.side + dy * self.inside,
        )

    def as_on_screen(self, board: Board) -> tuple[Window, Detail]:
        """A screen with room for the whole world, whose cells hold what these do."""
        world = board.world
        size = CellSize(12, 5) if self.has_numbers else GLYPH if self.has_arrows else DOT
        room = Box(0, 0, size.width * world.width, size.height * world.height)
        digits = min(board.digits, 3 if self.has_notes else 1 if board.scale.reach >= 5 else 2)
        detail = Detail(self.has_numbers, digits, self.has_notes, True, False, (0, 0))
        return Window(world, size, room, (1, 1)), detail


def least_side(board: Board) -> float:
    """That keeps the numbers of a view whose point they are."""
    if board.sides is not None:
        return FOR_WEDGES if has_sides_only(board.world) else FOR_NINTHS
    return FOR_NUMBERS if board.view.keeps_numbers or board.view.scale != "utility" else 0


def arrange(boards: list[Board], between: Point) -> tuple[float, int]:
    """The side of a cell, and how many grids stand abreast."""
    world, count = boards[0].world, len(boards)

    def fitted_to(room: tuple[int, int], abreast: int) -> tuple[float, int]:
        down = count // abreast
        width = (room[0] - (abreast - 1) * between[0]) / abreast
        height = (room[1] - (down - 1) * between[1]) / down
        return min(width / world.width, height / world.height, LARGEST_CELL), abreast

    for room in (SLIDE, SHEET):
        side, abreast = max(fitted_to(room, n) for n in range(1, count + 1) if count % n == 0)
        if side >= FOR_ARROWS:
            break
    if count > 1 and side < FOR_WEDGES and any(board.route for board in boards):
        side = min(side, FOR_NUMBERS - 1)  # numbers would hide the routes that are compared
    has_sides = any(board.sides is not None for board in boards)
    if (
        world.width * world.height * count * (world.model.n_actions if has_sides else 1)
        <= MOST_NUMBERS
    ):
        side = max(side, *map(least_side, boards))
    return max(side, SMALLEST_CELL), abreast
