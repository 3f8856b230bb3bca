"""`.plot()`: the core's one door to the drawing in `tui`, which is imported only on a call."""

from collections.abc import Sequence
from os import PathLike
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tui.figures.python_plot import Picture


class PlotsAGrid:
    def plot(
        self,
        path: str | PathLike[str] | None = None,
        *,
        view: str = "utilities",
        title: str | None = None,
        hide_truth: bool = False,
        theme: str = "light",
    ) -> "Picture":
        """Its grid, which a notebook shows. `path` saves it as .png, .svg, .pdf or .tex."""
        from tui.figures.python_plot import of_grid

        return of_grid(self, path, view, title, hide_truth, theme)


class PlotsCurves:
    def plot(
        self,
        path: str | PathLike[str] | None = None,
        *,
        metrics: str | Sequence[str] = (),
        title: str | None = None,
    ) -> "Picture":
        """Its curves, which a notebook shows. `path` saves them as .png, .svg or .pdf."""
        from tui.figures.python_plot import of_curves

        return of_curves(self, path, [metrics] if isinstance(metrics, str) else metrics, title)


def png_of(subject: PlotsAGrid) -> bytes | None:
    """None without matplotlib, and then a notebook shows the text."""
    return subject.plot()._repr_png_()
