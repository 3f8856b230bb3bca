"""Turns a world into outcomes. Past here, nothing knows of slips, wind or walls.

Every state has an outcome for each step that an action may take. After those come the outcomes
that some letters define for themselves, and each such letter is a kind of state.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import replace
from itertools import chain
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rl_core.arrays import Bools, Floats, Ints
from rl_core.worlds.grid import START, STAY, STEP_OF, WALL, Cell, Special, turned
from rl_core.worlds.model import Model

if TYPE_CHECKING:
    from rl_core.worlds.world import World


# Which ways an action may really go, by slips and gusts, wherever on the map it is taken.


class Step(NamedTuple):
    heading: str
    gust: int = 0
    """Added to the wind, where there is any."""


def steps_of(world: World, action: str) -> list[tuple[float, Step]]:
    """Each (chance, step) of an action: slips, then the way meant. Seeds rely on this order."""
    astray = {
        "sideways": [turned(action, 1), turned(action, -1)],
        "any": [other for other in world.actions if other != action] or [action],
        "back": [turned(action, 2)],
        "stay": [STAY],
    }[world.slips]
    headings = [(world.noise / len(astray), heading) for heading in astray if world.noise]
    gusts = (0, -1, 1) if world.gusts and any(world.wind) else (0,)
    return [
        (chance / len(gusts), Step(heading, gust))
        for chance, heading in [*headings, (1 - world.noise, action)]
        for gust in gusts
    ]


def all_steps(world: World) -> list[Step]:
    steps = {step for action in world.actions for _, step in steps_of(world, action)}
    return sorted(
        steps, key=lambda step: (list(STEP_OF).index(step.heading), abs(step.gust), step.gust)
    )


# Where a step lands on a map, and what it pays: for many cells at once.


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


# Slips and terrain together make the outcomes.

Draws = list[list[tuple[float, int]]]
"""For each action, the chance and the number of each of its outcomes."""


def count_outcomes(world: World) -> int:
    """How many outcomes each state has."""
    own = max((len(special.outcomes) for special in _own_kinds(world).values()), default=0)
    return (len(all_steps(world)) + own) * (2 if world.reward_noise else 1)


def compile_world(world: World) -> Model:
    terrain, steps, own_kinds = Terrain(world), all_steps(world), _own_kinds(world)
    count = count_outcomes(world) // (2 if world.reward_noise else 1)
    shape = (count, len(terrain.is_exit))
    dest, pay, bumps = np.empty(shape, np.intp), np.empty(shape), np.empty(shape, bool)
    spare = steps[:1] * (count - len(steps))  # padding, for the letters' own outcomes
    for k, step in enumerate([*steps, *spare]):
        dest[k], pay[k], bumps[k] = terrain.after(step, slice(None))
    usual = [[(p, steps.index(step)) for p, step in steps_of(world, a)] for a in world.actions]
    draws, headings = [usual], [[step.heading for step in steps]]
    kind = np.zeros(len(terrain.is_exit), np.intp)

    for letter, special in own_kinds.items():
        states = np.flatnonzero(terrain.mark == terrain.number[letter])
        kind[states] = len(draws)
        own: Draws = [[] for _ in world.actions]
        for k, outcome in enumerate(special.outcomes, len(steps)):
            own[world.actions.index(outcome.action)].append((outcome.chance, k))
            dest[k, states], pay[k, states], bumps[k, states] = (
                terrain.carried_to(outcome.to, states)
                if outcome.to
                else terrain.after(Step(outcome.move), states)
            )
            if outcome.reward is not None:
                pay[k, states] = outcome.reward
        draws.append([mine or theirs for mine, theirs in zip(own, usual, strict=True)])
        headings.append([*headings[0], *(outcome.move for outcome in special.outcomes)])
    stays = terrain.is_exit | terrain.is_buried
    dest[:, stays], pay[:, stays] = np.flatnonzero(stays), 0.0

    chances, draw_order = _tabulated(draws, count)
    model = Model(
        dest=dest.T,
        pay=pay.T,
        chances=chances,
        kind=kind,
        is_exit=terrain.is_exit,
        exit_utility=terrain.payoff * (world.rewards == "leaving") + 0.0,
        discount=world.discount,
        xy=terrain.xy,
        starts=terrain.starts,
        draw_order=draw_order,
        state_at=terrain.state_at,
        actions=world.actions,
        headings=[[*names, *[""] * count][:count] for names in headings],
        bumps=bumps.T,
        payoff=terrain.payoff,
        names={
            s: letter
            for (x, y), letter in world.letter_at.items()
            if (x, y) in world and (s := terrain.state_at.item(-y, x - 1)) >= 0
        },
        letters=_special_letters(world, terrain.state_at),
    )
    return with_reward_noise(model, world.reward_noise) if world.reward_noise else model


def _special_letters(world: World, state_at: Ints) -> dict[int, str]:
    """The letters under `cells` that stand once on the map, and so can name their cells."""
    counts = Counter(chain.from_iterable(world.grid if world.cells else ()))
    once = [letter for letter in world.cells if counts[letter] == 1 and letter != START]
    cells = zip(once, map(world.cell_named, once), strict=True)
    return {s: letter for letter, (x, y) in cells if (s := state_at.item(-y, x - 1)) >= 0}


def _own_kinds(world: World) -> dict[str, Special]:
    return {
        k: special for k, special in world.cells.items() if special.outcomes and k in world.marks
    }


def _tabulated(draws: list[Draws], count: int) -> tuple[np.ndarray, np.ndarray]:
    """The chances [kind, action, outcome], and the order in which each action lists them."""
    chances = np.zeros((len(draws), len(draws[0]), count))
    order = np.zeros(chances.shape, np.intp)
    for kind, by_action in enumerate(draws):
        for action, outcomes in enumerate(by_action):
            for chance, k in outcomes:
                chances[kind, action, k] += chance
            order[kind, action] = list(dict.fromkeys([*(k for _, k in outcomes), *range(count)]))
    return chances, order


def with_reward_noise(model: Model, noise: float) -> Model:
    """Each outcome becomes two, which pay less and more."""
    offsets = np.tile([-noise, noise], model.n_outcomes) * ~model.is_exit[:, None]
    return replace(
        model,
        dest=model.dest.repeat(2, axis=1),
        pay=model.pay.repeat(2, axis=1) + offsets,
        chances=model.chances.repeat(2, axis=2) / 2,
        draw_order=2 * model.draw_order.repeat(2, axis=2) + np.tile([0, 1], model.n_outcomes),
        headings=[np.repeat(names, 2).tolist() for names in model.headings],
        bumps=model.bumps.repeat(2, axis=1),
        without_reward_noise=model,
        cache={},
    )
