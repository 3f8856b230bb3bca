"""A whole figure: a title, one grid or several with their captions, and the legend."""

import re
from collections.abc import Iterator, Sequence
from textwrap import wrap

import numpy as np

from rl_core.arrays import Ints
from rl_core.errors import InputError, printable
from rl_core.worlds.grid import ARROW_OF, START, Cell
from tui.figures import shapes
from tui.figures.box_figure import box_shapes
from tui.figures.figure_cells import Inside, Plan, arrange, extent_on_a_page, least_side, parts_of
from tui.figures.shapes import (
    Drawing,
    Line,
    Pixels,
    Point,
    Polygon,
    Shape,
    Text,
    rectangle,
    width_of,
)
from tui.render.board import Board, share_one_scale
from tui.render.canvas import Span
from tui.render.grid import overlays
from tui.render.grid.cell_colours import GLYPH_OF, Ground, fills_of, grounds_in
from tui.render.grid.geometry import GLYPH, Window, has_sides_only
from tui.render.grid.legend import mark_entries, scale_entry
from tui.render.grid.path_lines import DASHED, THIN, leg_of, ways_of
from tui.render.theme import TRUECOLOR, Abilities, Ink, Theme, theme_for
from tui.render.words import Verbatim, said

# One grid of a figure, in the screen's layers: the ground, the lines, and what each cell says.

AXIS_SIZE, LANDMARK = 14, 14
MOST_LANDMARKS = 30
"""Among tiny cells, exits and starts are drawn enlarged, for up to this many of each kind."""


def is_bare(board: Board) -> bool:
    """Whether it is a map with nothing on it, to be filled in by hand."""
    return not board.known.any() and board.blank != "·"


def grid_shapes(board: Board, plan: Plan, theme: Theme) -> Iterator[Shape]:
    if not board.world.has_map:
        yield from box_shapes(board, plan, theme, is_bare(board))
        return
    window, detail = plan.as_on_screen(board)
    grounds = grounds_in(window)
    inks, fills = fills_of(board, window, grounds, theme)
    if is_bare(board):  # paper to write on, and walls that a photocopy keeps
        inks[Ground.FLOOR], inks[Ground.WALL] = theme.text, Ink(bg=theme.dim.fg)
    yield from _coordinates(board, plan, theme)
    if not plan.has_arrows:
        yield Pixels(plan.top_left, plan.side, [ink.bg for ink in inks], fills)
        if is_bare(board):
            (x, y), (height, width) = plan.top_left, np.multiply(fills.shape, plan.side).tolist()
            frame = rectangle((x + width / 2, y - height / 2), width, height)
            yield Polygon(frame, None, theme.dim.fg, 1)
        yield from _ways(board, plan, theme)
        yield from _landmarks(board, window, grounds, inks, plan, theme)
        return
    for cell in window.cells_where(grounds != Ground.CLIFF):
        place = window.place(cell)
        yield from _ground(board, cell, Ground(grounds[place]), inks[fills[place]], plan, theme)
    yield from _cliffs(window, grounds, plan, theme)
    yield from _ways(board, plan, theme)
    on_route = {step.s for step in board.route.steps} if board.route else set()
    for cell in window.cells_where(window.states >= 0):
        place = window.place(cell)
        inside = Inside(board, cell, inks[fills[place]], plan, detail, theme)
        yield from inside.shapes(Ground(grounds[place]), inside.s in on_route)


def _ground(
    board: Board, cell: Cell, ground: Ground, ink: Ink, plan: Plan, theme: Theme
) -> Iterator[Shape]:
    square, thin = rectangle(plan.at(cell), plan.inside, plan.inside), min(plan.side / 30, 1.2)
    yield Polygon(square, ink.bg)
    if ground == Ground.FLOOR and is_bare(board):
        is_split = board.view.by_action and plan.has_numbers
        parts = parts_of(plan, cell, has_sides_only(board.world)).values() if is_split else ()
        yield from (Polygon(part, None, theme.empty[0].bg, thin) for part in parts)
        yield Polygon(square, None, theme.dim.fg, thin)
    if ground == Ground.WALL and plan.has_numbers and not is_bare(board):
        for slide in np.linspace(-0.8, 0.8, 9).tolist():
            low, high = max(slide, 0) - 0.5, min(slide, 0) + 0.5
            ends = plan.at(cell, low, low - slide), plan.at(cell, high, high - slide)
            yield Line(ends, theme.empty[0].bg, thin)


def _cliffs(window: Window, grounds: Ints, plan: Plan, theme: Theme) -> Iterator[Shape]:
    size, ink = plan.side * (0.24 if plan.has_numbers else 0.6), theme.hazard.strong()
    for band, forms in overlays.cliff_bands(window, grounds):
        (left, y), (right, _) = plan.at(band[0]), plan.at(band[-1])
        centre, width = ((left + right) / 2, y), right - left + plan.inside
        yield Polygon(rectangle(centre, width, plan.inside), ink.bg)
        label = next(form for form in forms if width_of(form, size) <= width)
        yield from shapes.written(centre, (label.strip(), ink), size, ink.bg)


def _ways(board: Board, plan: Plan, theme: Theme) -> Iterator[Shape]:
    for steps, glyphs, pen in ways_of(board, theme):
        width = plan.line_width * (0.5 if glyphs is THIN else 1)
        lines: list[list[Point]] = []
        for leg in filter(None, (leg_of(board, step) for step in dict.fromkeys(steps))):
            reach = 0.5 * (leg.here == leg.there)
            end = plan.at(leg.there, leg.heading[0] * reach, leg.heading[1] * reach)
            if not lines or lines[-1][-1] != plan.at(leg.here):
                lines.append([plan.at(leg.here)])
            lines[-1].append(end)
        strokes = [shapes.stroke(points, pen, width, glyphs is DASHED) for points in lines]
        for layer in zip(*strokes, strict=True):  # so that no dark edge cuts a line at a crossing
            yield from layer


def _landmarks(
    board: Board, window: Window, grounds: Ints, inks: list[Ink], plan: Plan, theme: Theme
) -> Iterator[Shape]:
    model = board.model
    kinds = [
        (window.cells_where(grounds == ground), GLYPH_OF[ground], inks[ground])
        for ground in (Ground.HAZARD, Ground.PRIZE, Ground.GOAL)
    ]
    if START in board.world.marks:
        kinds.append(([model.cell(s) for s in model.starts], START, theme.text.strong()))
    if board.agent is not None:
        kinds.append(([model.cell(board.agent)], "@", theme.agent))
    for cells, glyph, ink in kinds:
        for cell in cells if len(cells) <= MOST_LANDMARKS else ():
            yield Polygon(rectangle(plan.at(cell), LANDMARK, LANDMARK), ink.bg, theme.text.fg, 0.8)
            yield from shapes.written(plan.at(cell), (glyph, ink), 0.8 * LANDMARK, ink.bg)


def _coordinates(board: Board, plan: Plan, theme: Theme) -> Iterator[Shape]:
    world, (left, top) = board.world, plan.top_left
    bottom, longest = top - world.height * plan.side, str(max(world.width, world.height))
    needed = width_of(longest, AXIS_SIZE) + 6
    every = next(n for n in (1, 5, 10, 50) if n * plan.side >= needed)
    for y in range(every, world.height + 1, every):
        yield Text((left - 8, plan.at((1, y))[1]), str(y), AXIS_SIZE, theme.dim.fg, align="right")
    for x in range(every, world.width + 1, every):
        yield Text((plan.at((x, 1))[0], bottom - 14), str(x), AXIS_SIZE, theme.dim.fg)
    for x, wind in enumerate(world.wind, 1):
        if wind and plan.has_arrows:
            text = ARROW_OF["up" if wind > 0 else "down"] + str(abs(wind))
            size = min(AXIS_SIZE, plan.side / 2)
            yield Text((plan.at((x, 1))[0], bottom - 32), text, size, theme.accent.fg)


# The screen's legend, under a figure.

SIZE, ROW, SWATCH, SAMPLE, SPACE = 14, 24, 8, 20, 16


def key_rows(
    board: Board, plan: Plan, theme: Theme, width: float, alone: bool
) -> list[list[list[Span]]]:
    """The legend's entries, in rows of this width."""
    if is_bare(board):
        return []
    window, detail = plan.as_on_screen(board)
    window.size = window.size if plan.has_arrows else GLYPH  # a figure has lines among dots too
    entries = [scale_entry(theme, board, 80), *mark_entries(theme, board, window, detail, alone)]
    if board.chances is not None:  # the chances take the place of the true value
        entries = [entry for entry in entries if entry[0][0] != "( )"]
    if not plan.has_arrows:
        entries = [entry for entry in entries if entry[0][0] not in ("▷", "▸", "→", "↑", "A'")]
    if not plan.has_numbers and least_side(board):
        entries.append([("", theme.dim), ("too many cells for numbers", theme.dim)])
    rows: list[list[list[Span]]] = [[]]
    for entry in entries:
        if rows[-1] and sum(sum(_widths(each)) + SPACE for each in (*rows[-1], entry)) > width:
            rows.append([])
        rows[-1].append(entry)
    return rows


def _widths(entry: list[Span]) -> list[float]:
    """An entry is a sample and its meaning, or else swatches between two numbers."""
    widths = [width_of(text, SIZE) * 0.9 for text, _ in entry]
    if len(entry) == 2:
        return [max(widths[0] + SIZE, SAMPLE), widths[1] + 4]
    return [widths[0] + 4, *[SWATCH] * (len(entry) - 2), widths[-1] + 4]


def row_shapes(row: list[list[Span]], centre: Point, theme: Theme) -> Iterator[Shape]:
    x, y = centre
    x -= (sum(sum(_widths(entry)) + SPACE for entry in row) - SPACE) / 2
    for entry in row:
        for place, ((text, ink), width) in enumerate(zip(entry, _widths(entry), strict=True)):
            words = shapes.with_minus(printable(text).strip())
            if place == len(entry) - 1:
                yield Text((x + 4, y), words, SIZE, ink.fg, align="left")
            elif len(entry) == 2:
                yield from _sample((x + width / 2, y), (text, ink), theme)
            elif place == 0:
                yield Text((x + width - 4, y), words, SIZE, ink.fg, align="right")
            else:
                yield Polygon(rectangle((x + width / 2, y), width, SIZE), ink.bg, ink.bg, 0.3)
            x += width
        x += SPACE


def _sample(at: Point, span: Span, theme: Theme) -> Iterator[Shape]:
    pens = (theme.route, theme.path, theme.slip)
    if span[0] in ("━", THIN[2], DASHED[2]):
        pen = next(pen for pen in pens if pen.over(theme.text) == span[1])
        ends = [(at[0] - SAMPLE / 2 + 2, at[1]), (at[0] + SAMPLE / 2 - 2, at[1])]
        yield from shapes.stroke(ends, pen, 1.75 if span[0] == THIN[2] else 3, span[0] == DASHED[2])
    else:
        yield from shapes.written(at, span, SIZE, theme.text.bg)


# The page.

MARGIN, LEAST_WIDTH = 14, 620
TITLE_SIZE, CAPTION_SIZE, LEADING = 16, 15, 1.5
LONGEST_TITLE, MOST_BOXES = 400, 600


def check_title(title: str | None) -> None:
    if title and len(title) > LONGEST_TITLE:
        raise InputError(f"the title has {len(title):,} characters, and {LONGEST_TITLE} fit")


def page(
    boards: list[Board], captions: Sequence[str], title: str, light: bool = True, focus: int = 0
) -> Drawing:
    """The whole figure. Its legend is for the board at index `focus`."""
    theme, world = theme_for(Abilities(TRUECOLOR), light), boards[0].world
    if not world.has_map and world.width > MOST_BOXES:
        raise InputError(f"a figure has room for {MOST_BOXES} states, not {world.width:,}")
    if boards[1:]:
        share_one_scale(boards)
    beside = width_of(str(world.height), AXIS_SIZE) + 14
    above, below = CAPTION_SIZE * LEADING * any(captions), 28 + 18 * any(world.wind)
    side, abreast = arrange(boards, (beside + MARGIN, above + below))
    columns, rows = extent_on_a_page(world)
    across, down = columns * side + beside + MARGIN, rows * side + above + below
    width = max(abreast * across + beside + MARGIN, LEAST_WIDTH)
    room, y = width - 2 * MARGIN, -float(MARGIN)

    shapes: list[Shape] = []
    for line in map(Verbatim, _wrapped(said(title), room)):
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
        at = (x + columns * side / 2, top - CAPTION_SIZE / 2)
        shapes.append(Text(at, text, min(CAPTION_SIZE, fits), ink.fg, ink.bold))
        shapes += grid_shapes(board, Plan(side, rows, (x, top - above)), theme)
    y -= len(boards) // abreast * down
    for entries in key_rows(boards[focus], Plan(side, rows), theme, room, not boards[1:]):
        shapes += row_shapes(entries, (width / 2, y - ROW / 2), theme)
        y -= ROW
    texts = [s._replace(text=said(s.text)) for s in shapes if isinstance(s, Text) and s.text]
    others = [shape for shape in shapes if not isinstance(shape, Text)]
    return Drawing(width, MARGIN / 2 - y, theme.text.bg, [*others, *texts])


def _title_width(text: str) -> float:
    """A capital is about a third wider than other letters."""
    capitals = "".join(filter(str.isupper, text))
    return width_of(text, TITLE_SIZE) + width_of(capitals, TITLE_SIZE) / 3


def _wrapped(title: str, room: float) -> list[str]:
    """Wrap a title, after commas where possible, so that a setting stays with its value."""
    title, lines = printable(title), [""]
    for part in re.split(r"(?<=,) ", title):
        if _title_width(longer := f"{lines[-1]} {part}".strip()) <= room:
            lines[-1] = longer
        else:
            lines += wrap(part, int(room * len(part) / max(_title_width(part), 1)) or 1)
    return [line for line in lines if line]
