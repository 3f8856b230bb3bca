"""`gridlab solve` and `gridlab train`: what they print, and the figures that they save."""

import sys
from collections.abc import Callable, Mapping
from contextlib import redirect_stdout
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rl_core import Reading, Run, Solution, World, evaluate
from rl_core.errors import located
from rl_core.numbers import counted, fixed
from rl_core.runs.learner_spec import LearnerSpec
from rl_core.runs.planner_run import PlanRun
from rl_core.runs.run import NO_LIMIT
from rl_core.runs.training import Strider, trials_done
from rl_core.solver.horizon import cut_off_may_matter, start_within_limit
from rl_core.worlds.values import Values
from tui.cli.printing import Printer, ProgressLine, header, print_json, settings_of, why_record
from tui.flags.common_flags import chosen_scenario
from tui.render import run_warnings
from tui.render.board import Board
from tui.render.equation_layout import gets_sign
from tui.render.views import USUAL_VIEW, VIEWS, Sight
from tui.screen.narration import move_spans

if TYPE_CHECKING:
    from tui.figures.figure_contents import Look


# A learner's Q values and weights, as `train` prints them.

DIGITS = 6
MOST_ROWS = 200
"""A longer table would push the grid out of sight. JSON always has it all."""


def print_action_values(printer: Printer, reading: Reading) -> None:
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


def print_weights(printer: Printer, weights: Mapping[str, float]) -> None:
    if len(weights) > MOST_ROWS:
        printer.say(f"--json gives all {counted(len(weights), 'weight')}.")
    elif weights:
        printer.say()
        rows = ([name, fixed(weight, DIGITS)] for name, weight in weights.items())
        printer.table([["Feature", "Weight"], *rows])


# What `--plot` draws for `solve` and `train`. Without it, nothing of a figure is imported.


def checked_look(options: dict[str, Any], learner: LearnerSpec | None = None) -> "Look | None":
    """The figure's options, or None without --plot. Bad ones are refused before any work."""
    if not (path := options["plot"]):
        return None
    from tui.figures import figure_files
    from tui.figures.figure_contents import Look

    with located(f"--plot {path}"):
        figure_files.check(path, figure_files.FOR_A_RUN if learner else figure_files.FOR_A_GRID)
    look = Look(options["view"].lower(), options["title"], options["hide_truth"], options["theme"])
    look.check(learner.layers if learner else None)
    return look


def plot_solution(world: World, options: dict[str, Any]) -> None:
    if not (look := checked_look(options)):
        return
    from tui.figures import figure_contents, figure_files

    figure_files.save([figure_contents.of_solution(evaluate(world), look)], options["plot"])


def plot_later(run: Run, path: Path, look: "Look | None") -> Callable[[], None]:
    """A function that saves the run's figure, to be called once the run has ended."""
    if not look:
        return lambda: None
    from tui.figures import figure_contents, figure_files

    with redirect_stdout(sys.stderr):  # a student's learner may print
        look.check_for(run.read())
        # An animation is a replay, as only the run's end tells how far apart to set its frames.
        replay = run.copy() if path.suffix.lower() == ".gif" else None

    def plot() -> None:
        with redirect_stdout(sys.stderr), ProgressLine() as progress:
            if replay:
                figure_files.save(
                    figure_contents.of_learning(replay, run, look, progress.report), path
                )
            else:
                figure_files.save([figure_contents.of_run(run, look)], path)

    return plot


# The reports.

NOTICEABLE = 0.001
"""The last digit of a printed utility."""


def _grids(values: Values) -> dict[str, object]:
    names = {} if values.model.has_map else {"states": values.by_cell(values.model.name)}
    utilities = values.by_cell(values.u.tolist().__getitem__)
    return {**names, "utilities": utilities, "policy": values.policy}


def solve(options: dict[str, Any]) -> None:
    scenario = chosen_scenario(options)
    world = scenario.world
    plot_solution(world, options)
    truth = evaluate(world)
    limit_remark, limit_record = _about_the_limit(truth)
    if options["as_json"]:
        q, is_exit = truth.q.tolist(), world.model.is_exit
        by_action = truth.by_cell(
            lambda s: {} if is_exit[s] else dict(zip(world.model.actions_in(s), q[s], strict=True))
        )
        settings = settings_of(scenario, world)
        print_json({"settings": settings, **_grids(truth), "q": by_action, **limit_record})
        return
    printer, board = Printer(options), Board(world)
    board.show_solution(truth)
    printer.header(header(scenario, world.heading, options["policy"]))
    printer.grid(board)
    for line in run_warnings.report_on_truth(truth, passive=world.policy != "optimal"):
        printer.say(line)
    if limit_remark:
        printer.say(limit_remark)
    if world.changes:
        printer.say("This is the world as it begins, before any change.")


def _about_the_limit(truth: Solution) -> tuple[str, dict[str, object]]:
    """A remark and JSON fields, if the limit on moves changes what the start is worth."""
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
    scenario = chosen_scenario(options, options["trials"])
    given, trials = scenario.given, scenario.position[0]
    look = checked_look(options, scenario.learner)
    trace: list[dict[str, object]] = []
    trace_moves: list[dict[str, object]] = []
    # What a student's learner prints must not end up among the results.
    with redirect_stdout(sys.stderr):
        run = scenario.start(options["seed"])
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
    with redirect_stdout(sys.stderr):
        reading, world, weights = run.read(), run.world, run.learner.read_weights()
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
                **_grids(reading),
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
    error += f" against the truth {reading.aim.words}" * bool(reading.aim.words)
    loss = (
        world.worded("the arrows are the given policy")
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
    for finding in why:
        printer.say()
        printer.paragraph(str(finding))
    print_action_values(printer, reading)
    print_weights(printer, weights)


def _print_move(printer: Printer, run: Run, trial: int, move_number: int) -> None:
    if move_number == 1:
        printer.say(f"{run.unit.capitalize()} {trial}", bold=True)
    if move := run.last_move():
        spans = move_spans(move, run.world, printer.theme, DIGITS)
        printer.say(f"{move_number:>3}. {''.join(text for text, _ in spans)}")
    explanation = run.explain()
    for update in explanation.updates:
        gets, working = gets_sign(printer.theme), update.filled_in(DIGITS)
        printer.say(f"     {update.target} {gets} {update.rule}")
        steps = filter(None, (working, fixed(update.value, DIGITS)))
        printer.say(f"     {' ' * len(update.target + gets)}= {' = '.join(steps)}")
    if explanation.updates and explanation.note:
        printer.say(f"     {explanation.note}")


def _move_records(run: Run, trial: int, number: int) -> list[dict[str, object]]:
    """The last move as JSON, apart from its updates, of which it may have none or many."""
    if (move := run.last_move()) is None:
        return []
    model = run.world.model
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


def _trace_records(run: Run, trial: int, move: int) -> list[dict[str, object]]:
    cell = run.world.model.cell
    return [
        {
            "trial": trial,
            "move": move,
            "target": update.target,
            "rule": update.rule,
            "working": update.filled_in(DIGITS),
            "value": float(update.value),
            "wrote": None if update.written is None else list(cell(update.written)),
            "read": [list(cell(s)) for s in update.read],
        }
        for update in run.explain().updates
    ]
