"""An experiment that varies settings: the metric against the last of them, and its numbers."""

from collections.abc import Sequence

import numpy as np

from rl_core.experiments.study import Study
from rl_core.numbers import counted
from rl_core.runs.metrics import HIGHER_IS_BETTER
from tui.draw import statistics, study_words
from tui.draw.canvas import Box, Canvas, Line
from tui.draw.chart.axes import Axis, log_axis, round_levels
from tui.draw.chart.end_labels import flowed
from tui.draw.chart.heading import better_way, capitalised
from tui.draw.chart.series import Series, value_text
from tui.draw.chart.setting_axis import SettingAxis, range_of, setting_axis
from tui.draw.chart.study_plot import draw_study_chart, label_of_curve
from tui.draw.experiment import progress_bar, warnings
from tui.state.experiment import LiveExperiment, chart_of, charted_metric
from tui.state.scenario import Scenario

ROWS_FOR_THE_CHART = 12
"""The table has what is left, and at least the best curve's row."""


def draw_study(canvas: Canvas, box: Box, scenario: Scenario, live: LiveExperiment) -> None:
    theme, study, metric = canvas.theme, live.study, charted_metric(scenario)
    is_hidden = not scenario.sight.shows_metric(chart_of(scenario))
    statistic = "mean" if is_hidden else study_words.fair_statistic(study, metric)
    warned = warnings(canvas, scenario, live, box.width)
    canvas.lines(box.inset(top=box.height - len(warned)), warned)
    box = box.inset(bottom=len(warned))

    runs, subject = counted(live.runs, "run"), statistics.statistic_title(statistic, metric)
    labels = study_words.learner_labels(study.specs, scenario.world)
    title = f"{subject} by {study.across.key}, {runs} each"
    whose = study_words.shared_name(study, labels)
    has_room = canvas.measure(f"{whose}: {title}") <= box.width
    title = f"{whose}: {title}" if whose and has_room else capitalised(title)
    title = f"Stopped at {live.progress:.0%} of {runs} each" if live.error else title
    canvas.line(box, 0, [(title, theme.text.strong())])
    if live.running:
        canvas.line(
            box.inset(left=canvas.measure(title) + 1), 0, progress_bar(canvas, live), "right"
        )
    box = box.inset(top=1)
    if is_hidden or not study.curves(metric):
        lacking = statistics.lacking(metric, study.specs) * (live.progress == 1)
        canvas.line(box, 1, [("Hidden with the truth." if is_hidden else lacking, theme.dim)])
        return

    across = setting_axis(study.across)
    series = [
        Series(
            study_words.line_name(line, labels),
            across.places,
            study_words.plotted(line, statistic),
            colour,
            is_percent=statistic == "infinite",
            is_level=line.is_level,
        )
        for colour, line in enumerate(study.lines(metric))
    ]
    log = scenario.log and metric not in HIGHER_IS_BETTER
    notes = _how_to_read(canvas, study, (metric, statistic), scenario.unit, log)
    # Until all the runs are in, the combinations have not had the same seeds.
    if live.progress == 1 and (verdict := study_words.verdict(study, metric, statistic, labels)):
        notes.insert(0, [(verdict, theme.text)])
    heading = flowed(canvas, notes, box.width, " · ")
    canvas.lines(box, heading)
    box = box.inset(top=len(heading) + (box.height >= 24))

    table = _table(canvas, series, across, metric, box)
    canvas.lines(box.inset(top=box.height - len(table)), table)
    low, high = range_of([s.y for s in series], (metric, statistic))
    axis = log_axis([(s.x, s.y) for s in series]) if log else Axis(round_levels(low, high))
    draw_study_chart(canvas, box.inset(bottom=len(table)), series, across, axis)


def _how_to_read(
    canvas: Canvas, study: Study, subject: tuple[str, str], unit: str, log: bool
) -> list[Line]:
    metric, statistic = subject
    span = study_words.span_of(study, metric, statistic, unit)
    notes = [span + " (sampled)" * (not study.is_exact(metric)), better_way(metric)]
    notes += ["some runs are infinite"] * (statistic == "median") + ["log scale"] * log
    return [[(note, canvas.theme.dim)] for note in notes]


def _table(
    canvas: Canvas, series: Sequence[Series], across: SettingAxis, metric: str, box: Box
) -> list[Line]:
    """None if its columns do not fit across."""
    theme, shown, key = canvas.theme, series, across.key
    if len(series) + 1 > box.height - ROWS_FOR_THE_CHART:
        sign = -1 if metric in HIGHER_IS_BETTER else 1
        shown = [min(series, key=lambda s: np.nan_to_num(sign * s.y, nan=np.inf).min())]
    rows = [across.labels, *([value_text(y, s.is_percent) for y in s.y.tolist()] for s in shown)]
    widths = [max(map(canvas.measure, column)) for column in zip(*rows, strict=True)]
    names = [(key, theme.dim), *(label_of_curve(theme, s, len(series)) for s in shown)]
    name_width = max(canvas.measure([name]) for name in names)
    gap = min((box.width - name_width - sum(widths)) // len(widths), 3)
    if gap < 1 or box.height < ROWS_FOR_THE_CHART:
        return []
    table: list[Line] = []
    for (name, ink), row in zip(names, rows, strict=True):
        cells = "".join(text.rjust(width + gap) for text, width in zip(row, widths, strict=True))
        padding = " " * (name_width - canvas.measure(name))
        table.append([(name, ink), (padding + cells, ink._replace(bold=False))])
    return table
