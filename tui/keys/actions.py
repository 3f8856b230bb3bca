"""The one table of actions. An id is the name by which preferences remap its keys."""

from collections.abc import Callable, Iterator
from functools import partial

from rl_core.worlds.marks import FLOOR, WALL
from tui.keys import closing, driving, editor, line_ups, looking, many_runs, menus, stepping
from tui.state import map_changes
from tui.state.help import Help
from tui.state.keymap import Action, Hint
from tui.state.lab import Lab
from tui.state.roster import NUMBERED
from tui.state.settings import Settings
from tui.state.text_line import MAX_TYPED, TextLine

Entry = tuple[str, str, str, Callable[[Lab], object], *tuple[Hint, ...]]
"""Id, keys, help, what it does, and its words in the footer, which keeps the table's order."""


_DIRECTION_KEYS = {"up": "up k", "right": "right l", "down": "down j", "left": "left h"}
_MORE_KEYS = {
    **{"up-left": "y home", "up-right": "u pageup", "down-left": "b end"},
    **{"down-right": "n pagedown", "stay": "0"},
}


def _each_direction(
    name: str,
    help: str,
    run: Callable[..., object],
    hint: Hint,
    keys: dict[str, str] = _DIRECTION_KEYS,
) -> Iterator[Entry]:
    for direction, its_keys in keys.items():
        action = f"{name}_{direction.replace('-', '_')}"
        hints = [Hint("stay", "king")] if direction == "stay" else []
        hints += [hint] if direction == next(iter(keys)) else []
        yield action, its_keys, f"{help} {direction}", partial(run, direction=direction), *hints


def _settings(lab: Lab) -> Settings:
    return next(layer for layer in lab.layers if isinstance(layer, Settings))


def _toggle_theme(lab: Lab) -> None:
    lab.light = not lab.light


def _editing(change: Callable[[TextLine], None]) -> Callable[[Lab], None]:
    return lambda lab: lab.layers[-1].edit(change)


# fmt: off
_TABLE: dict[str, list[Entry]] = {
    "lab": [
        ("move", "space", "One move", lambda lab: stepping.step_moves(lab, 1),
         Hint("move", "lab cursor"), Hint("let it move", "drive")),
        ("trial", "t enter", "Finish a trial", lambda lab: stepping.step_trials(lab, 1),
         Hint("trial", "lab cursor panels")),
        ("hundred", "T", "100 trials", lambda lab: stepping.step_trials(lab, 100),
         Hint("100", "lab")),
        ("play", "p", "Play or pause", stepping.play_or_pause, Hint("play", "lab"),
         Hint("pause", "playing")),
        ("faster", "+ =", "Faster", lambda lab: stepping.change_speed(lab, 1),
         Hint("faster", "playing")),
        ("slower", "-", "Slower", lambda lab: stepping.change_speed(lab, -1),
         Hint("slower", "playing")),
        ("back_move", "backspace", "Back a move", lambda lab: stepping.step_moves(lab, -1),
         Hint("back", "drive king")),
        ("back_trial", "u", "Back a trial", lambda lab: stepping.step_trials(lab, -1)),
        ("jump", "J", "Jump to trial N", menus.ask_trial),
        ("restart", "r", "Restart", stepping.restart),
        ("next_seed", "n", "Next seed", lambda lab: lab.change(seed=lab.scenario.seed + 1)),
        *((f"learner_{n + 1}", f"{n + 1}", f"Learner: {title}", partial(line_ups.pick, index=n))
          for n, title in enumerate(NUMBERED)),
        ("next_learner", "tab", "Next learner", lambda lab: line_ups.cycle(lab, 1),
         Hint("learner", "playing drive")),
        ("previous_learner", "shift+tab", "Previous learner", lambda lab: line_ups.cycle(lab, -1)),
        ("learners", "L", "List all learners", line_ups.list_learners),
        ("slips", "d", "Slips on or off", stepping.toggle_slips, Hint("slips", "lab playing")),
        ("view", "v", "Next view", looking.next_view, Hint("view", "lab playing cursor")),
        ("next_panel", "f", "Focus the next panel", line_ups.next_panel, Hint("focus", "panels")),
        ("side_by_side", "c", "Side by side, or alone", line_ups.side_by_side,
         Hint("compare", "lab"), Hint("alone", "panels")),
        ("settings", "s", "Settings", menus.open_settings, Hint("settings", "lab")),
        ("worlds", "w", "Pick or open a world", menus.list_worlds, Hint("world", "lab")),
        ("experiment", "x", "Experiment: many runs", many_runs.toggle,
         Hint("many runs", "lab panels")),
        ("line_ups", "b", "Pick a side-by-side", line_ups.list_line_ups,
         Hint("line-ups", "panels")),
        ("add_panel", "a", "Add a panel", line_ups.add_panel, Hint("add", "panels")),
        ("remove_panel", "z", "Remove the panel", line_ups.remove_panel, Hint("remove", "panels")),
        ("edit", "e", "Edit the world", editor.open_editor, Hint("edit", "lab")),
        ("drive", "m", "Drive by hand", driving.toggle_driving, Hint("drive", "lab")),
        ("given_trials", "F", "Given trials from a file", menus.ask_given_trials),
        ("initial", "I", "Initial utilities", menus.ask_initial),
        ("chart", "g", "Next chart", looking.next_chart,
         Hint("chart", "lab playing cursor experiment")),
        ("truth", "o", "Show or hide the truth",
         lambda lab: lab.change(hide_truth=not lab.scenario.hide_truth), Hint("truth", "lab")),
        *_each_direction("cursor", "Inspect: cursor", looking.move_cursor,
                         Hint("cursor", "cursor edit", "←↑↓→")),
        ("pin", "i", "Pin the cell in the chart", looking.toggle_pin, Hint("pin", "cursor")),
        ("command", "y", "This screen's command", menus.show_command),
        ("screenshot", "S", "Save the screen as SVG", lambda lab: lab.requests.append("svg")),
        ("tour_back", ", pageup", "Tour: previous stop", lambda lab: menus.turn_page(lab, -1),
         Hint("back", "tour")),
        ("tour_next", ". pagedown", "Tour: next stop", lambda lab: menus.turn_page(lab, 1),
         Hint("next", "tour")),
        ("theme", "W", "Light or dark theme", _toggle_theme),
        ("redraw", "ctrl+l", "Redraw the screen", lambda lab: lab.requests.append("redraw")),
        ("help", "?", "Help", lambda lab: lab.layers.append(Help(lab)),
         Hint("help", "lab playing cursor panels settings edit drive king"),
         Hint("more", "experiment")),
        ("palette", ":", "Command palette", menus.palette),
        ("close", "escape", "Close a layer, or stop", closing.escape,
         Hint("close", "cursor settings experiment"), Hint("done", "edit drive king")),
        ("quit", "q", "Close a layer, or quit", closing.close_or_quit,
         Hint("quit", "lab playing panels")),
    ],
    "settings": [
        ("setting_up", "up k", "Previous setting", lambda lab: _settings(lab).move(-1),
         Hint("choose", "settings", "↑↓")),
        ("setting_down", "down j", "Next setting", lambda lab: _settings(lab).move(1)),
        ("setting_less", "left h", "Nudge it down", lambda lab: _settings(lab).nudge(-1),
         Hint("nudge", "settings", "←→")),
        ("setting_more", "right l", "Nudge it up", lambda lab: _settings(lab).nudge(1)),
        ("setting_enter", "enter", "Type a value, and set it",
         lambda lab: _settings(lab).accept(lab.layers), Hint("type", "settings", "0-9")),
        ("setting_erase", "backspace", "Erase", _editing(TextLine.erase)),
        ("hop_down", "<", "Step reward: lower range", lambda lab: _settings(lab).hop(-1),
         Hint("hop", "settings")),
        ("hop_up", ">", "Step reward: higher range", lambda lab: _settings(lab).hop(1),
         Hint("hop", "settings")),
    ],
    "edit": [
        ("edit_wall", "# space", "Wall, or no wall", lambda lab: editor.paint(lab, WALL),
         Hint("wall", "edit")),
        ("edit_floor", ". backspace delete", "Plain floor", lambda lab: editor.paint(lab, FLOOR)),
        ("edit_start", "s S", "The start", lambda lab: editor.edit(lab, map_changes.with_start)),
        ("edit_prize", "+", "An exit worth +1", lambda lab: editor.paint(lab, 1.0)),
        ("edit_pit", "-", "An exit worth -1", lambda lab: editor.paint(lab, -1.0)),
        ("edit_exit", "x", "An exit with any payoff", editor.ask_payoff, Hint("exit", "edit")),
        ("edit_reward", "r", "The cell's own reward", editor.ask_reward),
        ("edit_arrow", "a", "Turn the policy's arrow", editor.turn_arrow),
        ("edit_size", "z", "The size of the map", editor.ask_size),
        ("edit_undo", "u", "Undo", editor.undo, Hint("undo", "edit")),
        ("edit_save", "w ctrl+s", "Save to a file", editor.ask_save, Hint("save", "edit")),
        ("edit_open", "o", "Open a world", menus.list_worlds),
        ("edit_done", "e", "Stop editing", closing.close_layer),
    ],
    "drive": list(_each_direction("drive", "Drive", driving.drive,
                                  Hint("drive", "drive king", "←↑↓→"))),
    "king": list(_each_direction("king", "Drive", driving.drive,
                                 Hint("diagonals", "king", "y u b n"), _MORE_KEYS)),
    "experiment": [
        ("best_run", "b", "Open the best run", lambda lab: many_runs.open_run(lab, "best"),
         Hint("best", "experiment")),
        ("median_run", "m", "Open the median run", lambda lab: many_runs.open_run(lab, "median"),
         Hint("median", "experiment")),
        ("worst_run", "w", "Open the worst run", lambda lab: many_runs.open_run(lab, "worst"),
         Hint("worst", "experiment")),
        ("log", "l", "Linear or log axis", lambda lab: lab.change(log=not lab.scenario.log),
         Hint("log", "experiment")),
        ("save_csv", "s", "Save the curves as CSV", many_runs.save_csv, Hint("CSV", "experiment")),
        ("next_result", "f tab down", "Select the next learner", line_ups.next_panel,
         Hint("learner", "experiment")),
        ("runs", "r", "Set the number of runs", many_runs.ask_runs, Hint("runs", "experiment")),
        ("trials", "t", "Set the number of trials", many_runs.ask_trials,
         Hint("trials", "experiment")),
    ],
    "typing": [
        ("caret_left", "left", "Left", _editing(lambda line: line.move(-1))),
        ("caret_right", "right", "Right", _editing(lambda line: line.move(1))),
        ("caret_home", "home ctrl+a", "To the start", _editing(lambda line: line.move(-MAX_TYPED))),
        ("caret_end", "end ctrl+e", "To the end", _editing(lambda line: line.move(MAX_TYPED))),
        ("delete", "delete", "Delete", _editing(TextLine.delete)),
        ("erase_word", "ctrl+w", "Erase a word", _editing(TextLine.erase_word)),
        ("complete", "tab", "Complete a path", lambda lab: lab.layers[-1].complete()),
    ],
    "popup": [
        ("list_up", "up k shift+tab", "Up", lambda lab: lab.layers[-1].move(-1),
         Hint("choose", "picker", "↑↓"), Hint("scroll", "page", "↑↓")),
        ("list_down", "down j tab", "Down", lambda lab: lab.layers[-1].move(1)),
        ("list_page_up", "pageup", "Page up", lambda lab: lab.layers[-1].move(-12)),
        ("list_page_down", "pagedown space", "Page down", lambda lab: lab.layers[-1].move(12)),
        ("accept", "enter", "Accept", lambda lab: lab.layers[-1].accept(lab.layers),
         Hint("pick", "picker"), Hint("accept", "prompt")),
        ("erase", "backspace", "Erase", _editing(TextLine.erase)),
        ("erase_all", "ctrl+u", "Erase all", _editing(TextLine.clear)),
        ("cancel", "escape q ?", "Close", closing.close_layer, Hint("close", "picker page popup"),
         Hint("cancel", "prompt")),
    ],
}
# fmt: on

ACTIONS = [
    Action(mode, name, tuple(keys.split()), help, run, tuple(hints))
    for mode, entries in _TABLE.items()
    for name, keys, help, run, *hints in entries
]
