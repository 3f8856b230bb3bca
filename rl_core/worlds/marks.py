"""What a cell of a map can hold."""

from dataclasses import dataclass

from rl_core.errors import InputError
from rl_core.numbers import exact
from rl_core.worlds.directions import Cell

FLOOR, WALL, START = ".", "#", "S"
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
    """With none, it pays what the world would."""


@dataclass(frozen=True)
class Special:
    """What a letter on the map stands for. With no `reward` it pays the step reward."""

    reward: float | None = None
    back_to_start: bool = False
    jump_to: Cell | None = None
    outcomes: tuple[Outcome, ...] = ()
    """For the actions that do not go as they do elsewhere."""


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
