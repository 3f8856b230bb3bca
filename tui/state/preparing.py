"""Getting a large world ready for its runs, and what is drawn in the meantime."""

from collections.abc import Callable, Iterator
from copy import copy
from dataclasses import replace
from functools import partial
from weakref import WeakKeyDictionary

from rl_core.exact.solution import solve
from rl_core.runs import metrics
from rl_core.runs.moving import mover_of
from rl_core.worlds.model import Model
from rl_core.worlds.world import World
from tui.state.background import ANALYSES
from tui.state.freeing import release_memory

RUN_AT_ONCE = 80
"""In a world with more cells than this, a solve or the end of a long trial is felt."""
_solved_for: WeakKeyDictionary[Model, set[bool]] = WeakKeyDictionary()
"""Whether for the optimal policy (False), for the world's own (True), or for both."""


def is_large(world: World) -> bool:
    return world.width * world.height > RUN_AT_ONCE


def is_compiled(world: World) -> bool:
    return "model" in vars(world)


def is_solved(world: World, passive: bool) -> bool:
    return is_compiled(world) and _has_own_truth(world, passive) in _solved_for.get(world.model, ())


def _has_own_truth(world: World, passive: bool) -> bool:
    return passive and world.policy != "optimal"


def stand_in_for(world: World, last: World) -> World | None:
    """The last map, to draw while this one is compiled. It keeps no solution alive."""
    if is_compiled(world) or (world.width, world.height) != (last.width, last.height):
        return None
    bare = copy(last)
    vars(bare)["model"] = replace(last.model, cache={}, without_reward_noise=None)
    return bare


def solve_ahead(world: World, passive: bool, is_unwanted: Callable[[], bool]) -> None:
    """All that a run and its screen will ask of the world."""
    if not is_solved(world, passive):
        ANALYSES.finish_job()  # two solves at once would take twice the memory
        for step in _steps(world, passive):
            if is_unwanted():
                return
            step()
        _solved_for.setdefault(world.model, set()).add(_has_own_truth(world, passive))
    release_memory(of_a_world=False)  # the last run's


def _steps(whole: World, passive: bool) -> Iterator[Callable[[], object]]:
    worlds = (whole, *whole.later)
    yield release_memory  # the last world's
    for world in worlds:
        yield partial(solve, world)
        yield partial(_follow_the_truth, world, passive)
    yield release_memory  # the solver's, while there are no long lists to look through
    for world in worlds:
        yield partial(_make_lists, world)


def _follow_the_truth(world: World, passive: bool) -> object:
    truth = metrics.truth_for(world, passive)
    return truth.endless, truth.reachable, truth.visited


def _make_lists(world: World) -> object:
    return world.model.lists, mover_of(world.model).outcome_lists
