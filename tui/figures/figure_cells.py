"""The cells of a figure: how large they are, where they lie, and what stands in each."""

from collections.abc import Iterator
from math import ceil, sqrt
from typing import NamedTuple

import numpy as np

from rl_core.worlds.grid import START, STEP_OF, Cell
from rl_core.worlds.world import World
from tui.figures import shapes
from tui.figures.shapes import LETTER_WIDTH, Point, Polygon, Shape, rectangle
from tui.render.board import Board
from tui.render.canvas import Box, Span
from tui.render.grid.cell_contents import Contents, tag_ink, tag_text
from tui.render.grid.geometry import GLYPH, Detail, has_sides_only
from tui.render.grid.window import GLYPH_OF, Ground, Window
from tui.render.number_text import fitted
from tui.render.theme import PLAIN, Ink

# How large a figure's cells are, what they have room for, and where each one lies.

SLIDE, SHEET = (860, 420), (860, 720)
"""The room for grids. Those too large for arrows on a slide get a taller page."""
LARGEST_CELL, FOR_NOTES, FOR_NUMBERS, FOR_ARROWS, SMALLEST_CELL = 130, 80, 40, 10, 1.5
FOR_WEDGES, FOR_NINTHS = 64, 96
"""The sides of cells, in points."""
ARROW_ROW = 0.25
"""How far an arrow stands above the middle of a cell that has a number."""
MOST_NUMBERS = 2500
"""The page grows to keep a view's numbers, as the screen would scroll, for up to this many."""


class Plan(NamedTuple):
    side: float
    """A cell's side in points, including the gap between cells."""
    rows: int
    top_left: Point = (0, 0)

    @property
    def inside(self) -> float:
        return self.side * 0.95

    @property
    def line_width(self) -> float:
        return min(max(self.side / (24 if self.has_numbers else 8), 1.6), 3.5)

    @property
    def hub(self) -> Point:
        """The point within a cell through which paths pass. It is clear of any numbers."""
        return (0.39, ARROW_ROW) if self.has_numbers else (0, 0)

    @property
    def has_numbers(self) -> bool:
        return self.side >= FOR_NUMBERS

    @property
    def has_notes(self) -> bool:
        return self.side >= FOR_NOTES

    @property
    def has_arrows(self) -> bool:
        return self.side >= FOR_ARROWS

    def at(self, cell: Cell, dx: float = 0, dy: float = 0) -> Point:
        """A cell's centre, offset by `dx` and `dy` as fractions of the cell's inside."""
        x, y = self.top_left
        return (
            x + (cell[0] - 0.5) * self.side + dx * self.inside,
            y - (self.rows - cell[1] + 0.5) * self.side + dy * self.inside,
        )

    def detail_for(self, board: Board) -> Detail:
        digits = min(board.digits, 3 if self.has_notes else 1 if board.has_large_numbers else 2)
        return Detail(self.has_numbers, digits, self.has_notes, compass=True)


def all_cells(world: World) -> Window:
    """A window that is large enough for the whole page."""
    columns, rows = extent_on_a_page(world)
    return Window(world, GLYPH, Box(0, 0, GLYPH.width * columns, rows), (1, 1))


def extent_on_a_page(world: World) -> tuple[int, int]:
    """Columns and rows. Without a map, the states are wrapped to about the shape of a slide."""
    if world.has_map:
        return world.width, world.height
    columns = min(max(ceil(sqrt(1.25 * world.width)), 6), world.width)
    return columns, -(-world.width // columns)


def least_side(board: Board) -> float:
    """The smallest side that keeps a cell's numbers, or 0 if the view can do without them."""
    if board.sides is not None:
        return FOR_WEDGES if has_sides_only(board.world) else FOR_NINTHS
    return FOR_NUMBERS if board.view.keeps_numbers or board.view.scale != "utility" else 0


def arrange(boards: list[Board], between: Point) -> tuple[float, int]:
    """The side of a cell, and how many grids stand abreast."""
    world, count = boards[0].world, len(boards)
    columns, rows = extent_on_a_page(world)

    def fitted_to(room: tuple[int, int], abreast: int) -> tuple[float, int]:
        down = count // abreast
        width = (room[0] - (abreast - 1) * between[0]) / abreast
        height = (room[1] - (down - 1) * between[1]) / down
        return min(width / columns, height / rows, LARGEST_CELL), abreast

    for room in (SLIDE, SHEET):
        side, abreast = max(fitted_to(room, n) for n in range(1, count + 1) if count % n == 0)
        if side >= FOR_ARROWS:
            break
    if not world.has_map:  # the page grows, as a box is nothing without its name
        return max(side, FOR_NOTES), abreast
    has_sides = any(board.sides is not None for board in boards)
    if (
        world.width * world.height * count * (world.model.n_actions if has_sides else 1)
        <= MOST_NUMBERS
    ):
        side = max(side, *map(least_side, boards))
    return max(side, SMALLEST_CELL), abreast


# What stands in one cell of a figure: its numbers, arrows and signs.

WIDEST_ROW = 0.64
"""The widest text, as a share of the cell, that keeps clear of the paths."""


class Inside:
    """Draws the inside of one cell. Places and sizes are fractions of it, from its centre."""

    def __init__(self, contents: Contents, cell: Cell, plan: Plan, is_crossed: bool) -> None:
        """`is_crossed` says that the route runs through the cell."""
        self.contents, self.cell, self.plan, self.is_crossed = contents, cell, plan, is_crossed
        self.board, self.theme = contents.board, contents.theme
        self.s, self.ink = contents.s, contents.ink

    def shapes(self) -> Iterator[Shape]:
        if not self.plan.has_numbers:
            yield from self._small()
            return
        if self.contents.ground != Ground.FLOOR:
            yield from self._exit()
        elif self.contents.is_split:
            yield from self._action_values()
        else:
            yield from self._floor()
        yield from self._corners()

    def _square(self, at: Point, size: float, ink: Ink) -> Polygon:
        return Polygon(rectangle(self._at(*at), *[size * self.plan.inside] * 2), ink.bg)

    def _at(self, dx: float = 0, dy: float = 0) -> Point:
        return self.plan.at(self.cell, dx, dy)

    def _write(
        self, span: Span, at: Point, size: float, under: Ink | None = None, room: float = WIDEST_ROW
    ) -> Iterator[Shape]:
        size = min(size, room / LETTER_WIDTH / max(len(span[0]), 1)) * self.plan.inside
        return shapes.written(self._at(*at), span, size, (under or self.ink).bg)

    def _small(self) -> Iterator[Shape]:
        board, world, ink = self.board, self.board.world, self.contents.mark or self.ink
        if self.s == board.agent:
            yield from self._write(("@", board.agent_ink(self.theme)), (0, 0), 0.7)
        elif self.contents.ground != Ground.FLOOR:
            yield from self._write((GLYPH_OF[self.contents.ground], ink), (0, 0), 0.7)
        elif world[self.cell] == START or world.special(self.cell):
            yield from self._write((str(world[self.cell]), self._tag_ink()), (0, 0), 0.7, PLAIN)
        else:
            if self.contents.mark:
                yield self._square((0, 0), 1, ink)
            if board.has_chosen(self.s):
                yield from self._choice((0, 0), 0.42, ink)

    def _choice(self, at: Point, size: float, under: Ink) -> Iterator[Shape]:
        """One arrow, or a cluster of smaller ones. On the route, it is an arrowhead of the line."""
        ink = Ink(self.theme.dim.fg, under.bg)
        if self.is_crossed:
            at, ink = self.plan.hub, Ink(self.theme.route.on_dark, self.theme.text.bg)
        if self.board.turned[self.s]:
            ink = self.theme.selected
            yield self._square(at, 1.7 * size, ink)
        # Where there is room for notes, those give the other actions' chances.
        shown = [each for each in self.contents.arrows() if each.is_best or not self.plan.has_notes]
        reach, size = (0.62 * size, 0.6 * size) if shown[1:] else (0, size)
        for action, glyphs, _, _ in shown:
            dx, dy = STEP_OF[action]
            place = self._at(at[0] + dx * reach, at[1] + dy * reach)
            yield shapes.arrow(place, action, glyphs, size * self.plan.inside, ink)

    def _exit(self) -> Iterator[Shape]:
        has_note = self.plan.side >= FOR_WEDGES  # so always in the Q view
        sign, payoff, note = self.contents.exit_spans(8, has_note)
        yield from self._write(sign, (0, 0.26 if has_note else 0.2), 0.22 if has_note else 0.3)
        yield from self._write(payoff, (0, -0.02 if has_note else -0.17), 0.2 if has_note else 0.27)
        if has_note:
            yield from self._write(note, (0, -0.26), 0.13, room=0.85)

    def _floor(self) -> Iterator[Shape]:
        board, s, ink, has_notes = self.board, self.s, self.ink, self.plan.has_notes
        number, note = self.contents.number_and_note(6, 9, ink)
        notes = [note] if note[0] else []
        if board.chances is not None and board.arrows[s] and has_notes:
            likeliest = np.argsort(-board.chances[s], kind="stable")[:4].tolist()
            odds = [f"{board.model.arrow(a, s)}{board.chances[s, a]:.0%}" for a in likeliest]
            notes = [(" ".join(odds[at : at + 2]), ink) for at in (0, 2)]
        y = 0.08 * len(notes) - (0.12 if has_notes else 0.16)
        yield from self._write(number, (0, y), 0.18 if has_notes else 0.205)
        for row, span in enumerate(notes):
            yield from self._write(span, (0, y - 0.22 - 0.16 * row), 0.125 - 0.025 * len(notes[1:]))
        yield from self._choice((0, ARROW_ROW), 0.16 if has_notes else 0.21, ink)

    def _action_values(self) -> Iterator[Shape]:
        board, inks = self.board, self.contents.side_inks()
        has_wedges = has_sides_only(board.world)
        for action, corners in parts_of(self.plan, self.cell, has_wedges).items():
            yield Polygon(corners, inks[action].bg, self.theme.text.bg, self.plan.side / 150)
        values = self.contents.action_values(is_inverted=not has_wedges)
        for action, (value, ink) in zip(board.world.actions, values, strict=True):
            dx, dy = STEP_OF[action]
            at, room = ((0.3 * dx, 0.36 * dy), 0.34) if has_wedges else ((dx / 3, dy / 3), 0.27)
            yield from self._write((fitted(value, 5, 2), ink), at, 0.135, inks[action], room)
        if has_wedges and board.has_chosen(self.s) and board.arrows[self.s]:
            yield self._square((0, 0), 0.2, self.theme.text)
            yield from self._choice((0, 0), 0.11, self.theme.text)

    def _tag_ink(self) -> Ink:
        world = self.board.world
        return tag_ink(self.theme, world, world[self.cell]) or self.ink.strong()

    def _corners(self) -> Iterator[Shape]:
        """The tag, and the agent at the end of its path. Both keep clear of any Q values."""
        board, world, size = self.board, self.board.world, 0.13 if self.plan.has_notes else 0.2
        tag, under = tag_text(world, self.cell, 5), self.ink
        tag_at, agent_at = (-0.29 if len(tag) > 2 else -0.38, 0.39), self.plan.hub
        if board.sides is not None and board.known[self.s]:
            x, size = (0.41, 0.11) if has_sides_only(world) else (0.17, 0.09)
            tag_at, agent_at, under = (max(-x, tag_at[0]), x), (x, x), PLAIN
        yield from self._write((tag, self._tag_ink()), tag_at, size, under, room=0.32)
        if self.s == board.agent:
            yield from self._write(("@", board.agent_ink(self.theme)), agent_at, size)


def parts_of(plan: Plan, cell: Cell, are_wedges: bool) -> dict[str, list[Point]]:
    """Each action's part of a cell in the Q view: a wedge, or else a ninth."""
    if not are_wedges:
        third = plan.inside / 3
        return {
            action: rectangle(plan.at(cell, dx / 3, dy / 3), third, third)
            for action, (dx, dy) in STEP_OF.items()
        }
    centre = plan.at(cell)
    a, b, c, d = rectangle(centre, plan.inside, plan.inside)
    sides = {"down": (a, b), "right": (b, c), "up": (c, d), "left": (d, a)}
    return {action: [centre, *side] for action, side in sides.items()}
