"""The one table of views, and what each may show while the truth is hidden."""

from __future__ import annotations

from collections.abc import Callable
from typing import Literal, NamedTuple

from rl_core.arrays import Bools, Floats
from rl_core.learners.parts.own_views import Layer
from rl_core.runs.learner_spec import LearnerSpec
from rl_core.runs.reading import Reading
from rl_core.runs.run import Run
from rl_core.solver.solution import Solution


class View(NamedTuple):
    title: str
    numbers: Callable[[Reading], Floats]
    known: Callable[[Reading], Bools | bool] = lambda reading: True
    """Where there is a number to show."""
    scale: Literal["utility", "difference", "count", "share", "amount"] = "utility"
    """What kind of number it is, which decides its colours and how it is written."""
    by_action: bool = False
    """Whether each cell shows a value for each action."""
    keeps_numbers: bool = False
    """Whether the grid scrolls, rather than shrink its cells too far to hold numbers."""
    symbol: str = "U"
    """A short name, for where the title is too long. If empty, the title's first word."""
    needs_truth: bool = False
    is_truth: bool = False
    """Whether it shows the exact answer, and nothing of the learner."""
    is_layer: bool = False
    is_greedy: bool = False
    """Whether the arrows look one move ahead in its utilities, whatever policy it follows."""


def _estimated(reading: Reading) -> Bools:
    touched: Bools = (reading.n > 0) | (reading.u != 0) | reading.is_given | reading.is_answer
    return touched & reading.has_utilities


WHY, GREEDY = "why", "greedy"
VIEWS = {
    "utilities": View("utility", lambda r: r.u, _estimated),
    GREEDY: View("utility", lambda r: r.u, _estimated, is_greedy=True),
    "numbers": View("utility", lambda r: r.u, _estimated, keeps_numbers=True),
    "q": View("Q", lambda r: r.u, _estimated, by_action=True, symbol="Q"),
    "error": View(
        "estimate - truth",
        lambda r: r.errors,
        lambda r: _estimated(r) & r.has_error,
        scale="difference",
        symbol="error",
        needs_truth=True,
    ),
    "visits": View("visits", lambda r: r.n.astype(float), lambda r: r.n > 0, scale="count"),
    "truth": View(
        "true utility", lambda r: r.truth.u, symbol="true U", needs_truth=True, is_truth=True
    ),
    WHY: View(
        "loss",
        lambda r: r.diagnosis.by_state,
        lambda r: r.diagnosis.by_state > r.diagnosis.by_state.max() / 100,
        scale="amount",
        symbol="",
        needs_truth=True,
    ),
}
USUAL_VIEW = "utilities"
CHARTS = ("rms_error", "policy_loss", "return", "regret", "moves", "cells")


def view_in(run: Run, name: str) -> View:
    layer = layer_shown(run.spec, run.read(), name)
    return view_of(run.layer(layer)) if layer else VIEWS.get(name, VIEWS[USUAL_VIEW])


def layer_shown(spec: LearnerSpec, reading: Reading, view: str) -> str:
    """The layer to show, or "". A learner with no utilities shows its first in their place."""
    if view in spec.layers:
        return view
    is_usual = view == USUAL_VIEW or view not in VIEWS
    return spec.layers[0] if is_usual and spec.layers and not reading.has_utilities else ""


def view_of(layer: Layer) -> View:
    """The view for one of a learner's own layers."""
    is_there = layer.values == layer.values  # false for NaN
    return View(
        layer.title,
        lambda _: layer.values,
        lambda _: is_there,
        layer.kind,
        symbol="",
        needs_truth=layer.is_truth,
        is_layer=True,
    )


# What may be shown while the truth is hidden. Every part of the screen asks here.


class Sight(NamedTuple):
    shows_truth: bool = True
    """The exact answers, the true chances, and all that is worked out from them."""

    def truth_of(self, reading: Reading | None) -> Solution | None:
        return reading.truth if reading and self.shows_truth else None

    def shows_estimates_of(self, reading: Reading | None) -> bool:
        """With the truth hidden, so are the estimates of a learner that knows the answer."""
        return self.shows_truth or not (reading and reading.is_answer)

    def shows_view(self, view: View, reading: Reading | None = None) -> bool:
        if view.needs_truth:
            return self.shows_truth
        return view.scale == "count" or self.shows_estimates_of(reading)

    def shows_q_of(self, keeps_q: bool) -> bool:
        """With the truth hidden, so is any Q that is worked out from U by the true chances."""
        return self.shows_truth or keeps_q

    def shows_arrows_of(self, reading: Reading) -> bool:
        follows_the_best = reading.passive and reading.world.policy == "optimal"
        return self.shows_truth or not (reading.is_answer or follows_the_best)

    def shows_metric(self, metric: str) -> bool:
        return self.shows_truth or metric.removeprefix("mean_") in ("return", "moves", "cells")
