"""A line that is being typed, with its caret."""

from tui.draw.canvas import Span
from tui.draw.theme import Ink
from tui.state.text_line import TextLine


def line_spans(line: TextLine, room: int, ink: Ink, caret_ink: Ink) -> list[Span]:
    """A line that is too long scrolls, to keep the caret in sight. Arrows mark its cut ends."""
    after = line.after[: max(room - len(line.before), room // 3, 1)]
    before = line.before[max(len(line.before) + max(len(after), 1) - room, 0) :]
    if before and before != line.before:
        before = "←" + before[1:]
    if after[1:] and after != line.after:
        after = after[:-1] + "→"
    return [(before, ink), (after[0], caret_ink) if after else ("_", ink), (after[1:], ink)]
