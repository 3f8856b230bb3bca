"""Starting the app in a terminal."""

import gc
import os
import sys
from contextlib import closing, redirect_stdout
from io import StringIO
from typing import TYPE_CHECKING, Any

import click

from rl_core.errors import located
from rl_core.side_effects import no_console
from tui.engine.worker_process import WorkerProcess
from tui.keys.bindings import ACTIONS
from tui.keys.map_editor import offer_drafts
from tui.lab.key_lookup import Keymap
from tui.lab.lab import Lab
from tui.lab.scenario import Scenario
from tui.lab.tour import Tour
from tui.storage.preferences import load_preferences, preferences_path
from tui.terminal.detection import detect

if TYPE_CHECKING:
    from tui.lab.watching import Watching


def launch(
    scenario: Scenario,
    options: dict[str, Any],
    tour: Tour | None = None,
    warning: str = "",
    watching: "Watching | None" = None,
) -> None:
    preferences = load_preferences()
    with located(str(preferences_path())):
        keys = Keymap(ACTIONS, preferences.keys)
    if not all(map(os.isatty, (0, 1, 2))) or os.environ.get("TERM") == "dumb":
        raise click.UsageError(
            "the app needs a terminal (over SSH, use ssh -t). Without one, "
            "use 'gridlab solve', 'gridlab train' or 'gridlab compare'"
        )
    if os.get_terminal_size().columns:
        # Textual would believe these over the terminal, however its size changed.
        os.environ.pop("COLUMNS", None)
        os.environ.pop("LINES", None)
    # A student's file may print as it is loaded again.
    with no_console(), redirect_stdout(StringIO()), closing(WorkerProcess()) as worker:
        lab = Lab(scenario, keys, worker, options["jobs"])
        lab.tour, lab.light = tour, (options["theme"] or preferences.theme) == "light"
        lab.asked_words, lab.preferred_words = options["words"] or "", preferences.words
        lab.watch(watching)
        lab.work()  # so that the worker solves the world while Textual is imported

        from tui.app import LabApp

        gc.freeze()  # all that was imported stays for good, so collections can skip it
        if warning:
            lab.say(warning, error=True)
        offer_drafts(lab)
        app = LabApp(lab, detect(sys.stderr, options["plain"] or preferences.ascii))
        gc.enable()
        sys.setswitchinterval(0.001)  # keys are read on a thread, which should not wait long
        app.run(mouse=False)
    if lab.parting_words:
        click.echo(lab.parting_words)
    sys.exit(app.return_code)
