"""`gridlab train`: runs one learner, and prints what it learned."""

import sys
from collections.abc import Iterator, Mapping
from contextlib import redirect_stdout
from typing import Any, NamedTuple

from rl_core import Explanation, Reading, Run
from rl_core.numbers import counted, fixed
from rl_core.runs.planner_run import PlanRun
from rl_core.runs.run import NO_LIMIT, Move
from rl_core.runs.training import Strider, trials_done
from rl_core.worlds.model import Model
from tui.cli.printing import (
    Printer,
    ProgressLine,
    grids_of,
    header,
    print_json,
    settings_of,
    why_record,
)
from tui.flags.common_flags import chosen_scenario
from tui.render import run_warnings
from tui.render.board import Board
from tui.render.equation_layout import gets_sign
from tui.render.views import USUAL_VIEW, VIEWS, Sight
from tui.screen.narration import move_spans

DIGITS = 6
MOST_ROWS = 200
"""A longer table would push the grid out of sight. JSON always has it all."""


class _Step(NamedTuple):
    """One move of a trace. A planner has no `move`, but a cell at a time to explain."""

    trial: int
    number: int
    move: Move | None
    explanation: Explanation


def train(options: dict[str, Any]) -> None:
    scenario, printer, results = (
        chosen_scenario(options, options["trials"]),
        Printer(options),
        sys.stdout,
    )
    (learner,), given, trials = options["learners"], scenario.given, scenario.position[0]
    trace: list[dict[str, object]] = []
    trace_moves: list[dict[str, object]] = []
    # What a student's learner prints must not end up among the results.
    with redirect_stdout(sys.stderr):
        run, plot = scenario.start(options["seed"]), None
        if options["plot"]:
            from tui.cli.plots import run_plotter

            plot = run_plotter(run, options)
        with ProgressLine() as progress:

            def report() -> None:
                progress.report(trials_done(run) / trials, counted(run.moves, "move"))

            for step in _steps(run, trials) if options["trace"] else ():
                if options["as_json"]:
                    trace += _update_records(step, run.world.model)
                    trace_moves += _move_records(step, run.world.model)
                else:
                    with redirect_stdout(results):
                        _print_step(printer, step, run)
                if options["as_json"] or not results.isatty():  # or the trace shows the progress
                    report()
            Strider().advance(run, trials, report)
        if plot:
            plot()
        reading, weights = run.read(), run.learner.read_weights()
        why = reading.why

    source = {"from": options["given"]} if given else {}
    # Even on given trials a learner may draw lots, as Dyna-Q does.
    source |= {"seed": run.seed} if run.seed or not given else {}
    source |= {"initial": options["initial"]} if options["initial"] else {}
    if options["as_json"]:
        print_json(
            {
                "settings": {
                    **settings_of(scenario, run.whole_world),
                    "learner": learner,
                    **source,
                    **({} if options["trials"] is None else {"trials": trials}),
                },
                "trials": run.trials,
                "moves": run.moves,
                **grids_of(reading),
                **({} if reading.has_utilities else {"utilities": None}),
                "q": reading.action_values,
                **({"weights": dict(weights)} if weights else {}),
                "visits": reading.visits,
                "rms_error": reading.rms_error,
                "policy_loss": reading.policy_loss,
                "diverged": reading.diverged,
                "why": list(map(why_record, why)),
                **({"converged": run.converged} if isinstance(run, PlanRun) else {}),
                **({"trace": trace, "trace_moves": trace_moves} if options["trace"] else {}),
            }
        )
        return
    about = [
        f"{learner} ({reading.variant})" if reading.variant else learner,
        *(f"{key} {value}" for key, value in source.items()),
    ]
    printer.header(header(scenario, run.whole_world.heading, options["policy"]))
    printer.say(
        f"{', '.join(about)}: {counted(run.trials, run.unit)}, {counted(run.moves, 'move')}"
    )
    _print_reading(printer, run, reading)
    _print_action_values(printer, reading)
    _print_weights(printer, weights)


def _print_reading(printer: Printer, run: Run, reading: Reading) -> None:
    board = Board(run.world)
    board.show(reading, VIEWS[USUAL_VIEW], Sight())
    printer.grid(board)
    error = "none" if reading.rms_error is None else fixed(reading.rms_error, 4)
    error += f" against the truth {reading.aim.words}" * bool(reading.aim.words)
    loss = (
        run.world.worded("the arrows are the given policy")
        if reading.passive
        else f"policy loss {fixed(reading.policy_loss, 4)}"
    )
    printer.say(f"RMS error {error}; {loss}")
    if reading.optimistic is not None:
        printer.say("The numbers are U+, with optimism.")
    if run.cut_off:
        printer.say(f"{counted(run.cut_off, 'trial')} cut off.")
    if isinstance(run, PlanRun) and run.converged and run.will_change:
        printer.say("Converged, until the world changes.")
    elif run.spec.plans:
        printer.say(run.ended or "Not converged yet: give it more sweeps with --trials.")
    for line in run_warnings.report_on_run(run, reading):
        printer.say(line)
    for finding in reading.why:
        printer.say()
        printer.paragraph(str(finding))


def _steps(run: Run, trials: int) -> Iterator[_Step]:
    run.explaining = NO_LIMIT
    while run.trials < trials and not run.ended:
        trial, number = run.trials + 1, run.move + 1
        yield _Step(trial, number, run.step().last_move(), run.explain())


def _print_step(printer: Printer, step: _Step, run: Run) -> None:
    trial, number, move, explanation = step
    if number == 1:
        printer.say(f"{run.unit.capitalize()} {trial}", bold=True)
    if move:
        spans = move_spans(move, run.world, printer.theme, DIGITS)
        printer.say(f"{number:>3}. {''.join(text for text, _ in spans)}")
    for update in explanation.updates:
        gets, working = gets_sign(printer.theme), update.filled_in(DIGITS)
        printer.say(f"     {update.target} {gets} {update.rule}")
        steps = filter(None, (working, fixed(update.value, DIGITS)))
        printer.say(f"     {' ' * len(update.target + gets)}= {' = '.join(steps)}")
    if explanation.updates and explanation.note:
        printer.say(f"     {explanation.note}")


def _move_records(step: _Step, model: Model) -> list[dict[str, object]]:
    """The move as JSON, apart from its updates, of which it may have none or many."""
    trial, number, move, _ = step
    if move is None:
        return []
    action = None if move.action is None else model.actions_in(move.s)[move.action]
    return [
        {
            "trial": trial,
            "move": number,
            "from": list(model.cell(move.s)),
            "action": "exit" if move.leaves_exit else action,
            "to": None if move.leaves_exit else list(model.cell(move.s2)),
            "reward": move.reward,
        }
    ]


def _update_records(step: _Step, model: Model) -> list[dict[str, object]]:
    return [
        {
            "trial": step.trial,
            "move": step.number,
            "target": update.target,
            "rule": update.rule,
            "working": update.filled_in(DIGITS),
            "value": float(update.value),
            "wrote": None if update.written is None else list(model.cell(update.written)),
            "read": [list(model.cell(s)) for s in update.read],
        }
        for update in step.explanation.updates
    ]


def _print_action_values(printer: Printer, reading: Reading) -> None:
    """A row for each cell, in reading order."""
    if (grid := reading.action_values) is None:
        return
    model, title = reading.model, "Q from U" if reading.q is None else "Q"
    cells = {
        model.name(s): values
        for states, row in zip(model.state_at.tolist(), grid, strict=True)
        for s, values in zip(states, row, strict=True)
        if values
    }
    if len(cells) > MOST_ROWS:
        printer.say(
            f"--json gives the Q values of all {counted(len(cells), model.worded('cell'))}."
        )
        return
    title = title if reading.optimistic is None else "Q+"
    printer.say()
    if model.own_actions:  # no heading would suit a whole column
        rows = [[name, a, fixed(q, DIGITS)] for name, row in cells.items() for a, q in row.items()]
        printer.table([["State", "Action", title], *rows], text_columns=2)
        return
    headings = {action: model.arrow(a) for a, action in enumerate(model.actions)}
    headings |= {"exit": "exit"} if any("exit" in values for values in cells.values()) else {}
    rows = [
        [name, *(fixed(values[key], DIGITS) if key in values else "" for key in headings)]
        for name, values in cells.items()
    ]
    printer.table([[title, *headings.values()], *rows])


def _print_weights(printer: Printer, weights: Mapping[str, float]) -> None:
    if len(weights) > MOST_ROWS:
        printer.say(f"--json gives all {counted(len(weights), 'weight')}.")
    elif weights:
        printer.say()
        rows = ([name, fixed(weight, DIGITS)] for name, weight in weights.items())
        printer.table([["Feature", "Weight"], *rows])
