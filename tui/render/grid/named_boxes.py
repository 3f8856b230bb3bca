"""A world without a map, as a box for each state: its name, its number and its best action."""

from rl_core.worlds.grid import START
from tui.render.canvas import Box, Canvas
from tui.render.grid.big_glyphs import enlarged, has_large_digits
from tui.render.grid.cell_contents import Contents
from tui.render.grid.overlays import PIN


def draw_box(canvas: Canvas, box: Box, contents: Contents) -> None:
    theme, board, s = canvas.theme, contents.board, contents.s
    cell, band, top = board.model.cell(s), theme.name_band, box._replace(height=1)
    canvas.fill(box, contents.ink)
    canvas.fill(top, band)
    canvas.line(top.inset(1, 0, 1), 0, [(board.model.name(s), band)], "centre")
    if board.world[cell] == START:
        canvas.put(box.right - 1, box.y, START, band._replace(bold=False))
    if cell in board.pins:
        canvas.put(box.right - 1, box.y, PIN, theme.series[board.pins.index(cell)])
    if s == board.agent:
        canvas.put(box.x, box.y, "@", theme.agent)
    inside = box.inset(top=1)
    rows = contents.rows_under_name(min(box.width, 24), inside.height)
    if has_large_digits(theme, box) and board.sides is None and not board.model.is_exit[s]:
        large = enlarged(contents.number(6))
        rows[:1] = [*((f" {text} ", rows[0][1]) for text in large), ("", contents.ink)]
    for row, span in enumerate(rows, max(inside.height - len(rows) + 1, 0) // 2):
        canvas.line(inside, row, [span], "centre")
