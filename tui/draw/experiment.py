"""An experiment's curves and its table of final figures."""

import numpy as np

from rl_core.metrics import METRICS
from rl_core.numbers import counted, fixed
from tui.draw.canvas import Box, Canvas, Line, Span
from tui.draw.chart import Series, draw_chart, swatch
from tui.draw.panel import label_of
from tui.figures import final_mean, time_a_run
from tui.lab.experiment import LiveExperiment, charted_metric
from tui.lab.scenario import Scenario


def draw_experiment(canvas: Canvas, box: Box, scenario: Scenario, live: LiveExperiment) -> None:
    theme, metric = canvas.theme, charted_metric(scenario)
    hidden = scenario.hide_truth and metric != "return"
    extent = f"{counted(live.runs, 'run')} of {counted(live.trials, scenario.unit)}"
    title = (
        f"Stopped at {live.progress:.0%} of {extent}"
        if live.error
        else f"Mean {METRICS[metric]} over {extent}"
    )
    canvas.line(box, 0, [(title, theme.text.strong())])
    canvas.line(
        box.inset(left=len(title) + 2), 0, _aside(canvas, live, box.width - len(title)), "right"
    )

    table = _table(canvas, scenario, live, None if hidden else metric, box.width)
    table += canvas.wrap(live.error, theme.warning, box.width)[:3]
    canvas.lines(box.inset(top=box.height - len(table)), table)

    trials, series = np.array(live.comparison.trials, float), []
    for result in live.comparison.results:
        if not hidden and (curve := result.curves.get(metric)):
            band = curve.quartiles if result.index == scenario.focus else None
            series.append(Series(trials, curve.mean, result.index, band))
    plot = box.inset(top=1, bottom=len(table))
    if series:
        log = scenario.log and metric != "return"
        draw_chart(canvas, plot, series, scenario.unit, log, clip=metric != "rms_error")
    elif live.comparison.results:
        excuse = (
            "Hidden with the truth." if hidden else f"These learners have no {METRICS[metric]}."
        )
        canvas.line(plot, 1, [(excuse, theme.dim)])


def _aside(canvas: Canvas, live: LiveExperiment, room: int) -> list[Span]:
    theme = canvas.theme
    if live.running:
        done = round(live.progress * 10)
        return [
            ("━" * done, theme.accent),
            ("·" * (10 - done), theme.dim),
            (f"{live.progress:5.0%}", theme.text),
        ]
    return [("shaded: the middle half", theme.dim)] if theme.band and room >= 26 else []


def _table(
    canvas: Canvas, scenario: Scenario, live: LiveExperiment, metric: str | None, width: int
) -> list[Line]:
    theme, name_width = canvas.theme, min(max(width - 55, 14), 30)

    def row(name: str, *cells: str) -> str:
        widths = (18, 9, 12, 12) if width >= 68 else (18, 9, 12)
        return f" {name:<{name_width}.{name_width}}" + "".join(map(str.rjust, cells, widths))

    table: list[Line] = [
        [("  " + row("", "mean ± 95%", "median", "never ends", "time a run"), theme.dim)]
    ]
    for index, spec in enumerate(scenario.learners):
        cells = []
        if result := live.result(index):
            curve = result.curves.get(metric or "")
            median = "-" if curve is None or np.isnan(curve.median[-1]) else fixed(curve.median[-1])
            cells = [final_mean(curve), median, f"{result.never_ends:.0%}", time_a_run(result)]
        focused = index == scenario.focus
        ink = theme.series[index].strong() if focused else theme.series[index]
        text = row(label_of(spec, scenario), *cells)
        table.append([(">" if focused else " ", ink), swatch(theme, index), (text, ink)])
    return table
