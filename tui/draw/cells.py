"""One cell of a grid, at any size from a single row to a quarter of a projector."""

import math

from rl_core.directions import Cell, cell_name
from rl_core.marks import START, WALL, mark_text
from rl_core.numbers import fixed
from rl_core.world import World
from tui.draw.big import enlarged
from tui.draw.board import ARROW_TEXTS, Board
from tui.draw.canvas import Box, Canvas, Span
from tui.draw.theme import Ink

NEUTRAL = "◆"
BIG_WIDTH, BIG_HEIGHT = 23, 9


def fitted(number: float, room: int, digits: int = 3) -> str:
    """As many of the decimals as fit, then thousands as k, then only the sign."""
    texts = [fixed(number, n) for n in range(digits, 0, -1)]
    if abs(number) < 1:
        texts = [form for text in texts for form in (text, text.replace("0.", ".", 1))]
    texts.append(fixed(number, 0))
    if math.isfinite(number) and abs(number) >= 1000:
        texts += [f"{number / 1e3:.0f}k", f"{number / 1e6:.0f}M"][int(abs(number) >= 1e6) :]
    return next((text for text in texts if len(text) <= room), "-" if number < 0 else "+")


def one_glyph(arrows: str) -> str:
    """With room for one of several tied arrows, any will do, unless all four tie."""
    return NEUTRAL if len(arrows) == 4 else arrows[:1]


def draw_cell(canvas: Canvas, box: Box, board: Board, cell: Cell, ink: Ink) -> None:
    """`box` is the inside of the cell, already filled with `ink`."""
    theme, world, s = canvas.theme, board.world, board.model.state(cell)
    mark, special = world[cell], world.special(cell)
    big = theme.blocks and box.width >= BIG_WIDTH and box.height >= BIG_HEIGHT
    if mark == WALL:
        canvas.fill(box, ink, "▒")
    elif special and s < 0:
        reward = world.reward_of(special)
        _stack(canvas, box, ink, [("cliff", ink)], _payoff(reward, box.width), "to start", big)
    elif not isinstance(mark, str):
        visits = f"{board.numbers[s]:,.0f} visits" if board.title == "visits" else ""
        label = " exit ".center(box.width, "═") if box.width >= 8 else "exit" * (s != board.agent)
        _stack(
            canvas,
            box,
            ink,
            [("" if big else label, ink)],
            _payoff(mark, box.width, box.height),
            visits,
            big,
        )
        if box.height >= 4:
            canvas.line(box, box.height - 1, [("═" * box.width, ink)])
            canvas.line(box, 0, [(label, ink)] * big)
    elif board.sides is not None and board.known[s] and box.width >= 10 and box.height >= 3:
        _draw_sides(canvas, box, board, s)
    else:
        number = board.blank
        room = box.width - (box.height == 1)
        if board.known[s]:
            number = fitted(board.numbers[s], room, board.digits)
        _stack(
            canvas,
            box,
            ink,
            [_arrows(canvas, board, s, ink, box)],
            number,
            _note(board, s, box),
            big,
        )
    _draw_marks(canvas, box, board, cell, ink, big)


def _payoff(payoff: float, room: int, height: int = 2) -> str:
    text = mark_text(payoff)
    text = text if len(text) <= room else fitted(payoff, room)
    return f"={text}=" if height == 1 and len(text) + 2 <= room else text


def _arrows(canvas: Canvas, board: Board, s: int, ink: Ink, box: Box) -> Span:
    text = NEUTRAL if board.neutral[s] else ARROW_TEXTS[board.arrows[s]]
    if len(text) > (box.width - 2 if box.height > 1 else 1):
        text = one_glyph(text)
    if not text or not (board.wrong[s] or board.turned[s]):
        return text, ink.strong()
    marked = canvas.theme.selected if board.turned[s] else canvas.theme.wrong
    if box.height > 1 and box.width >= len(text) + 4:
        text = f" {text} " if canvas.theme.colours or board.turned[s] else f"!{text}!"
    return text, marked


def _note(board: Board, s: int, box: Box) -> str:
    if board.truth is None or box.width < 5:
        return ""
    if box.width >= 11:
        return f"true {fitted(board.truth[s], box.width - 5)}"
    return f"({fitted(board.truth[s], box.width - 2)})"


def _stack(
    canvas: Canvas, box: Box, ink: Ink, head: list[Span], number: str, note: str, big: bool
) -> None:
    """The arrows or a label, over the number, over a note: as many as there are rows for."""
    (text, head_ink), strong = head[0], ink.strong()
    if box.height == 1:
        first = head if len(text) == 1 else []
        canvas.line(
            box, 0, [*first, (number.rjust(box.width - 1) if first else number, strong)], "centre"
        )
        return
    heads, numbers, notes = [text], [number], [note]
    if big:
        sprite, digits = enlarged(text.strip()), enlarged(number)
        fits = sprite and len(sprite[0]) <= box.width - 6
        heads = [f" {row} " for row in sprite] if fits else ["", "", "", text]
        if digits and len(digits[0]) <= box.width:
            caption = f"{number}   {note}".strip() if text else note
            numbers, notes = digits, ["", caption]
        else:
            numbers, notes = ["", number, ""], ["", note]
    rows = (
        [(t, head_ink) for t in heads] + [(t, strong) for t in numbers] + [(t, ink) for t in notes]
    )
    top = max(box.height - len(rows), 0) // 2
    for row, span in enumerate(rows, top):
        if len(span[0]) <= box.width:
            canvas.line(box, row, [span], "centre")


def _draw_sides(canvas: Canvas, box: Box, board: Board, s: int) -> None:
    """Each action's value on its own side, in a wedge of its own colour."""
    assert board.sides is not None
    ramp, values = canvas.theme.ramp, board.sides[s]
    inks = [canvas.theme.empty] * 4
    for direction, shade in zip(board.model.actions, board.shades(values, len(ramp)), strict=True):
        inks[direction] = ramp[shade]
    middle, half = (box.height - 1) // 2, box.width // 2
    for row in range(box.height):
        from_edge = min(row, box.height - 1 - row)
        wing = round(box.width * (from_edge + 0.5) / box.height) * (box.height >= 7)
        wing = half if from_edge >= middle else wing
        y = box.y + row
        canvas.fill(Box(box.x, y, box.width, 1), inks[0 if row < middle else 2])
        canvas.fill(Box(box.x, y, wing, 1), inks[3])
        canvas.fill(Box(box.right - wing, y, wing, 1), inks[1])
        if from_edge >= middle and box.width % 2:
            canvas.put(box.x + half, y, " ", inks[0 if row == middle else 2])
    inner = box.inset(box.width // 12, box.height // 8, box.width // 12, box.height // 8)
    places = ((0, "centre"), (middle - box.height // 8, "right"), (inner.height - 1, "centre"))
    for direction, value in zip(board.model.actions, values.tolist(), strict=True):
        row, align = (*places, (places[1][0], "left"))[direction]
        text = fitted(value, (inner.width - 1) // 2, 3 if box.width >= 14 else 2)
        is_best = (
            board.arrows[s] >> direction & 1 and board.arrows[s] != 15 and not board.neutral[s]
        )
        best_ink = canvas.theme.wrong if board.wrong[s] else canvas.theme.selected
        canvas.line(inner, row, [(text, best_ink if is_best else inks[direction])], align)


def _special_tag(world: World, cell: Cell, room: int) -> str:
    """A letter's cell shows as much of its meaning as fits. A' is where the jump from A lands."""
    special, letter = world.special(cell), str(world[cell])
    if special is None:
        jumps = (name for name, other in world.cells.items() if other.jump_to == cell)
        return next((f"{name}'" for name in jumps if name in world.marks), "")
    paid = letter + mark_text(world.reward_of(special))
    forms = [f"{paid} to {cell_name(special.jump_to)}"] if special.jump_to else []
    return next((form for form in (*forms, paid) if len(form) <= room), letter)


def _draw_marks(canvas: Canvas, box: Box, board: Board, cell: Cell, ink: Ink, big: bool) -> None:
    """The agent, its path, the start, special cells and the cursor, in the corners."""
    theme, world, s = canvas.theme, board.world, board.model.state(cell)
    wide = box.width >= 10
    if box.height > 1 and s >= 0:
        tag = "START" if world[cell] == START and box.width >= 18 else "S" * (world[cell] == START)
        tag = _special_tag(world, cell, box.width // 2 - wide) or tag
        canvas.line(box, 0, [(tag + " " * (wide and bool(tag)), ink.strong())], "right")
        if cell in board.pins:
            canvas.put(box.right - 1, box.y + 1, "*", ink.strong())
        if (badge := board.badges.get(s)) and box.height >= 3 and len(badge) <= box.width:
            row = box.height - 1
            canvas.line(box, row, [(badge.center(box.width), theme.selected)])
    if s == board.agent and big:
        for row, pixels in enumerate(enlarged("@")):
            canvas.put(box.x, box.y + row, f" {pixels} ", theme.agent)
    elif s == board.agent:
        canvas.put(box.x, box.y, " @ " if wide else "@", theme.agent)
    elif s in board.path and box.height > 1:
        canvas.put(box.x + wide, box.y, "•••" if big else "•", ink.strong())
    elif box.height == 1 and world[cell] == START and not board.arrows[s]:
        canvas.put(box.x, box.y, "S", ink.strong())
    if cell == board.cursor:
        rows = range(1, box.height - 1) if box.height >= 3 else range(1)
        for row in rows:
            canvas.put(box.x, box.y + row, "[", theme.cursor)
            if box.height > 1:
                canvas.put(box.right - 1, box.y + row, "]", theme.cursor)
