"""What is odd about a world or a run, in words.

A warning says that something is amiss. A remark is only worth knowing, and would stand on the
screen for a whole run, so only printed reports have those.
"""

import numpy as np

from rl_core.arrays import Bools
from rl_core.numbers import counted
from rl_core.runs import metrics
from rl_core.runs.reading import Reading
from rl_core.runs.run import Run
from rl_core.solver.solution import Solution
from rl_core.worlds.world import World
from tui.limits import SOLVED_AT_ONCE
from tui.render.caching import once_each


def warnings_of_run(run: Run, reading: Reading) -> list[str]:
    floor, found = ~run.world.model.is_exit, [*run.mistakes]
    if _was_cut_off(run) and not floor.all():
        found.append(_cut_off(run))
    has_earned = run.trials >= 3 and run.last_return != 0
    if (
        has_earned
        and reading.has_utilities
        and not (run.spec.is_built_in or run.spec.is_recorded)
        and _is_blank(reading, floor)
    ):
        table = "self.u" if reading.q is None else "self.q"
        found.append(f"{table} is still all 0, and that is the table that gridlab reads.")
    if reading.diverged:
        found.append("Diverged: its estimates have left the range that any utility could have.")
    return found


def report_on_run(run: Run, reading: Reading) -> list[str]:
    """The warnings, and then the remarks."""
    world, steady = run.world, reading.steady_truth
    found = warnings_of_run(run, reading) + warnings_of_truth(steady, reading.passive)
    if _was_cut_off(run) and not world.model.is_exit.any():
        found.append(_cut_off(run))
    if reading.off_its_policy:
        found.append("Driven moves are not the policy's, so there is no error to measure.")
    found += _remarks_on_truth(world, steady, reading.passive)
    if run.spec.plans or reading.is_answer:
        return found
    if reading.passive:
        truth = reading.truth
        skipped = ~world.model.is_exit & truth.reachable & ~truth.visited & (reading.n == 0)
        if skipped.any() and reading.has_error:
            tip = "; 4x3-walk visits all" if world.name == "4x3" else ""
            found.append(f"This policy never comes to {_cells(truth, skipped)}{tip}.")
        return found
    checked = run.trials and world.model.is_exit.any() and world.model.n_states <= SOLVED_AT_ONCE
    if checked and metrics.never_ends(world, reading.weights[None])[0]:
        found.append(
            world.worded("Never ends: these arrows, followed strictly, may reach no exit.")
        )
    return found


def report_on_truth(truth: Solution, passive: bool) -> list[str]:
    """The warnings, and then the remarks."""
    return warnings_of_truth(truth, passive) + _remarks_on_truth(truth.world, truth, passive)


def warnings_of_truth(truth: Solution, passive: bool) -> list[str]:
    return _warnings_by_kind(truth)[passive]


@once_each
def _warnings_by_kind(truth: Solution) -> dict[bool, list[str]]:
    return {passive: _find_warnings(truth, passive) for passive in (False, True)}


def _find_warnings(truth: Solution, passive: bool) -> list[str]:
    model, found = truth.model, []
    if (unbounded := np.isposinf(truth.u)).any():
        found.append(
            f"Unbounded: staying pays for ever, so U is infinite in {_cells(truth, unbounded)}."
        )
    if (hopeless := np.isneginf(truth.u)).any():
        has_exit, whole = model.is_exit.any(), "map" if model.has_map else "world"
        cause = (
            f"{_policy(passive)} pays costs for ever" if has_exit else f"the {whole} has no exit"
        )
        found.append(f"Never ends: {cause}, so U is -inf in {_cells(truth, hopeless)}.")
    walled_off = model.is_exit & ~truth.reachable
    # An unreachable exit is no mistake if a reachable one has the same payoff.
    if walled_off.any():  # np.isin would slow the start, by importing numpy.ma
        to_be_had = model.payoff[model.is_exit & truth.reachable]
        walled_off[walled_off] = ~np.isin(model.payoff[walled_off], to_be_had)
    if walled_off.any():
        exits = "the exit" if walled_off.sum() == 1 else "the exits"
        found.append(f"Walled off: no moves lead to {exits} in {_cells(truth, walled_off)}.")
    return found


def _remarks_on_truth(world: World, truth: Solution, passive: bool) -> list[str]:
    found = []
    if not np.isinf(truth.u).any() and truth.endless[truth.model.starts].any():
        limit = counted(world.max_moves, "move")
        found.append(f"Never ends: {_policy(passive)} may find no exit, and is cut off at {limit}.")
    if (unreachable := ~truth.model.is_exit & truth.model.is_on_the_map & ~truth.reachable).any():
        found.append(f"Unreachable: no moves lead to {_cells(truth, unreachable)}.")
    return found


def _cells(truth: Solution, which: Bools) -> str:
    states = np.flatnonzero(which).tolist()
    if len(states) > 2:
        return counted(len(states), truth.model.worded("cell"))
    return " and ".join(map(truth.model.name, states))


def _policy(passive: bool) -> str:
    return "this policy" if passive else "the best policy"


def _was_cut_off(run: Run) -> bool:
    model = run.world.model
    return bool(run.path) and run.move == 0 and not model.is_exit[model.lists[0][run.path[-1]]]


def _cut_off(run: Run) -> str:
    return f"Cut off after {counted(run.last_length, 'move')}, with no exit reached."


def _is_blank(reading: Reading, floor: Bools) -> bool:
    return not (reading.u if reading.q is None else reading.q)[floor].any()


def of_cell(truth: Solution, s: int, passive: bool) -> str:
    if not truth.reachable[s]:
        return "unreachable"
    if np.isposinf(truth.u[s]):
        return "unbounded"
    if truth.endless[s] and truth.model.is_exit.any():
        return "never ends"
    return "the policy never comes here" if passive and not truth.visited[s] else ""
