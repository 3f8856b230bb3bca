"""One cell of a grid, at any size from a single row to a quarter of a projector."""

from rl_core.worlds.directions import Cell, cell_name
from rl_core.worlds.marks import START, WALL, mark_text
from rl_core.worlds.world import World
from tui.draw.action_values import draw_action_values
from tui.draw.big import enlarged
from tui.draw.board import Board
from tui.draw.canvas import Box, Canvas, Span
from tui.draw.fitting import fitted
from tui.draw.theme import Ink, Theme

NEUTRAL = "◆"


def one_glyph(arrows: str, n_actions: int) -> str:
    """With room for one of several tied arrows, any will do, unless all of four or more tie."""
    return NEUTRAL if len(arrows) >= max(n_actions, 4) else arrows[:1]


def has_large_digits(theme: Theme, width: int, height: int) -> bool:
    return theme.blocks and width >= 18 and height >= 5


def _has_sprites(theme: Theme, box: Box) -> bool:
    return theme.blocks and box.width >= 23 and box.height >= 9


def draw_cell(canvas: Canvas, box: Box, board: Board, cell: Cell, ink: Ink) -> None:
    """`box` is the inside of the cell, already filled with `ink`."""
    world, s = board.world, board.model.state(cell)
    mark, special = world[cell], world.special(cell)
    if mark == WALL:
        canvas.fill(box, ink, "▒")
    elif special and s < 0:
        _stack(canvas, box, ink, ("cliff", ink), _payoff(world.reward_of(special), box), "to start")
    elif not isinstance(mark, str):
        _draw_exit(canvas, box, board, s, ink)
    elif board.sides is not None and board.known[s]:
        box = draw_action_values(canvas, box, board, s)
    else:
        _draw_floor(canvas, box, board, s, ink)
    _draw_marks(canvas, box, board, cell, ink)


def _draw_floor(canvas: Canvas, box: Box, board: Board, s: int, ink: Ink) -> None:
    number, note = board.blank, _note(board, s, box)
    if board.known[s]:
        large = has_large_digits(canvas.theme, box.width, box.height)
        room = (box.width + 3) // 4 if large else box.width - 1 if box.height == 1 else box.width
        number = fitted(board.numbers[s], room, board.digits)
        if board.view.scale == "difference" and board.numbers[s] > 0:
            number = "+" + fitted(board.numbers[s], room - 1)
        if _has_sprites(canvas.theme, box):
            note = f"{number}  {note}".strip()  # large digits cannot be selected or read aloud
    _stack(canvas, box, ink, _arrows(canvas, board, s, ink, box), number, note)


def _draw_exit(canvas: Canvas, box: Box, board: Board, s: int, ink: Ink) -> None:
    payoff, note = _payoff(board.model.payoff[s], box), ""
    if board.view.scale == "count":
        note = f"{board.numbers[s]:,.0f} {board.title}"
    elif board.world.rewards == "entering":
        note = "then U = 0"
    if box.width < 8:
        _stack(canvas, box, ink, ("" if s == board.agent else "exit", ink), payoff, note)
        return
    label = " exit ".center(box.width, "═")
    if box.height >= 4:
        canvas.line(box, box.height - 1, [("═" * box.width, ink)])
    _stack(canvas, box, ink, ("", ink), payoff, note)
    if box.height > 1:
        canvas.line(box, 0, [(label, ink)])


def _payoff(payoff: float, box: Box) -> str:
    text = mark_text(payoff)
    text = text if len(text) <= box.width else fitted(payoff, box.width)
    return f"={text}=" if box.height == 1 and len(text) + 2 <= box.width else text


def _arrows(canvas: Canvas, board: Board, s: int, ink: Ink, box: Box) -> Span:
    text = NEUTRAL if board.neutral[s] else board.arrow_texts[board.arrows[s]]
    if len(text) > (box.width - 2 if box.height > 1 else 1):
        text = one_glyph(text, board.model.n_actions)
    if not text or not (board.wrong[s] or board.turned[s]):
        return text, ink.strong()
    marked = canvas.theme.selected if board.turned[s] else canvas.theme.wrong
    if box.height > 1 and box.width >= len(text) + 4:
        text = f" {text} " if canvas.theme.colours or board.turned[s] else f"!{text}!"
    return text, marked


def _note(board: Board, s: int, box: Box) -> str:
    if board.view.scale == "difference":
        return "error" if board.known[s] else ""
    if board.truth is None or box.width < 5:
        return ""
    if box.width >= 11:
        return f"true {fitted(board.truth[s], box.width - 5)}"
    return f"({fitted(board.truth[s], box.width - 2)})"


def _stack(canvas: Canvas, box: Box, ink: Ink, head: Span, number: str, note: str) -> None:
    """The arrows or a label, over the number, over a note: as many as there are rows for."""
    (text, head_ink), strong = head, ink.strong()
    if box.height == 1:
        beside = [head, (number.rjust(box.width - 1), strong)]
        canvas.line(box, 0, beside if len(text) == 1 else [(number, strong)], "centre")
        return
    heads, numbers, notes = [text], [number], [note]
    if has_large_digits(canvas.theme, box.width, box.height):
        digits = enlarged(number)
        numbers = digits if digits and len(digits[0]) <= box.width else ["", number, ""]
    if _has_sprites(canvas.theme, box):
        sprite, notes = enlarged(text.strip()), ["", note]
        fits = sprite and len(sprite[0]) <= box.width - 6
        heads = [f" {row} " for row in sprite] if fits else ["", "", "", text]
    rows = [(row, head_ink) for row in heads] + [(row, strong) for row in numbers]
    rows += [(row, ink) for row in notes]
    for y, span in enumerate(rows, max(box.height - len(rows), 0) // 2):
        if len(span[0]) <= box.width:
            canvas.line(box, y, [span], "centre")


def _special_tag(world: World, cell: Cell, room: int) -> str:
    """A letter's cell shows as much of its meaning as fits. A' is where the jump from A lands."""
    special, letter = world.special(cell), str(world[cell])
    if special is None:
        jumps = (name for name, other in world.cells.items() if other.jump_to == cell)
        return next((f"{name}'" for name in jumps if name in world.marks), "")
    if special.outcomes and special.reward is None:
        return letter
    paid = letter + mark_text(world.reward_of(special))
    forms = [f"{paid} to {cell_name(special.jump_to)}"] if special.jump_to else []
    return next((form for form in (*forms, paid) if len(form) <= room), letter)


def _draw_marks(canvas: Canvas, box: Box, board: Board, cell: Cell, ink: Ink) -> None:
    """The agent, its path, the start, special cells and the cursor, around the edges."""
    theme, s = canvas.theme, board.model.state(cell)
    margin, sprites = int(box.width >= 10), _has_sprites(theme, box)
    if s in board.path and box.height == 1:
        canvas.inks[box.y][box.x] = theme.agent
    elif s in board.path:
        canvas.put(box.x + margin, box.y, "•••" if sprites else "•", ink.strong())
    if box.height > 1 and s >= 0:
        _draw_labels(canvas, box, board, cell, ink)
    if s == board.agent:
        rows = enlarged("@") if sprites else ["@"]
        for y, row in enumerate(rows, box.y):
            canvas.put(box.x, y, " " * margin + row + " " * margin, theme.agent)
    if cell == board.cursor and box.height == 1:
        canvas.inks[box.y][box.x : box.right] = [theme.cursor] * box.width
    elif cell == board.cursor:
        for y in range(box.y + 1, box.bottom - 1) or [box.y]:
            for x, bracket in ((box.x, "["), (box.right - 1, "]")):
                # A sign or a digit there takes the cursor's colour, and stays.
                canvas.put(x, y, canvas.characters[y][x].strip() or bracket, theme.cursor)


def _draw_labels(canvas: Canvas, box: Box, board: Board, cell: Cell, ink: Ink) -> None:
    margin = int(box.width >= 10)
    tag = _special_tag(board.world, cell, box.width // 2 - margin)
    if board.world[cell] == START:
        tag = "START" if box.width >= 22 else "S"
    canvas.line(box.inset(right=margin), 0, [(tag, ink.strong())], "right")
    if cell in board.pins:
        canvas.put(box.right - 1, box.y + 1, "*", ink.strong())
    badge = board.badges.get(board.model.state(cell))
    if badge and box.height >= 3 and len(badge) <= box.width:
        row = box.height - 1 if box.height > 3 else 0  # never over a number
        canvas.line(box, row, [(badge.center(box.width), canvas.theme.selected)])
