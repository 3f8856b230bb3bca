"""What the keys do that open or close a list, a prompt or a stop of the tour, or save a figure."""

import os
import shlex
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from rl_core.errors import InputError, located
from rl_core.settings import Setting
from rl_core.worlds.files.legends import MEANINGS, UNFILLED
from rl_core.worlds.files.maps import UnclearMarksError
from rl_core.worlds.files.trial_files import LECTURE, load_trials
from rl_core.worlds.files.value_tables import load_utilities
from rl_core.worlds.files.world_file import BUILT_IN, load_world
from tui.flags.tour_file import MAX_TEXT, MAX_TITLE, add_stop, load_tour
from tui.flags.unused_flags import used_arguments
from tui.keys import stepping
from tui.keys.map_editor import leave_world, toml_path
from tui.lab.key_lookup import Action, label
from tui.lab.lab import Lab
from tui.lab.live_experiment import charted_metric
from tui.lab.prompts import Choice, CommandLine, Editor, Help, Output, Picker, Prompt, Question
from tui.lab.scenario import GivenTrials, InitialUtilities
from tui.lab.settings_mode import Settings
from tui.lab.tour import TOURS, Tour
from tui.render.words import Verbatim
from tui.storage.saving import free_path

GENERATED = ("open:15x9", "random-maze:21x13")
BOOKS, OTHERS = ("Russell & Norvig", "CS188", "Sutton & Barto"), "Others"
MAX_FILES_LISTED = 50


def open_settings(lab: Lab) -> None:
    was_open = lab.modes[0] == Settings.mode
    lab.change(experiment=0)
    lab.layers = [] if was_open else [Settings(lab)]


def list_worlds(lab: Lab) -> None:
    def choice(source: str, detail: str, group: str) -> Choice:
        path = os.path.expanduser(source)  # noqa: PTH111  (Path raises on an unknown user)
        return Choice(
            source, detail, lambda: _pick_world(lab, path), "", source if group else "", group
        )

    files = sorted(p.name for p in Path().glob("*.toml") if p.name != "pyproject.toml")
    by_book = [choice(name, *_description_and_book(name)) for name in (*BUILT_IN, *GENERATED)]
    choices = [
        *sorted(by_book, key=lambda choice: [*BOOKS, OTHERS].index(choice.group)),
        *(
            choice(name, "A file in this folder", "This folder")
            for name in files[:MAX_FILES_LISTED]
        ),
    ]
    at = next((i for i, c in enumerate(choices) if c.label == lab.scenario.source), 0)
    title = "Worlds (or type a file's path, open:WxH or gym:ID)"
    lab.layers.append(
        Picker(title, choices, at, lambda text: choice(text, "as typed", ""), takes_paths=True)
    )


@cache
def _description_and_book(name: str) -> tuple[str, str]:
    world = load_world(name)
    return world.description, next((book for book in BOOKS if book in world.source), OTHERS)


def _pick_world(lab: Lab, source: str) -> None:
    def open_with(legend: str) -> None:
        def go() -> None:
            lab.open(lab.scenario.in_world(source, load_world(source, legend), legend))

        load_world(source, legend)  # fail early on a bad file; `go` rereads it after any save
        leave_world(lab, go)

    try:
        open_with("")
    except UnclearMarksError as error:
        hint = f"{source}: {error.cause}. Replace each {UNFILLED} with {MEANINGS}."
        lab.layers.append(Prompt("What do the marks mean?", hint, error.legend, open_with))


def palette(lab: Lab) -> None:
    """The tour's stops, if one is open, and then every action that works here."""

    def command(action: Action) -> Choice:
        key = label([key]) if (key := lab.key_for(action.id)) else ""
        return Choice(action.help, action.id, partial(action.run, lab), key, group=action.group)

    def stop(tour: Tour, at: int) -> Choice:
        own, each = Verbatim if tour.path else str, tour.stops[at]
        go, text = partial(_go_to_stop, lab, tour, at), " ".join(each.text.split())
        return Choice(own(f"{at + 1}. {each.title}"), own(text), go, group="Stops")

    stops = [stop(tour, at) for at in range(len(tour.stops))] if (tour := lab.tour) else []
    commands = list(map(command, lab.keys.of_modes(lab.modes)))
    lab.layers.append(Picker("Commands", [*stops, *commands], tour.at if tour else 0))


def show_help(lab: Lab) -> None:
    """All the keys of the mode in force, and the few others that the table marks for the help."""
    shows_the_run = not (lab.layers or lab.scenario.experiment)
    keys: dict[str, dict[str, list[str]]] = {}
    for action in lab.keys.of_modes(lab.modes):
        hints, key = action.hints_in("help"), lab.key_for(action.id)
        if key and (action.mode != "lab" or (hints and (shows_the_run or "tour" in action.modes))):
            text = lab.scenario.world.worded((hints and hints[0].word) or action.help)
            keys.setdefault(action.group, {}).setdefault(text, []).append(key)
    groups = {title: [(label(k), text) for text, k in its.items()] for title, its in keys.items()}
    lab.layers.append(
        Help(groups, f"Press {lab.keys['palette']} to find any other action by name.")
    )


def ask_number(lab: Lab, setting: Setting, now: int, use: Callable[[int], object]) -> None:
    def answer(text: str) -> None:
        use(int(setting.number(text.replace(",", ""))))

    lab.layers.append(Prompt(setting.help, setting.range.capitalize(), str(now), answer))


def ask_trial(lab: Lab) -> None:
    unit = lab.scenario.unit
    setting = Setting(unit, 0, f"Jump to {unit}", low=0, whole=True)
    ask_number(
        lab, setting, lab.scenario.position[0], lambda trial: stepping.go_to(lab, (trial, 0))
    )


def ask_given_trials(lab: Lab) -> None:
    def answer(text: str) -> None:
        given = GivenTrials(text, load_trials(text, lab.scenario.world)) if text else None
        scenario = replace(lab.scenario, given=given).with_usual_learner()
        scenario.check()
        lab.change(
            given=given,
            learners=scenario.learners,
            driven={},
            driving=False,
            experiment=0,
            position=(0, 0),
        )

    is_offered = lab.scenario.world.has_map and not lab.scenario.given
    hint = f"A file of trials, '{LECTURE}' for the lecture's four, or nothing for seeded trials"
    lab.layers.append(Prompt("Given trials", hint, LECTURE * is_offered, answer))


def ask_initial(lab: Lab) -> None:
    def answer(text: str) -> None:
        world = lab.scenario.world
        lab.change(initial=InitialUtilities(text, load_utilities(text, world)) if text else None)

    hint = "A number, a file with a table of utilities, or nothing to start from 0"
    lab.layers.append(Prompt("Initial utilities", hint, "", answer))


def show_output(lab: Lab) -> None:
    if not (watching := lab.watching):
        raise InputError("No program is being watched. gridlab watch FILE runs one.")
    lab.layers.append(Output(lambda: watching.news.output))


def _with_command(lab: Lab, then: Callable[[list[list[str]]], object]) -> None:
    """Pass on the command that opens this screen, each flag grouped with its value."""
    if any(spec.is_recorded for spec in lab.scenario.learners):
        raise InputError("No command gives this screen again, as a program may run differently.")
    if lab.scenario.has_edits_without_a_flag:
        keys = f"{lab.keys['edit']} and then {lab.keys['edit_save']}"
        raise InputError(f"No command can show unsaved edits. Save the world first: {keys}.")
    lab.scenario.check()
    if lab.scenario.can_end and not lab.scenario.experiment:
        lab.once_shown(lambda: then(used_arguments(lab.shown)))
    else:
        lab.pause()
        then(used_arguments(lab.scenario))


def show_command(lab: Lab) -> None:
    def show(command: list[list[str]]) -> None:
        groups = list(map(shlex.join, command))
        lab.parting_words = " ".join(groups)
        lab.layers.append(CommandLine(groups))

    _with_command(lab, show)


def ask_stop(lab: Lab) -> None:
    """Ask for a title, a caption and a tour's file, and add this screen to its end."""

    def ask(what: str, most: int, then: Callable[[str], None]) -> None:
        def answer(text: str) -> None:
            if len(text) > most:
                raise InputError(f"That has {len(text)} characters.")
            then(text)

        lab.layers.append(Prompt(f"The stop's {what}", f"Up to {most} characters", "", answer))

    def ask_file(command: list[list[str]], title: str, text: str) -> None:
        def answer(name: str) -> None:
            path = toml_path(name)
            number, stop = add_stop(
                path, title or lab.scenario.world.name[:MAX_TITLE], text, command
            )
            if lab.tour and lab.tour.path and lab.tour.path.resolve() == path.resolve():
                lab.tour.stops.append(stop)
            lab.tour_file = str(path)
            lab.say(f"Added stop {number} to {path}")

        usual = lab.tour_file or (lab.tour and lab.tour.path) or "my-tour.toml"
        lab.layers.append(Prompt("Add it to a tour", "A file, old or new", str(usual), answer))

    def ask_all(command: list[list[str]]) -> None:
        ask("title", MAX_TITLE, lambda it: ask("caption", MAX_TEXT, partial(ask_file, command, it)))

    _with_command(lab, ask_all)


def list_tours(lab: Lab) -> None:
    def begin(name: str) -> None:
        _go_to_stop(lab, load_tour(name), 0)

    choices = [Choice(name, about, partial(begin, name)) for name, about in TOURS.items()]
    lab.layers.append(Picker("Tours", choices))


def _go_to_stop(lab: Lab, tour: Tour, at: int) -> None:
    def go() -> None:
        lab.tour, tour.at = tour, at
        tour.show_caption()
        lab.open(tour.stop.scenario)

    leave_world(lab, go)


def toggle_caption(lab: Lab) -> None:
    if lab.tour and lab.tour.showing:
        lab.tour.put_caption_away()
    elif lab.tour and lab.tour.put_away:
        lab.tour.show_caption()
    else:
        lab.say(f"Captions belong to the tour, which {lab.key_for('tour_next')} opens.")


def turn_page(lab: Lab, by: int) -> None:
    """Go `by` stops along the tour. A hidden caption is shown first, in case of a stray key."""
    tour = lab.tour = lab.tour or load_tour()
    if tour.put_away:
        tour.show_caption()
        return
    at = tour.at + by if tour.showing else tour.at
    if not 0 <= at < len(tour.stops):
        lab.say("This is the first stop." if at < 0 else "That was the last stop.")
        return
    _go_to_stop(lab, tour, at)


# What Escape and q close, and in which order.


def close_layer(lab: Lab) -> bool:
    """Close the topmost thing that is open. False if nothing is."""
    scenario = lab.scenario
    if lab.layers:
        top = lab.layers[-1]
        if isinstance(top, Settings) and top.typing:
            top.cancel()
        elif isinstance(lab.layers.pop(), Editor):
            lab.change(cursor=None)
    elif scenario.experiment:
        lab.change(experiment=0)
    elif scenario.driving:
        lab.change(driving=False)
    elif scenario.cursor:
        lab.change(cursor=None)
    else:
        return False
    return True


def escape(lab: Lab) -> None:
    if close_layer(lab):
        return
    if lab.player.playing:
        lab.pause()
    elif lab.tour and lab.tour.showing:
        lab.tour.put_caption_away()


def close_or_quit(lab: Lab) -> None:
    if not close_layer(lab):
        leave_world(lab, lambda: lab.requests.append("quit"))


# Saving what the app shows as a figure for a slide.


def ask_figure(lab: Lab) -> None:
    lab.once_shown(lambda: _ask_name(lab))  # or the grid would move on while the name is typed


def _ask_name(lab: Lab) -> None:
    from tui.figures import figure_files  # the app starts sooner without it

    shows_curves = bool(lab.scenario.experiment)
    if shows_curves:
        _check_finished(lab)
    suffixes = figure_files.FOR_CURVES if shows_curves else figure_files.FOR_A_GRID

    def save(path: Path) -> None:
        with lab.in_its_words():
            (_save_curves if shows_curves else _save_grids)(lab, path)
        lab.say(f"Saved {path}")

    def answer(text: str) -> None:
        if not text:
            raise InputError("the file needs a name")
        path = Path(os.path.expanduser(text))  # noqa: PTH111  (Path raises on an unknown user)
        with located(text):
            figure_files.check(path, suffixes)
        if not os.path.lexists(path):
            save(path)
            return
        choices = [
            Choice("Choose another name", "", lambda: ask_figure(lab), "n"),
            Choice("Overwrite it", "", lambda: save(path), "y"),
        ]
        lab.layers.append(Question(f"{path} exists", choices))

    hint = f"A file name that ends in {figure_files.listed(suffixes)}"
    suggestion = free_path(".png" if shows_curves or figure_files.has_matplotlib() else ".tex")
    lab.layers.append(Prompt("Save a figure", hint, str(suggestion), answer))


def _save_grids(lab: Lab, path: Path) -> None:
    from tui.figures import figure_files
    from tui.figures.figure_contents import of_screen

    figure_files.save([of_screen(lab)], path)


def _check_finished(lab: Lab) -> None:
    live, scenario = lab.experiment, lab.scenario
    if not live or live.running or live.error:
        raise InputError("A figure needs an experiment that has finished.")
    if not scenario.sight.shows_metric(charted_metric(scenario)):
        raise InputError("The truth is hidden, and so are these curves.")


def _save_curves(lab: Lab, path: Path) -> None:
    from tui.figures.python_plot import of_curves

    assert lab.experiment
    found = lab.experiment.study if lab.scenario.vary else lab.experiment.comparison
    of_curves(found, path, [charted_metric(lab.scenario)])
