"""What `compare` prints."""

import math
import os
import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stdout
from functools import partial
from typing import Any

import click

import rl_core
from rl_core import Comparison, Study, World
from rl_core.errors import located
from rl_core.experiments.curves import final_mean, final_median, share_text
from rl_core.experiments.varying import Varied, check_lines, parse_varied
from rl_core.runs.metrics import METRICS
from tui.cli.output import Printer, header, print_csv, print_json
from tui.cli.progress import ProgressLine
from tui.draw.statistics import REGRET_IN_WORDS, cost_text, last_stretch
from tui.flags.shared import chosen_scenario
from tui.names import USUAL_JOBS
from tui.state.scenario import Scenario

WORTH_SHARING = 40_000
"""Of trials times cells. With less work than this, starting processes costs more than it saves."""


def compare(options: dict[str, Any]) -> None:
    vary = [parse_varied(text) for text in options["vary"]]
    scenario = chosen_scenario(options, options["trials"], vary=tuple(vary))
    world, printer, plot = scenario.world, Printer(options), options["plot"]
    if plot:
        _check_plot(options, scenario)
    found = _run(world, vary, options)

    extent = found.extent
    extent += "" if options["initial"] is None else f", initial {options['initial']}"
    heading = world.heading
    if isinstance(found, Study):
        from tui.cli.study_table import print_tables  # it brings in the app's charts
        from tui.draw.study_words import world_heading

        heading = world_heading(world, found)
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
        _plot(found, extent, options)


def _run(world: World, vary: list[Varied], options: dict[str, Any]) -> Comparison | Study:
    runs, trials, source = options["runs"], options["trials"], options["initial"]
    initial = None if source is None else rl_core.load_utilities(source, world)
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
            initial=initial,
        )
        return run(vary=vary) if vary else run()


def _check_plot(options: dict[str, Any], scenario: Scenario) -> None:
    from tui.export import files  # it brings in the app's drawing, which takes a while
    from tui.export.figure_labels import MOST_CURVES
    from tui.export.grid.page import check_title

    check_title(options["title"])
    with located(f"--plot {options['plot']}"):
        files.check(options["plot"], files.FOR_CURVES)
    if scenario.vary:
        check_lines(scenario.learners, scenario.vary, MOST_CURVES)


def _plot(found: Comparison | Study, extent: str, options: dict[str, Any]) -> None:
    from tui.export.curves import figure_of
    from tui.export.files import save_figure

    figure = figure_of(found, extent, options["metrics"], options["title"])
    save_figure(figure, options["plot"])


def _print_table(printer: Printer, comparison: Comparison) -> None:
    results = comparison.results
    columns = {"learner": [result.learner for result in results]}
    never_ends = {"never ends": [share_text(result.never_ends) for result in results]}
    notes = []
    for metric in ("rms_error", "policy_loss", "mean_return", "regret"):
        curves = [result.curves.get(metric) for result in results]
        if any(curve and curve.infinite[-1] for curve in curves):
            columns |= {f"median {METRICS[metric]}": list(map(final_median, curves))} | never_ends
            shares = (
                f"{share_text(curve.infinite[-1])} for {result.learner}"
                for result, curve in zip(results, curves, strict=True)
                if curve
            )
            notes.append(f"Runs whose {METRICS[metric]} is infinite: {', '.join(shares)}.")
        elif any(curves):
            columns[METRICS[metric]] = list(map(final_mean, curves))
    if "return" in columns:
        notes.append(f"Return is averaged over {last_stretch(comparison.trials)}.")
    if "regret" in columns:
        notes.append(f"Regret is {REGRET_IN_WORDS}.")
    columns |= never_ends | {"updates a move": list(map(cost_text, results))}
    printer.table([list(columns), *map(list, zip(*columns.values(), strict=True))])
    for note in notes:
        printer.say(note)


@contextmanager
def _ended_by_interrupt() -> Iterator[None]:
    """Leave at once on ctrl+c: an exception may strike while a lock is held. Workers follow."""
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
