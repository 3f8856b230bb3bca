"""`gridlab solve`: prints a world's exact answer."""

from typing import Any

from rl_core import Solution, evaluate
from rl_core.numbers import counted, fixed
from rl_core.solver.horizon import cut_off_may_matter, start_within_limit
from tui.cli.printing import Printer, grids_of, header, print_json, settings_of
from tui.flags.common_flags import chosen_scenario
from tui.render import run_warnings
from tui.render.board import Board

NOTICEABLE = 0.001
"""The last digit of a printed utility."""


def solve(options: dict[str, Any]) -> None:
    scenario = chosen_scenario(options)
    world = scenario.world
    if options["plot"]:
        from tui.cli.plots import plot_solution

        plot_solution(world, options)
    truth = evaluate(world)
    limit_remark, limit_record = _about_the_limit(truth)
    if options["as_json"]:
        q, is_exit = truth.q.tolist(), world.model.is_exit
        by_action = truth.by_cell(
            lambda s: {} if is_exit[s] else dict(zip(world.model.actions_in(s), q[s], strict=True))
        )
        settings = settings_of(scenario, world)
        print_json({"settings": settings, **grids_of(truth), "q": by_action, **limit_record})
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
