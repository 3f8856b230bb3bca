"""An experiment's curves and its table of final figures."""

import numpy as np

from rl_core.experiments.results import Curve, Result
from rl_core.metrics import METRICS
from rl_core.numbers import counted, fixed
from tui.draw.canvas import Box, Canvas, Line
from tui.draw.chart import Series, draw_chart, swatch
from tui.draw.panel import label_of
from tui.lab.experiment import LiveExperiment, charted_metric
from tui.lab.scenario import Scenario


def final_mean(curve: Curve | None) -> str:
    """The last mean, with its 95% interval."""
    if curve is None or (np.isnan(curve.mean[-1]) and np.isnan(curve.median[-1])):
        return "-"
    if np.isnan(curve.mean[-1]):
        return fixed(curve.median[-1])
    mean, margin = curve.mean[-1], curve.ci_high[-1] - curve.mean[-1]
    digits = 3 if abs(mean) < 10 else 1
    return fixed(mean, digits) + ("" if np.isnan(margin) else f" ± {fixed(margin, digits)}")


def time_a_run(result: Result) -> str:
    milliseconds = 1000 * result.seconds / len(result.seeds)
    return f"{milliseconds:,.{2 if milliseconds < 10 else 0}f} ms"


def draw_experiment(canvas: Canvas, box: Box, scenario: Scenario, live: LiveExperiment) -> None:
    theme, results = canvas.theme, live.comparison.results
    metric = charted_metric(scenario)
    hidden = scenario.hide_truth and metric != "return"
    unit = "sweep" if scenario.plans else "trial"
    title = (
        f"Mean {METRICS[metric]} over {counted(live.runs, 'run')} of {counted(live.trials, unit)}"
    )
    canvas.line(box, 0, [(title, theme.text.strong())])
    if live.running:
        done = round(live.progress * 12)
        bar = [("━" * done, theme.accent), ("·" * (12 - done), theme.dim)]
        canvas.line(box, 0, [*bar, (f" {live.progress:4.0%}", theme.text)], "right")
    elif theme.bands and box.width >= len(title) + 26:
        canvas.line(box, 0, [("shaded: the middle half", theme.dim)], "right")

    width = min(max(box.width - 58, 10), 30)
    row_format = f" {{:<{width}.{width}}}{{:>18}}{{:>9}}{{:>12}}{{:>12}}"
    heads = row_format.format("", "mean ± 95%", "median", "never ends", "time a run")
    table: list[Line] = [[(f"  {heads}", theme.dim)]]
    series = []
    for index, (spec, result) in enumerate(zip(scenario.learners, results, strict=False)):
        curve = None if hidden else result.curves.get(metric)
        median = "-" if curve is None or np.isnan(curve.median[-1]) else fixed(curve.median[-1])
        cells = (final_mean(curve), median, f"{result.never_ends:.0%}", time_a_run(result))
        text = row_format.format(label_of(spec, scenario.learners), *cells)
        focused = index == scenario.focus
        ink = theme.series[index].strong() if focused else theme.series[index]
        table.append([(">" if focused else " ", ink), swatch(theme, index), (text, ink)])
        if curve is not None:
            series.append(
                Series(
                    np.array(live.comparison.trials, float),
                    curve.mean,
                    index,
                    curve.quartiles,
                    focused,
                )
            )
    rows = len(scenario.learners) + 1
    canvas.lines(box.inset(top=box.height - rows), table)
    plot = box.inset(top=1, bottom=rows)
    if series:
        draw_chart(canvas, plot, series, unit, scenario.log and metric != "return")
    else:
        excuse = (
            "Hidden with the truth." if hidden else f"These learners have no {METRICS[metric]}."
        )
        text = live.error or (excuse if results else "Starting…")
        canvas.lines(
            plot.inset(top=1),
            canvas.wrap(text, theme.warning if live.error else theme.dim, plot.width),
        )
