"""An experiment's curves as a figure for slides. Needs the `plot` extra."""

import os
from collections.abc import Sequence
from importlib.util import find_spec
from itertools import cycle
from pathlib import Path

import numpy as np

from rl_core import Comparison, InputError
from rl_core.errors import printable
from rl_core.metrics import METRICS
from tui.figures import settled_reach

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
    with rc_context({"font.size": 16, "text.parse_math": False}):
        figure = Figure(figsize=(12.8, 7.2), dpi=150, layout="constrained")
        lines = {}
        for axes, metric in zip(
            figure.subplots(1, len(metrics), squeeze=False)[0], metrics, strict=True
        ):
            for result, colour, dash in zip(results, cycle(COLOURS), cycle(DASHES)):
                if curve := result.curves.get(metric):
                    x = comparison.trials
                    (lines[printable(result.learner)],) = axes.plot(
                        x, curve.mean, dash, color=colour, lw=3
                    )
                    axes.fill_between(x, curve.ci_low, curve.ci_high, color=colour, alpha=0.2, lw=0)
            axes.set(xlabel="trials", ylabel=f"mean {METRICS[metric]}")
            axes.set_ylim(bottom=None if metric == "return" else 0)
            if metric != "rms_error":
                means = [r.curves[metric].mean for r in results if metric in r.curves]
                reach = settled_reach(
                    [(np.array(comparison.trials, float), mean) for mean in means]
                )
                axes.set_ylim(max(axes.get_ylim()[0], -reach), min(axes.get_ylim()[1], reach))
            axes.spines[["top", "right"]].set_visible(False)
            axes.grid(alpha=0.3)
        figure.legend(
            lines.values(), lines.keys(), loc="outside lower center", ncols=3, frameon=False
        )
        figure.suptitle(f"{title}; shaded: 95% interval of the mean", fontsize=14)
        try:
            figure.savefig(path)
        except OSError as error:
            raise InputError(f"--plot {path}: {error.strerror}") from None
