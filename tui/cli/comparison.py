"""What `compare` prints."""

import os
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout
from time import monotonic
from typing import Any

import click
import numpy as np

import rl_core
from rl_core.metrics import METRICS
from rl_core.numbers import counted
from tui.cli import figure
from tui.cli.options import chosen_world
from tui.cli.output import Printer, heading, print_json
from tui.figures import final_mean, time_a_run

DEFAULT_MAX_JOBS = 4
WORTH_SHARING = 5000
"""With fewer trials than this in all, starting processes costs more than it saves."""


def compare(options: dict[str, Any]) -> None:
    world, printer = chosen_world(options), Printer(options)
    runs, trials, seed, plot = (options[key] for key in ("runs", "trials", "seed", "plot"))
    if plot:
        figure.check(plot)
    cores = min(os.cpu_count() or 1, DEFAULT_MAX_JOBS) if runs * trials >= WORTH_SHARING else 1
    with _ended_by_interrupt(), redirect_stdout(sys.stderr), _progress_bar() as progress:
        comparison = rl_core.compare(
            world,
            options["learners"],
            runs,
            trials,
            seed,
            options["jobs"] or cores,
            progress=progress,
        )

    extent = (
        f"{counted(runs, 'run')} of {counted(trials, 'trial')}, seeds {seed} to {seed + runs - 1}"
    )
    if options["as_json"]:
        print_json(comparison.records())
    elif options["as_csv"]:
        click.echo(comparison.to_csv(), nl=False)
    else:
        printer.say(heading(world), bold=True)
        printer.say(f"{extent}. Means at the last trial, ± their 95% interval:")
        _print_table(printer, comparison)
    if options["as_json"] or options["as_csv"]:
        click.echo(printer.text(f"{heading(world)}; {extent}"), err=True)
    if plot:
        figure.save(comparison, f"{heading(world)}\n{extent}", plot, options["metrics"])


def _print_table(printer: Printer, comparison: rl_core.Comparison) -> None:
    results = comparison.results
    shown = [m for m in METRICS if m != "moves" and any(m in result.curves for result in results)]
    rows = [["learner", *(METRICS[metric] for metric in shown), "never ends", "time a run"]]
    for result in results:
        means = [final_mean(result.curves.get(metric)) for metric in shown]
        rows.append([result.learner, *means, f"{result.never_ends:.1%}", time_a_run(result)])
    printer.table(rows)
    for result in results:
        for metric, curve in result.curves.items():
            if metric == "rms_error" and np.isinf(curve.values[:, -1]).any():
                printer.say(f"{result.learner}: its estimates diverged in some runs.")
            if 0 < curve.finite[-1] < 1:
                share = f"the {curve.finite[-1]:.1%} of runs where it is finite"
                printer.say(f"{result.learner}: {METRICS[metric]} is over {share}.")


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


@contextmanager
def _progress_bar() -> Iterator[Callable[[float], None]]:
    """On a terminal only, and erased at the end."""
    if not sys.stderr.isatty():
        yield lambda share: None
        return

    def show(share: float) -> None:
        left = f", {(monotonic() - began) * (1 - share) / share:.0f} s left" if share else ""
        click.echo(
            f"\r[{'#' * round(30 * share):.<30}] {share:4.0%}{left}\x1b[K", nl=False, err=True
        )

    began = monotonic()
    show(0)
    try:
        yield show
    finally:
        click.echo("\r\x1b[K", nl=False, err=True)
