"""An experiment's curves and its table of final figures."""

import numpy as np

from rl_core.experiments.curves import final_mean, final_median, share_text
from rl_core.numbers import counted
from rl_core.runs.metrics import METRICS
from tui.draw.canvas import Box, Canvas, Line, Span
from tui.draw.chart import Series, draw_chart, swatch
from tui.draw.panel import label_of
from tui.draw.statistics import cost_text, fair_statistic, plotted, statistic_title
from tui.state.experiment import LiveExperiment, charted_metric
from tui.state.scenario import Scenario


def draw_experiment(canvas: Canvas, box: Box, scenario: Scenario, live: LiveExperiment) -> None:
    theme, metric = canvas.theme, charted_metric(scenario)
    hidden = not scenario.sight.shows_metric(metric)
    extent = f"{counted(live.runs, 'run')} of {counted(live.trials, scenario.unit)}"
    curves = {r.index: r.curves[metric] for r in live.comparison.results if metric in r.curves}
    statistic = "mean" if hidden else fair_statistic(curves.values())
    what = statistic_title(statistic, metric)
    title = f"{what[0].upper()}{what[1:]} over {extent}"
    title = f"Stopped at {live.progress:.0%} of {extent}" if live.error else title
    canvas.line(box, 0, [(title, theme.text.strong())])
    if live.running or statistic != "infinite":
        aside = _aside(canvas, live, box.width - len(title))
        canvas.line(box.inset(left=len(title) + 2), 0, aside, "right")

    table = _table(canvas, scenario, live, None if hidden else metric, statistic, box.width)
    table += canvas.wrap(live.error, theme.warning, box.width)[:3]
    canvas.lines(box.inset(top=box.height - len(table)), table)

    trials, series = np.array(live.comparison.trials, float), []
    for index, curve in {} if hidden else curves.items():
        band = curve.quartiles if index == scenario.focus and statistic != "infinite" else None
        series.append(Series(trials, plotted(curve, statistic), index, band))
    plot = box.inset(top=1, bottom=len(table))
    if series:
        log = scenario.log and metric != "return"
        draw_chart(
            canvas,
            plot,
            series,
            scenario.unit,
            log,
            clip=metric != "rms_error" and statistic != "infinite",
        )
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
            (f"{live.progress:6.1%}", theme.text),
        ]
    return [("shaded: the middle half", theme.dim)] if theme.band and room >= 26 else []


def _table(
    canvas: Canvas,
    scenario: Scenario,
    live: LiveExperiment,
    metric: str | None,
    statistic: str,
    width: int,
) -> list[Line]:
    theme, name_width = canvas.theme, min(max(width - 58, 14), 30)
    widths = {"mean ± 95%": 18, "median": 9, "never ends": 12, "updates a move": 16}
    names = list(widths)
    if statistic != "mean":
        names[:3] = "median", "never ends", "mean ± 95%"

    def row(name: str, cells: dict[str, str]) -> str:
        shown = names if width >= 71 else names[:3]
        texts = (cells.get(column, "").rjust(widths[column]) for column in shown)
        return f" {name:<{name_width}.{name_width}}{''.join(texts)}"

    table: list[Line] = [[("  " + row("", {name: name for name in names}), theme.dim)]]
    for index, spec in enumerate(scenario.learners):
        cells = {}
        if result := live.result(index):
            curve = result.curves.get(metric or "")
            texts = final_mean(curve), final_median(curve), share_text(result.never_ends)
            cells = dict(zip(widths, (*texts, cost_text(result)), strict=True))
        focused = index == scenario.focus
        ink = theme.series[index].strong() if focused else theme.series[index]
        text = row(label_of(spec, scenario), cells)
        table.append([(">" if focused else " ", ink), swatch(theme, index), (text, ink)])
    return table
