"""What `--plot` draws for `solve` and `train`. Without it, nothing of a figure is imported."""

import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rl_core import Run, World, evaluate
from rl_core.errors import located
from tui.cli.progress import ProgressLine

if TYPE_CHECKING:
    from tui.export.grid.subjects import Look


def plot_solution(world: World, options: dict[str, Any]) -> None:
    if not (path := options["plot"]):
        return
    from tui.export import files
    from tui.export.grid import subjects

    look = _checked(path, files.FOR_A_GRID, options)
    files.save([subjects.of_solution(evaluate(world), look)], path)


def plot_later(run: Run, options: dict[str, Any]) -> Callable[[], None]:
    """Refuse now whatever is wrong. Gives what draws the run, for when it has ended."""
    if not (path := options["plot"]):
        return lambda: None
    from tui.export import files
    from tui.export.grid import subjects

    look = _checked(path, files.FOR_A_RUN, options, run.spec.layers)
    # An animation is a replay, since only the run's end tells how far apart its frames should be.
    with redirect_stdout(sys.stderr):  # a student's learner may print
        replay = run.copy() if path.suffix.lower() == ".gif" else None

    def plot() -> None:
        with redirect_stdout(sys.stderr), ProgressLine() as progress:
            if replay:
                files.save(subjects.of_learning(replay, run, look, progress.report), path)
            else:
                files.save([subjects.of_run(run, look)], path)

    return plot


def _checked(
    path: Path,
    suffixes: tuple[str, ...],
    options: dict[str, Any],
    layers: tuple[str, ...] | None = None,
) -> "Look":
    from tui.export import files
    from tui.export.grid.subjects import Look

    with located(f"--plot {path}"):
        files.check(path, suffixes)
    look = Look(options["view"].lower(), options["title"], options["hide_truth"], options["theme"])
    look.check(layers)
    return look
