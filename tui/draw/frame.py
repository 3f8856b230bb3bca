"""The box that a popup stands in."""

from tui.draw.canvas import Box, Canvas


def draw_frame(canvas: Canvas, room: Box, title: str, width: int, height: int) -> Box:
    """A cleared box in the middle of the room. Gives its inside."""
    theme = canvas.theme
    width, height = min(width + 4, room.width), min(height + 2, room.height)
    box = Box(
        room.x + (room.width - width) // 2, room.y + (room.height - height) // 2, width, height
    )
    for y in range(box.y, box.bottom):
        ends = "┌─┐" if y == box.y else "└─┘" if y == box.bottom - 1 else "│ │"
        canvas.put(box.x, y, ends[0] + ends[1] * (width - 2) + ends[2], theme.accent)
    canvas.put(box.x + 1, box.y, f" {title} ", theme.text.strong(), width - 2)
    return box.inset(2, 1, 2, 1)
