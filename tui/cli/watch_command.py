"""`gridlab watch`: opens the app on someone's program, or prints what its record shows."""

import os
import sys
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from typing import Any

import click

from rl_core.checking.report import report_on
from rl_core.errors import InputError
from rl_core.recording.program import Program
from rl_core.recording.record import Record
from rl_core.runs.learner_spec import LearnerSpec, parse_learner
from tui.cli.printing import Printer
from tui.lab.scenario import Scenario
from tui.lab.watching import LiveScript, Watching
from tui.limits import MAX_PANELS


def watch(program: Program, options: dict[str, Any]) -> None:
    program.check()
    others = tuple(map(parse_learner, options["learners"]))
    if len(others) >= MAX_PANELS:
        raise click.UsageError(
            f"--learner is given {len(others)} times, and {MAX_PANELS - 1} fit beside it"
        )
    has_terminal = all(map(os.isatty, (0, 1, 2)))
    with closing(Watching(LiveScript(program))) as watching:
        script = watching.script
        if has_terminal:
            click.echo(f"Waiting for {program.path} to make a move with a table.", err=True)
            from tui.cli.launch import launch
        while watching.is_running and not (has_terminal and script.news.runs):
            script.collect(patience=None)
        if not (has_terminal and script.news.runs):
            return _print_report(script, Printer(options))
        return launch(first_scenario(watching, others, options["view"]), options, watching=watching)


def first_scenario(watching: Watching, others: Sequence[LearnerSpec], view: str) -> Scenario:
    first = watching.news.runs[0]
    world = first.world
    scenario = Scenario(world.name, world, world, (first, *others), view=view.lower())
    scenario.check()
    return watching.applied_to(scenario)


def _print_report(script: LiveScript, printer: Printer) -> None:
    """With no run to show, or no terminal: print the program's output, and then our report."""
    sys.stdout.write(Path(script.folder, "output").read_text("utf-8", "replace"))
    report = report_on(Record(script.folder))
    if not report.runs:
        raise InputError(f"{script.program.path} cannot be watched. {' '.join(report.lines())}")
    printer.say()
    for line in report.lines():
        printer.paragraph(line)
