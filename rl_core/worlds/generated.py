"""Worlds made to measure: `open:WxH`, and `random-maze:WxH` or `random-maze:WxH:SEED`."""

import random
import re

from rl_core.errors import InputError, quoted
from rl_core.worlds.grid import DIRECTIONS, FLOOR, START, STEP_OF, WALL, Mark, check_size
from rl_core.worlds.world import World

GENERATORS = {
    "open": "An empty room with the exit in the far corner",
    "random-maze": "A maze with one way through; add :SEED for another",
}


def generate(name: str) -> World:
    match = re.fullmatch(r"([a-z-]+):(\d{1,9})[x×](\d{1,9})(?::(?:seed=)?(\d{1,18}))?", name)
    if not match:
        raise InputError(f"{quoted(name)} needs a size, as in {name.partition(':')[0]}:15x9")
    kind, width, height = match[1], int(match[2]), int(match[3])
    check_size(width, height)
    if width * height < 2:
        raise InputError(f"{name} has no room for both a start and an exit")
    rows: list[list[Mark]]
    if kind == "open":
        rows = [[FLOOR] * width for _ in range(height)]
    else:
        rows = _maze(width, height, random.Random(int(match[4] or 0)))
    rows[0][0], rows[-1][-1] = START, 1.0
    # A wandering agent needs more moves in a larger world.
    max_moves = max(World.max_moves, 10 * width * height)
    grid = tuple(tuple(row) for row in reversed(rows))
    return World(grid, name, GENERATORS[kind], max_moves=max_moves)


def _maze(width: int, height: int, rng: random.Random) -> list[list[Mark]]:
    """Rows from the bottom, carved by a depth-first walk over every second cell."""
    rows: list[list[Mark]] = [[WALL] * width for _ in range(height)]
    rows[0][0] = FLOOR
    trail = [(0, 0)]
    while trail:
        x, y = trail[-1]
        ways = [
            (dx, dy)
            for dx, dy in map(STEP_OF.__getitem__, DIRECTIONS)
            if 0 <= x + 2 * dx < width
            and 0 <= y + 2 * dy < height
            and rows[y + 2 * dy][x + 2 * dx] == WALL
        ]
        if not ways:
            trail.pop()
            continue
        # Of the generator's methods, only random() is promised to be the same in every Python.
        dx, dy = ways[int(rng.random() * len(ways))]
        rows[y + dy][x + dx] = rows[y + 2 * dy][x + 2 * dx] = FLOOR
        # The exit is a dead end, so that it cuts nothing off.
        if x + 2 * dx < width - 2 or y + 2 * dy < height - 2:
            trail.append((x + 2 * dx, y + 2 * dy))
    # With an even side the walk never reaches the far corner, so open a way to it.
    rows[-1][(width - 1) // 2 * 2] = FLOOR
    return rows
