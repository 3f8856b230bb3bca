"""An experiment's curves as a figure for slides. Needs the `plot` extra."""

from __future__ import annotations

import os
from collections.abc import Sequence
from importlib.util import find_spec
from itertools import cycle
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from rl_core import Comparison, InputError
from rl_core.errors import printable
from tui.draw.statistics import fair_statistic, plotted, settled_reach, statistic_title

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.lines import Line2D

# Okabe and Ito's colours, which colour-blind people can tell apart.
COLOURS = ("#0072B2", "#D55E00", "#009E73", "#CC79A7", "#E69F00", "#56B4E9", "#000000")
DASHES = ("-", "--", "-.", ":")


def check(path: Path) -> None:
    """Refuse before the experiment runs, and not after."""
    if path.suffix.lower() not in (".png", ".svg", ".pdf"):
        raise InputError(f"--plot {path}: the name must end in .png, .svg or .pdf")
    if not os.access(path.parent, os.W_OK):
        raise InputError(f"--plot {path}: cannot write in {path.parent}")
    if find_spec("matplotlib") is None:
        raise InputError("--plot needs matplotlib: install gridlab with its plot extra, '.[plot]'")


def save(comparison: Comparison, title: str, path: Path, wanted: Sequence[str] = ()) -> None:
    from matplotlib import rc_context
    from matplotlib.figure import Figure

    results = comparison.results
    active = any("policy_loss" in result.curves for result in results)
    wanted = wanted or (("rms_error", "policy_loss", "return") if active else ("rms_error",))
    metrics = [metric for metric in wanted if any(metric in result.curves for result in results)]
    if not metrics:
        raise InputError(f"--metric: these learners have no {wanted[0]}")
    panels = []
    for metric in metrics:
        curves = [result.curves[metric] for result in results if metric in result.curves]
        if fair_statistic(curves) == "mean":
            panels.append((metric, "mean"))
            continue
        if any(np.isfinite(curve.median[-1]) for curve in curves):
            panels.append((metric, "median"))
        panels.append((metric, "infinite"))
    with rc_context({"font.size": 16, "text.parse_math": False}):
        figure = Figure(figsize=(12.8, 7.2), dpi=150, layout="constrained")
        lines: dict[str, Line2D] = {}
        for axes, panel in zip(
            figure.subplots(1, len(panels), squeeze=False)[0], panels, strict=True
        ):
            lines |= _draw_panel(axes, comparison, *panel)
        figure.legend(
            lines.values(), lines.keys(), loc="outside lower center", ncols=3, frameon=False
        )
        figure.suptitle(f"{title}; shaded: 95% interval of the mean", fontsize=14)
        try:
            figure.savefig(path)
        except OSError as error:
            raise InputError(f"--plot {path}: {error.strerror}") from None


def _draw_panel(
    axes: Axes, comparison: Comparison, metric: str, statistic: str
) -> dict[str, Line2D]:
    """Gives each learner's line."""
    x, lines, drawn = np.array(comparison.trials, float), {}, []
    for result, colour, dash in zip(comparison.results, cycle(COLOURS), cycle(DASHES)):
        if curve := result.curves.get(metric):
            y = plotted(curve, statistic)
            (lines[printable(result.learner)],) = axes.plot(x, y, dash, color=colour, lw=3)
            drawn.append((x, y))
            if statistic == "mean":
                axes.fill_between(x, curve.ci_low, curve.ci_high, color=colour, alpha=0.2, lw=0)
    axes.set(xlabel="trials", ylabel=statistic_title(statistic, metric), xlim=(0, x[-1]))
    axes.set_ylim(bottom=None if metric == "return" else 0)
    if statistic == "infinite":
        axes.set_ylim(0, 102)
    elif metric != "rms_error":
        reach = settled_reach(drawn)
        axes.set_ylim(max(axes.get_ylim()[0], -reach), min(axes.get_ylim()[1], reach))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.3)
    return lines
