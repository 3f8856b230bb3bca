"""A cell of the Q view: each action's value on its own side, in a colour of its own."""

from rl_core.worlds.directions import DIRECTIONS, STAY, STEP_OF
from rl_core.worlds.world import World
from tui.draw.board import Board
from tui.draw.canvas import Box, Canvas, Span
from tui.draw.fitting import fitted
from tui.draw.theme import Ink


def least_size(world: World) -> tuple[int, int]:
    """Of a cell with its gaps. The Q view scrolls sooner than shrink below it."""
    return (12 if _has_sides_only(world) else 19), 4


def _has_sides_only(world: World) -> bool:
    return set(world.actions) <= set(DIRECTIONS)


def draw_action_values(canvas: Canvas, box: Box, board: Board, s: int) -> Box:
    """Gives the part of the cell where marks such as the agent cover no number."""
    assert board.sides is not None
    theme, values, actions = canvas.theme, board.sides[s], board.world.actions
    inks = dict.fromkeys(STEP_OF, theme.empty)
    inks.update(
        zip(actions, (theme.ramp[i] for i in board.shades(values, len(theme.ramp))), strict=True)
    )
    all_tie = board.arrows[s] == len(board.arrow_texts) - 1 and len(actions) >= 4
    best_ink = theme.wrong if board.wrong[s] else theme.selected

    def span(a: int, room: int, digits: int) -> Span:
        is_best = board.arrows[s] >> a & 1 and not (all_tie or board.neutral[s])
        return fitted(values[a], room, digits), best_ink if is_best else inks[actions[a]]

    if not _has_sides_only(board.world):
        for action, ink in inks.items():
            canvas.fill(_ninth(box, action), ink)
        for a, action in enumerate(actions):
            part = _ninth(box, action)
            canvas.line(part, part.height // 2, [span(a, part.width - 1, 2)], "right")
        centre = _ninth(box, STAY)
        return Box(
            centre.x, centre.y + centre.height // 2, 1 if STAY in actions else centre.width, 1
        )
    _fill_wedges(canvas, box, inks)
    inner = box.inset(box.width // 16, box.height // 8, box.width // 16, box.height // 8)
    middle = (box.height - 1) // 2 - box.height // 8
    places = {
        **{"up": (0, "centre"), "down": (inner.height - 1, "centre")},
        **{"right": (middle, "right"), "left": (middle, "left")},
    }
    for a, action in enumerate(actions):
        row, align = places[action]
        canvas.line(
            inner, row, [span(a, (inner.width - 1) // 2, 3 if box.width >= 14 else 2)], align
        )
    return box


def _ninth(box: Box, action: str) -> Box:
    column, row = STEP_OF[action][0] + 1, 1 - STEP_OF[action][1]
    left, right = (box.width * n // 3 for n in (column, column + 1))
    top, bottom = (box.height * n // 3 for n in (row, row + 1))
    return Box(box.x + left, box.y + top, right - left, bottom - top)


def _fill_wedges(canvas: Canvas, box: Box, inks: dict[str, Ink]) -> None:
    middle, half = (box.height - 1) // 2, box.width // 2
    for row in range(box.height):
        from_edge = min(row, box.height - 1 - row)
        wing = round(box.width * (from_edge + 0.5) / box.height) if box.height >= 7 else 0
        wing = half if from_edge >= middle else wing
        y = box.y + row
        canvas.fill(Box(box.x, y, box.width, 1), inks["up" if row < middle else "down"])
        canvas.fill(Box(box.x, y, wing, 1), inks["left"])
        canvas.fill(Box(box.right - wing, y, wing, 1), inks["right"])
        if from_edge >= middle and box.width % 2:
            canvas.put(box.x + half, y, " ", inks["up" if row == middle else "down"])
