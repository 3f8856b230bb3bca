"""A canvas as an SVG picture that needs nothing from the network.

Converters drop spaces, and fonts differ in width. So no space is written, and each word and each
sign is placed at its own column.
"""

from collections.abc import Iterator
from html import escape
from itertools import groupby

from tui.render.canvas import Canvas
from tui.render.theme import Colour, Ink, hex_of

CELL_WIDTH, CELL_HEIGHT, BASELINE, FONT_SIZE = 12, 24, 19, 20
FONTS = "'DejaVu Sans Mono', Menlo, Consolas, monospace"
HALF_BLOCK, UPPER_HALF_BLOCK = "▄", "▀"


def to_svg(canvas: Canvas) -> str:
    """The canvas's theme must name every colour, as those with 256 do."""
    rows = range(canvas.height)
    return "\n".join([
        '<svg xmlns="http://www.w3.org/2000/svg" shape-rendering="crispEdges" '
        f'viewBox="0 0 {canvas.width * CELL_WIDTH} {canvas.height * CELL_HEIGHT}" '
        f'font-family="{FONTS}" font-size="{FONT_SIZE}">',
        *(shape for y in rows for shape in _backgrounds(canvas, y)),
        *(shape for y in rows for shape in _foregrounds(canvas, y)),
        "</svg>\n",
    ])  # fmt: skip


def _backgrounds(canvas: Canvas, y: int) -> Iterator[str]:
    x = 0
    for colour, run in groupby(ink.fg if ink.reverse else ink.bg for ink in canvas.inks[y]):
        cells = len(list(run))
        yield _rectangle(x, y, cells, 1, colour)
        x += cells


def _foregrounds(canvas: Canvas, y: int) -> Iterator[str]:
    for x, text, ink in _words(canvas, y):
        colour = ink.bg if ink.reverse else ink.fg
        if text in (HALF_BLOCK, UPPER_HALF_BLOCK):  # a font's half block leaves a seam
            yield _rectangle(x, y + 0.5 * (text == HALF_BLOCK), 1, 0.5, colour)
        else:
            place = f'x="{x * CELL_WIDTH}" y="{y * CELL_HEIGHT + BASELINE}"'
            weight = ' font-weight="bold"' if ink.bold else ""
            yield f'<text {place} fill="#{hex_of(colour)}"{weight}>{escape(text)}</text>'


def _words(canvas: Canvas, y: int) -> Iterator[tuple[int, str, Ink]]:
    """Each word with its column. A non-ASCII sign stands alone, as its font may differ."""
    characters, inks = canvas.characters[y], canvas.inks[y]

    def kind(x: int) -> tuple[Ink, int | None]:
        joins_a_word = "!" <= characters[x] <= "~"
        return inks[x], None if joins_a_word else x

    for (ink, _), run in groupby(range(canvas.width), kind):
        columns = list(run)
        if text := "".join(characters[x] for x in columns).strip():
            yield columns[0], text, ink


def _rectangle(x: int, y: float, width: int, height: float, colour: Colour) -> str:
    return (
        f'<rect x="{x * CELL_WIDTH}" y="{y * CELL_HEIGHT:g}" width="{width * CELL_WIDTH}" '
        f'height="{height * CELL_HEIGHT:g}" fill="#{hex_of(colour)}"/>'
    )
