"""Where a step lands on a map, and what it pays: for many cells at once."""

from __future__ import annotations

from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rl_core.arrays import Bools, Floats, Ints
from rl_core.worlds.directions import STAY, STEP_OF, Cell
from rl_core.worlds.marks import START, WALL, Special
from rl_core.worlds.slipping import Step

if TYPE_CHECKING:
    from rl_core.worlds.world import World


class Landing(NamedTuple):
    """One outcome of each of some states."""

    dest: Ints
    pay: Floats
    bumps: Bools


class Terrain:
    """A spot is a cell's place in reading order. Arrays are by state unless they say otherwise."""

    def __init__(self, world: World) -> None:
        self.world, marks = world, list(world.marks)
        self.number = {mark: index for index, mark in enumerate(marks)}
        self._mark_at = np.fromiter(map(self.number.__getitem__, chain(*world.grid)), np.intp)
        self._specials = specials = [
            world.cells.get(mark, Special()) if isinstance(mark, str) else Special(mark)
            for mark in marks
        ]
        self._reward = np.array([world.reward_of(special) for special in specials])
        # A jump's reward is for jumping, not for stepping onto it.
        jumps = [bool(special.jump_to) for special in specials]
        self._entry_reward = np.where(jumps, world.step_reward, self._reward)

        stands = np.array([world.can_stand(mark) for mark in marks])[self._mark_at]
        is_state = stands.copy()
        for grid in world.grids_at_other_times:
            can_stand = {mark: world.can_stand(mark) for mark in frozenset().union(*grid)}
            is_state |= np.fromiter(map(can_stand.__getitem__, chain(*grid)), bool)
        self._spot = np.flatnonzero(is_state)
        self.state_at = np.where(stands, np.cumsum(is_state) - 1, -1).reshape(world.height, -1)
        self.is_buried = ~stands[self._spot]
        self.mark = self._mark_at[self._spot]
        self.is_exit = np.array([not isinstance(mark, str) for mark in marks])[self.mark]
        self.payoff = np.where(self.is_exit, self._reward[self.mark], 0.0)
        is_start = (
            self.mark == self.number[START]
            if START in self.number
            else ~(self.is_exit | self.is_buried)
        )
        self.starts = np.flatnonzero(is_start)
        row, column = np.divmod(self._spot, world.width)
        self.xy = np.stack([column + 1, world.height - row])

    def after(self, step: Step, states: Ints | slice) -> Landing:
        """The wind is added to the step, and the sum is clamped to the grid."""
        world, (dx, dy), here = self.world, STEP_OF[step.heading], self._spot[states]
        wind = np.array(world.wind or [0] * world.width)
        wind += step.gust * np.sign(wind)
        rows = np.clip(np.arange(world.height)[:, None] - dy - wind, 0, world.height - 1)
        columns = np.clip(np.arange(world.width) + dx, 0, world.width - 1)
        there = (rows * world.width + columns).take(here)
        if WALL in self.number:
            there = np.where(self._mark_at[there] == self.number[WALL], here, there)
        bumps = there == here
        if step.heading == STAY:
            bumps &= wind[here % world.width] != 0
        return self._arriving(states, there, bumps)

    def carried_to(self, cell: Cell, states: Ints) -> Landing:
        there = np.full(len(states), (self.world.height - cell[1]) * self.world.width + cell[0] - 1)
        return self._arriving(states, there, np.zeros(len(states), bool))

    def _arriving(self, states: Ints | slice, there: Ints, bumps: Bools) -> Landing:
        world, left, entered = self.world, self.mark[states], self._mark_at[there]
        dest = self.state_at.take(there)
        pay = self._reward[left] if world.rewards == "leaving" else self._entry_reward[entered]
        if world.bump_reward is not None:
            pay[bumps] = world.bump_reward
        for mark, special in enumerate(self._specials):
            if special.back_to_start:
                dest[entered == mark], pay[entered == mark] = self.starts[0], self._reward[mark]
        for mark, special in enumerate(self._specials):
            if special.jump_to:
                (x, y), jumps = special.jump_to, left == mark
                dest[jumps], pay[jumps] = self.state_at[world.height - y, x - 1], self._reward[mark]
                bumps[jumps] = False
        return Landing(dest, pay, bumps)
