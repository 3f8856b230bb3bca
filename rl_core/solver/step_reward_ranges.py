"""The step rewards at which the optimal policy changes."""

import numpy as np

from rl_core.arrays import TIE
from rl_core.solver.markov_chain import follow
from rl_core.solver.solution import solve
from rl_core.worlds.files.world_file import AnyWorld, as_world

MAX_STATES = 150
_JUST_PAST = 1e-6


def turning_points(world: AnyWorld) -> list[float]:
    """In rising order, up to where utilities become infinite. Meant for up to MAX_STATES cells.

    Under one policy every Q value is a straight line in the step reward, so the next change is
    where another action's line first crosses the chosen one's.
    """
    world = as_world(world, reward_noise=0)
    model = world.model
    free = world.with_settings(step_reward=0).model
    unit = world.with_settings(step_reward=1).model
    limit = min(1e4 * max(1.0, abs(free.pay).max(), abs(model.payoff).max()), 1e8)
    points: list[float] = []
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
        points.append(round(point, 12) + 0.0)
    return points
