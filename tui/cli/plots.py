"""What `--plot` draws. It brings in the app's drawing, so it is imported only for that flag.

A figure that cannot be made is refused before any long work. So for a run or an experiment, a
function here does the checks, and returns another to be called when the work is done.
"""

from collections.abc import Callable, Sequence
from typing import Any

from rl_core import Comparison, Run, Study, World, evaluate
from rl_core.errors import located
from rl_core.experiments.varying import check_lines
from tui.cli.printing import ProgressLine
from tui.figures import figure_contents, figure_files
from tui.figures.curve_looks import MOST_CURVES
from tui.figures.figure_contents import Look
from tui.figures.headings import check_title
from tui.lab.scenario import Scenario


def plot_solution(world: World, options: dict[str, Any]) -> None:
    _check_path(options, figure_files.FOR_A_GRID)
    look = _look(options, layers=None)
    figure_files.save([figure_contents.of_solution(evaluate(world), look)], options["plot"])


def run_plotter(run: Run, options: dict[str, Any]) -> Callable[[], None]:
    _check_path(options, figure_files.FOR_A_RUN)
    path, look = options["plot"], _look(options, run.spec.layers)
    look.check_for(run.read())
    # An animation is a replay, as only the run's end tells how far apart to set its frames.
    replay = run.copy() if path.suffix.lower() == ".gif" else None

    def plot() -> None:
        with ProgressLine() as progress:
            if replay:
                frames = figure_contents.of_learning(replay, run, look, progress.report)
            else:
                frames = [figure_contents.of_run(run, look)]
            figure_files.save(frames, path)

    return plot


def curves_plotter(
    scenario: Scenario, options: dict[str, Any]
) -> Callable[[Comparison | Study, str], None]:
    check_title(options["title"])
    _check_path(options, figure_files.FOR_CURVES)
    if scenario.vary:
        check_lines(scenario.learners, scenario.vary, MOST_CURVES)

    def plot(found: Comparison | Study, extent: str) -> None:
        from tui.figures.curve_figure import figure_of  # it needs matplotlib, which is optional

        figure = figure_of(found, extent, options["metrics"], options["title"])
        figure_files.save_figure(figure, options["plot"])

    return plot


def _check_path(options: dict[str, Any], suffixes: Sequence[str]) -> None:
    with located(f"--plot {options['plot']}"):
        figure_files.check(options["plot"], suffixes)


def _look(options: dict[str, Any], layers: Sequence[str] | None) -> Look:
    look = Look(options["view"].lower(), options["title"], options["hide_truth"], options["theme"])
    look.check(layers)
    return look
