"""A world without a map in a figure: the screen's named boxes, as shapes."""

from collections.abc import Iterator

from rl_core.worlds.grid import START
from tui.figures.figure_cells import Plan
from tui.figures.shapes import Polygon, Shape, Text, rectangle, width_of, with_minus
from tui.render.canvas import Span
from tui.render.grid.cell_contents import WRONG, Contents
from tui.render.theme import Ink

BAND, LETTERS = 0.2, 12
"""The name's share of a box's height, and the characters across a box."""


def box_shapes(contents: Contents, place: tuple[int, int], plan: Plan) -> Iterator[Shape]:
    board, s, theme, ink = contents.board, contents.s, contents.theme, contents.ink
    side, band = plan.inside, theme.name_band

    def strip(y: float, height: float, own: Ink) -> Polygon:
        return Polygon(rectangle(plan.at(place, 0, y), side, height * side), own.bg)

    def words(span: Span, x: float, y: float, size: float, room: float, align: str) -> Text:
        size = side * min(size, room / max(width_of(span[0], 1), 1))
        return Text(plan.at(place, x, y), span[0], size, span[1].fg, span[1].bold, align)

    top = (1 - BAND) / 2
    yield from (strip(0, 1, ink), strip(top, BAND, band))
    yield words((board.model.name(s), band), 0, top, 0.125, 0.76, "center")
    if board.world[board.model.cell(s)] == START:
        yield words((START, band._replace(bold=False)), 0.47, top, 0.1, 1, "right")
    if s == board.agent:
        yield words(("@", band), -0.47, top, 0.1, 1, "left")
    is_split = contents.is_split
    rows = contents.rows_under_name(LETTERS + 8 * bool(is_split), 9)
    if board.is_bare and board.view.by_action and not board.model.is_exit[s]:
        is_split, rows = True, [(f"{action} ", ink) for action in board.model.actions_in(s)]
    height = (1 - BAND) / (len(rows) if is_split else 4)
    for number, (text, own) in enumerate(rows):
        y, size = ((len(rows) - 1) / 2 - number) * height - BAND / 2, min(0.8 * height, 0.13)
        text = text.replace(WRONG, "×")  # which every font has
        if own.bg != ink.bg:
            yield strip(y, height, own)
        if is_split:
            name, _, value = text.rpartition(" ")
            yield words((name.lstrip("• ").rstrip(), own), -0.46, y, size, 0.5, "left")
            yield words((with_minus(value), own), 0.46, y, size, 0.36, "right")
        else:
            shown = text if number == 1 else with_minus(text)  # a name keeps its hyphens
            yield words((shown.strip(), own), 0, y, size, 0.94, "center")
    yield Polygon(rectangle(plan.at(place), side, side), None, theme.dim.fg, 0.8)
