"""The one table of actions. An id is the name by which preferences remap its keys."""

from collections.abc import Callable, Iterator
from functools import partial

from rl_core.worlds.marks import FLOOR, WALL
from tui.lab import closing, driving, editor, edits, looking, many_runs, menus, moves, panels
from tui.lab.keymap import Action
from tui.lab.lab import Lab
from tui.lab.layers import Help
from tui.lab.roster import NUMBERED
from tui.lab.settings import Settings

Entry = tuple[str, str, str, Callable[[Lab], object]]
"""Id, keys, help, and what it does."""


_DIRECTION_KEYS = {"up": "up k", "right": "right l", "down": "down j", "left": "left h"}
_MORE_KEYS = {
    **{"up-left": "y home", "up-right": "u pageup", "down-left": "b end"},
    **{"down-right": "n pagedown", "stay": "0"},
}


def _each_direction(
    name: str, help: str, run: Callable[..., object], keys: dict[str, str] = _DIRECTION_KEYS
) -> Iterator[Entry]:
    for direction, its_keys in keys.items():
        action = f"{name}_{direction.replace('-', '_')}"
        yield action, its_keys, f"{help} {direction}", partial(run, direction=direction)


def _settings(lab: Lab) -> Settings:
    return next(layer for layer in lab.layers if isinstance(layer, Settings))


def _toggle_theme(lab: Lab) -> None:
    lab.light = not lab.light


def _clear_text(lab: Lab) -> None:
    while lab.layers[-1].text:
        lab.layers[-1].erase()


# fmt: off
_TABLE: dict[str, list[Entry]] = {
    "lab": [
        ("move", "space", "One move", lambda lab: moves.step_moves(lab, 1)),
        ("trial", "t enter", "Finish a trial", lambda lab: moves.step_trials(lab, 1)),
        ("hundred", "T", "100 trials", lambda lab: moves.step_trials(lab, 100)),
        ("play", "p", "Play or pause", moves.play_or_pause),
        ("faster", "+ =", "Faster", lambda lab: moves.change_speed(lab, 1)),
        ("slower", "-", "Slower", lambda lab: moves.change_speed(lab, -1)),
        ("back_move", "backspace", "Back a move", lambda lab: moves.step_moves(lab, -1)),
        ("back_trial", "u", "Back a trial", lambda lab: moves.step_trials(lab, -1)),
        ("jump", "J", "Jump to trial N", menus.ask_trial),
        ("restart", "r", "Restart", moves.restart),
        ("next_seed", "n", "Next seed", lambda lab: lab.change(seed=lab.scenario.seed + 1)),
        *((f"learner_{n + 1}", f"{n + 1}", f"Learner: {title}", partial(panels.pick, index=n))
          for n, title in enumerate(NUMBERED)),
        ("next_learner", "tab", "Next learner", lambda lab: panels.cycle(lab, 1)),
        ("previous_learner", "shift+tab", "Previous learner", lambda lab: panels.cycle(lab, -1)),
        ("learners", "L", "List all learners", panels.list_learners),
        ("slips", "d", "Slips on or off", moves.toggle_slips),
        ("worlds", "w", "Pick or open a world", menus.list_worlds),
        ("settings", "s", "Settings", menus.open_settings),
        ("edit", "e", "Edit the world", editor.open_editor),
        ("drive", "m", "Drive by hand", driving.toggle_driving),
        ("given_trials", "F", "Given trials from a file", menus.ask_given_trials),
        ("initial", "I", "Initial utilities", menus.ask_initial),
        ("view", "v", "Next view", looking.next_view),
        ("chart", "g", "Next chart", looking.next_chart),
        ("truth", "o", "Show or hide the truth",
         lambda lab: lab.change(hide_truth=not lab.scenario.hide_truth)),
        *_each_direction("cursor", "Inspect: cursor", looking.move_cursor),
        ("pin", "i", "Pin the cell in the chart", looking.toggle_pin),
        ("side_by_side", "c", "Side by side, or alone", panels.side_by_side),
        ("line_ups", "b", "Pick a side-by-side", panels.list_line_ups),
        ("next_panel", "f", "Focus the next panel", panels.next_panel),
        ("add_panel", "a", "Add a panel", panels.add_panel),
        ("remove_panel", "z", "Remove the panel", panels.remove_panel),
        ("experiment", "x", "Experiment: many runs", many_runs.toggle),
        ("tour_next", ". pagedown", "Tour: next stop", lambda lab: menus.turn_page(lab, 1)),
        ("tour_back", ", pageup", "Tour: previous stop", lambda lab: menus.turn_page(lab, -1)),
        ("command", "y", "This screen's command", menus.show_command),
        ("screenshot", "S", "Save the screen as SVG", lambda lab: lab.requests.append("svg")),
        ("theme", "W", "Light or dark theme", _toggle_theme),
        ("redraw", "ctrl+l", "Redraw the screen", lambda lab: lab.requests.append("redraw")),
        ("help", "?", "Help", lambda lab: lab.layers.append(Help(lab.modes[0]))),
        ("palette", ":", "Command palette", menus.palette),
        ("close", "escape", "Close a layer, or stop", closing.escape),
        ("quit", "q", "Close a layer, or quit", closing.close_or_quit),
    ],
    "settings": [
        ("setting_up", "up k", "Previous setting", lambda lab: _settings(lab).move(-1)),
        ("setting_down", "down j", "Next setting", lambda lab: _settings(lab).move(1)),
        ("setting_less", "left h", "Nudge it down", lambda lab: _settings(lab).nudge(-1)),
        ("setting_more", "right l", "Nudge it up", lambda lab: _settings(lab).nudge(1)),
        ("setting_enter", "enter", "Type a value, and set it",
         lambda lab: _settings(lab).accept(lab.layers)),
        ("setting_erase", "backspace", "Erase", lambda lab: _settings(lab).erase()),
        ("hop_down", "<", "Step reward: lower range", lambda lab: _settings(lab).hop(-1)),
        ("hop_up", ">", "Step reward: higher range", lambda lab: _settings(lab).hop(1)),
    ],
    "edit": [
        ("edit_wall", "# space", "Wall, or no wall", lambda lab: editor.paint(lab, WALL)),
        ("edit_floor", ". backspace delete", "Plain floor", lambda lab: editor.paint(lab, FLOOR)),
        ("edit_start", "s S", "The start", lambda lab: editor.edit(lab, edits.with_start)),
        ("edit_prize", "+", "An exit worth +1", lambda lab: editor.paint(lab, 1.0)),
        ("edit_pit", "-", "An exit worth -1", lambda lab: editor.paint(lab, -1.0)),
        ("edit_exit", "x", "An exit with any payoff", editor.ask_payoff),
        ("edit_reward", "r", "The cell's own reward", editor.ask_reward),
        ("edit_arrow", "a", "Turn the policy's arrow", editor.turn_arrow),
        ("edit_size", "z", "The size of the map", editor.ask_size),
        ("edit_undo", "u", "Undo", editor.undo),
        ("edit_save", "w ctrl+s", "Save to a file", editor.ask_save),
        ("edit_open", "o", "Open a world", menus.list_worlds),
        ("edit_done", "e", "Stop editing", closing.close_layer),
    ],
    "drive": list(_each_direction("drive", "Drive", driving.drive)),
    "king": list(_each_direction("king", "Drive", driving.drive, _MORE_KEYS)),
    "experiment": [
        ("best_run", "b", "Open the best run", lambda lab: many_runs.open_run(lab, "best")),
        ("median_run", "m", "Open the median run", lambda lab: many_runs.open_run(lab, "median")),
        ("worst_run", "w", "Open the worst run", lambda lab: many_runs.open_run(lab, "worst")),
        ("next_result", "f tab down", "Select the next learner", panels.next_panel),
        ("log", "l", "Linear or log axis", lambda lab: lab.change(log=not lab.scenario.log)),
        ("runs", "r", "Set the number of runs", many_runs.ask_runs),
        ("trials", "t", "Set the number of trials", many_runs.ask_trials),
        ("save_csv", "s", "Save the curves as CSV", many_runs.save_csv),
    ],
    "popup": [
        ("list_up", "up k shift+tab", "Up", lambda lab: lab.layers[-1].move(-1)),
        ("list_down", "down j tab", "Down", lambda lab: lab.layers[-1].move(1)),
        ("list_page_up", "pageup", "Page up", lambda lab: lab.layers[-1].move(-12)),
        ("list_page_down", "pagedown space", "Page down", lambda lab: lab.layers[-1].move(12)),
        ("accept", "enter", "Accept", lambda lab: lab.layers[-1].accept(lab.layers)),
        ("erase", "backspace", "Erase", lambda lab: lab.layers[-1].erase()),
        ("erase_all", "ctrl+u", "Erase all", _clear_text),
        ("cancel", "escape q ?", "Close", closing.close_layer),
    ],
}
# fmt: on

ACTIONS = [
    Action(mode, name, tuple(keys.split()), help, run)
    for mode, entries in _TABLE.items()
    for name, keys, help, run in entries
]
