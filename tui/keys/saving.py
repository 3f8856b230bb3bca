"""The keys that keep what is on screen, as a command or a picture, and the names of their files."""

import os
import shlex
from collections.abc import Callable
from pathlib import Path

from rl_core.errors import InputError, located
from tui.flags.unused_flags import used_arguments
from tui.lab.lab import Lab
from tui.lab.live_experiment import charted_metric
from tui.lab.prompts import Choice, CommandLine, MultipleChoice, Prompt
from tui.storage.saving import free_path


def typed_path(text: str) -> Path:
    if not text:
        raise InputError("the file needs a name")
    return Path(os.path.expanduser(text))  # noqa: PTH111  (Path raises on an unknown user)


def toml_path(text: str) -> Path:
    path = typed_path(text)
    return path if text.lower().endswith(".toml") else typed_path(f"{text}.toml")


def save_or_ask(
    lab: Lab, path: Path, save: Callable[[Path], None], ask_again: Callable[[], None]
) -> None:
    """Save at once under a new name. If the file exists, ask whether to overwrite it."""
    if not os.path.lexists(path):
        save(path)
        return
    choices = [
        Choice("Choose another name", "", ask_again, "n"),
        Choice("Overwrite it", "", lambda: save(path), "y"),
    ]
    lab.layers.append(MultipleChoice(f"{path} exists", choices))


def with_command(lab: Lab, then: Callable[[list[list[str]]], object]) -> None:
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

    with_command(lab, show)


def save_screen(lab: Lab) -> None:
    lab.once_shown(lambda: lab.requests.append("svg"))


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
        path = typed_path(text)
        with located(text):
            figure_files.check(path, suffixes)
        save_or_ask(lab, path, save, ask_again=lambda: ask_figure(lab))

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
