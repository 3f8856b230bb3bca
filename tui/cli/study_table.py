"""What `compare --vary` prints: for each metric, a column for each value of the last setting."""

from collections.abc import Sequence

import numpy as np

from rl_core import Study
from rl_core.experiments.curves import Curve, final_mean, final_median, share_text
from rl_core.numbers import fixed
from tui.cli.output import Printer
from tui.draw import statistics, study_words
from tui.draw.chart.heading import better_way, capitalised

WIDEST_WITH_INTERVALS = 5
"""With more columns, one note stands for all the intervals."""


def print_tables(printer: Printer, study: Study, wanted: Sequence[str]) -> None:
    metrics = list(dict.fromkeys(map(study_words.overall_metric, wanted)))
    if not metrics:
        usual = (*statistics.usual_metrics(study.results), "regret")
        metrics = [metric for metric in usual if metric in study.metrics]
    for metric in metrics:
        printer.say()
        if metric in study.metrics:
            _print_table(printer, study, metric)
        else:
            printer.say(statistics.lacking(metric, study.specs))
    level = (c.learner for c in study.combinations if study.across.key not in c.settings)
    for learner in dict.fromkeys(level):
        printer.say(f"{study.learners[learner]} has no {study.across.key}, so its row is level.")
    if not all(map(study.is_exact, metrics)):
        printer.say(f"{capitalised(study_words.INTERPOLATED)}.")


def _print_table(printer: Printer, study: Study, metric: str) -> None:
    statistic, across = study_words.fair_statistic(study, metric), study.across
    is_mean, has_room = statistic == "mean", len(across.texts) <= WIDEST_WITH_INTERVALS
    title = statistics.statistic_title("mean" if is_mean else "median", metric)
    span = study_words.span_of(study, metric, "mean")
    printer.say(f"{capitalised(title)}, {span}; {better_way(metric)}:")

    def cell(curve: Curve | None) -> str:
        if is_mean:
            return final_mean(curve) if has_room else final_mean(curve).partition(" ±")[0]
        share = f" ({share_text(curve.infinite[-1])})" if curve and curve.infinite[-1] else ""
        return final_median(curve) + share

    keys = [each.key for each in study.varied[:-1]]
    first, *others = map(study_words.value_label, across.texts)
    rows = [["learner", *keys, f"{across.key} {first}", *others]]
    lines = [line for line in study.lines(metric) if any(line.points)]
    for line in lines:
        settings = (study_words.value_label(line.settings.get(key, "-")) for key in keys)
        rows.append([study.learners[line.learner], *settings, *map(cell, line.points)])
    printer.table(rows)

    margins = np.concatenate([line.of("ci_high") - line.of("mean") for line in lines])
    if not is_mean:
        printer.say("In brackets: the runs in which it is infinite at any trial.")
    elif not has_room and np.isfinite(margins).any():
        usual = np.median(margins[np.isfinite(margins)])
        printer.say(f"A typical ± is {fixed(usual)}; --csv has them all.")
    if verdict := study_words.verdict(study, metric, statistic, study.learners):
        printer.say(f"Of these, {verdict}.")
