"""The space beside the grid: a welcome, the learner's chart, or the inspector."""

from itertools import chain

from tui.draw import inspector
from tui.draw.canvas import Box, Canvas, Line
from tui.draw.curves import draw_curves
from tui.draw.panel import Panel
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
        draw_curves(canvas, rest._replace(height=min(rest.height, MAX_CHART_ROWS)), lab, panels)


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
