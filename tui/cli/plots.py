"""What `--plot` draws for `solve` and `train`. Without it, nothing of a figure is imported."""

import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rl_core import Run, World, evaluate
from rl_core.errors import located
from rl_core.runs.spec import LearnerSpec
from tui.cli.progress import ProgressLine

if TYPE_CHECKING:
    from tui.export.grid.subjects import Look


def checked_look(options: dict[str, Any], learner: LearnerSpec | None = None) -> "Look | None":
    """None without --plot. Whatever is wrong is refused now, before any work."""
    if not (path := options["plot"]):
        return None
    from tui.export import files
    from tui.export.grid.subjects import Look

    with located(f"--plot {path}"):
        files.check(path, files.FOR_A_RUN if learner else files.FOR_A_GRID)
    look = Look(options["view"].lower(), options["title"], options["hide_truth"], options["theme"])
    look.check(learner.layers if learner else None)
    return look


def plot_solution(world: World, options: dict[str, Any]) -> None:
    if not (look := checked_look(options)):
        return
    from tui.export import files
    from tui.export.grid import subjects

    files.save([subjects.of_solution(evaluate(world), look)], options["plot"])


def plot_later(run: Run, path: Path, look: "Look | None") -> Callable[[], None]:
    """Gives what draws the run, for when it has ended."""
    if not look:
        return lambda: None
    from tui.export import files
    from tui.export.grid import subjects

    with redirect_stdout(sys.stderr):  # a student's learner may print
        look.check_for(run.read())
        # An animation is a replay, as only the run's end tells how far apart to set its frames.
        replay = run.copy() if path.suffix.lower() == ".gif" else None

    def plot() -> None:
        with redirect_stdout(sys.stderr), ProgressLine() as progress:
            if replay:
                files.save(subjects.of_learning(replay, run, look, progress.report), path)
            else:
                files.save([subjects.of_run(run, look)], path)

    return plot
