"""The chart of the runs on screen: a metric for each learner, or the pinned cells."""

import numpy as np

from rl_core.numbers import fixed
from rl_core.runs.metrics import METRICS
from rl_core.worlds.directions import cell_name
from tui.draw.canvas import Box, Canvas, Span
from tui.draw.chart import Series, draw_chart, swatch
from tui.draw.panel import Panel
from tui.names import SOLVED_AT_ONCE
from tui.state.lab import Lab
from tui.state.scenario import Scenario


def draw_curves(canvas: Canvas, box: Box, lab: Lab, panels: list[Panel]) -> None:
    theme, scenario = canvas.theme, lab.scenario
    if scenario.chart == "cells":
        title, curves = "Estimates", _pinned(scenario, panels[scenario.focus])
        excuse = f"{lab.keys['pin']} pins the cell under the cursor."
    else:
        title = METRICS[scenario.chart][0].upper() + METRICS[scenario.chart][1:]
        curves = [curve for panel in panels if (curve := _metric(panel, scenario.chart))]
        excuse = (
            "Only active learners have one." if scenario.chart == "policy_loss" else "None here."
        )
        if not scenario.sight.shows_metric(scenario.chart):
            curves, excuse = [], f"Hidden with the truth; {lab.keys['truth']} shows it."
    heads: list[list[Span]] = [[(title, theme.text.strong())]]
    for name, series in curves:
        value = "" if not len(series.y) or np.isnan(series.y[-1]) else fixed(series.y[-1])
        entry = [("  " + value, theme.series[series.colour])]
        if len(panels) > 1 or scenario.chart == "cells":
            text = f" {name[: box.width - len(value) - 3]} {value}"
            text = f" {name}" if scenario.chart == "cells" else text
            entry = [
                ("  ", theme.text),
                swatch(theme, series.colour),
                (text, theme.series[series.colour]),
            ]
        if canvas.measure(heads[-1] + entry) > box.width:
            heads.append(entry[1:])
        else:
            heads[-1] += entry
    canvas.lines(box, heads)
    if curves:
        clip = scenario.chart in ("policy_loss", "return")
        draw_chart(
            canvas,
            box.inset(top=len(heads)),
            [series for _, series in curves],
            scenario.unit,
            clip=clip,
        )
    elif any(panel.run for panel in panels):
        canvas.lines(box.inset(top=1), canvas.wrap(excuse, theme.dim, box.width))


def _metric(panel: Panel, metric: str) -> tuple[str, Series] | None:
    run, reading = panel.run, panel.reading
    if not (run and reading) or (metric == "policy_loss" and reading.passive):
        return None
    if (metric == "return" and panel.spec.plans) or (
        metric == "rms_error" and reading.rms_error is None
    ):
        return None
    samples = [s for s in panel.timeline.history.until(run.trials) if metric in s.values]
    points = {sample.trial: sample.values[metric] for sample in samples}
    if metric == "return":
        points[run.trials] = run.last_return
    elif metric == "rms_error":
        points[run.trials] = reading.rms_error or 0.0
    elif run.world.model.n_states <= SOLVED_AT_ONCE:
        points[run.trials] = reading.policy_loss
    return panel.label, Series(
        np.array(list(points), float), np.array(list(points.values())), panel.index
    )


def _pinned(scenario: Scenario, panel: Panel) -> list[tuple[str, Series]]:
    run, reading = panel.run, panel.reading
    if not (run and reading) or panel.is_secret:
        return []
    tables = {sample.trial: sample.u for sample in panel.timeline.history.until(run.trials)}
    tables[run.trials] = reading.u
    curves = []
    for colour, cell in enumerate(scenario.pins):
        s = run.world.model.state(cell)
        target = float(panel.truth.u[s]) if panel.truth else None
        x, y = np.array(list(tables), float), np.array([u[s] for u in tables.values()])
        curves.append((cell_name(cell), Series(x, y, colour, target=target)))
    return curves
