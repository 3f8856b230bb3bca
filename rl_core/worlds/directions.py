"""The four directions, numbered clockwise from up."""

DIRECTIONS = ("up", "right", "down", "left")
ARROWS = "↑→↓←"
STEPS = ((0, 1), (1, 0), (0, -1), (-1, 0))

Cell = tuple[int, int]
"""(x, y), from 1, with (1,1) at the bottom left."""


def cell_name(cell: Cell) -> str:
    return f"({cell[0]},{cell[1]})"
