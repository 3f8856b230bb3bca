"""Getting a large world ready for its runs, and what is drawn in the meantime."""

from collections.abc import Callable
from copy import copy
from dataclasses import replace
from weakref import WeakKeyDictionary

from rl_core.exact.solution import solve
from rl_core.runs import metrics
from rl_core.runs.moving import mover_of
from rl_core.worlds.model import Model
from rl_core.worlds.world import World
from tui.names import SOLVED_AT_ONCE
from tui.state.background import ANALYSES, give_way
from tui.state.freeing import release_memory

_solved_for: WeakKeyDictionary[Model, set[bool]] = WeakKeyDictionary()
"""Whether for passive learners, for active ones, or for both."""


def is_large(world: World) -> bool:
    return world.width * world.height > SOLVED_AT_ONCE


def is_compiled(world: World) -> bool:
    return "model" in vars(world)


def is_solved(world: World, passive: bool) -> bool:
    return is_compiled(world) and passive in _solved_for.get(world.model, ())


def stand_in_for(world: World, last: World) -> World | None:
    """The last map, to draw while this one is compiled. It keeps no solution alive."""
    if is_compiled(world) or (world.width, world.height) != (last.width, last.height):
        return None
    bare = copy(last)
    vars(bare)["model"] = replace(last.model, cache={}, without_reward_noise=None)
    return bare


def solve_ahead(world: World, passive: bool, is_unwanted: Callable[[], bool]) -> None:
    """All that a run and its screen will ask of the world."""
    if is_solved(world, passive):
        release_memory()  # the last run's
        return
    ANALYSES.finish_job()  # two solves at once would take twice the memory
    release_memory()  # the last world's
    for part in (world, *world.later):
        for step in _steps(part, passive):
            give_way()
            if is_unwanted():
                return
            step()
    _solved_for.setdefault(world.model, set()).add(passive)
    release_memory()  # the solver's


def _steps(world: World, passive: bool) -> list[Callable[[], object]]:
    def truth() -> object:
        found = metrics.truth_for(world, passive)
        return found.endless, found.reachable, found.visited

    return [
        lambda: solve(world),
        lambda: solve(world).best,
        truth,
        lambda: (world.model.lists, world.agents_model, mover_of(world.model).outcome_lists),
    ]
