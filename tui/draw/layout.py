"""Where the grids and the side panel go: whichever way lets the cells show the most."""

from itertools import product

from rl_core.worlds.world import World
from tui.draw.canvas import Box
from tui.draw.grid import FULL, TWO_ROWS, fit
from tui.draw.theme import Theme

MIN_CHART_ROWS = 6


def arrange(
    body: Box, world: World, count: int, theme: Theme, side: str
) -> tuple[list[Box], Box, Box]:
    """Boxes for the grids, the legend and the side panel.

    `side` is "right", "any" if the panel may go below the grids too, or "none".
    """
    side_width = min(max(body.width * 3 // 10 - 3, 25 if side == "right" else 23), 60)
    several = count > 1
    tall = max(MIN_CHART_ROWS, body.height * (5 if several else 3) // 10)
    # The rows that the side panel takes from below the grids; None puts it on their right.
    splits = {"right": (None,), "any": (None, tall, MIN_CHART_ROWS), "none": (0,)}[side]
    options = []
    for below, columns in product(splits, range(1, count + 1)):
        area = body.inset(right=side_width + 2) if below is None else body.inset(bottom=below)
        rows = -(-count // columns)
        width, height = (area.width + 2) // columns - 2, (area.height - 1) // rows
        size = fit(world, width, height - 1 if several else height, theme, axes=not several)
        # Side by side means in one row, as long as the numbers keep their decimals.
        usual = rows == 1 and size.width >= 6 if several else below is None
        detail = (
            size.detail
            if several and side == "none"
            else min(size.detail, TWO_ROWS if several else FULL)
        )
        score = (detail, usual, below != MIN_CHART_ROWS, size.width * size.height)
        options.append((score, below, area, columns, width, height))
    _, below, area, columns, width, height = max(options, key=lambda option: option[0])
    grids = [
        Box(
            area.x + index % columns * (width + 2),
            area.y + index // columns * height,
            width,
            height,
        )
        for index in range(count)
    ]
    legend = Box(area.x, area.bottom - 1, area.width, 1)
    if below is not None:
        return grids, legend, body.inset(top=area.height)
    return grids, legend, body.inset(left=area.width + 2, top=body.height >= 15)
