"""Where the grids and the side panel go: whichever way lets the cells show the most."""

from rl_core.world import World
from tui.draw.canvas import Box
from tui.draw.grid import FULL, fit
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
    options = []
    for below in {"right": [False], "any": [False, True], "none": [True]}[side]:
        share = body.height * (5 if several else 3) // 10
        chart_rows = 0 if side == "none" else max(MIN_CHART_ROWS, share)
        area = body.inset(bottom=chart_rows) if below else body.inset(right=side_width + 2)
        for columns in range(1, count + 1):
            rows = -(-count // columns)
            width, height = (area.width + 2) // columns - 2, (area.height - 1) // rows
            size = fit(world, width, height - several, theme, axes=not several)
            detail = min(size.detail, FULL - several)
            # Side by side means in one row, as long as the numbers keep their decimals.
            in_a_row = rows == 1 and size.width >= 6 if several else not below
            score = (detail, in_a_row, size.width * size.height)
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
    if below:
        return grids, legend, body.inset(top=area.height)
    return grids, legend, body.inset(left=area.width + 2, top=body.height >= 15)
