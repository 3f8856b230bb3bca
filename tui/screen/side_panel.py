"""The space beside the grid: a welcome, or the learner's settings and chart."""

from itertools import chain

from rl_core.numbers import counted, fixed
from tui.lab.lab import Lab
from tui.lab.scenario import Scenario
from tui.render.canvas import Box, Canvas, Line, Span
from tui.render.number_text import fitted
from tui.screen.live_chart import draw_curves
from tui.screen.panel import Panel

MAX_CHART_ROWS = 32
FEW_WEIGHTS = 6


def draw_side(canvas: Canvas, box: Box, lab: Lab, panels: list[Panel]) -> None:
    scenario = lab.shown
    panel, wants_chart = panels[scenario.focus], bool(scenario.live_chart)
    lines: list[Line] = []
    if not wants_chart and len(panels) == 1 and panel.spec.kind.knows_the_answer:
        lines = _welcome(canvas, lab, panel, box)
    elif len(panels) == 1 and box.height >= (12 if scenario.chart == "cells" else 7):
        lines = _about(canvas, scenario, panel, box.width)
    canvas.lines(box, lines)
    rest = box.inset(top=len(lines) + (bool(lines) and box.height - len(lines) > 8))
    if wants_chart and rest.height >= 5:
        draw_curves(canvas, rest._replace(height=min(rest.height, MAX_CHART_ROWS)), lab, panels)


def _welcome(canvas: Canvas, lab: Lab, panel: Panel, box: Box) -> list[Line]:
    theme, keys = canvas.theme, lab.keys
    title = "Exact utilities" if panel.truth else "Which way would you go?"
    offers = [
        (keys["tour_next"], "the guided tour"),
        (f"{keys['learner_2']}-{keys['learner_9']}", "start a learner"),
        (keys["slips"], "slips on or off") if panel.world.has_map else (keys["drive"], "drive"),
        (keys["truth"], "hide the truth" if panel.truth else "show the truth"),
        ("←↑↓→", panel.world.worded("inspect a cell")),
        (keys["settings"], "change rewards" if panel.world.has_map else "change γ"),
        (keys["worlds"], "other worlds"),
    ]
    if not panel.run or (lab.tour and lab.tour.showing):
        return [[(title, theme.text.strong())]] if panel.run else []
    entries = [
        [(key.ljust(5), theme.accent.strong()), (what.ljust(18), theme.text)]
        for key, what in offers
    ]
    columns = 1 if box.height > 8 else max(box.width // 23, 1)
    rows = [list(chain(*entries[at : at + columns])) for at in range(0, len(entries), columns)]
    return [[(title, theme.text.strong())], [], *rows]


def _about(canvas: Canvas, scenario: Scenario, panel: Panel, width: int) -> list[Line]:
    theme, spec = canvas.theme, panel.spec
    notes = [panel.reading.variant if panel.reading else ""]
    notes = notes[0].split(", ") if spec.is_recorded else notes
    if panel.reading and panel.reading.alpha:
        notes.append(f"α = {panel.reading.alpha}")
    if panel.board.which_truth:
        notes.append(f"truth {panel.board.which_truth}")
    if panel.run:
        notes += _of_features(panel)
    if panel.truth:
        notes.append(panel.snapshot.earnings)
    if scenario.given:
        again = ", repeated" * scenario.given.repeat
        notes.append(counted(len(scenario.given.trials), "given trial") + again)
    if scenario.initial and not spec.takes_initial:
        notes.append("takes no initial utilities")
    notes += [f"{key} {value}" for key, value in spec.world_settings.items()]
    lines: list[list[Span]] = [[(spec.title, theme.text.strong())]]
    for note in filter(None, notes):
        if canvas.measure([*lines[-1], (f"  {note}", theme.dim)]) <= width:
            lines[-1].append((f"  {note}", theme.dim))
        else:
            lines += map(list, canvas.wrap(note, theme.dim, width))
    return list(lines)


def _of_features(panel: Panel) -> list[str]:
    """Notes on a linear learner's weights. Many weights are listed only in its own layers."""
    weights, notes = panel.snapshot.weights, []
    if len(weights) <= FEW_WEIGHTS:
        notes += [f"w[{name}] {fitted(weight, 5)}" for name, weight in weights.items()]
    elif panel.view.is_layer:
        notes.append("weights, by feature:")
        notes += [f"{name} {fitted(weight, 5):>5}" for name, weight in weights.items()]
    if panel.truth and (error := panel.snapshot.best_fit_error) is not None:
        notes.append(f"best fit's error {fixed(error)}")
    return notes
