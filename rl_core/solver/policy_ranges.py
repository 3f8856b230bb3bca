"""The values of a world's setting at which the optimal policy changes."""

from bisect import bisect_left
from collections.abc import Iterator
from functools import cache

import numpy as np

from rl_core.arrays import TIE, Bools, best_of
from rl_core.errors import unknown
from rl_core.solver.markov_chain import follow
from rl_core.solver.solution import solve
from rl_core.worlds.files.world_file import AnyWorld, as_world
from rl_core.worlds.world import World

MAX_STATES = 150
SETTINGS = ("step_reward", "noise", "discount")
_JUST_PAST = 1e-6
_NOTCHES, _STRIDE = 10_000, 100


def turning_points(world: AnyWorld, setting: str = "step_reward") -> list[float]:
    """In rising order. Meant for worlds of up to MAX_STATES cells."""
    return [point for found in search(as_world(world), setting) for point in found]


def search(world: World, setting: str) -> Iterator[list[float]]:
    """The points found by each short step of the work, so that a caller can pause."""
    if setting not in SETTINGS:
        raise unknown("setting", setting, SETTINGS)
    world = as_world(world, reward_noise=0)
    return _by_lines(world) if setting == "step_reward" else _by_bisection(world, setting)


def _by_bisection(world: World, setting: str) -> Iterator[list[float]]:
    """From 0 to 1, to 4 decimals. A policy that comes and goes within one stride can be missed.

    The policy has changed once some state has no action left that was best all along.
    """

    @cache
    def best(notch: int) -> Bools:  # half a notch on, since round values often tie
        return best_of(solve(world, **{setting: (notch + 0.5) / _NOTCHES}).q)

    def has_changed(notch: int) -> bool:
        return not (kept & best(notch)).any(axis=1).all()

    low, kept = 0, best(0)
    for high in range(_STRIDE - 1, _NOTCHES, _STRIDE):
        while has_changed(high):
            low = bisect_left(range(high), True, low, key=has_changed)
            kept = best(low)
            yield [low / _NOTCHES]
        low, kept = high, kept & best(high)
        yield []


def _by_lines(world: World) -> Iterator[list[float]]:
    """Step rewards, exactly, up to where utilities become infinite.

    Under one policy every Q value is a straight line in the step reward, so the next change is
    where another action's line first crosses the chosen one's.
    """
    model = world.model
    free = world.with_settings(step_reward=0).model
    unit = world.with_settings(step_reward=1).model
    limit = min(1e4 * max(1.0, abs(free.pay).max(), abs(model.payoff).max()), 1e8)
    step = -limit
    solution = solve(world.with_settings(step_reward=step))
    while True:
        lines = []
        for variant in (free, unit):
            chain, rewards = follow(variant, solution.best[None])
            _, (u,) = chain.gain_and_bias(rewards)
            lines.append(variant.look_ahead(u) - u[:, None])
        advantage, slope = lines[0], lines[1] - lines[0]
        rising = (slope > TIE) & np.isfinite(solution.q) & ~model.is_exit[:, None]
        crossings = -advantage[rising] / slope[rising]
        crossings = crossings[crossings > step]
        if not len(crossings):
            break
        point = float(crossings.min())
        step = point + _JUST_PAST * max(1.0, abs(point))
        if step >= limit:
            break
        solution = solve(world.with_settings(step_reward=step))
        if np.isposinf(solution.u).any():
            break
        yield [round(point, 12) + 0.0]
