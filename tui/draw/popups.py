"""Lists, prompts, the help and the command line, drawn over the grid."""

from functools import lru_cache

from rl_core.errors import InputError
from rl_core.exact.solution import evaluate
from rl_core.worlds.files.loading import load_world
from rl_core.worlds.world import World
from tui.draw.board import Board
from tui.draw.canvas import Box, Canvas, Line
from tui.draw.grid import draw_grid
from tui.lab.actions import ACTIONS
from tui.lab.keymap import Action
from tui.lab.lab import Lab
from tui.lab.layers import CommandLine, Help, Picker, Prompt, Question
from tui.names import SOLVED_AT_ONCE

_SECTIONS = {
    "lab": "Keys",
    "settings": "In the settings",
    "edit": "While editing",
    "drive": "While driving",
    "king": "Where there are diagonal moves, or staying",
    "experiment": "In an experiment",
}
_FAMILIES = {
    "learner_": ("Pick a learner", "1-9"),
    "cursor_": ("Inspect a cell", "arrows hjkl"),
    "drive_": ("Drive the agent", "arrows hjkl"),
}
"""Actions that share one row of the help, as long as they have these keys."""


def draw_popup(canvas: Canvas, room: Box, lab: Lab) -> None:
    layer, theme = lab.layers[-1], canvas.theme
    width = min(room.width - 4, 76)
    error = canvas.wrap(lab.notice, theme.warning, width)[:4]
    if isinstance(layer, Question):
        inside = _frame(canvas, room, layer.title, width, len(layer.all) + len(error))
        _draw_choices(canvas, inside, layer, with_details=True)
        canvas.lines(inside.inset(top=len(layer.all)), error)
    elif isinstance(layer, Picker):
        _draw_picker(canvas, room, layer, lab.notice, lab.scenario.hide_truth)
    elif isinstance(layer, Prompt):
        hint = canvas.wrap(layer.hint, theme.dim, width)
        inside = _frame(canvas, room, layer.title, width, len(hint) + 1 + len(error))
        canvas.lines(
            inside, [*hint, _typed(canvas, layer.text, width, layer.is_suggestion), *error]
        )
    elif isinstance(layer, Help):
        _draw_help(canvas, room, lab, layer)
    elif isinstance(layer, CommandLine):
        _draw_command(canvas, room, layer)


def _frame(canvas: Canvas, room: Box, title: str, width: int, height: int) -> Box:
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


def _typed(canvas: Canvas, text: str, width: int, is_suggestion: bool = False) -> Line:
    theme = canvas.theme
    ink = theme.selected if is_suggestion else theme.text.strong()
    return [("> ", theme.accent), (text[3 - width :], ink), ("_", theme.accent)]


def _draw_picker(canvas: Canvas, room: Box, picker: Picker, error: str, hide_truth: bool) -> None:
    theme, chosen = canvas.theme, picker.chosen
    previews = any(choice.world for choice in picker.all)
    width, height = room[2:] if previews else (76, min(len(picker.all), 30) + 4)
    inside = _frame(canvas, room, picker.title, width, height)
    hint = [] if picker.text else [(" type to narrow the list", theme.dim)]
    canvas.line(inside, 0, [*_typed(canvas, picker.text, inside.width), *hint])
    body = inside.inset(top=1, bottom=3)
    _draw_choices(canvas, body._replace(width=21) if previews else body, picker, with_details=False)
    detail = chosen.detail if chosen else "Nothing matches."
    if chosen and chosen.world:
        board = _preview(chosen.world, hide_truth)
        if isinstance(board, Board):
            draw_grid(canvas, body.inset(left=23), board)
            source = board.world.source and f" ({board.world.source})"
            detail = f"{board.world.description or chosen.detail}{source}"
        else:
            detail = board
    notes = canvas.wrap(error or detail, theme.warning if error else theme.dim, inside.width)
    canvas.lines(inside.inset(top=inside.height - min(max(len(notes), 2), 3)), notes)


def _draw_choices(canvas: Canvas, box: Box, picker: Picker, with_details: bool) -> None:
    theme, choices = canvas.theme, picker.choices
    first = min(max(picker.at - box.height // 2, 0), max(len(choices) - box.height, 0))
    for row, choice in enumerate(choices[first : first + box.height]):
        selected = first + row == picker.at
        ink = theme.selected if selected else theme.text
        detail = f": {choice.detail}" if with_details and choice.detail else ""
        canvas.fill(Box(box.x, box.y + row, box.width, 1), ink)
        canvas.line(box, row, [(f" {choice.label}{detail}", ink)])
        more = "↓" if row == box.height - 1 and first + box.height < len(choices) else ""
        canvas.line(
            box, row, [(f"{choice.key or more} ", ink if selected else theme.accent)], "right"
        )


def _preview(source: str, hide_truth: bool) -> Board | str:
    """The world's board, or why it has none."""
    try:
        return Board(load_world(source)) if hide_truth else _board(load_world(source))
    except InputError as error:
        return str(error)


@lru_cache(maxsize=4)
def _board(world: World) -> Board:
    board = Board(world)
    if world.width * world.height <= SOLVED_AT_ONCE:
        board.show_solution(evaluate(world))
    return board


def _help_rows(actions: list[Action]) -> list[tuple[str, str]]:
    rows = {}
    for action in actions:
        prefix = next((p for p in _FAMILIES if action.id.startswith(p)), None)
        family = [other for other in actions if prefix and other.id.startswith(prefix)]
        if prefix and all(other in ACTIONS for other in family):
            rows[_FAMILIES[prefix][0]] = _FAMILIES[prefix][1]
        else:
            rows[action.help] = " ".join(action.keys[:2])
    return [(keys, text) for text, keys in rows.items()]


def _draw_help(canvas: Canvas, room: Box, lab: Lab, page: Help) -> None:
    theme = canvas.theme
    columns = min(max((room.width - 4) // 38, 1), 3)
    lines: list[Line] = []
    for mode in sorted(_SECTIONS, key=lambda mode: mode != page.first_mode):
        rows = _help_rows(lab.keys.of_mode(mode))
        depth = -(-len(rows) // columns)
        lines += [[], [(_SECTIONS[mode], theme.text.strong())]]
        for row in range(depth):
            pairs = [
                ((k.ljust(12), theme.accent), (text.ljust(26), theme.text))
                for k, text in rows[row::depth]
            ]
            lines.append([span for pair in pairs for span in pair])
    del lines[0]
    inside = _frame(canvas, room, "Help", 38 * columns, len(lines))
    page.top = min(page.top, max(len(lines) - inside.height, 0))
    canvas.lines(inside, lines[page.top :])
    if page.top + inside.height < len(lines):
        canvas.put(inside.right - 8, inside.bottom, " ↓ more ", theme.accent)


def _draw_command(canvas: Canvas, room: Box, command: CommandLine) -> None:
    """With no border at its sides, so that it can be selected and pasted as it stands."""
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
        [(row[at : at + width], canvas.theme.text.strong())] for at in range(0, len(row), width)
    ]
