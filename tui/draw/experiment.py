"""An experiment's curves and its table of final figures."""

from rl_core.experiments.averaging import window_width
from rl_core.experiments.curves import Curve, final_mean, final_median, share_text
from rl_core.numbers import counted
from rl_core.runs.metrics import AVERAGED, HIGHER_IS_BETTER
from tui.draw import statistics
from tui.draw.canvas import Box, Canvas, Line, Span
from tui.draw.chart.axes import clipped_side
from tui.draw.chart.end_labels import shortened
from tui.draw.chart.heading import better_way, capitalised, heading
from tui.draw.chart.plot import draw_chart
from tui.draw.chart.series import Series, swatch
from tui.draw.study_words import learner_labels
from tui.state.experiment import LiveExperiment, chart_of, charted_metric
from tui.state.scenario import Scenario

COLUMNS = {"mean ± 95%": 18, "median": 9, "never ends": 12, "updates a move": 16}


def draw_experiment(canvas: Canvas, box: Box, scenario: Scenario, live: LiveExperiment) -> None:
    theme, metric = canvas.theme, charted_metric(scenario)
    hidden = not scenario.sight.shows_metric(chart_of(scenario))
    results = [] if hidden else live.comparison.results
    curves = {r.index: r.curves[metric] for r in results if metric in r.curves}
    statistic = statistics.fair_statistic(curves.values())
    log = scenario.log and metric not in HIGHER_IS_BETTER
    names, series = learner_labels(scenario.learners, scenario.world), {}
    for result in (result for result in results if result.index in curves):
        index, (x, drawn) = result.index, live.comparison.drawn(result, metric)
        series[index] = Series(
            names[index],
            x,
            statistics.plotted(drawn, statistic),
            index,
            drawn.quartiles if index == scenario.focus and statistic != "infinite" else None,
            is_percent=statistic == "infinite",
            final=float(statistics.plotted(curves[index], statistic)[-1]),  # as in the table
        )

    table = _table(canvas, scenario, live, curves, statistic, box.width)
    table += warnings(canvas, scenario, live, box.width)
    canvas.lines(box.inset(top=box.height - len(table)), table)

    extent = f"{counted(live.runs, 'run')} of {counted(live.trials, scenario.unit)}"
    title = f"{capitalised(statistics.statistic_title(statistic, metric))} over {extent}"
    title = f"Stopped at {live.progress:.0%} of {extent}" if live.error else title
    # Until all the runs are in, the learners have not had the same seeds.
    worlds = [live.worlds[index] for index in curves]
    is_fair = live.progress == 1 and statistics.can_be_ranked(metric, worlds)
    ahead = [series[i] for i in statistics.leaders(curves, metric, statistic)] if is_fair else []
    lines = heading(canvas, box, [(title, theme.text.strong())], [], leaders=ahead)
    if live.running:
        canvas.line(box.inset(left=len(title) + 1), 0, progress_bar(canvas, live), "right")
    if series:
        notes = [better_way(metric), *["log scale"] * log]
        notes += [statistics.means_of(window_width(live.trials))] * (metric in AVERAGED)
        notes += ["summed over all trials"] * (metric == "regret")
        lines.append(_how_to_read(canvas, notes, series.get(scenario.focus), box.width))
    canvas.lines(box, lines)

    spare = box.height - len(lines) - len(table)
    plot = box.inset(top=len(lines) + (spare >= 15), bottom=len(table) + (spare >= 10))
    if series:
        clip = "" if statistic == "infinite" else clipped_side(metric, len(series))
        draw_chart(
            canvas,
            plot,
            list(series.values()),
            scenario.unit,
            clip,
            log,
            changes=scenario.changes_at,
        )
    elif live.comparison.results:
        lacking = statistics.lacking(metric, scenario.learners)
        canvas.line(plot, 0, [("Hidden with the truth." if hidden else lacking, theme.dim)])


def warnings(canvas: Canvas, scenario: Scenario, live: LiveExperiment, width: int) -> list[Line]:
    """What stopped the experiment, and who had to do without the initial utilities."""
    titles = dict.fromkeys(spec.title for spec in scenario.learners if not spec.kind.takes_initial)
    notes = [f"{title} takes no initial utilities." for title in titles if scenario.initial]
    return canvas.wrap(" ".join([live.error, *notes]).strip(), canvas.theme.warning, width)[:3]


def _how_to_read(canvas: Canvas, notes: list[str], focused: Series | None, width: int) -> Line:
    wordings = [notes]
    if canvas.theme.band and focused and focused.band is not None:
        shaded = f"shaded: the middle half of the runs of {focused.name}"
        brief = "shaded: middle half of runs"
        wordings = [[*notes, shaded], [*notes, brief], [*notes[1:], brief]]
    texts = [" · ".join(wording) for wording in wordings]
    return [(next((t for t in texts if canvas.measure(t) <= width), texts[-1]), canvas.theme.dim)]


def progress_bar(canvas: Canvas, live: LiveExperiment) -> list[Span]:
    theme, done = canvas.theme, round(live.progress * 10)
    return [
        ("━" * done, theme.accent),
        ("·" * (10 - done), theme.dim),
        (f"{live.progress:6.1%}", theme.text),
    ]


def _table(
    canvas: Canvas,
    scenario: Scenario,
    live: LiveExperiment,
    curves: dict[int, Curve],
    statistic: str,
    width: int,
) -> list[Line]:
    theme, columns = canvas.theme, list(COLUMNS)
    if statistic != "mean":
        columns[:3] = "median", "never ends", "mean ± 95%"
    columns = columns if width >= 71 else columns[:3]
    room = width - 3 - sum(COLUMNS[column] for column in columns)
    labels = learner_labels(scenario.learners, scenario.world)
    names = [shortened(canvas, label, room) for label in labels]
    when = f"at {scenario.unit} {live.trials:,}"
    if charted_metric(scenario) in AVERAGED:
        when = statistics.last_stretch(live.comparison.trials)
    when = when if len(when) <= room else "at the end"
    name_width = max(map(canvas.measure, [when, *names]))

    def row(name: str, cells: dict[str, str]) -> str:
        texts = (cells.get(column, "").rjust(COLUMNS[column]) for column in columns)
        return f" {name}{' ' * (name_width - canvas.measure(name))}{''.join(texts)}"

    table: list[Line] = [[("  " + row(when, {name: name for name in columns}), theme.dim)]]
    for index, name in enumerate(names):
        cells = {}
        if result := live.result(index):
            curve = curves.get(index)
            texts = final_mean(curve), final_median(curve), share_text(result.never_ends)
            cells = dict(zip(COLUMNS, (*texts, statistics.cost_text(result)), strict=True))
        focused = index == scenario.focus
        ink = theme.series[index].strong() if focused else theme.series[index]
        table.append(
            [(">" if focused else " ", ink), swatch(theme, index), (row(name, cells), ink)]
        )
    return table
