"""Lists, prompts, the help and the command line, drawn over the grid."""

from functools import lru_cache
from itertools import groupby

from rl_core.errors import InputError, printable
from rl_core.solver.solution import evaluate
from rl_core.worlds.files.world_file import load_world
from rl_core.worlds.world import World
from tui.lab.lab import Lab
from tui.lab.prompts import (
    Choice,
    CommandLine,
    Help,
    MultipleChoice,
    Output,
    Picker,
    Prompt,
    TextLine,
)
from tui.limits import SOLVED_AT_ONCE
from tui.render.board import Board
from tui.render.canvas import Box, Canvas, Line, Span
from tui.render.grid.whole_grid import draw_grid
from tui.render.theme import Ink
from tui.render.views import Sight
from tui.render.words import Verbatim


def line_spans(line: TextLine, room: int, ink: Ink, caret_ink: Ink) -> list[Span]:
    """A line that is too long scrolls, to keep the caret in sight. Arrows mark its cut ends."""
    after = line.after[: max(room - len(line.before), room // 3, 1)]
    before = line.before[max(len(line.before) + max(len(after), 1) - room, 0) :]
    if before and before != line.before:
        before = "←" + before[1:]
    if after[1:] and after != line.after:
        after = after[:-1] + "→"
    caret = (after[0], caret_ink) if after else ("_", ink)
    return [(Verbatim(text), ink) for text, ink in ((before, ink), caret, (after[1:], ink))]


def draw_popup(canvas: Canvas, room: Box, lab: Lab) -> None:
    layer, theme = lab.layers[-1], canvas.theme
    width = min(room.width - 4, 76)
    error = canvas.wrap(lab.message, theme.warning, width)[:4]
    if isinstance(layer, MultipleChoice):
        inside = _draw_frame(canvas, room, layer.title, width, len(layer.all) + len(error))
        _draw_choices(canvas, inside, layer, with_details=True)
        canvas.lines(inside.inset(top=len(layer.all)), error)
    elif isinstance(layer, Picker):
        _draw_picker(canvas, room, layer, lab.message, lab.scenario.sight)
    elif isinstance(layer, Prompt):
        hint = canvas.wrap(layer.hint, theme.dim, width)
        inside = _draw_frame(canvas, room, layer.title, width, len(hint) + 1 + len(error))
        canvas.lines(inside, [*hint, _typed(canvas, layer.line, width), *error])
    elif isinstance(layer, Help):
        _draw_help(canvas, room, layer)
    elif isinstance(layer, Output):
        canvas.fill(room, theme.text)
        inside = _draw_frame(canvas, room, "Its output", room.width - 4, room.height)
        lines = layer.lines()[: max(len(layer.lines()) - layer.rows_up, inside.height)]
        rows = [
            row
            for line in lines[-inside.height :]
            for row in _chopped(printable(line) or " ", inside.width, canvas)
        ]
        canvas.lines(
            inside, rows[-inside.height :] if any(lines) else [[("Nothing yet.", theme.dim)]]
        )
    elif isinstance(layer, CommandLine):
        _draw_command(canvas, room, layer)


def _draw_frame(canvas: Canvas, room: Box, title: str, width: int, height: int) -> Box:
    """A cleared box in the middle of the room. Gives its inside."""
    theme = canvas.theme
    width, height = min(width + 4, room.width), min(height + 2, room.height)
    box = Box(
        room.x + (room.width - width) // 2, room.y + (room.height - height) // 2, width, height
    )
    for y in range(box.y, box.bottom):
        ends = "┌─┐" if y == box.y else "└─┘" if y == box.bottom - 1 else "│ │"
        canvas.put(box.x, y, ends[0] + ends[1] * (width - 2) + ends[2], theme.accent)
    canvas.put(box.x + 1, box.y, f" {title} ", theme.text.strong(), width - 2)
    return box.inset(2, 1, 2, 1)


def _draw_help(canvas: Canvas, room: Box, page: Help) -> None:
    """One page of two columns. What does not fit is left to the palette."""
    theme, width = canvas.theme, min(room.width - 4, 72) // 2
    columns: tuple[list[Line], ...] = [], []
    for title, entries in page.groups.items():
        column, pad = min(columns, key=len), max(canvas.measure(key) for key, _ in entries) + 1
        lines: list[Line] = [[]] if column and room.height > 20 else []
        lines.append([(title, theme.text.strong())])
        lines += [
            [(k.ljust(pad), theme.accent.strong()), (text, theme.text)] for k, text in entries
        ]
        spare = room.height - 3 - len(column)
        column += lines[:spare] if spare >= min(len(lines), 3) else []
    canvas.fill(room, theme.text)
    inside = _draw_frame(canvas, room, "Help", 2 * width, max(map(len, columns)) + 2)
    for at, column in enumerate(columns):
        canvas.lines(inside.inset(left=at * width)._replace(width=width - 1), column)
    canvas.line(inside, inside.height - 1, [(page.last_line, theme.accent)])


def _typed(canvas: Canvas, line: TextLine, width: int) -> Line:
    theme = canvas.theme
    ink = theme.selected if line.is_suggestion else theme.text.strong()
    return [("> ", theme.accent), *line_spans(line, width - 2, ink, theme.selected)]


def _draw_picker(canvas: Canvas, room: Box, picker: Picker, error: str, sight: Sight) -> None:
    theme, chosen = canvas.theme, picker.chosen
    groups = {choice.group for choice in picker.all} - {""}
    previews = any(choice.world for choice in picker.all)
    width, height = room[2:] if previews else (76, min(len(picker.all) + len(groups), 40) + 4)
    inside = _draw_frame(canvas, room, picker.title, width, height)
    hint = [] if picker.text else [(" type to narrow the list", theme.dim)]
    canvas.line(inside, 0, [*_typed(canvas, picker.line, inside.width), *hint])
    body = inside.inset(top=1, bottom=3)
    _draw_choices(canvas, body._replace(width=21) if previews else body, picker, with_details=False)
    detail = chosen.detail if chosen else "Nothing matches."
    if chosen and chosen.world:
        board = _preview(chosen.world, sight)
        if isinstance(board, Board):
            draw_grid(canvas, body.inset(left=23), board)
            source = board.world.source and f" ({board.world.source})"
            detail = f"{board.world.description or chosen.detail}{source}"
        else:
            detail = board
    notes = canvas.wrap(error or detail, theme.warning if error else theme.dim, inside.width)
    canvas.lines(inside.inset(top=inside.height - min(max(len(notes), 2), 3)), notes)


def _draw_choices(canvas: Canvas, box: Box, picker: Picker, with_details: bool) -> None:
    theme, rows = canvas.theme, list[Choice | str]()
    for group, choices in groupby(picker.choices, lambda choice: choice.group):
        headings = [group] if group and not picker.text else []
        rows += [*headings, *choices]
    places = [row for row, choice in enumerate(rows) if isinstance(choice, Choice)]
    at = places[picker.at] if places else 0
    first = min(max(at - box.height // 2, 0), max(len(rows) - box.height, 0))
    for row, choice in enumerate(rows[first : first + box.height]):
        ink = theme.selected if first + row == at else theme.text
        key = "↓" if row == box.height - 1 and first + box.height < len(rows) else ""
        if isinstance(choice, str):
            canvas.line(box, row, [(choice, theme.accent)])
        else:
            detail = f": {choice.detail}" if with_details and choice.detail else ""
            canvas.fill(Box(box.x, box.y + row, box.width, 1), ink)
            canvas.line(box, row, [(" ", ink), (choice.label, ink), (detail, ink)])
            key = choice.key or key
        canvas.line(box, row, [(f"{key} ", ink if first + row == at else theme.accent)], "right")


def _preview(source: str, sight: Sight) -> Board | str:
    """The world's board, or why it has none."""
    try:
        return (_board if sight.shows_truth else Board)(load_world(source))
    except InputError as error:
        return str(error)


@lru_cache(maxsize=4)
def _board(world: World) -> Board:
    board = Board(world)
    if world.width * world.height <= SOLVED_AT_ONCE:
        board.show_solution(evaluate(world))
    return board


def _draw_command(canvas: Canvas, room: Box, command: CommandLine) -> None:
    """Draw the command with no side borders, so that it can be copied and pasted as it is."""
    theme, rows = canvas.theme, [""]
    for group in command.groups:
        if rows[-1] and canvas.measure(f"{rows[-1]} {group} \\") >= room.width:
            rows[-1] += " \\"
            rows.append(" ")
        rows[-1] = f"{rows[-1]} {group}"
    lines: list[Line] = [[("─" * room.width, theme.accent)]]
    lines.append(
        [(" This command opens this screen. It is printed again when you quit.", theme.dim)]
    )
    lines += [
        [],
        *(line for row in rows for line in _chopped(row, room.width, canvas)),
        [],
        lines[0],
    ]
    height = min(len(lines), room.height)
    box = Box(room.x, room.bottom - height, room.width, height)
    canvas.fill(box, theme.text)
    canvas.lines(box, lines)


def _chopped(row: str, width: int, canvas: Canvas) -> list[Line]:
    return [
        [(Verbatim(row[at : at + width]), canvas.theme.text.strong())]
        for at in range(0, len(row), width)
    ]
