"""A whole figure: a title, one grid or several with their captions, and the legend."""

from collections.abc import Iterator, Sequence
from textwrap import wrap

import numpy as np

from rl_core.arrays import Ints
from rl_core.errors import InputError, printable
from rl_core.worlds.grid import ARROW_OF, START, Cell
from tui.figures import shapes
from tui.figures.box_figure import box_shapes
from tui.figures.figure_cells import Inside, Plan, arrange, extent_on_a_page, least_side, parts_of
from tui.figures.headings import Heading
from tui.figures.shapes import (
    BOLDER,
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
from tui.render.board import Board
from tui.render.canvas import Span
from tui.render.grid import overlays
from tui.render.grid.cell_colours import GLYPH_OF, Ground, fills_of, grounds_in
from tui.render.grid.geometry import GLYPH, Window, has_sides_only
from tui.render.grid.legend import mark_entries, scale_entry
from tui.render.grid.path_lines import DASHED, THIN, Leg, leg_of, ways_of
from tui.render.theme import Ink, Theme, paper_theme
from tui.render.words import Verbatim, said

# One grid of a figure, in the screen's layers: the ground, the lines, and what each cell says.

AXIS_SIZE, LANDMARK = 13, 14
MOST_LANDMARKS = 30
"""Among tiny cells, exits and starts are drawn enlarged, for up to this many of each kind."""


def grid_shapes(board: Board, plan: Plan, theme: Theme) -> Iterator[Shape]:
    if not board.world.has_map:
        yield from box_shapes(board, plan, theme)
        return
    window, detail = plan.as_on_screen(board)
    grounds = grounds_in(window)
    inks, fills = fills_of(board, window, grounds, theme)
    yield from _coordinates(board, plan, theme)
    if not plan.has_arrows:
        yield Pixels(plan.top_left, plan.side, [ink.bg for ink in inks], fills)
        (x, y), (height, width) = plan.top_left, np.multiply(fills.shape, plan.side).tolist()
        frame = rectangle((x + width / 2, y - height / 2), width, height)
        yield Polygon(frame, None, theme.dim.fg, 0.8)
        yield from _ways(board, plan, theme)
        yield from _landmarks(board, window, grounds, inks, plan, theme)
        return
    for cell in window.cells_where(grounds != Ground.CLIFF):
        place = window.place(cell)
        yield from _ground(board, cell, inks[fills[place]], plan, theme)
    yield from _cliffs(window, grounds, plan, theme)
    yield from _ways(board, plan, theme)
    on_route = {step.s for step in board.route.steps} if board.route else set()
    for cell in window.cells_where(window.states >= 0):
        place = window.place(cell)
        inside = Inside(board, cell, inks[fills[place]], plan, detail, theme)
        yield from inside.shapes(Ground(grounds[place]), inside.s in on_route)


def _ground(board: Board, cell: Cell, ink: Ink, plan: Plan, theme: Theme) -> Iterator[Shape]:
    """A cell with no colour has an outline, and in an exam's Q view a part for each action."""
    square, is_empty = rectangle(plan.at(cell), plan.inside, plan.inside), ink == theme.empty[0]
    yield Polygon(square, ink.bg, theme.dim.fg if is_empty else None, plan.side / 200)
    if is_empty and board.is_bare and board.view.by_action and plan.has_numbers:
        parts = parts_of(plan, cell, has_sides_only(board.world)).values()
        yield from (Polygon(part, None, theme.dim.fg, plan.side / 300) for part in parts)


def _cliffs(window: Window, grounds: Ints, plan: Plan, theme: Theme) -> Iterator[Shape]:
    size, ink = max(0.25 * plan.side, min(0.6 * plan.side, CAPTION_SIZE)), theme.hazard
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
            start, *rest = _corners_of(leg, board, plan)
            if not lines or lines[-1][-1] != start:
                lines.append([start])
            lines[-1] += rest
        yield from (Line(points, pen.on_dark, width, glyphs is DASHED) for points in lines)


def _corners_of(leg: Leg, board: Board, plan: Plan) -> list[Point]:
    (x, y), (x2, y2) = plan.at(leg.here, *plan.hub), plan.at(leg.there, *plan.hub)
    across, up = leg.there[0] - leg.here[0], leg.there[1] - leg.here[1]
    if leg.here == leg.there:  # a slip into a wall ends at the cell's edge
        edge = (step / 2 or hub for step, hub in zip(leg.heading, plan.hub, strict=True))
        return [(x, y), plan.at(leg.here, *edge)]
    if not plan.has_numbers:
        return [(x, y), (x2, y2)]
    s2 = board.model.state(leg.there)
    if across and s2 >= 0 and board.model.is_exit[s2]:  # it stops short of the exit's sign
        x2 = plan.at(leg.there, -0.39 * across)[0]
    # A slanting move turns between the columns, so that it crosses no number.
    gap = plan.at(leg.here)[0] + across * plan.side / 2
    return [(x, y), *[(gap, y), (gap, y2)] * bool(across and up), (x2, y2)]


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

SIZE, ROW, SWATCH, SAMPLE, SPACE = 13, 22, 6, 20, 16


def key_rows(
    board: Board, plan: Plan, theme: Theme, width: float, alone: bool
) -> list[list[list[Span]]]:
    """The legend's entries, in rows of this width."""
    if board.is_bare:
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
    """An entry is a sample and its meaning, swatches between two numbers, or words alone."""
    widths = [width_of(text, SIZE) for text, _ in entry]
    if len(entry) == 1:
        return [widths[0] + 4]
    if len(entry) == 2:
        return [max(widths[0] + SIZE, SAMPLE), widths[1] + 4]
    return [widths[0] + 4, *[SWATCH] * (len(entry) - 2), widths[-1] + 4]


def row_shapes(row: list[list[Span]], left: Point, theme: Theme) -> Iterator[Shape]:
    x, y = left
    for entry in row:
        for place, ((text, ink), width) in enumerate(zip(entry, _widths(entry), strict=True)):
            words = shapes.with_minus(printable(text).strip())
            if place == len(entry) - 1:
                yield Text((x + 4, y), words, SIZE, ink.fg, align="left")
            elif len(entry) == 2:
                yield from _sample((x + width / 2, y), (text, ink), theme)
            elif place == 0:
                yield Text((x, y), words, SIZE, ink.fg, align="left")
            else:
                yield Polygon(rectangle((x + width / 2, y), width, SIZE), ink.bg, ink.bg, 0.3)
            x += width
        x += SPACE


def _sample(at: Point, span: Span, theme: Theme) -> Iterator[Shape]:
    text, ink = span
    if text in ("━", THIN[2], DASHED[2]):
        ends = [(at[0] - SAMPLE / 2 + 2, at[1]), (at[0] + SAMPLE / 2 - 2, at[1])]
        yield Line(ends, ink.fg, 1.5 if text == THIN[2] else 3, text == DASHED[2])
    elif text == " ":
        yield Polygon(rectangle(at, SIZE, SIZE), ink.bg, theme.dim.fg, 0.5)
    else:
        yield from shapes.written(at, span, SIZE, theme.text.bg)


# The page.

MARGIN, LEAST_WIDTH = 18, 560
TITLE_SIZE, CAPTION_SIZE, FOOT_SIZE, LEADING = 20, 15, 11, 1.5
MOST_BOXES = 600


def page(
    boards: list[Board],
    captions: Sequence[str],
    heading: Heading,
    light: bool = True,
    focus: int = 0,
) -> Drawing:
    """The whole figure. Its legend is for the board at index `focus`."""
    theme, world = paper_theme(light), boards[0].world
    if not world.has_map and world.width > MOST_BOXES:
        raise InputError(f"a figure has room for {MOST_BOXES} states, not {world.width:,}")
    beside = width_of(str(world.height), AXIS_SIZE) + 14
    above, below = CAPTION_SIZE * LEADING * any(captions), 28 + 18 * any(world.wind)
    side, abreast = arrange(boards, (beside + MARGIN, above + below))
    columns, rows = extent_on_a_page(world)
    across, down = columns * side + beside + MARGIN, rows * side + above + below
    width = max(abreast * across + MARGIN, LEAST_WIDTH)
    room, y, shapes = width - 2 * MARGIN, -float(MARGIN), list[Shape]()

    def write(text: str, at: Point, size: float, room: float, ink: Ink) -> None:
        """Long text shrinks, so that every frame of an animation has its grid in one place."""
        size = min(size, room / max(_width(text, ink), 1))
        shapes.append(Text((at[0], at[1] - size / 2), text, size, ink.fg, ink.bold, "left"))

    bold, title = theme.text.strong(), heading.title
    lines = _wrapped(title, room / TITLE_SIZE, bold) if isinstance(title, Verbatim) else [title]
    for line in lines:
        write(line, (MARGIN, y), TITLE_SIZE, room, bold)
        y -= TITLE_SIZE * LEADING
    if heading.subtitle:
        write(heading.subtitle, (MARGIN, y), CAPTION_SIZE, room, theme.dim)
        y -= CAPTION_SIZE * 2
    for index, (board, caption) in enumerate(zip(boards, captions, strict=True)):
        row, column = divmod(index, abreast)
        x, top = (width - abreast * across + MARGIN) / 2 + beside + column * across, y - row * down
        write(caption, (x, top), CAPTION_SIZE, across if abreast > 1 else width - x, theme.text)
        shapes += grid_shapes(board, Plan(side, rows, (x, top - above)), theme)
    y -= len(boards) // abreast * down
    for entries in key_rows(boards[focus], Plan(side, rows), theme, room, not boards[1:]):
        shapes += row_shapes(entries, (MARGIN, y - ROW / 2), theme)
        y -= ROW
    for line in _wrapped(heading.footnote, room / FOOT_SIZE, theme.dim):
        write(line, (MARGIN, y - 4), FOOT_SIZE, room, theme.dim)
        y -= FOOT_SIZE * LEADING
    texts = [s._replace(text=said(s.text)) for s in shapes if isinstance(s, Text) and s.text]
    others = [shape for shape in shapes if not isinstance(shape, Text)]
    return Drawing(width, MARGIN / 2 - y, theme.text.bg, [*others, *texts])


def _width(text: str, ink: Ink) -> float:
    return width_of(text, BOLDER if ink.bold else 1)


def _wrapped(text: str, room: float, ink: Ink) -> list[str]:
    text = Verbatim(printable(said(text)))
    letters = int(room * len(text) / max(_width(text, ink), 1)) or 1
    return [Verbatim(line) for line in wrap(text, letters)]
