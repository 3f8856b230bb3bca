"""What is odd about a world or a run, in words."""

import numpy as np

from rl_core.arrays import Bools
from rl_core.exact.solution import Solution
from rl_core.numbers import counted
from rl_core.runs import metrics
from rl_core.runs.reading import Reading
from rl_core.runs.run import Run
from rl_core.worlds.world import World
from tui.names import SOLVED_AT_ONCE
from tui.state.sight import Sight


def _cells(truth: Solution, which: Bools) -> str:
    states = np.flatnonzero(which).tolist()
    if len(states) > 2:
        return counted(len(states), "cell")
    return " and ".join(map(truth.model.name, states))


def of_truth(world: World, truth: Solution, passive: bool) -> list[str]:
    floor, found = ~truth.model.is_exit, []
    policy = "this policy" if passive else "the best policy"
    if (unbounded := np.isposinf(truth.u)).any():
        found.append(
            f"Unbounded: staying pays for ever, so U is infinite in {_cells(truth, unbounded)}."
        )
    if (hopeless := np.isneginf(truth.u)).any():
        cause = "the map has no exit" if floor.all() else f"{policy} pays costs for ever"
        found.append(f"Never ends: {cause}, so U is -inf in {_cells(truth, hopeless)}.")
    if not found and truth.endless[truth.model.starts].any():
        limit = counted(world.max_moves, "move")
        found.append(f"Never ends: {policy} may find no exit, and is cut off at {limit}.")
    if (walled_off := floor & ~truth.reachable).any():
        found.append(f"Unreachable: no moves lead to {_cells(truth, walled_off)}.")
    return found


def of_run(run: Run, reading: Reading, sight: Sight) -> list[str]:
    world, truth, found = run.world, reading.truth, []
    if run.path and run.move == 0 and not world.model.is_exit[world.model.lists[0][run.path[-1]]]:
        found.append(f"Cut off after {counted(run.last_length, 'move')}, with no exit reached.")
    has_earned = run.trials >= 3 and run.last_return != 0
    floor = ~world.model.is_exit
    if (
        has_earned
        and reading.has_utilities
        and not run.spec.is_built_in
        and _is_blank(reading, floor)
    ):
        table = "self.u" if reading.q is None else "self.q"
        found.append(f"{table} is still all 0, and that is the table that gridlab reads.")
    if reading.diverged:
        found.append("Diverged: some estimates are no longer numbers. Is a step too large?")
    if reading.off_its_policy:
        found.append("Driven moves are not the policy's, so there is no error to measure.")
    if sight.shows_truth:
        found += of_truth(world, truth, reading.passive)
    if run.spec.plans or reading.is_answer or (reading.passive and not sight.shows_truth):
        return found
    if reading.passive:
        skipped = ~world.model.is_exit & truth.reachable & ~truth.visited & (reading.n == 0)
        if skipped.any() and reading.has_error:
            tip = "; 4x3-walk visits all" if world.name == "4x3" else ""
            found.append(f"This policy never comes to {_cells(truth, skipped)}{tip}.")
        return found
    checked = run.trials and world.model.is_exit.any() and world.model.n_states <= SOLVED_AT_ONCE
    if checked and metrics.never_ends(world, reading.weights[None])[0]:
        found.append("Never ends: these arrows, followed strictly, may reach no exit.")
    return found


def _is_blank(reading: Reading, floor: Bools) -> bool:
    return not (reading.u if reading.q is None else reading.q)[floor].any()


def of_cell(truth: Solution, s: int, passive: bool) -> str:
    if not truth.reachable[s]:
        return "unreachable"
    if np.isposinf(truth.u[s]):
        return "unbounded"
    if truth.endless[s]:
        return "never ends"
    return "the policy never comes here" if passive and not truth.visited[s] else ""
