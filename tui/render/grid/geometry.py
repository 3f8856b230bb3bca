"""How large the cells of a grid are, and what they have room for."""

from typing import NamedTuple

from rich.cells import cell_len

from rl_core.worlds.grid import DIRECTIONS
from rl_core.worlds.world import World
from tui.render.board import Board
from tui.render.caching import once_each
from tui.render.canvas import Box
from tui.render.grid.big_glyphs import arrow_depth
from tui.render.theme import Theme
from tui.render.views import View

Point = tuple[int, int]
FEW_CELLS = 36
"""With more cells than this, narrow ones drop their numbers, which would be a wall of digits."""
MANY_CELLS = 250
"""In grids with more cells than this, showing the cursor does not bring back the numbers."""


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
    def inside(self) -> tuple[int, int]:
        gap_x, gap_y = self.gaps
        return self.width - gap_x, self.height - gap_y

    def suits_numbers(self, world: World, panels: int) -> bool:
        """Whether cells of this size show their numbers by default."""
        cells = world.width * world.height * panels
        is_roomy = (self.width >= 7 and self.height >= 3) or not world.has_map
        return is_roomy or (self.width >= 5 and self.height >= 2 and cells <= FEW_CELLS)

    def count_in(self, room: Box) -> tuple[int, int]:
        """How many columns and rows of such cells fit in `room`."""
        columns, rows = (
            (room.width + self.gaps[0]) // self.width,
            (room.height + self.gaps[1]) // self.height,
        )
        return columns, rows * self.cells_a_row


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


class Detail(NamedTuple):
    """What the cells of one grid have room for."""

    numbers: bool
    digits: int
    notes: bool
    """Under the number: the true value, or a badge."""
    labels_truth: bool = False
    """Whether the true value follows the word "true". If not, it is in brackets."""
    compass: bool = False
    """Arrows at the edges. If not, they stand in a row over any number."""
    hub: Point = (0, 0)
    """The point within a cell through which paths pass. It is clear of any numbers."""


def detail_for(board: Board, size: CellSize, panels: int, theme: Theme) -> Detail:
    world, view, (width, height) = board.world, board.view, size.inside
    labels_truth = width >= 13
    if not world.has_map:
        return Detail(True, board.digits, height >= 4, labels_truth)
    are_the_point = view.keeps_numbers or view.scale != "utility"
    cells = world.width * world.height * panels
    would_help = (bool(board.cursor) or not theme.colours) and cells <= MANY_CELLS
    can_hold_numbers = size.width >= 4 and size.height >= 2
    numbers = size.suits_numbers(world, panels) or (
        can_hold_numbers and (are_the_point or would_help)
    )
    is_crowded = cells > FEW_CELLS or panels > 1
    notes = height >= (5 if is_crowded and not view.keeps_numbers else 3)
    compass = size.has_gaps and (
        height >= 4 or not (view.keeps_numbers or (notes and board.truth is not None))
    )
    digits = board.digits
    if numbers and width < 11 and not are_the_point:
        digits = 1 if board.has_large_numbers else 2 if width < 7 or height < 3 else digits
    hub = max((width - 1) // 2, 1), (height - 1) // 2
    if numbers:  # at the top right, between the number and any arrow at that edge
        depth = arrow_depth(theme, Box(0, 0, width, height))
        hub = width - 1 - (depth + (depth > 1)) * (compass and width >= 9), 0
    return Detail(numbers, digits, notes, labels_truth, compass, hub)
