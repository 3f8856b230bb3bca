"""The keys that go through a tour, and that add the screen to one as a new stop."""

from collections.abc import Callable
from functools import partial

from rl_core.errors import InputError
from tui.flags.tour_file import MAX_TEXT, MAX_TITLE, add_stop, load_tour
from tui.keys.map_editor import leave_world
from tui.keys.saving import toml_path, with_command
from tui.lab.lab import Lab
from tui.lab.prompts import Choice, Picker, Prompt
from tui.lab.tour import TOURS, Tour


def list_tours(lab: Lab) -> None:
    def begin(name: str) -> None:
        go_to_stop(lab, load_tour(name), 0)

    choices = [Choice(name, about, partial(begin, name)) for name, about in TOURS.items()]
    lab.layers.append(Picker("Tours", choices))


def go_to_stop(lab: Lab, tour: Tour, at: int) -> None:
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
    go_to_stop(lab, tour, at)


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
                path, title or lab.scenario.world.name[:MAX_TITLE], text, command, lab.book
            )
            if lab.tour and lab.tour.path and lab.tour.path.resolve() == path.resolve():
                lab.tour.stops.append(stop)
            lab.tour_file = str(path)
            lab.say(f"Added stop {number} to {path}")

        usual = lab.tour_file or (lab.tour and lab.tour.path) or "my-tour.toml"
        lab.layers.append(Prompt("Add it to a tour", "A file, old or new", str(usual), answer))

    def ask_all(command: list[list[str]]) -> None:
        ask("title", MAX_TITLE, lambda it: ask("caption", MAX_TEXT, partial(ask_file, command, it)))

    with_command(lab, ask_all)
