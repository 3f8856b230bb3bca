"""What `solve` and `train` print."""

import sys
from contextlib import redirect_stdout
from typing import Any

from rl_core import Run, Solution, evaluate, load_trials, load_utilities, start
from rl_core.exact.horizon import cut_off_may_matter, start_within_limit
from rl_core.numbers import counted, fixed
from rl_core.runs.planned import PlanRun
from rl_core.runs.run import NO_LIMIT
from rl_core.runs.striding import Strider, trials_done
from rl_core.worlds.values import Values
from tui.cli.learned_tables import print_action_values, print_weights
from tui.cli.output import Printer, header, print_json, settings_of
from tui.cli.plots import checked_look, plot_later, plot_solution
from tui.cli.progress import ProgressLine
from tui.draw.equation import gets_sign
from tui.draw.grid.board import Board
from tui.draw.narration import move_spans
from tui.flags.shared import chosen_scenario
from tui.state import diagnoses
from tui.state.scenario import GivenTrials
from tui.state.sight import Sight
from tui.state.views import USUAL_VIEW, VIEWS

TRACE_DIGITS = 6
NOTICEABLE = 0.001
"""The last digit of a printed utility."""


def _grids(values: Values) -> dict[str, object]:
    return {"utilities": values.by_cell(values.u.tolist().__getitem__), "policy": values.policy}


def solve(options: dict[str, Any]) -> None:
    scenario = chosen_scenario(options)
    world = scenario.world
    plot_solution(world, options)
    truth = evaluate(world)
    limit_remark, limit_record = _about_the_limit(truth)
    if options["as_json"]:
        q, is_exit = truth.q.tolist(), world.model.is_exit
        by_action = truth.by_cell(
            lambda s: {} if is_exit[s] else dict(zip(world.actions, q[s], strict=True))
        )
        settings = settings_of(scenario, world)
        print_json({"settings": settings, **_grids(truth), "q": by_action, **limit_record})
        return
    printer, board = Printer(options), Board(world)
    board.show_solution(truth)
    printer.header(header(scenario, world.heading, options["policy"]))
    printer.grid(board)
    for line in diagnoses.of_truth(world, truth, passive=world.policy != "optimal"):
        printer.say(line)
    if limit_remark:
        printer.say(limit_remark)
    if world.changes:
        printer.say("This is the world as it begins, before any change.")


def _about_the_limit(truth: Solution) -> tuple[str, dict[str, object]]:
    """In words and for JSON, if cutting trials off changes what the start is worth."""
    world, unlimited = truth.world, float(truth.u[truth.model.starts].mean())
    if not cut_off_may_matter(truth, NOTICEABLE):
        return "", {}
    within = start_within_limit(truth)
    if within is not None and abs(within - unlimited) < NOTICEABLE:
        return "", {}
    remark = f"These leave out the limit of {counted(world.max_moves, 'move')} a trial."
    if within is not None:
        who = "the best policy" if world.policy == "optimal" else "this policy"
        remark += f" Within it, {who} earns {fixed(within)}, not {fixed(unlimited)}."
    return remark, {"max_moves": world.max_moves, "start_within_max_moves": within}


def train(options: dict[str, Any]) -> None:
    printer, (learner,) = Printer(options), options["learners"]
    given = None if options["given"] is None else load_trials(options["given"])
    trials = len(given) if given else options["trials"]
    scenario = chosen_scenario(
        options, trials, given=given and GivenTrials(options["given"], given)
    )
    world, look = scenario.world, checked_look(options, scenario.learner)
    initial = None if options["initial"] is None else load_utilities(options["initial"], world)
    trace: list[dict[str, object]] = []
    trace_moves: list[dict[str, object]] = []
    # What a student's learner prints must not end up among the results.
    with redirect_stdout(sys.stderr):
        run = start(world, scenario.learner, options["seed"], given, initial)
    plot = plot_later(run, options["plot"], look)
    run.explaining = NO_LIMIT * options["trace"]
    with ProgressLine() as progress:

        def report() -> None:
            progress.report(trials_done(run) / trials, counted(run.moves, "move"))

        # A trace on the screen shows its own progress.
        prints_trace = options["trace"] and not options["as_json"] and sys.stdout.isatty()
        while options["trace"] and run.trials < trials and not run.ended:
            number, move = run.trials + 1, run.move + 1
            with redirect_stdout(sys.stderr):
                run.step()
            if options["as_json"]:
                trace += _trace_records(run, number, move)
                trace_moves += _move_records(run, number, move)
            else:
                _print_move(printer, run, number, move)
            if not prints_trace:
                report()
        with redirect_stdout(sys.stderr):
            Strider().advance(run, trials, report)

    plot()
    reading, world, weights = run.read(), run.world, run.learner.read_weights()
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
                    **({} if given else {"trials": trials}),
                },
                "trials": run.trials,
                "moves": run.moves,
                **_grids(reading),
                **({} if reading.has_utilities else {"utilities": None}),
                "q": reading.action_values,
                **({"weights": dict(weights)} if weights else {}),
                "visits": reading.visits,
                "rms_error": reading.rms_error,
                "policy_loss": reading.policy_loss,
                "diverged": reading.diverged,
                **({"converged": run.converged} if isinstance(run, PlanRun) else {}),
                **({"trace": trace, "trace_moves": trace_moves} if options["trace"] else {}),
            }
        )
        return
    board = Board(world)
    board.show(reading, VIEWS[USUAL_VIEW], Sight())
    about = [
        f"{learner} ({reading.variant})" if reading.variant else learner,
        *(f"{key} {value}" for key, value in source.items()),
    ]
    printer.header(header(scenario, run.whole_world.heading, options["policy"]))
    printer.say(
        f"{', '.join(about)}: {counted(run.trials, run.unit)}, {counted(run.moves, 'move')}"
    )
    printer.grid(board)
    error = "none" if reading.rms_error is None else fixed(reading.rms_error, 4)
    loss = (
        "the arrows are the given policy"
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
    for line in diagnoses.of_run(run, reading, Sight()):
        printer.say(line)
    print_action_values(printer, reading)
    print_weights(printer, weights)


def _print_move(printer: Printer, run: Run, trial: int, move_number: int) -> None:
    if move_number == 1:
        printer.say(f"{run.unit.capitalize()} {trial}", bold=True)
    if move := run.last_move():
        printer.say(
            [
                (f"{move_number:>3}. ", printer.theme.text),
                *move_spans(move, run.world, printer.theme, TRACE_DIGITS),
            ]
        )
    explanation = run.explain()
    for update in explanation.updates:
        gets, working = gets_sign(printer.theme), update.filled_in(TRACE_DIGITS)
        printer.say(f"     {update.target} {gets} {update.rule}")
        steps = filter(None, (working, fixed(update.value, TRACE_DIGITS)))
        printer.say(f"     {' ' * len(update.target + gets)}= {' = '.join(steps)}")
    if explanation.updates and explanation.note:
        printer.say(f"     {explanation.note}")


def _move_records(run: Run, trial: int, number: int) -> list[dict[str, object]]:
    """A list of their own, as a move may have no update or many. A planner makes no moves."""
    if (move := run.last_move()) is None:
        return []
    model = run.world.model
    action = None if move.action is None else model.actions[move.action]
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


def _trace_records(run: Run, trial: int, move: int) -> list[dict[str, object]]:
    cell = run.world.model.cell
    return [
        {
            "trial": trial,
            "move": move,
            "target": update.target,
            "rule": update.rule,
            "working": update.filled_in(TRACE_DIGITS),
            "value": float(update.value),
            "wrote": None if update.written is None else list(cell(update.written)),
            "read": [list(cell(s)) for s in update.read],
        }
        for update in run.explain().updates
    ]
