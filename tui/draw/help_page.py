"""The page of all keys."""

from tui.draw.canvas import Box, Canvas, Line
from tui.draw.frame import draw_frame
from tui.state.help import HELP_COLUMN, Help


def draw_help(canvas: Canvas, room: Box, page: Help) -> None:
    theme, columns = canvas.theme, page.columns(room.width)
    lines: list[Line] = [
        [(row, theme.text.strong())]
        if isinstance(row, str)
        else [
            span
            for keys, text in row
            for span in ((keys.ljust(12), theme.accent), (text.ljust(26), theme.text))
        ]
        for row in page.rows(room.width)
    ]
    inside = draw_frame(canvas, room, "Help", HELP_COLUMN * columns, len(lines))
    top = min(page.top, max(len(lines) - inside.height, 0))
    canvas.lines(inside, lines[top:])
    if top + inside.height < len(lines):
        canvas.put(inside.right - 8, inside.bottom, " ↓ more ", theme.accent)
