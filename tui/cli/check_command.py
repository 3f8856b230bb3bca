"""`gridlab check`: grades the files, and prints their verdicts."""

import shlex
from typing import Any

import click

from rl_core.checking.cases import CASES, parse_against
from rl_core.checking.grading import grade
from rl_core.checking.judging import names_code
from rl_core.checking.verdict import Difference, Verdict
from rl_core.errors import printable
from rl_core.experiments.results import Record, as_csv
from rl_core.numbers import fixed
from rl_core.recording.program import Program
from rl_core.runs.learner_spec import parse_learner
from rl_core.worlds.files.world_file import load_world
from tui.cli.printing import Printer, print_csv, print_json, why_record
from tui.lab.scenario import Scenario
from tui.limits import USUAL_JOBS
from tui.render.canvas import to_ascii

FIELDS = ("file", "passed", "reason")
RESULTS = {True: "pass", False: "FAIL", None: "unread"}
DIGITS = 4


def check(files: tuple[str, ...], options: dict[str, Any]) -> None:
    against = parse_against(options["against"]) if options["against"] else None
    for key, _ in against.typed if against else ():
        if against and (cause := against.why_unused(key, CASES[0].world)):
            raise click.UsageError(f"{against.name}: {key} changes nothing {cause}")
    programs = [Program(f, (), options["call"], options["world"], options["python"]) for f in files]
    programs[0].check_options()
    if not any(map(names_code, files)):  # among others, a stray file fails alone
        raise click.UsageError(
            f"'{files[0]}' is not a .py file or a notebook; for a folder, give FOLDER/*.py"
        )
    verdicts = grade(programs, against, options["time_limit"], USUAL_JOBS)
    if options["as_json"]:
        print_json(
            [
                {name: getattr(v, name) for name in (*FIELDS, "rule", "settings", "policy_loss")}
                | {"why": [*map(why_record, v.why)]}
                for v in verdicts
            ]
        )
    elif options["as_csv"]:
        rows: list[Record] = [
            {
                "file": printable(v.file),
                "passed": "" if v.passed is None else str(v.passed).lower(),
                "reason": _spelled_out(printable(v.reason)),
            }
            for v in verdicts
        ]
        print_csv(as_csv(FIELDS, rows))
    elif len(verdicts) == 1:
        _print_one(Printer(options), verdicts[0])
    else:
        _print_table(Printer(options), verdicts)
    if not all(verdict.passed for verdict in verdicts):
        raise click.exceptions.Exit(1)


def _spelled_out(text: str) -> str:
    """With gamma for γ, and so on. A letter that has no spelling in ASCII stays as it is."""
    return "".join(letter if (plain := to_ascii(letter)) == "?" else plain for letter in text)


def _print_table(printer: Printer, verdicts: list[Verdict]) -> None:
    rows = [[v.file, RESULTS[v.passed], v.reason] for v in verdicts]
    printer.table([["file", "result", "reason"], *rows], text_columns=3)
    passed = sum(bool(verdict.passed) for verdict in verdicts)
    advice = " Check one file alone to see its equations." * any(v.difference for v in verdicts)
    printer.say()
    printer.say(f"{passed} of {len(verdicts)} pass.{advice}")


def _print_one(printer: Printer, verdict: Verdict) -> None:
    found, report = verdict.difference, verdict.report
    printer.say(repr(verdict), bold=verdict.passed is False)
    if report and report.runs:
        printer.say()
        for line in report.lines():
            printer.paragraph(line)
    if found is None:
        return
    printer.say()
    printer.say(f"The first update that differs is in {found.case}, {found.when}:")
    printer.say(found.move)
    printer.say()
    sides = (("yours", found.yours), ("rule ", found.rule))
    gets = "<-" if printer.theme.ascii else "←"
    for name, update in sides:
        equation = f"{update.target} {gets} {update.rule}" if update else "no update"
        printer.say(f"  {name}  {equation}")
    printer.say()
    values = [update.value for _, update in sides if update]
    digits = next((d for d in range(DIGITS, 12) if len({fixed(v, d) for v in values}) > 1), DIGITS)
    for name, update in sides:
        if update:
            numbers = filter(None, (update.filled_in(digits), fixed(update.value, digits)))
            printer.say(f"  {name}  {' = '.join(numbers)}")
    printer.say()
    for note in found.notes:
        printer.say(note)
    printer.say("To see it in the app:")
    click.echo(f"  {printable(command_for(found))}")  # never made ASCII, as it names a file


def command_for(found: Difference) -> str:
    """The command that opens the app just after that move."""
    case, (yours, *rules) = found.case, found.learners
    in_use = (
        str(rule.without(*(key for key, _ in rule.typed if rule.why_unused(key, case.world))))
        for rule in map(parse_learner, rules)
    )
    scenario = Scenario(
        case.source,
        load_world(case.source),
        case.world,
        # Only their names are needed, and loading a student's would run it in this process.
        (yours, *in_use),  # type: ignore[arg-type]
        case.seed,
        found.position,
        driven=dict(enumerate(found.actions, 1)),
    )
    return shlex.join(word for words in scenario.arguments() for word in words)
