"""`gridlab compare`: runs the experiment, prints its tables, and saves any figure."""

import math
import os
import signal
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, redirect_stdout
from functools import partial
from typing import Any

import click
import numpy as np

import rl_core
from rl_core import Comparison, Study
from rl_core.experiments.results import Curve, final_mean, final_median, share_text
from rl_core.experiments.varying import parse_varied
from rl_core.numbers import fixed
from rl_core.runs.metrics import METRICS
from tui.cli.printing import Printer, ProgressLine, header, print_csv, print_json
from tui.flags.common_flags import chosen_scenario
from tui.lab.scenario import Scenario
from tui.limits import USUAL_JOBS
from tui.render import experiment_words
from tui.render.experiment_words import REGRET_IN_WORDS, better_way
from tui.render.words import capitalised

# What `compare --vary` prints: for each metric, a column for each value of the last setting.

WIDEST_WITH_INTERVALS = 5
"""With more columns, one note stands for all the intervals."""


def print_tables(printer: Printer, study: Study, wanted: Sequence[str]) -> None:
    metrics = list(dict.fromkeys(map(experiment_words.overall_metric, wanted)))
    if not metrics:
        usual = (*experiment_words.usual_metrics(study.results), "regret")
        metrics = [metric for metric in usual if metric in study.metrics]
    for metric in metrics:
        printer.say()
        if metric in study.metrics:
            _print_metric(printer, study, metric)
        else:
            printer.say(experiment_words.lacking(metric, study.specs))
    level = (c.learner for c in study.combinations if study.across.key not in c.settings)
    for learner in dict.fromkeys(level):
        printer.say(f"{study.learners[learner]} has no {study.across.key}, so its row is level.")
    if not all(map(study.is_exact, metrics)):
        printer.say(f"{capitalised(experiment_words.INTERPOLATED)}.")


def _print_metric(printer: Printer, study: Study, metric: str) -> None:
    statistic, across = experiment_words.study_statistic(study, metric), study.across
    is_mean, has_room = statistic == "mean", len(across.texts) <= WIDEST_WITH_INTERVALS
    title = experiment_words.statistic_title("mean" if is_mean else "median", metric)
    span = experiment_words.span_of(study, metric, "mean")
    printer.say(f"{capitalised(title)}, {span}; {better_way(metric)}:")

    def cell(curve: Curve | None) -> str:
        if is_mean:
            return final_mean(curve) if has_room else final_mean(curve).partition(" ±")[0]
        share = f" ({share_text(curve.infinite[-1])})" if curve and curve.infinite[-1] else ""
        return final_median(curve) + share

    keys = [each.key for each in study.varied[:-1]]
    first, *others = map(experiment_words.value_label, across.texts)
    rows = [["learner", *keys, f"{across.key} {first}", *others]]
    lines = [line for line in study.lines(metric) if any(line.points)]
    for line in lines:
        settings = (experiment_words.value_label(line.settings.get(key, "-")) for key in keys)
        rows.append([study.learners[line.learner], *settings, *map(cell, line.points)])
    printer.table(rows)

    margins = np.concatenate([line.of("ci_high") - line.of("mean") for line in lines])
    if not is_mean:
        printer.say("In brackets: the runs in which it is infinite at any trial.")
    elif not has_room and np.isfinite(margins).any():
        usual = np.median(margins[np.isfinite(margins)])
        printer.say(f"A typical ± is {fixed(usual)}; --csv has them all.")
    if verdict := experiment_words.verdict(study, metric, statistic, study.learners):
        printer.say(f"Of these, {verdict}.")


# The report as a whole.

WORTH_SHARING = 40_000
"""Below this much work, in trials times cells, starting processes costs more than it saves."""


def compare(options: dict[str, Any]) -> None:
    vary = tuple(map(parse_varied, options["vary"]))
    scenario = chosen_scenario(options, options["trials"], vary=vary)
    world, printer, plot = scenario.world, Printer(options), None
    if options["plot"]:
        from tui.cli.plots import curves_plotter

        plot = curves_plotter(scenario, options)
    found = _run(scenario, options)

    extent = found.extent
    extent += "" if options["initial"] is None else f", initial {options['initial']}"
    heading = world.heading
    if isinstance(found, Study):
        heading = experiment_words.world_heading(world, found)
    lines = header(scenario, heading, options["policy"])
    if options["as_json"]:
        print_json(found.records())
    elif options["as_csv"]:
        print_csv(found.to_csv())
    elif isinstance(found, Study):
        printer.header(lines)
        printer.say(f"{extent}, at each setting. ± is a mean's 95% interval.")
        print_tables(printer, found, options["metrics"])
    else:
        printer.header(lines)
        printer.say(f"{extent}. At the last trial; ± is a mean's 95% interval:")
        _print_table(printer, found)
    if options["as_json"] or options["as_csv"]:
        click.echo(printer.text("; ".join([*lines, extent])), err=True)
    if plot:
        plot(found, extent)


def _run(scenario: Scenario, options: dict[str, Any]) -> Comparison | Study:
    world, vary = scenario.world, list(scenario.vary)
    runs, trials = options["runs"], options["trials"]
    combinations = len(options["learners"]) * math.prod(len(each.texts) for each in vary)
    work = combinations * runs * trials * world.width * world.height
    cores = USUAL_JOBS if work >= WORTH_SHARING else 1
    with _ended_by_interrupt(), redirect_stdout(sys.stderr), ProgressLine() as progress:
        run = partial(
            rl_core.compare,
            world,
            options["learners"],
            runs,
            trials,
            options["seed"],
            options["jobs"] or cores,
            progress=progress.report,
            initial=scenario.initial_table,
        )
        return run(vary=vary) if vary else run()


def _print_table(printer: Printer, comparison: Comparison) -> None:
    results = comparison.results
    columns = {"learner": [result.learner for result in results]}
    notes = []
    for metric in ("rms_error", "policy_loss", "mean_return", "regret"):
        curves = [result.curves.get(metric) for result in results]
        if any(curve and curve.infinite[-1] for curve in curves):
            columns |= {f"median {METRICS[metric]}": list(map(final_median, curves))}
            shares = (
                f"{share_text(curve.infinite[-1])} for {result.learner}"
                for result, curve in zip(results, curves, strict=True)
                if curve
            )
            notes.append(f"Runs whose {METRICS[metric]} is infinite: {', '.join(shares)}.")
        elif any(curves):
            columns[METRICS[metric]] = list(map(final_mean, curves))
    notes += [
        f"The RMS error of {result.learner} is against the truth {result.truth}."
        for result in results
        if result.truth
    ]
    if "return" in columns:
        notes.append(f"Return is averaged over {experiment_words.last_stretch(comparison.trials)}.")
    if "regret" in columns:
        notes.append(f"Regret is {REGRET_IN_WORDS}.")
    columns |= experiment_words.telling_columns(results)
    printer.table([list(columns), *map(list, zip(*columns.values(), strict=True))])
    for note in notes:
        printer.say(note)


@contextmanager
def _ended_by_interrupt() -> Iterator[None]:
    """Exit at once on ctrl+c, as KeyboardInterrupt could leave a lock held. Workers exit too."""
    parent = os.getpid()

    def leave(number: int, frame: object) -> None:
        if os.getpid() == parent:
            os.write(2, b"\r\x1b[K" if os.isatty(2) else b"")
            os.write(2, b"gridlab: interrupted\n")
        os._exit(128 + number)

    usual = signal.signal(signal.SIGINT, leave)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, usual)
