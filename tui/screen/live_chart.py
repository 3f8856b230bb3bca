"""The chart of the runs on screen: a metric for each learner, or the pinned cells."""

from itertools import pairwise, takewhile
from math import isclose

import numpy as np

from rl_core.numbers import counted
from rl_core.runs.metrics import HIGHER_IS_BETTER, METRICS
from tui.lab.lab import Lab
from tui.lab.scenario import Scenario
from tui.render.canvas import Box, Canvas, Line
from tui.render.chart.axes import clipped_side, trials_spanned
from tui.render.chart.chart_labels import heading
from tui.render.chart.strokes import Series, dash_of, value_text
from tui.render.chart.whole_chart import draw_chart
from tui.render.experiment_words import against, better_way, can_be_ranked, lacking, means_of
from tui.render.number_text import round_down
from tui.render.words import capitalised
from tui.screen.panel import Panel

FEWEST_IN_A_LABEL, FEWEST_IN_A_POINT = 10, 5
LEVEL = 0.03
"""Learners whose values differ by less than this fraction count as level."""


def draw_curves(canvas: Canvas, box: Box, lab: Lab, panels: list[Panel]) -> None:
    scenario = lab.shown
    if chart := scenario.live_chart:
        (_draw_pins if chart == "cells" else _draw_metric)(canvas, box, scenario, panels)


def _draw_metric(canvas: Canvas, box: Box, scenario: Scenario, panels: list[Panel]) -> None:
    theme, metric = canvas.theme, scenario.live_chart
    if metric == "rms_error" and not any(not p.reading or p.reading.has_utilities for p in panels):
        metric = "return"  # a policy alone has no error
    title = [(capitalised(METRICS[metric]), theme.text.strong())]
    notes: list[list[str]] = [[better_way(metric)] * (box.height >= 9 or box.width > 40), []]
    if metric in ("return", "moves"):
        series, count, width = _means(panels, metric)
        over = f"mean of the last {counted(count, 'trial')}" if count else "no trial has ended"
        briefly = [[f"mean of last {count:,}"], [f"mean of {count:,}"]] if count else []
        drawn = [[over, f"drawn as {means_of(width)}", better_way(metric)]] if count else []
        notes = [*drawn, [over, better_way(metric)], [over], *briefly]
    else:
        points = ((panel, panel.snapshot.curves.metrics.get(metric)) for panel in panels)
        series = [Series(panel.label, *found, panel.index) for panel, found in points if found]
    if metric == "regret":
        notes = [["return lost so far", better_way(metric)], ["return lost so far"], []]
    if not series:
        excuse = lacking(metric, scenario.learners)
        if any(panel.reading and panel.reading.off_its_policy for panel in panels):
            excuse = "Driven moves have no error to measure."
        is_ready = any(panel.run for panel in panels)
        canvas.lines(box, [title, *canvas.wrap(excuse * is_ready, theme.dim, box.width)])
        return

    alone = len(panels) == 1
    if alone:
        title.append((f"  {value_text(series[0].latest):<5}", theme.series[0].strong()))
    worlds = [panels[s.colour].world for s in series]
    truths = [reading.aim.words for s in series if (reading := panels[s.colour].reading)]
    reached = {run.trials for s in series if (run := panels[s.colour].run) and not run.ended}
    rivals = series if can_be_ranked(metric, worlds, truths) and len(reached) <= 1 else []
    if not alone and (note := against(metric, truths)):  # alone, its settings say so
        notes = [[*note, *notes[0]], note, [note[0].replace("against the ", "")], []]
    lines = heading(canvas, box, title, notes, rivals, _leaders(rivals, metric))
    clip = clipped_side(metric, len(series))
    room = _under(canvas, box, lines)
    if any(s.x.any() for s in series):  # before the first trial there is nothing to draw
        changes = scenario.changes_at
        draw_chart(canvas, room, series, scenario.unit, clip, labelled=not alone, changes=changes)


def _draw_pins(canvas: Canvas, box: Box, scenario: Scenario, panels: list[Panel]) -> None:
    theme, panel = canvas.theme, panels[scenario.focus]
    if not (series := _pinned(scenario, panel)):
        return
    whose = [f"by {panel.label}"] if len(panels) > 1 else []
    dashes = dash_of(theme) * 2
    truth = [[f"{dashes} true utility"], [f"{dashes} true"]] if panel.truth else [[]]
    if box.width < 30:
        truth = truth[-1:]
    notes = [*(whose + words for words in truth), truth[-1]]
    room = _under(canvas, box, heading(canvas, box, [("Estimates", theme.text.strong())], notes))
    draw_chart(canvas, room, series, scenario.unit, clip="both", changes=scenario.changes_at)


def _under(canvas: Canvas, box: Box, lines: list[Line]) -> Box:
    """Draws the heading, and gives the room that is left."""
    canvas.lines(box, lines)
    return box.inset(top=len(lines) + (box.height >= 16))


def _leaders(rivals: list[Series], metric: str) -> list[Series]:
    """The curves that are clearly ahead of all below them, by their labels, the best first."""
    if any(np.isnan(s.latest) for s in rivals):
        return []
    ranked = sorted(rivals, key=lambda s: s.latest, reverse=metric in HIGHER_IS_BETTER)
    clear = takewhile(lambda pair: _differ(pair[0].latest, pair[1].latest), pairwise(ranked))
    return [better for better, _ in clear]


def _differ(one: float, other: float) -> bool:
    return value_text(one) != value_text(other) and not isclose(one, other, rel_tol=LEVEL)


def _means(panels: list[Panel], metric: str) -> tuple[list[Series], int, int]:
    """Moving means of a metric, and the trials averaged in a label and in a point of a curve.

    A label ranks the learners, so it averages more trials than a point does.
    """
    runs = [(panel, panel.run) for panel in panels if panel.run and not panel.spec.plans]
    span = trials_spanned(max((run.trials for _, run in runs), default=0))
    in_a_label = max(int(round_down(span / 4)), FEWEST_IN_A_LABEL)
    in_a_point = max(int(round_down(span / 10)), FEWEST_IN_A_POINT)
    series, count = [], 0
    for panel, _ in runs:
        places, means, _ = panel.snapshot.curves.means(metric, in_a_point)
        _, steadier, averaged = panel.snapshot.curves.means(metric, in_a_label)
        final = float(steadier[-1]) if averaged else None
        series.append(Series(panel.label, places, means, panel.index, final=final))
        count = max(count, averaged)
    return series, count, in_a_point


def _pinned(scenario: Scenario, panel: Panel) -> list[Series]:
    series, pinned = [], {} if panel.is_secret else panel.snapshot.curves.pinned
    for colour, cell in enumerate(scenario.pins):
        if cell in pinned:
            truth = float(panel.truth.u[panel.world.model.state(cell)]) if panel.truth else None
            series.append(Series(panel.world.name_of(cell), *pinned[cell], colour, truth=truth))
    return series
