"""A whole figure: a title, one grid or several with their captions, and the legend."""

import re
from collections.abc import Sequence
from textwrap import wrap

from rl_core.errors import InputError, printable
from tui.draw.abilities import TRUECOLOR, Abilities
from tui.draw.grid.board import Board, share_one_scale
from tui.draw.theme import theme_for
from tui.export.grid import key
from tui.export.grid.plan import Plan, arrange
from tui.export.grid.whole import AXIS_SIZE, grid_shapes
from tui.export.shapes import Drawing, Shape, Text, width_of

MARGIN, LEAST_WIDTH = 14, 620
TITLE_SIZE, CAPTION_SIZE, LEADING = 16, 15, 1.5
LONGEST_TITLE = 400


def check_title(title: str | None) -> None:
    if title and len(title) > LONGEST_TITLE:
        raise InputError(f"the title has {len(title):,} characters, and {LONGEST_TITLE} fit")


def page(
    boards: list[Board], captions: Sequence[str], title: str, light: bool = True, focus: int = 0
) -> Drawing:
    """The legend is of the board in focus."""
    theme, world = theme_for(Abilities(TRUECOLOR), light), boards[0].world
    if boards[1:]:
        share_one_scale(boards)
    beside = width_of(str(world.height), AXIS_SIZE) + 14
    above, below = CAPTION_SIZE * LEADING * any(captions), 28 + 18 * any(world.wind)
    side, abreast = arrange(boards, (beside + MARGIN, above + below))
    across, down = world.width * side + beside + MARGIN, world.height * side + above + below
    width = max(abreast * across + beside + MARGIN, LEAST_WIDTH)
    room, y = width - 2 * MARGIN, -float(MARGIN)

    shapes: list[Shape] = []
    for line in _wrapped(title, room):
        shapes.append(Text((width / 2, y - TITLE_SIZE / 2), line, TITLE_SIZE, theme.text.fg, True))
        y -= TITLE_SIZE * LEADING
    left = (width - abreast * across + beside + MARGIN) / 2
    for index, (board, caption) in enumerate(zip(boards, captions, strict=True)):
        row, column = divmod(index, abreast)
        x, top = left + column * across, y - row * down
        ink = theme.series[index].strong() if boards[1:] else theme.text
        # A long caption shrinks, so that every frame of an animation has its grid in one place.
        text = printable(caption)
        fits = (across if abreast > 1 else room) / max(width_of(text, 1), 1)
        at = (x + world.width * side / 2, top - CAPTION_SIZE / 2)
        shapes.append(Text(at, text, min(CAPTION_SIZE, fits), ink.fg, ink.bold))
        shapes += grid_shapes(board, Plan(side, world.height, (x, top - above)), theme)
    y -= len(boards) // abreast * down
    for entries in key.key_rows(
        boards[focus], Plan(side, world.height), theme, room, not boards[1:]
    ):
        shapes += key.row_shapes(entries, (width / 2, y - key.ROW / 2), theme)
        y -= key.ROW
    texts = [shape for shape in shapes if isinstance(shape, Text) and shape.text]
    others = [shape for shape in shapes if not isinstance(shape, Text)]
    return Drawing(width, MARGIN / 2 - y, theme.text.bg, [*others, *texts])


def _title_width(text: str) -> float:
    """A capital is about a third wider than other letters."""
    capitals = "".join(filter(str.isupper, text))
    return width_of(text, TITLE_SIZE) + width_of(capitals, TITLE_SIZE) / 3


def _wrapped(title: str, room: float) -> list[str]:
    """After a comma where it can be, so that a setting stays with its value."""
    title, lines = printable(title), [""]
    for part in re.split(r"(?<=,) ", title):
        if _title_width(longer := f"{lines[-1]} {part}".strip()) <= room:
            lines[-1] = longer
        else:
            lines += wrap(part, int(room * len(part) / max(_title_width(part), 1)) or 1)
    return [line for line in lines if line]
