"""The space beside the grid: a welcome, the learner's chart, or the inspector."""

from itertools import chain

import numpy as np

from rl_core.numbers import fixed
from rl_core.runs.metrics import METRICS
from rl_core.worlds.directions import cell_name
from tui.draw import inspector
from tui.draw.canvas import Box, Canvas, Line, Span
from tui.draw.chart import Series, draw_chart, swatch
from tui.draw.panel import Panel
from tui.names import SOLVED_AT_ONCE
from tui.state.lab import Lab
from tui.state.scenario import Scenario

MAX_CHART_ROWS = 32


def draw_side(canvas: Canvas, box: Box, lab: Lab, panels: list[Panel]) -> None:
    scenario, theme = lab.scenario, canvas.theme
    panel, wants_chart = panels[scenario.focus], shows_chart(scenario)
    lines: list[Line] = []
    if scenario.cursor:
        lines = inspector.facts(canvas, panel, scenario.cursor, box.width)
        s = panel.world.model.state(scenario.cursor)
        if (
            s >= 0
            and panel.run
            and panel.reading
            and (scenario.chart != "cells" or box.height > 24)
        ):
            lines += [
                [],
                *inspector.chances(theme, panel.run, panel.reading, panel.truth, s, box.width),
            ]
    elif not wants_chart:
        lines = _welcome(canvas, lab, panel, box)
    elif len(panels) == 1 and box.height >= 11:
        lines = _about(canvas, scenario, panel, box.width)
    canvas.lines(box, lines)
    rest = box.inset(top=len(lines) + (bool(lines) and box.height - len(lines) > 8))
    if wants_chart and rest.height >= 5:
        _draw_curves(canvas, rest._replace(height=min(rest.height, MAX_CHART_ROWS)), lab, panels)


def shows_chart(scenario: Scenario) -> bool:
    """The error of a learner that knows the answer is not worth a chart."""
    all_know = all(spec.kind.knows_the_answer for spec in scenario.learners)
    return not all_know or scenario.chart != "rms_error"


def _welcome(canvas: Canvas, lab: Lab, panel: Panel, box: Box) -> list[Line]:
    theme, keys = canvas.theme, lab.keys
    if not panel.truth:
        title, text = "The truth is hidden", "Which way would you go, and what is each cell worth?"
    else:
        title, text = (
            "This world is solved",
            "Its utilities and arrows are exact.",
        )
    offers = [
        (f"{keys['learner_2']}-{keys['learner_9']}", "start a learner"),
        (keys["slips"], "slips on or off"),
        (keys["truth"], "hide the truth" if panel.truth else "show the truth"),
        ("←→", "inspect a cell"),
        (keys["settings"], "change the rewards"),
        (keys["worlds"], "other worlds"),
    ]
    if not (lab.tour and lab.tour.showing):
        offers.append((keys["tour_next"], "the guided tour"))
    if not panel.run:
        return []
    entries = [
        [(key.ljust(4), theme.accent.strong()), (what.ljust(19), theme.text)]
        for key, what in offers
    ]
    columns = 1 if box.height > 12 else box.width // 23
    rows = [list(chain(*entries[at : at + columns])) for at in range(0, len(entries), columns)]
    return [[(title, theme.text.strong())], *canvas.wrap(text, theme.dim, box.width), [], *rows]


def _about(canvas: Canvas, scenario: Scenario, panel: Panel, width: int) -> list[Line]:
    theme, spec = canvas.theme, panel.spec
    notes = [panel.reading.variant if panel.reading else ""]
    if panel.reading and panel.reading.alpha:
        notes.append(f"α = {panel.reading.alpha}")
    if spec.kind.passive and (panel.board.arrows.any() or panel.board.neutral.any()):
        notes.append("arrows: given policy")
    if scenario.given:
        notes.append(f"{len(scenario.given.trials)} given trials")
    if scenario.initial and not spec.kind.takes_initial:
        notes.append("takes no initial utilities")
    notes += [f"{key} {value}" for key, value in spec.world_settings.items()]
    wrapped = [line for note in notes for line in canvas.wrap(note, theme.dim, width)]
    return [[(spec.title, theme.text.strong())], *wrapped]


def _draw_curves(canvas: Canvas, box: Box, lab: Lab, panels: list[Panel]) -> None:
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
