"""The keys that open a list, a prompt or the help, and those that close what is open."""

import os
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from rl_core.errors import InputError
from rl_core.settings import Setting
from rl_core.worlds.files.legends import MEANINGS, UNFILLED
from rl_core.worlds.files.maps import UnclearMarksError
from rl_core.worlds.files.trial_files import LECTURE, load_trials
from rl_core.worlds.files.value_tables import load_utilities
from rl_core.worlds.files.world_file import BUILT_IN, load_world
from tui.keys import stepping
from tui.keys.map_editor import leave_world
from tui.keys.touring import go_to_stop
from tui.lab.key_lookup import Action, label
from tui.lab.lab import Lab
from tui.lab.prompts import Choice, Editor, Help, Output, Picker, Prompt
from tui.lab.scenario import GivenTrials, InitialUtilities
from tui.lab.settings_mode import Settings
from tui.lab.tour import Tour
from tui.render.words import Verbatim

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
        go, text = partial(go_to_stop, lab, tour, at), " ".join(each.text.split())
        return Choice(own(f"{at + 1}. {each.title}"), own(text), go, group="Stops")

    stops = [stop(tour, at) for at in range(len(tour.stops))] if (tour := lab.tour) else []
    commands = list(map(command, lab.keys.of_modes(lab.modes)))
    lab.layers.append(Picker("Commands", [*stops, *commands], tour.at if tour else 0))


def show_help(lab: Lab) -> None:
    """All the keys of the mode in force, and the few others that the table marks for the help."""
    shows_the_run = not (lab.layers or lab.scenario.experiment)
    keys: dict[str, dict[str, list[str]]] = {}
    for action in lab.keys.of_modes(lab.modes):
        hints = [hint for hint in action.hints_in("help") if hint.when(lab)]
        key = lab.key_for(action.id)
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
