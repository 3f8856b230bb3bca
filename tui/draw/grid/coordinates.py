"""The numbers of a grid's rows and columns, and each column's wind."""

from rl_core.worlds.directions import ARROW_OF
from tui.draw.canvas import Canvas
from tui.draw.grid.geometry import Window, axis_width


def draw_coordinates(canvas: Canvas, window: Window) -> None:
    world, size, area, theme = window.world, window.size, window.area, canvas.theme
    longest = len(str(window.left + window.columns))
    every = 1 if size.width > longest else 5 if size.width > 1 else 10
    for column in range(window.columns):
        x = window.cell(0, column)[0]
        label, ink = str(x) * (x % every == 0), theme.dim
        if wind := world.wind[x - 1] if world.wind else 0:
            gust = ARROW_OF["up" if wind > 0 else "down"] * min(abs(wind), 3)
            label, ink = (
                label + gust if len(label + gust) < size.width else gust[: size.width],
                theme.accent,
            )
        if label:
            box = window.box((x, 1))
            at = box.x + max((box.width - 1) // 2 - (len(label) - 1) // 2, 0)
            canvas.put(min(at, area.right - len(label)), area.bottom, label, ink)
    left = area.x - axis_width(world) - 1
    touches_a_grid = left >= 0 and canvas.inks[area.y][left].bg != theme.text.bg
    for row in range(window.rows):
        y, width = window.cell(row, 0)[1], axis_width(world)
        if (size.cells_a_row == 1 or y % 10 == 0) and not touches_a_grid:
            at = (
                area.y
                + row // size.cells_a_row * size.height
                + (size.height - size.gaps[1] - 1) // 2
            )
            canvas.put(area.x - width, at, str(y).rjust(width - 1), theme.dim)
