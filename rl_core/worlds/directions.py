"""The actions that a world may offer, and how cells are named."""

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
    """So many quarter turns clockwise."""
    compass = list(STEP_OF)[:8]
    return action if action == STAY else compass[(compass.index(action) + 2 * quarters) % 8]
