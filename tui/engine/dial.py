"""Finds where on a setting's dial the optimal policy changes, a time slice at a time."""

from collections.abc import Callable, Iterator
from dataclasses import replace

import numpy as np

from rl_core.solver.policy_ranges import search
from rl_core.solver.solution import solve
from rl_core.worlds.world import World
from tui.lab.messages import Dial


class Dials:
    def __init__(self) -> None:
        self._searches: dict[str, tuple[World, Iterator[list[float]], list[float]]] = {}
        """For each setting: the latest world, the rest of its search, and the points so far."""

    def of(self, world: World, setting: str, is_time_up: Callable[[], bool]) -> Dial | None:
        """None until the search is over. Turning the dial itself needs no new search."""
        kind = replace(world, policy="optimal", changes=(), other_grids=())
        kind = kind.with_settings(**{setting: 0})
        if setting not in self._searches or self._searches[setting][0] != kind:
            self._searches[setting] = kind, search(kind, setting), []
        _, rest, points = self._searches[setting]
        for found in rest:
            points += found
            if is_time_up():
                return None
        is_unbounded = setting == "step_reward" and bool(np.isposinf(solve(world).u).any())
        return Dial(setting, points, is_unbounded)
