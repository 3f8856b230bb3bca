"""An experiment's screen: curves and a table, against trials or against a varied setting."""

from collections.abc import Sequence

import numpy as np

from rl_core.experiments.results import Curve, final_mean, final_median
from rl_core.experiments.sampling import window_width
from rl_core.numbers import counted
from rl_core.runs.metrics import AVERAGED, HIGHER_IS_BETTER
from tui.lab.live_experiment import LiveExperiment, chart_of, charted_metric, pin_of
from tui.lab.scenario import Scenario
from tui.render import experiment_words
from tui.render.canvas import Box, Canvas, Line
from tui.render.chart.axes import (
    Axis,
    SettingAxis,
    clipped_side,
    log_axis,
    range_of,
    round_levels,
    setting_axis,
)
from tui.render.chart.chart_labels import heading, shortened
from tui.render.chart.strokes import Series, dash_of, swatch, value_text
from tui.render.chart.whole_chart import draw_chart, draw_study_chart, label_of_curve
from tui.render.experiment_words import better_way
from tui.render.learner_labels import learner_labels
from tui.render.words import capitalised


def draw_experiment(canvas: Canvas, box: Box, scenario: Scenario, live: LiveExperiment) -> None:
    titles = dict.fromkeys(spec.title for spec in scenario.learners if not spec.takes_initial)
    notes = [f"{title} takes no initial utilities." for title in titles if scenario.initial]
    warnings = canvas.wrap(" ".join([live.error, *notes]).strip(), canvas.theme.warning, box.width)
    box = _draw_at_the_foot(canvas, box, warnings[:3])
    (_draw_study if scenario.vary else _draw_comparison)(canvas, box, scenario, live)


def _draw_at_the_foot(canvas: Canvas, box: Box, lines: list[Line]) -> Box:
    """Gives the room that is left above."""
    canvas.lines(box.inset(top=box.height - len(lines)), lines)
    return box.inset(bottom=len(lines))


def _draw_comparison(canvas: Canvas, box: Box, scenario: Scenario, live: LiveExperiment) -> None:
    theme, metric = canvas.theme, charted_metric(scenario)
    hidden = not scenario.sight.shows_metric(chart_of(scenario))
    results = [] if hidden else live.comparison.results
    curves = {r.index: r.curves[metric] for r in results if metric in r.curves}
    statistic = experiment_words.fair_statistic(curves.values())
    pin = pin_of(scenario) if metric == "estimate" else None
    log = scenario.log and metric not in HIGHER_IS_BETTER and not pin
    names, series = learner_labels(scenario.learners, scenario.world), {}
    for result in (result for result in results if result.index in curves):
        index, (x, drawn) = result.index, live.comparison.drawn(result, metric)
        series[index] = Series(
            names[index],
            x,
            experiment_words.plotted(drawn, statistic),
            index,
            drawn.quartiles
            if (pin or index == scenario.focus) and statistic != "infinite"
            else None,
            result.true_estimate if pin and scenario.sight.shows_truth else None,
            is_percent=statistic == "infinite",
            final=float(experiment_words.plotted(curves[index], statistic)[-1]),  # as in the table
        )

    above = _draw_at_the_foot(canvas, box, _table(canvas, scenario, live, curves, box.width))

    extent = f"{counted(live.runs, 'run')} of {counted(live.trials, scenario.unit)}"
    whose = f" of {scenario.world.name_of(pin)}" if pin else ""
    title = (
        f"{capitalised(experiment_words.statistic_title(statistic, metric))}{whose} over {extent}"
    )
    title = f"Stopped at {live.progress:.0%} of {extent}" if live.error else title
    # Until all the runs are in, the learners have not had the same seeds.
    worlds = [live.worlds[index] for index in curves]
    truths = [result.truth for result in results if result.index in curves]
    is_fair = (
        live.progress == 1 and not pin and experiment_words.can_be_ranked(metric, worlds, truths)
    )
    ahead = (
        [series[i] for i in experiment_words.leaders(curves, metric, statistic)] if is_fair else []
    )
    lines = heading(canvas, box, [(title, theme.text.strong())], [], leaders=ahead)
    _draw_progress(canvas, box.inset(left=canvas.measure(title) + 1), live)
    if series:
        dashes = [f"{dash_of(theme) * 2} true utility"] * scenario.sight.shows_truth
        notes = dashes if pin else [better_way(metric)]
        notes += ["log scale"] * log + experiment_words.against(metric, truths)
        notes += [experiment_words.means_of(window_width(live.trials))] * (metric in AVERAGED)
        notes += ["summed over all trials"] * (metric == "regret")
        lines.append(_how_to_read(canvas, notes, [*series.values()], box.width))
    canvas.lines(box, lines)

    spare = above.height - len(lines)
    plot = above.inset(top=len(lines) + (spare >= 15), bottom=spare >= 10)
    if series:
        side = "" if statistic == "infinite" else clipped_side(metric, len(series))
        shown, clip = [*series.values()], "both" if pin else side
        draw_chart(canvas, plot, shown, scenario.unit, clip, log, changes=scenario.changes_at)
    elif live.comparison.results:
        lacking = experiment_words.lacking(metric, scenario.learners)
        canvas.line(plot, 0, [("Hidden with the truth." if hidden else lacking, theme.dim)])


def _how_to_read(canvas: Canvas, notes: list[str], series: list[Series], width: int) -> Line:
    wordings = [notes]
    banded = [each.name for each in series if each.band is not None]
    if canvas.theme.band and banded:
        shaded = "shaded: the middle half of the runs" + f" of {banded[0]}" * (len(banded) == 1)
        brief = "shaded: middle half of runs"
        wordings = [[*notes, shaded], [*notes, brief], [*notes[1:], brief]]
    texts = [" · ".join(wording) for wording in wordings]
    return [(next((t for t in texts if canvas.measure(t) <= width), texts[-1]), canvas.theme.dim)]


def _draw_progress(canvas: Canvas, box: Box, live: LiveExperiment) -> None:
    theme, done = canvas.theme, round(live.progress * 10)
    bar = [("━" * done, theme.accent), ("·" * (10 - done), theme.dim)]
    if live.running:
        canvas.line(box, 0, [*bar, (f"{live.progress:6.1%}", theme.text)], "right")


def _table(
    canvas: Canvas,
    scenario: Scenario,
    live: LiveExperiment,
    curves: dict[int, Curve],
    width: int,
) -> list[Line]:
    theme, results, metric = canvas.theme, live.comparison.results, charted_metric(scenario)
    own = [curves.get(result.index) for result in results]
    columns = {"mean ± 95%": [*map(final_mean, own)], "median": [*map(final_median, own)]}
    if metric == "estimate":
        ends = [(r, c.values[:, -1]) for r, c in zip(results, own, strict=True) if c]
        if len(ends) == len(results):
            biases = [value_text(u.mean() - (r.true_estimate or 0)) for r, u in ends]
            columns = {"mean ± 95%": columns["mean ± 95%"]}
            columns |= {"bias": biases} if scenario.sight.shows_truth else {}
            columns["standard deviation"] = [value_text(u.std()) for _, u in ends]
    else:
        columns |= experiment_words.telling_columns(results)
    widths = {name: max(map(len, [name, *texts])) + 3 for name, texts in columns.items()}
    widths = widths if width - sum(widths.values()) >= 16 else dict([*widths.items()][:3])
    room = width - 3 - sum(widths.values())
    labels = learner_labels(scenario.learners, scenario.world)
    names = [shortened(canvas, label, room) for label in labels]
    when = f"at {scenario.unit} {live.trials:,}"
    if metric in AVERAGED:
        when = experiment_words.last_stretch(live.comparison.trials)
    when = when if canvas.measure(when) <= room else "at the end"
    name_width = max(map(canvas.measure, [when, *names]))

    def row(name: str, cells: dict[str, str]) -> str:
        texts = (cells.get(column, "").rjust(width) for column, width in widths.items())
        return f" {canvas.padded(name, name_width)}{''.join(texts)}"

    table: list[Line] = [[("  " + row(when, {name: name for name in widths}), theme.dim)]]
    places = {result.index: place for place, result in enumerate(results)}
    for index, name in enumerate(names):
        cells = {
            column: texts[places[index]] for column, texts in columns.items() if index in places
        }
        focused = index == scenario.focus
        ink = theme.series[index].strong() if focused else theme.series[index]
        table.append(
            [(">" if focused else " ", ink), swatch(theme, index), (row(name, cells), ink)]
        )
    return table


# A study, which varies settings: a chart of the metric against the last one, and a table.

ROWS_FOR_THE_CHART = 10
"""The table gets the rows that remain. If those are too few, it shows only the best curve."""


def _draw_study(canvas: Canvas, box: Box, scenario: Scenario, live: LiveExperiment) -> None:
    theme, study, metric = canvas.theme, live.study, charted_metric(scenario)
    is_hidden = not scenario.sight.shows_metric(chart_of(scenario))
    statistic = "mean" if is_hidden else experiment_words.study_statistic(study, metric)

    runs, subject = counted(live.runs, "run"), experiment_words.statistic_title(statistic, metric)
    labels = learner_labels(study.specs, scenario.world)
    title = f"{subject} by {study.across.key}, {runs} each"
    whose = experiment_words.shared_name(study, labels)
    has_room = canvas.measure(f"{whose}: {title}") <= box.width
    title = f"{whose}: {title}" if whose and has_room else capitalised(title)
    title = f"Stopped at {live.progress:.0%} of {runs} each" if live.error else title
    canvas.line(box, 0, [(title, theme.text.strong())])
    _draw_progress(canvas, box.inset(left=canvas.measure(title) + 1), live)
    box = box.inset(top=1)
    if is_hidden or not study.curves(metric):
        lacking = experiment_words.lacking(metric, study.specs) * (live.progress == 1)
        canvas.line(box, 1, [("Hidden with the truth." if is_hidden else lacking, theme.dim)])
        return

    across = setting_axis(study.across)
    series = [
        Series(
            experiment_words.line_name(line, labels),
            across.places,
            experiment_words.plotted_line(line, statistic),
            colour,
            is_percent=statistic == "infinite",
            is_level=line.is_level,
        )
        for colour, line in enumerate(study.lines(metric))
    ]
    log = scenario.log and metric not in HIGHER_IS_BETTER
    span = experiment_words.span_of(study, metric, statistic, scenario.unit)
    texts = [span + " (sampled)" * (not study.is_exact(metric)), better_way(metric)]
    texts += ["some runs are infinite"] * (statistic == "median") + ["log scale"] * log
    notes = [[(text, theme.dim)] for text in texts]
    # Until all the runs are in, the combinations have not had the same seeds.
    if live.progress == 1 and (
        verdict := experiment_words.verdict(study, metric, statistic, labels)
    ):
        notes.insert(0, [(verdict, theme.text)])
    heading = canvas.flowed(notes, box.width, " · ")
    canvas.lines(box, heading)
    box = box.inset(top=len(heading) + (box.height >= 24))

    box = _draw_at_the_foot(canvas, box, _study_table(canvas, series, across, metric, box))
    low, high = range_of([s.y for s in series], (metric, statistic))
    axis = log_axis([(s.x, s.y) for s in series]) if log else Axis(round_levels(low, high))
    draw_study_chart(canvas, box, series, across, axis)


def _study_table(
    canvas: Canvas, series: Sequence[Series], across: SettingAxis, metric: str, box: Box
) -> list[Line]:
    """The table of values, or no lines if it does not fit."""
    theme, shown, key = canvas.theme, series, across.key
    room = box.height - ROWS_FOR_THE_CHART
    if len(series) + 1 > room:
        sign = -1 if metric in HIGHER_IS_BETTER else 1
        shown = [min(series, key=lambda s: np.nan_to_num(sign * s.y, nan=np.inf).min())]
    rows = [across.labels, *([value_text(y, s.is_percent) for y in s.y.tolist()] for s in shown)]
    widths = [max(map(canvas.measure, column)) for column in zip(*rows, strict=True)]
    names = [(key, theme.dim), *(label_of_curve(theme, s, len(series)) for s in shown)]
    name_width = max(canvas.measure([name]) for name in names)
    gap = min((box.width - name_width - sum(widths)) // len(widths), 3)
    if gap < 1 or len(rows) > room:
        return []
    table: list[Line] = []
    for (name, ink), row in zip(names, rows, strict=True):
        cells = "".join(text.rjust(width + gap) for text, width in zip(row, widths, strict=True))
        padding = " " * (name_width - canvas.measure(name))
        table.append([(name, ink), (padding + cells, ink._replace(bold=False))])
    return table
