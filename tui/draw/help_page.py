"""The page of all keys."""

from tui.draw.canvas import Box, Canvas, Line
from tui.draw.frame import draw_frame
from tui.state.help import BESIDE_THE_PAGE, COLUMN, GUTTER, Entry, Heading, Help

KEYS_WIDTH = 12


def draw_help(canvas: Canvas, room: Box, page: Help) -> None:
    rows, columns = page.rows(room.width), page.columns(room.width)
    canvas.fill(room, canvas.theme.text)
    # A lone column has the screen to itself, and so room for a long key.
    width = room.width - BESIDE_THE_PAGE if columns == 1 else COLUMN
    inside = draw_frame(canvas, room, "Help", (width + GUTTER) * columns - GUTTER, len(rows))
    top = min(page.top, max(len(rows) - inside.height, 0))
    for y, row in enumerate(rows[top : top + inside.height]):
        for column, item in enumerate(row):
            box = inside.inset(left=column * (width + GUTTER))
            if isinstance(item, Heading):
                canvas.line(box, y, _heading(canvas, item, width))
            elif item:
                canvas.line(box._replace(width=width), y, _entry(canvas, item))
    if top:
        canvas.put(inside.right - 8, inside.y - 1, " ↑ more ", canvas.theme.accent)
    if top + inside.height < len(rows):
        canvas.put(inside.right - 8, inside.bottom, " ↓ more ", canvas.theme.accent)


def _heading(canvas: Canvas, heading: Heading, width: int) -> Line:
    rule = (width + GUTTER) * heading.columns - GUTTER - len(heading.title) - 1
    return [(heading.title, canvas.theme.text.strong()), (" " + "─" * rule, canvas.theme.dim)]


def _entry(canvas: Canvas, entry: Entry) -> Line:
    theme = canvas.theme
    other = f" {entry.other_key} ".ljust(KEYS_WIDTH - canvas.measure(entry.key))
    return [(entry.key, theme.accent.strong()), (other, theme.dim), (entry.text, theme.text)]
