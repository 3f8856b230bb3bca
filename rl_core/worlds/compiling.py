"""Turns a world into outcomes. Past here, nothing knows of slips, wind or walls.

Every state has an outcome for each step that an action may take. After those come the outcomes
that some letters define for themselves, and each such letter is a kind of state.
"""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from rl_core.worlds.marks import Special
from rl_core.worlds.model import Model
from rl_core.worlds.slipping import Step, all_steps, steps_of
from rl_core.worlds.terrain import Terrain

if TYPE_CHECKING:
    from rl_core.worlds.world import World

Draws = list[list[tuple[float, int]]]
"""For each action, the chance and the number of each of its outcomes."""


def count_outcomes(world: World) -> int:
    """Of each state."""
    own = max((len(special.outcomes) for special in _own_kinds(world).values()), default=0)
    return (len(all_steps(world)) + own) * (2 if world.reward_noise else 1)


def compile_world(world: World) -> Model:
    terrain, steps, own_kinds = Terrain(world), all_steps(world), _own_kinds(world)
    count = count_outcomes(world) // (2 if world.reward_noise else 1)
    shape = (count, len(terrain.is_exit))
    dest, pay, bumps = np.empty(shape, np.intp), np.empty(shape), np.empty(shape, bool)
    spare = steps[:1] * (count - len(steps))  # with no chance, until a kind takes them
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
    )
    return _with_reward_noise(model, world.reward_noise) if world.reward_noise else model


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


def _with_reward_noise(model: Model, noise: float) -> Model:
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
