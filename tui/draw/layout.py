"""Where the grids, the legend and the side panel go: whichever way lets the cells show the most."""

from itertools import product
from typing import NamedTuple

from rl_core.worlds.world import World
from tui.draw.canvas import Box
from tui.draw.grid.geometry import DOT, CellSize, fit
from tui.draw.grid.layers import inside_axes

MIN_CHART_ROWS, MIN_SIDE_WIDTH, MAX_SIDE_WIDTH = 7, 23, 56
BETWEEN_GRIDS = 2


class Layout(NamedTuple):
    grids: list[Box]
    """Side by side, each has a title on the row above."""
    size: CellSize
    legend: Box
    side: Box


def arrange(room: Box, world: World, count: int, least: CellSize, below: int | None) -> Layout:
    """`below` is the least height of a side panel under the grids, or None to keep it beside."""
    splits = (
        [None] if below is None else [None, max(below, room.height * 3 // 10 * bool(below)), below]
    )
    layouts = [
        _layout(room, world, count, least, split, columns)
        for split, columns in product(splits, range(1, count + 1))
    ]

    def merit(layout: Layout) -> tuple[object, ...]:
        size, inside = layout.size, inside_axes(layout.grids[0], world, count == 1)
        in_view = min(inside.width // size.width + 0.2, world.width) * min(
            inside.height // size.height, world.height
        )
        is_beside = layout.side.x > room.x
        is_usual = len({box.y for box in layout.grids}) == 1 and is_beside == (count == 1)
        has_shape = size.height >= 2 and size.width >= 3
        if least != DOT or size == DOT:
            return size != DOT, fit(world, *inside[2:]) == size, in_view, is_usual
        return (
            True,
            has_shape,
            count == 1 and size.has_gaps,
            is_usual,
            min(size.height, 4),
            layout.side.height >= room.height * 3 // 10,
            size.width * size.height,
        )

    return max(layouts, key=merit)


def _layout(
    room: Box, world: World, count: int, least: CellSize, below: int | None, columns: int
) -> Layout:
    rows, title = -(-count // columns), int(count > 1)
    side_width = min(max(room.width * 3 // 10 - 3, MIN_SIDE_WIDTH), MAX_SIDE_WIDTH)
    area = room.inset(right=side_width + 2) if below is None else room.inset(bottom=below + 1)
    width, height = (area.width + BETWEEN_GRIDS) // columns - BETWEEN_GRIDS, area.height // rows
    box = Box(0, 0, width, max(height - title, 0))
    inside = inside_axes(box, world, count == 1)
    size = fit(world, inside.width, inside.height, least)
    needed = -(-world.height // size.cells_a_row) * size.height - size.gaps[1]
    if size != DOT:  # the rows that the cells leave go to what is under them
        box = box._replace(height=box.height - max(inside.height - needed, 0))
    step = box.height + title + (height > box.height + title)
    used = step * (rows - 1) + box.height + title
    top = area.y + title + (area.height - used) // 2 * (below is None)
    grids = [
        box._replace(x=area.x + n % columns * (width + BETWEEN_GRIDS), y=top + n // columns * step)
        for n in range(count)
    ]
    if below is None:
        side, legend_rows = (
            room.inset(left=area.width + 2),
            5 if room.height >= 22 else 4 if room.height >= 14 else 3,
        )
        legend = side.inset(top=side.height - legend_rows)
        return Layout(grids, size, legend, side.inset(bottom=legend_rows + 1))
    air = room.height - used - 1 - below
    legend = Box(room.x, room.y + used + (air >= 2), room.width, 1)
    return Layout(grids, size, legend, room.inset(top=legend.bottom - room.y + (air >= 1)))
