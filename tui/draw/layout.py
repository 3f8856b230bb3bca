"""Where the grids and the side panel go: whichever way lets the cells show the most."""

from rl_core.world import World
from tui.draw.canvas import Box
from tui.draw.grid import FULL, fit
from tui.draw.theme import Theme

MIN_CHART_ROWS = 7


def arrange(
    body: Box, world: World, count: int, theme: Theme, side: str
) -> tuple[list[Box], Box, Box]:
    """Boxes for the grids, the legend and the side panel.

    `side` is "right", "any" if the panel may go below the grids too, or "none".
    """
    side_width = min(max(body.width * 3 // 10 - 3, 25), 60)
    several = count > 1
    options = []
    for below in {"right": [False], "any": [False, True], "none": [True]}[side]:
        chart_rows = max(MIN_CHART_ROWS, body.height * 3 // 10) * (side != "none")
        area = body.inset(bottom=chart_rows) if below else body.inset(right=side_width + 2)
        for columns in range(1, count + 1):
            rows = -(-count // columns)
            width, height = (area.width + 2) // columns - 2, (area.height - 1) // rows
            size = fit(world, width, height - several, theme, axes=not several)
            score = (
                min(size.detail, FULL - several),
                not (below or several),
                size.width * size.height,
            )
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
