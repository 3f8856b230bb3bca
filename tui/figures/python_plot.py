"""What `.plot()` gives in Python: a figure that a notebook shows, and that can be saved."""

from collections.abc import Sequence
from functools import cached_property
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING

from rl_core import Comparison, Reading, Run, Solution, Study, World
from rl_core.errors import located, unknown
from rl_core.experiments.varying import check_lines
from rl_core.runs.metrics import METRICS
from tui.figures import figure_contents, figure_files
from tui.figures.curve_looks import MOST_CURVES
from tui.figures.headings import check_title
from tui.figures.shapes import Drawing

if TYPE_CHECKING:
    from matplotlib.figure import Figure

AnyPath = str | PathLike[str]
NOTEBOOK_DPI = 72


class Picture:
    def __init__(self, source: "Drawing | Figure") -> None:
        self._source = source

    def __repr__(self) -> str:
        return "<a picture: show it in a notebook with the plot extra, or .save(path)>"

    @cached_property
    def figure(self) -> "Figure":
        """The matplotlib figure. Changes to it are shown and saved too, except as TikZ."""
        figure_files.check_matplotlib()
        from tui.figures.matplotlib_output import painted

        return painted(self._source) if isinstance(self._source, Drawing) else self._source

    def save(self, path: AnyPath) -> None:
        source, path = self._source, Path(path)
        with located(str(path)):
            figure_files.check(
                path,
                figure_files.FOR_A_GRID if isinstance(source, Drawing) else figure_files.FOR_CURVES,
            )
        if isinstance(source, Drawing) and path.suffix.lower() == ".tex":
            figure_files.save([source], path)
        else:
            figure_files.save_figure(self.figure, path)

    def _repr_png_(self) -> bytes | None:
        if not figure_files.has_matplotlib():
            return None
        from tui.figures.matplotlib_output import as_bytes

        return as_bytes(self.figure, "png", NOTEBOOK_DPI)


def of_grid(
    subject: object,
    path: AnyPath | None,
    view: str,
    title: str | None,
    hide_truth: bool,
    theme: str,
) -> Picture:
    look = figure_contents.Look(view, title, hide_truth, theme)
    if isinstance(subject, Run):
        look.check(subject.spec.layers)
        return _saved(figure_contents.of_run(subject, look), path)
    if isinstance(subject, Reading):
        look.check(layers=())  # a reading has no layers: only a run keeps those
        return _saved(figure_contents.of_reading(subject, look), path)
    look.check()
    if isinstance(subject, Solution):
        return _saved(figure_contents.of_solution(subject, look), path)
    assert isinstance(subject, World)
    return _saved(figure_contents.of_world(subject, look), path)


def of_curves(
    found: object, path: AnyPath | None, metrics: Sequence[str] = (), title: str | None = None
) -> Picture:
    assert isinstance(found, Comparison | Study)
    check_title(title)
    for metric in metrics:
        if metric not in METRICS:
            raise unknown("metric", metric, METRICS)
    if isinstance(found, Study):
        check_lines(found.specs, found.varied, MOST_CURVES)
    figure_files.check_matplotlib()
    from tui.figures.curve_figure import figure_of

    return _saved(figure_of(found, found.extent, metrics, title), path)


def _saved(source: "Drawing | Figure", path: AnyPath | None) -> Picture:
    picture = Picture(source)
    if path is not None:
        picture.save(path)
    return picture
