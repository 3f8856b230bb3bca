"""The layout: whichever way of placing grids, legend and side panel lets the cells show most."""

from itertools import product
from typing import NamedTuple

from rl_core.worlds.world import World
from tui.lab.scenario import Scenario
from tui.render.canvas import Box
from tui.render.grid.geometry import DOT, CellSize, extent, fit, least_size
from tui.render.grid.whole_grid import inside_axes
from tui.render.views import USUAL_VIEW, VIEWS

MIN_CHART_ROWS, MIN_SIDE_WIDTH, MAX_SIDE_WIDTH = 7, 23, 56
BETWEEN = 2


class Needs(NamedTuple):
    world: World
    grids: int
    least: CellSize
    rows_below: int | None
    """The least height of a side panel under the grids, or None to keep it beside them."""
    is_chart_first: bool = False
    """Whether the chart matters as much as the grid."""


class Layout(NamedTuple):
    grids: list[Box]
    """A box for each grid. When there are several, each has a title on the row above."""
    size: CellSize
    legend: Box
    side: Box


def arranged(body: Box, scenario: Scenario, has_settings: bool) -> tuple[Layout, Box]:
    """The layout, and the box for text under the grids. Neither depends on cursor or position."""
    count = len(scenario.learners)
    # The rows for text: more on a taller screen, and in the modes that have more to tell.
    rows = 9 if body.height >= 44 else 6 if body.height >= 28 else 4 if body.height >= 16 else 3
    if count > 1 and not has_settings and scenario.live_chart:
        rows = count + 2 if body.height >= 28 else count if body.height >= 19 else 1
    if asks_why := scenario.asks_why and not has_settings:
        rows = 9 if body.height >= 44 else 7 if body.height >= 28 else 5
        rows += count > 2 or body.width < 78
    if scenario.race and not scenario.world.has_map:  # a row for the actions' keys
        rows += 1
    if scenario.quiz and scenario.plans:  # a row for each action's sum
        rows = max(rows, min(len(scenario.world.actions) + 3, body.height - 6))
    has_blank_row = body.height >= (18 if count == 1 and not asks_why else 22)
    view = VIEWS.get(scenario.view, VIEWS[USUAL_VIEW])
    least = least_size(scenario.world, view, view.by_action)
    # A view with a least cell size may take the chart's room too.
    keeps_side = least == DOT and (count == 1 or (bool(scenario.live_chart) and not asks_why))
    below = None if has_settings else MIN_CHART_ROWS * keeps_side
    is_chart_first = scenario.chart == "cells" and least == DOT
    needs = Needs(scenario.world, count, least, below, is_chart_first)
    airy = _best_layout(body.inset(bottom=rows + has_blank_row), needs)
    if count > 1 and rows == count and airy.side.y == airy.legend.bottom:
        # With no blank row to spare above the chart, the panels share one row of text.
        return _best_layout(body.inset(bottom=1), needs), body.inset(top=body.height - 1)
    if airy.size.height < 3 and rows == 4 and not has_settings:
        tight = _best_layout(body.inset(bottom=3), needs)
        if tight.size.height > airy.size.height:  # taller cells are worth the blank row
            return tight, body.inset(top=body.height - 3)
    return airy, body.inset(top=body.height - rows)


def _best_layout(room: Box, needs: Needs) -> Layout:
    least = needs.rows_below
    ample = max(least, room.height * 3 // 10) if least else least
    ways = product(dict.fromkeys((None, ample, least)), range(1, needs.grids + 1))
    layouts = (_layout(room, needs, below, columns) for below, columns in ways)
    return max(layouts, key=lambda layout: _merit(room, needs, layout))


def _merit(room: Box, needs: Needs, layout: Layout) -> tuple[float, ...]:
    """A sort key for layouts, with the most important test first."""
    world, size, alone = needs.world, layout.size, needs.grids == 1
    is_beside, is_one_row = layout.side.x > room.x, len({box.y for box in layout.grids}) == 1
    is_usual = is_one_row and is_beside == alone
    if needs.least != DOT or size == DOT:  # it may have to scroll
        inside = inside_axes(layout.grids[0], world)
        (columns, rows), (across, down) = size.count_in(inside), extent(world, size, inside)
        in_view = min(min(columns, across) * min(rows, down), world.width * world.height)
        return size != DOT, in_view, is_usual
    has_shape = size.height >= 2 and size.width >= 3
    has_ample_side = layout.side.height >= room.height * 3 // 10
    area = size.width * size.height
    return (
        True,
        has_shape,
        alone and size.has_gaps,
        is_usual,
        min(size.height, 4),
        has_ample_side,
        area,
    )


def _layout(room: Box, needs: Needs, below: int | None, columns: int) -> Layout:
    """A layout with the side panel under the grids in at least `below` rows, or beside if None."""
    if below is not None:
        grids, size = _grids_in(room.inset(bottom=below + 1), needs, columns)
        air = room.bottom - grids[-1].bottom - 1 - below
        legend = Box(room.x, grids[-1].bottom + (air >= 2), room.width, 1)
        return Layout(grids, size, legend, room.inset(top=legend.bottom - room.y + (air >= 1)))
    usual_width = min(max(room.width * 3 // 10 - 3, MIN_SIDE_WIDTH), MAX_SIDE_WIDTH)
    side = room.inset(left=room.width - (room.width // 2 if needs.is_chart_first else usual_width))
    grids, size = _grids_in(room.inset(right=side.width + BETWEEN), needs, columns)
    down = (room.bottom - grids[-1].bottom) // 2
    rows = 2 if needs.is_chart_first else 4 if room.height >= 14 else 3
    legend = side.inset(top=side.height - rows)
    centred = [box._replace(y=box.y + down) for box in grids]
    return Layout(centred, size, legend, side.inset(bottom=rows + 1))


def _grids_in(area: Box, needs: Needs, columns: int) -> tuple[list[Box], CellSize]:
    """Boxes for the grids, from the top of `area` and no taller than needed, and the cell size."""
    world, title = needs.world, int(needs.grids > 1)
    gap = BETWEEN * (area.width > 100)  # row numbers are enough to separate narrow grids
    width = (area.width + gap) // columns - gap
    most = max(area.height // -(-needs.grids // columns) - title, 0)
    inside = inside_axes(Box(0, 0, width, most), world)
    size = fit(world, inside.width, inside.height, needs.least)
    # Where dots cannot be drawn, each cell takes a whole row.
    spare = max(inside.height - (extent(world, size, inside)[1] * size.height - size.gaps[1]), 0)
    step = most - spare + title + bool(spare)
    places = (divmod(index, columns) for index in range(needs.grids))
    return [
        Box(area.x + column * (width + gap), area.y + title + row * step, width, most - spare)
        for row, column in places
    ], size
