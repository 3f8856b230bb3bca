"""What the keys do that open a list, a prompt or a stop of the tour."""

import os
import shlex
from collections.abc import Callable
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from rl_core.errors import InputError
from rl_core.settings import Setting
from rl_core.worlds.files.doubts import UnclearMarksError
from rl_core.worlds.files.legends import MEANINGS, UNFILLED
from rl_core.worlds.files.loading import BUILT_IN, load_world
from rl_core.worlds.files.tables import load_utilities
from rl_core.worlds.files.trials import LECTURE, load_trials
from tui.flags.tour_file import load_tour
from tui.flags.unused import used_arguments
from tui.keys import stepping
from tui.keys.editor import leave_world
from tui.state.keymap import Action
from tui.state.lab import Lab
from tui.state.layers import Choice, CommandLine, Picker, Prompt
from tui.state.scenario import GivenTrials, InitialUtilities, Scenario
from tui.state.settings import Settings
from tui.state.tour import TOURS, Tour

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
    title = "Worlds (or type a file's path, or open:WxH)"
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

        load_world(source, legend)  # refused now if it is bad, and read again after any save
        leave_world(lab, go)

    try:
        open_with("")
    except UnclearMarksError as error:
        hint = f"{source}: {error.cause}. Replace each {UNFILLED} with {MEANINGS}."
        lab.layers.append(Prompt("What do the marks mean?", hint, error.legend, open_with))


def palette(lab: Lab) -> None:
    def choice(action: Action) -> Choice:
        return Choice(action.help, action.id, lambda: action.run(lab), "".join(action.keys[:1]))

    actions = [action for mode in lab.modes for action in lab.keys.of_mode(mode)]
    lab.layers.append(Picker("Commands", [choice(action) for action in actions]))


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
        given = GivenTrials(text, load_trials(text)) if text else None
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

    hint = f"A file of trials, '{LECTURE}' for the lecture's four, or nothing for seeded trials"
    lab.layers.append(Prompt("Given trials", hint, "" if lab.scenario.given else LECTURE, answer))


def ask_initial(lab: Lab) -> None:
    def answer(text: str) -> None:
        world = lab.scenario.world
        lab.change(initial=InitialUtilities(text, load_utilities(text, world)) if text else None)

    hint = "A number, a file with a table of utilities, or nothing to start from 0"
    lab.layers.append(Prompt("Initial utilities", hint, "", answer))


def show_command(lab: Lab) -> None:
    if lab.scenario.has_edits_without_a_flag:
        keys = f"{lab.keys['edit']} and then {lab.keys['edit_save']}"
        raise InputError(f"No command can show unsaved edits. Save the world first: {keys}.")
    lab.scenario.check()
    if lab.scenario.can_end and not lab.scenario.experiment:
        lab.once_shown(lambda: _list_arguments(lab, lab.shown))
    else:
        lab.pause()
        _list_arguments(lab, lab.scenario)


def _list_arguments(lab: Lab, scenario: Scenario) -> None:
    groups = [shlex.join(words) for words in used_arguments(scenario)]
    lab.parting_words = " ".join(groups)
    lab.layers.append(CommandLine(groups))


def list_tours(lab: Lab) -> None:
    def begin(name: str) -> None:
        tour = load_tour(name)
        leave_world(lab, lambda: _go_to_stop(lab, tour, 0))

    choices = [Choice(name, about, partial(begin, name)) for name, about in TOURS.items()]
    lab.layers.append(Picker("Tours", choices))


def _go_to_stop(lab: Lab, tour: Tour, at: int) -> None:
    lab.tour, tour.at = tour, at
    tour.show_caption()
    lab.open(tour.stop.scenario)


def toggle_caption(lab: Lab) -> None:
    if lab.tour and lab.tour.showing:
        lab.tour.put_caption_away()
    elif lab.tour and lab.tour.put_away:
        lab.tour.show_caption()
    else:
        lab.say(f"Captions belong to the tour, which {lab.key_for('tour_next')} opens.")


def turn_page(lab: Lab, by: int) -> None:
    """A caption that was put away comes back first, so a stray key loses nothing."""
    tour = lab.tour = lab.tour or load_tour()
    if tour.put_away:
        tour.show_caption()
        return
    at = tour.at + by if tour.showing else tour.at
    if not 0 <= at < len(tour.stops):
        lab.say("This is the first stop." if at < 0 else "That was the last stop.")
        return
    leave_world(lab, lambda: _go_to_stop(lab, tour, at))
