"""Finds where on a setting's dial the optimal policy changes, a time slice at a time."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache

import numpy as np

from rl_core.solver.policy_ranges import search
from rl_core.solver.solution import solve
from rl_core.worlds.world import World
from tui.lab.messages import Dial


def dial_of(world: World, setting: str, is_time_up: Callable[[], bool]) -> Dial | None:
    """None until the search is over. Turning the dial itself needs no new search."""
    kind = replace(world, policy="optimal", changes=(), other_grids=())
    rest, points = search_so_far(kind.with_settings(**{setting: 0}), setting)
    for found in rest:
        points += found
        if is_time_up():
            return None
    is_unbounded = setting == "step_reward" and bool(np.isposinf(solve(world).u).any())
    return Dial(setting, points, is_unbounded)


@lru_cache(maxsize=32)
def search_so_far(world: World, setting: str) -> tuple[Iterator[list[float]], list[float]]:
    """The rest of a search, and the points that it has found. The caller carries both on."""
    return search(world, setting), []
