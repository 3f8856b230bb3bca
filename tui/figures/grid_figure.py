"""A whole figure: a title, one grid or several with their captions, and the legend."""

from collections.abc import Iterator, Sequence
from textwrap import wrap

import numpy as np

from rl_core.errors import InputError, printable
from rl_core.worlds.grid import ARROW_OF, START, Cell
from tui.figures import shapes
from tui.figures.box_figure import box_shapes
from tui.figures.figure_cells import (
    Inside,
    Plan,
    all_cells,
    arrange,
    extent_on_a_page,
    least_side,
    parts_of,
)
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
from tui.render.grid.cell_contents import contents_in
from tui.render.grid.geometry import has_sides_only
from tui.render.grid.legend import Entry, mark_entries, scale_entry
from tui.render.grid.path_lines import DASHED, THIN, Leg, leg_of, ways_of
from tui.render.grid.window import GLYPH_OF, SIGNED_EXITS, Ground, Window
from tui.render.theme import Ink, Theme, paper_theme
from tui.render.words import Verbatim, said

# One grid of a figure, in the screen's layers: the ground, the lines, and what each cell says.

AXIS_SIZE, LANDMARK = 13, 14
MOST_LANDMARKS = 30
"""Among tiny cells, exits and starts are drawn enlarged, for up to this many of each kind."""


def grid_shapes(board: Board, plan: Plan, theme: Theme) -> Iterator[Shape]:
    window = all_cells(board.world)
    inks, indices = fills = window.fills(board, theme)
    cells = contents_in(window, fills, board, theme, plan.detail_for(board))
    if not board.world.has_map:
        for cell, contents in cells:
            row, column = window.place(cell)
            yield from box_shapes(contents, (column + 1, plan.rows - row), plan)
        return
    yield from _coordinates(board, plan, theme)
    if not plan.has_arrows:
        yield Pixels(plan.top_left, plan.side, [ink.bg for ink in inks], indices)
        (x, y), (height, width) = plan.top_left, np.multiply(indices.shape, plan.side).tolist()
        frame = rectangle((x + width / 2, y - height / 2), width, height)
        yield Polygon(frame, None, theme.dim.fg, 0.8)
        yield from _ways(board, plan, theme)
        yield from _landmarks(board, window, inks, plan, theme)
        return
    for cell in window.cells_where(window.grounds != Ground.CLIFF):
        yield from _ground(board, cell, inks[indices[window.place(cell)]], plan, theme)
    yield from _cliffs(window, plan, theme)
    yield from _ways(board, plan, theme)
    on_route = {step.s for step in board.route.steps} if board.route else set()
    for cell, contents in cells:
        yield from Inside(contents, cell, plan, contents.s in on_route).shapes()


def _ground(board: Board, cell: Cell, ink: Ink, plan: Plan, theme: Theme) -> Iterator[Shape]:
    """A cell with no colour has an outline, and in an exam's Q view a part for each action."""
    square, is_empty = rectangle(plan.at(cell), plan.inside, plan.inside), ink == theme.empty[0]
    yield Polygon(square, ink.bg, theme.dim.fg if is_empty else None, plan.side / 200)
    if is_empty and board.is_bare and board.view.by_action and plan.has_numbers:
        parts = parts_of(plan, cell, has_sides_only(board.world)).values()
        yield from (Polygon(part, None, theme.dim.fg, plan.side / 300) for part in parts)


def _cliffs(window: Window, plan: Plan, theme: Theme) -> Iterator[Shape]:
    size, ink = max(0.25 * plan.side, min(0.6 * plan.side, CAPTION_SIZE)), theme.hazard
    for first, last, forms in window.cliff_bands():
        (left, y), (right, _) = plan.at(first), plan.at(last)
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
    board: Board, window: Window, inks: list[Ink], plan: Plan, theme: Theme
) -> Iterator[Shape]:
    model = board.model
    kinds = [
        (window.cells_where(window.grounds == ground), GLYPH_OF[ground], inks[ground])
        for ground in SIGNED_EXITS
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


def _legend(board: Board, plan: Plan, theme: Theme, alone: bool) -> list[Entry]:
    if board.is_bare:
        return []
    # Chances take the place of the true value.
    detail = plan.detail_for(board)._replace(notes=plan.has_notes and board.chances is None)
    marks = mark_entries(theme, board, all_cells(board.world), detail, alone)
    too_small = () if plan.has_arrows else ("▷", "▸", "→", "↑", "A'")
    entries = [
        scale_entry(theme, board, 80),
        *(e for e in marks if e.sample[0][0] not in too_small),
    ]
    if not plan.has_numbers and least_side(board):
        entries.append(Entry("too many cells for numbers", [], ""))
    return entries


def _widths(entry: Entry) -> tuple[float, float, float]:
    """Those of its three parts."""
    before, after = (width_of(words, SIZE) for words in (entry.before, f" {entry.after}".rstrip()))
    if len(entry.sample) == 1:
        return 0, max(width_of(entry.sample[0][0], SIZE) + SIZE, SAMPLE), after + 4
    return before + 4, SWATCH * len(entry.sample), after + 4


def _entry_shapes(entry: Entry, left: Point, theme: Theme) -> Iterator[Shape]:
    (x, y), (before, middle, _) = left, _widths(entry)
    for at, words in ((x, entry.before), (x + before + middle + 4, entry.after)):
        yield Text(
            (at, y), shapes.with_minus(printable(words).strip()), SIZE, theme.dim.fg, align="left"
        )
    if len(entry.sample) == 1:
        yield from _sample((x + middle / 2, y), entry.sample[0], theme)
        return
    for place, (_, ink) in enumerate(entry.sample):
        swatch = rectangle((x + before + SWATCH * (place + 0.5), y), SWATCH, SIZE)
        yield Polygon(swatch, ink.bg, ink.bg, 0.3)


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
    x = width
    for entry in _legend(boards[focus], Plan(side, rows), theme, alone=not boards[1:]):
        needed = sum(_widths(entry)) + SPACE
        if x + needed > MARGIN + room:
            x, y = MARGIN, y - ROW
        shapes += _entry_shapes(entry, (x, y + ROW / 2), theme)
        x += needed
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
