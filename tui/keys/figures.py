"""Saving what the app shows as a figure for a slide."""

import os
from pathlib import Path

from rl_core.errors import InputError, located
from tui.state.experiment import charted_metric
from tui.state.lab import Lab
from tui.state.layers import Choice, Prompt, Question
from tui.storage.saving import free_path


def ask_figure(lab: Lab) -> None:
    lab.once_shown(lambda: _ask_name(lab))  # or the grid would move on while the name is typed


def _ask_name(lab: Lab) -> None:
    from tui.export import files  # the app starts sooner without it

    shows_curves = bool(lab.scenario.experiment)
    if shows_curves:
        _check_finished(lab)
    suffixes = files.FOR_CURVES if shows_curves else files.FOR_A_GRID

    def save(path: Path) -> None:
        (_save_curves if shows_curves else _save_grids)(lab, path)
        lab.say(f"Saved {path}")

    def answer(text: str) -> None:
        if not text:
            raise InputError("the file needs a name")
        path = Path(os.path.expanduser(text))  # noqa: PTH111  (Path raises on an unknown user)
        with located(text):
            files.check(path, suffixes)
        if not os.path.lexists(path):
            save(path)
            return
        choices = [
            Choice("Choose another name", "", lambda: ask_figure(lab), "n"),
            Choice("Overwrite it", "", lambda: save(path), "y"),
        ]
        lab.layers.append(Question(f"{path} exists", choices))

    hint = f"A file name that ends in {files.listed(suffixes)}"
    suggestion = free_path(".png" if shows_curves or files.has_matplotlib() else ".tex")
    lab.layers.append(Prompt("Save a figure", hint, str(suggestion), answer))


def _save_grids(lab: Lab, path: Path) -> None:
    from tui.export import files
    from tui.export.grid.subjects import of_screen

    files.save([of_screen(lab)], path)


def _check_finished(lab: Lab) -> None:
    live, scenario = lab.experiment, lab.scenario
    if not live or live.running or live.error:
        raise InputError("A figure needs an experiment that has finished.")
    if not scenario.sight.shows_metric(charted_metric(scenario)):
        raise InputError("The truth is hidden, and so are these curves.")


def _save_curves(lab: Lab, path: Path) -> None:
    from tui.export.pictures import of_curves

    assert lab.experiment
    found = lab.experiment.study if lab.scenario.vary else lab.experiment.comparison
    of_curves(found, path, [charted_metric(lab.scenario)])
