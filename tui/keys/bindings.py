"""The one table of actions. An id is the name by which preferences remap its keys."""

from collections.abc import Callable, Iterator
from functools import partial

from rl_core.solver.policy_ranges import MAX_STATES
from rl_core.worlds.grid import FLOOR, WALL
from rl_core.worlds.mapless import MAX_ACTIONS
from tui.keys import (
    choosing_learners,
    experimenting,
    map_editor,
    menus,
    saving,
    stepping,
    touring,
    view_and_cursor,
)
from tui.lab import map_edits
from tui.lab.key_lookup import Action, Hint
from tui.lab.lab import Lab
from tui.lab.learner_list import NUMBERED
from tui.lab.prompts import MAX_TYPED, TextLine
from tui.lab.settings_mode import Settings

Entry = tuple[str, str, str, Callable[[Lab], object], *tuple[Hint, ...]]
"""Id, keys, help, function, and hints. The footer shows hints in the table's order."""


_DIRECTION_KEYS = {"left": "left h", "down": "down j", "up": "up k", "right": "right l"}
_MORE_KEYS = {
    **{"up-left": "Y home", "up-right": "U pageup", "down-left": "B end"},
    **{"down-right": "N pagedown", "stay": "0"},
}
_HELP = Hint("", "help")
_WITH_AN_AGENT = Hint("", "help", lambda lab: not lab.scenario.plans)
_PAUSED = "lab cursor panels why"
_WATCHING = f"{_PAUSED} playing"
_IN_A_MODE = "settings edit drive king act experiment"


def _cursor_moves() -> Iterator[Entry]:
    in_footer, in_help = Hint("cursor", "cursor edit"), Hint("Inspect a cell", "help")
    for way, keys in _DIRECTION_KEYS.items():
        run = partial(view_and_cursor.move_cursor, direction=way)
        yield f"cursor_{way}", keys, f"Inspect: cursor {way}", run, in_footer, in_help


def _drives(name: str, word: str, keys: dict[str, str], *more: Hint) -> Iterator[Entry]:
    for way, its_keys in keys.items():
        hint = Hint(way if way == "stay" else word, "drive king", partial(_is_an_action, way))
        run, hints = partial(stepping.drive, direction=way), [hint, *more]
        yield f"{name}_{way.replace('-', '_')}", its_keys, f"Drive {way}", run, *hints


def _acts() -> Iterator[Entry]:
    for n in range(1, MAX_ACTIONS + 1):
        hints = Hint("act", "act", partial(_has_action, n)), Hint("Take that action", "help")
        yield f"act_{n}", str(n), f"Take action {n}", partial(stepping.act, number=n), *hints


def _has_action(number: int, lab: Lab) -> bool:
    return number <= len(lab.scenario.world.actions)


def _is_an_action(way: str, lab: Lab) -> bool:
    return way in lab.scenario.world.actions


def _goes_on(lab: Lab) -> bool:
    return not all(each.error or (each.progress and each.progress.ended) for each in lab.snapshots)


def _learns(lab: Lab) -> bool:
    return _goes_on(lab) and not lab.scenario.plans


def _plans(lab: Lab) -> bool:
    return _goes_on(lab) and lab.scenario.plans


def _for_a_planner(text: str) -> Hint:
    return Hint(text, "help", lambda lab: lab.scenario.plans)


def _can_pin(lab: Lab) -> bool:
    world, cursor = lab.scenario.world_now, lab.scenario.cursor
    return cursor is not None and world.is_floor(world[cursor])


def _can_hop(lab: Lab) -> bool:
    return lab.snapshot.world.model.n_states <= MAX_STATES


def _has_a_learner(lab: Lab) -> bool:
    return not (lab.scenario.learner.kind.knows_the_answer or lab.scenario.hide_truth)


def _has_panels(lab: Lab) -> bool:
    return len(lab.scenario.learners) > 1


def _can_select(lab: Lab) -> bool:
    return _has_panels(lab) and not lab.scenario.vary


def _has_stop(by: int, lab: Lab) -> bool:
    return lab.tour is not None and 0 <= lab.tour.at + by < len(lab.tour.stops)


def _settings(lab: Lab) -> Settings:
    settings = lab.layer(Settings)
    assert settings
    return settings


def _toggle_theme(lab: Lab) -> None:
    lab.light = not lab.light


def _editing(change: Callable[[TextLine], None]) -> Callable[[Lab], None]:
    return lambda lab: lab.layers[-1].edit(change)


# By mode, and by heading in the help and the palette.
# fmt: off
_TABLE: dict[tuple[str, str], list[Entry]] = {
    ("lab", "Run"): [
        ("move", "space", "One move", stepping.move_or_ask,
         Hint("move", "lab cursor", _learns), Hint("cell", "lab cursor", _plans),
         Hint("let it move", "drive act"), _for_a_planner("Update one cell"), _HELP),
        ("trial", "t enter", "Finish a trial", lambda lab: stepping.step_trials(lab, 1),
         Hint("trial", _PAUSED, _learns), Hint("sweep", _PAUSED, _plans),
         _for_a_planner("Finish a sweep"), _HELP),
        ("hundred", "T", "100 trials", lambda lab: stepping.step_trials(lab, 100),
         Hint("100 more", "why", _goes_on), _for_a_planner("100 sweeps"), _HELP),
        ("play", "p", "Play or pause", stepping.play_or_pause,
         Hint("play", "lab panels why", _goes_on), Hint("pause", "playing"), _HELP),
        ("faster", "+ =", "Faster", lambda lab: stepping.change_speed(lab, 1),
         Hint("speed", "playing")),
        ("slower", "-", "Slower", lambda lab: stepping.change_speed(lab, -1),
         Hint("speed", "playing")),
        ("back_move", "backspace", "Back a move", lambda lab: stepping.step_moves(lab, -1),
         Hint("back", "drive king act", lambda lab: any(lab.shown.position)),
         _for_a_planner("Back a cell"), _HELP),
        ("back_trial", "u", "Back a trial", lambda lab: stepping.step_trials(lab, -1)),
        ("jump", "J", "Jump to trial N", menus.ask_trial),
        ("restart", "r", "Restart", stepping.restart,
         Hint("restart", "lab cursor panels", lambda lab: not (_goes_on(lab) or lab.watching)),
         Hint("run again", _PAUSED, lambda lab: lab.watching), _HELP),
        ("drive", "m", "Drive by hand", stepping.toggle_driving, _WITH_AN_AGENT),
        ("race", "M", "Race: can I beat it?", stepping.toggle_race, _WITH_AN_AGENT),
        ("quiz", "", "Quiz: start or stop", stepping.toggle_quiz),
    ],
    ("lab", "Choose"): [
        *((f"learner_{n + 1}", f"{n + 1}", f"Learner: {title}",
           partial(choosing_learners.pick, index=n), Hint("Pick a learner", "help"))
          for n, title in enumerate(NUMBERED)),
        ("next_learner", "tab", "Next learner", lambda lab: choosing_learners.cycle(lab, 1),
         Hint("learner", "playing drive act")),
        ("previous_learner", "shift+tab", "Previous learner",
         lambda lab: choosing_learners.cycle(lab, -1)),
        ("learners", "L", "List all learners", choosing_learners.list_learners),
        ("worlds", "w", "Pick or open a world", menus.list_worlds, _HELP),
        ("next_seed", "n", "Next seed", lambda lab: lab.change(seed=lab.scenario.seed + 1)),
        ("given_trials", "F", "Trials from a file", menus.ask_given_trials),
        ("initial", "I", "Initial utilities", menus.ask_initial),
        ("slips", "d", "Slips on or off", stepping.toggle_slips,
         Hint("slips", "lab playing", lambda lab: stepping.what_slips_toggle(lab) == "slips"),
         Hint("gusts", "lab playing", lambda lab: stepping.what_slips_toggle(lab) == "gusts")),
        ("settings", "s", "Settings", menus.open_settings, _HELP),
        ("edit", "e", "Edit the world", map_editor.open_editor),
        ("from_now_on", "", "Edit from this trial on", stepping.toggle_from_now_on),
    ],
    ("lab", "Look and compare"): [
        *_cursor_moves(),
        ("pin", "i", "Pin a cell in the chart", view_and_cursor.toggle_pin,
         Hint("pin", "cursor", _can_pin)),
        ("view", "v", "Next view", view_and_cursor.next_view, Hint("view", _WATCHING), _HELP),
        ("why", "!", "Why isn't it learning?", view_and_cursor.toggle_why,
         Hint("why", "lab panels", _has_a_learner), Hint("back", "why", stays=True), _HELP),
        ("output", "O", "A script's output", menus.show_output,
         Hint("output", "lab why", lambda lab: lab.watching)),
        ("chart", "g", "Next chart", view_and_cursor.next_chart,
         Hint("chart", "cursor experiment"), _HELP),
        ("big_chart", "G", "The chart alone, or not", view_and_cursor.toggle_big_chart,
         Hint("grid", "lab panels", lambda lab: lab.scenario.big_chart, stays=True),
         Hint("The chart alone", "help")),
        ("truth", "o", "Show or hide the truth",
         lambda lab: lab.change(hide_truth=not lab.scenario.hide_truth),
         Hint("Hide or show truth", "help")),
        ("next_panel", "f", "Focus the next panel", choosing_learners.next_panel,
         Hint("focus", "panels why", _has_panels)),
        ("side_by_side", "c", "Side by side, or alone", choosing_learners.side_by_side,
         Hint("compare", "lab"), Hint("alone", "panels"), Hint("Side by side", "help")),
        ("line_ups", "C", "Pick a side-by-side", choosing_learners.list_line_ups),
        ("add_panel", "a", "Add a panel", choosing_learners.add_panel),
        ("remove_panel", "z", "Remove the panel", choosing_learners.remove_panel),
        ("experiment", "x", "Experiment: many runs", experimenting.toggle,
         Hint("many runs", "panels", _learns), Hint("Many runs", "help")),
    ],
    ("lab", "Keep"): [
        ("command", "y", "This screen's command", saving.show_command),
        ("add_stop", "", "Add this screen to a tour", touring.ask_stop),
        ("screenshot", "S", "Save the screen as SVG", saving.save_screen),
        ("figure", "", "Save a figure", saving.ask_figure),
    ],
    ("lab", "Tour"): [
        ("tour_back", ", pageup", "Tour: previous stop", lambda lab: touring.turn_page(lab, -1),
         Hint("back", "tour", partial(_has_stop, -1))),
        ("tour_next", ". pagedown", "Tour: start or next stop",
         lambda lab: touring.turn_page(lab, 1),
         Hint("next", "tour", partial(_has_stop, 1), stays=True),
         Hint("Start it, or go on", "help")),
        ("tours", "", "Pick another tour", touring.list_tours),
        ("caption", "/", "Hide or show the caption", touring.toggle_caption,
         Hint("hide", "tour", stays=True),
         Hint("caption", f"{_WATCHING} {_IN_A_MODE}", lambda lab: lab.tour and lab.tour.put_away,
              stays=True)),
    ],
    ("lab", "The app"): [
        ("theme", "W", "Light or dark theme", _toggle_theme),
        ("redraw", "ctrl+l", "Redraw the screen", lambda lab: lab.requests.append("redraw")),
        ("help", "?", "Help", menus.show_help,
         Hint("help", f"{_WATCHING} {_IN_A_MODE}", stays=True)),
        ("palette", ":", "Command palette", menus.palette),
        ("close", "escape", "Close a layer, or stop", menus.escape,
         Hint("close", "cursor settings experiment", stays=True),
         Hint("done", "edit drive king act", stays=True)),
        ("quit", "q", "Close a layer, or quit", menus.close_or_quit,
         Hint("quit", "lab playing panels", stays=True), Hint("Close, or quit", "help")),
    ],
    ("settings", "In the settings"): [
        ("setting_up", "up k", "Previous setting", lambda lab: _settings(lab).move(-1),
         Hint("choose", "settings")),
        ("setting_down", "down j", "Next setting", lambda lab: _settings(lab).move(1),
         Hint("choose", "settings")),
        ("setting_less", "left h", "Nudge it down", lambda lab: _settings(lab).nudge(-1),
         Hint("nudge", "settings")),
        ("setting_more", "right l", "Nudge it up", lambda lab: _settings(lab).nudge(1),
         Hint("nudge", "settings")),
        ("setting_enter", "enter", "Type a value, and set it",
         lambda lab: _settings(lab).accept(lab.layers),
         Hint("type", "settings", lambda lab: not _settings(lab).row.setting.choices, "0-9")),
        ("vary", "x", "Experiment: vary it",
         lambda lab: experimenting.ask_values(lab, _settings(lab).row), Hint("vary", "settings")),
        ("setting_erase", "backspace", "Erase", _editing(TextLine.erase)),
        ("hop_down", "<", "Lower, to a new policy", lambda lab: _settings(lab).hop(-1),
         Hint("hop", "settings", _can_hop)),
        ("hop_up", ">", "Higher, to a new policy", lambda lab: _settings(lab).hop(1),
         Hint("hop", "settings", _can_hop)),
    ],
    ("edit", "While editing"): [
        ("edit_wall", "# space", "Wall, or no wall", lambda lab: map_editor.paint(lab, WALL),
         Hint("wall", "edit")),
        ("edit_floor", ". backspace delete", "Plain floor",
         lambda lab: map_editor.paint(lab, FLOOR)),
        ("edit_start", "S", "The start", lambda lab: map_editor.edit(lab, map_edits.with_start)),
        ("edit_prize", "+", "An exit worth +1", lambda lab: map_editor.paint(lab, 1.0)),
        ("edit_pit", "-", "An exit worth -1", lambda lab: map_editor.paint(lab, -1.0)),
        ("edit_exit", "x", "An exit with any payoff", map_editor.ask_payoff, Hint("exit", "edit")),
        ("edit_reward", "$", "The cell's own reward", map_editor.ask_reward),
        ("edit_arrow", "a", "Turn the policy's arrow", map_editor.turn_arrow),
        ("edit_size", "z", "The size of the map", map_editor.ask_size),
        ("edit_undo", "u", "Undo", map_editor.undo, Hint("undo", "edit", lambda lab: lab.undo)),
        ("edit_save", "ctrl+s", "Save to a file", map_editor.ask_save, Hint("save", "edit")),
        ("edit_open", "", "Open a world", menus.list_worlds),
        ("edit_done", "e", "Stop editing", menus.close_layer),
    ],
    ("why", "In the view why"): [
        ("remedy", "enter", "Set the remedy beside it", choosing_learners.add_remedy),
    ],
    ("drive", "While driving"): [
        *_drives("drive", "drive", _DIRECTION_KEYS, Hint("Drive the agent", "help")),
    ],
    ("king", "Where a world has more moves"): [*_drives("king", "diagonals", _MORE_KEYS)],
    ("act", "Driving without a map"): [*_acts()],
    ("experiment", "In an experiment"): [
        ("best_run", "b", "Open the best run", lambda lab: experimenting.open_run(lab, "best"),
         Hint("best run", "experiment")),
        ("median_run", "m", "Open the median run",
         lambda lab: experimenting.open_run(lab, "median")),
        ("worst_run", "X", "Open the worst run", lambda lab: experimenting.open_run(lab, "worst"),
         Hint("worst", "experiment")),
        ("log", "l", "Linear or log axis", lambda lab: lab.change(log=not lab.scenario.log),
         Hint("log", "experiment", lambda lab: lab.scenario.chart != "return")),
        ("save_csv", "ctrl+s", "Save the curves as CSV", experimenting.save_csv),
        ("next_result", "f tab down", "Select the next learner", choosing_learners.next_panel,
         Hint("learner", "experiment", _can_select)),
        ("runs", "R", "Set the number of runs", experimenting.ask_runs, Hint("runs", "experiment")),
        ("trials", "t", "Set the number of trials", experimenting.ask_trials),
    ],
    ("typing", "While typing"): [
        ("caret_left", "left", "Left", _editing(lambda line: line.move(-1))),
        ("caret_right", "right", "Right", _editing(lambda line: line.move(1))),
        ("caret_home", "home ctrl+a", "To the start", _editing(lambda line: line.move(-MAX_TYPED))),
        ("caret_end", "end ctrl+e", "To the end", _editing(lambda line: line.move(MAX_TYPED))),
        ("delete", "delete", "Delete", _editing(TextLine.delete)),
        ("erase_word", "ctrl+w", "Erase a word", _editing(TextLine.erase_word)),
        ("complete", "tab", "Complete a path", lambda lab: lab.layers[-1].complete()),
    ],
    ("popup", ""): [
        ("list_up", "up k shift+tab", "Up", lambda lab: lab.layers[-1].move(-1),
         Hint("choose", "picker"), Hint("scroll", "output")),
        ("list_down", "down j tab", "Down", lambda lab: lab.layers[-1].move(1),
         Hint("choose", "picker"), Hint("scroll", "output")),
        ("list_page_up", "pageup", "Page up", lambda lab: lab.layers[-1].move(-12)),
        ("list_page_down", "pagedown space", "Page down", lambda lab: lab.layers[-1].move(12)),
        ("accept", "enter", "Accept", lambda lab: lab.layers[-1].accept(lab.layers),
         Hint("pick", "picker"), Hint("accept", "prompt")),
        ("erase", "backspace", "Erase", _editing(TextLine.erase)),
        ("erase_all", "ctrl+u", "Erase all", _editing(TextLine.clear)),
        ("cancel", "escape q ?", "Close", menus.close_layer,
         Hint("close", "picker popup output"), Hint("cancel", "prompt")),
    ],
}
# fmt: on

_STEPS = ("move", "trial", "hundred", "back_move", "back_trial")
_AT_ONCE = (
    *(*_STEPS, "play", "faster", "slower", "learners", "worlds", "line_ups", "tours"),
    *(f"cursor_{way}" for way in _DIRECTION_KEYS),
    *("view", "why", "output", "chart", "big_chart", "truth", "next_panel"),
    *("settings", "setting_up", "setting_down"),
    *("tour_back", "tour_next", "caption", "theme", "redraw", "help", "palette", "close", "quit"),
)
"""Actions that need not wait for the worker: they neither read the position nor edit the runs."""

ACTIONS = [
    Action(
        *(mode, group, name, tuple(keys.split()), help, run, tuple(hints)),
        needs_the_trial=name == "accept" or not (name in _AT_ONCE or mode in ("typing", "popup")),
        is_a_step=name in _STEPS or mode in ("drive", "king", "act"),
    )
    for (mode, group), entries in _TABLE.items()
    for name, keys, help, run, *hints in entries
]
