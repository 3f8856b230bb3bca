"""The figure of either kind of experiment. Needs the `plot` extra."""

from collections.abc import Sequence

from matplotlib.figure import Figure

from rl_core import Comparison, Study
from tui.export import figure, study_figure
from tui.export.painting import own_style


def figure_of(
    found: Comparison | Study, extent: str, metrics: Sequence[str], title: str | None
) -> Figure:
    with own_style():
        if isinstance(found, Study):
            return study_figure.draw(found, found.world, extent, metrics, title)
        return figure.draw(found, found.world, extent, metrics, title)
