"""What a map is made of: cells and their names, the marks that they hold, and the directions."""

from dataclasses import dataclass

from rl_core.errors import InputError
from rl_core.numbers import exact

# The actions that a world may offer, and how cells are named.

STAY = "stay"
STEP_OF = {
    **{"up": (0, 1), "up-right": (1, 1), "right": (1, 0), "down-right": (1, -1)},
    **{"down": (0, -1), "down-left": (-1, -1), "left": (-1, 0), "up-left": (-1, 1), STAY: (0, 0)},
}
"""Clockwise from up, which is the order of a world's actions."""
ARROW_OF = dict(zip(STEP_OF, "↑↗→↘↓↙←↖○", strict=True))
DIRECTIONS = ("up", "right", "down", "left")
"""The usual actions."""

Cell = tuple[int, int]
"""(x, y), from 1, with (1,1) at the bottom left."""


def cell_name(cell: Cell) -> str:
    return f"({cell[0]},{cell[1]})"


def turned(action: str, quarters: int) -> str:
    """The action after `quarters` quarter turns clockwise."""
    compass = list(STEP_OF)[:8]
    return action if action == STAY else compass[(compass.index(action) + 2 * quarters) % 8]


# What a cell of a map can hold.

FLOOR, WALL, START = ".", "#", "S"
WORD_FOR = {FLOOR: "floor", WALL: "wall", START: "start"}
MAX_SIDE = 300

Mark = str | float
"""Floor, wall, start or a letter from the world's `cells`; a number is an exit's payoff."""
Grid = tuple[tuple[Mark, ...], ...]
"""Rows of marks, top row first."""


@dataclass(frozen=True)
class Outcome:
    """One thing that may come of an action: a `move` in some direction, or being carried `to`."""

    action: str
    chance: float
    move: str = ""
    to: Cell | None = None
    reward: float | None = None
    """If None, the move pays what it would without this outcome's own reward."""


@dataclass(frozen=True)
class Special:
    """What a letter on the map stands for. With no `reward` it pays the step reward."""

    reward: float | None = None
    back_to_start: bool = False
    jump_to: Cell | None = None
    outcomes: tuple[Outcome, ...] = ()
    """Outcomes that replace the usual ones, for the actions that they name."""


def mark_text(mark: Mark) -> str:
    return mark if isinstance(mark, str) else exact(mark, sign=True)


def with_mark(grid: Grid, cell: Cell, mark: Mark) -> Grid:
    x, row = cell[0] - 1, len(grid) - cell[1]
    return (*grid[:row], (*grid[row][:x], mark, *grid[row][x + 1 :]), *grid[row + 1 :])


def check_size(width: int, height: int) -> None:
    if min(width, height) < 1:
        raise InputError("the map is empty", "map")
    if max(width, height) > MAX_SIDE:
        raise InputError(
            f"{width}x{height} cells is past the limit of {MAX_SIDE}x{MAX_SIDE}", "map"
        )
