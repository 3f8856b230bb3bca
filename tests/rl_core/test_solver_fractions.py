"""The solver beside one in exact fractions, in worlds made to be hard for floats.

`python -m tests.rl_core.test_solver_fractions 30000` tries that many worlds.
"""

import random
import sys
from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from rl_core import InputError, World, evaluate, solve
from rl_core.runs import metrics
from rl_core.worlds.grid import ARROW_OF, DIRECTIONS, Special
from tests.helpers import random_world, some, varied_world
from tests.rl_core import oracle


def hard_world(seed):
    """Free moves, loops that break even, rare slips and discounts near 1."""
    rng = random.Random(seed)
    unit = rng.choice([1, 1, 0.1, 0.3, 1e-5, 1e6])

    def reward(*multiples):
        return round(unit * rng.choice(multiples), 9)

    while True:
        w, h = rng.choice([(2, 2), (3, 2), (3, 3), (4, 1), (4, 2), (4, 3), (2, 4), (9, 1), (6, 2)])
        marks = [*"......#MNJC"[: rng.choice([7, 9, 11])], *rng.sample([1.0, -1.0, 0.0, 0.5], 2)]
        grid = [[rng.choice(marks) for _ in range(w)] for _ in range(h)]
        grid[-1][0] = "S"
        cells = {
            "M": Special(reward(-2, -1, 0, 1)),
            "N": Special(reward(0, 1, 2, 3)),
            "J": Special(reward(-1, 0, 1, 2), jump_to=(rng.randint(1, w), rng.randint(1, h))),
            "C": Special(reward(-3, -1, 0), back_to_start=True),
        }
        try:
            return World(
                tuple(map(tuple, grid)),
                step_reward=reward(0, 0, 0, -1, -1, 1),
                noise=rng.choice([0, 0.2, 0.2, 0.3, 0.5, 1, 1e-3, 1e-6]),
                discount=rng.choice([1, 1, 1, 1, 1, 0.9999, 0.999999, 0.999999999, 1 - 1e-13]),
                rewards=rng.choice(["leaving", "entering"]),
                bump_reward=rng.choice([None, None, 0.0, reward(-1, 1)]),
                actions=rng.choice([DIRECTIONS] * 3 + [("right", "left"), ("up", "down")]),
                wind=rng.choice([(), (), tuple(rng.randint(-1, 1) for _ in range(w))]),
                cells=cells,
            )
        except InputError:
            continue


def drawn_policy(world, rng):
    arrows = [ARROW_OF[action] for action in world.actions]
    if rng.random() < 0.3:
        arrows = [rng.choice(arrows)]

    def drawn():
        return "".join(rng.sample(arrows, min(rng.choice([1, 1, 1, 2, 4]), len(arrows))))

    rows = tuple(tuple(drawn() if world.is_floor(m) else "" for m in row) for row in world.grid)
    return replace(world, policy=rows)


def in_fractions(world, values):
    """The utilities that these arrows earn."""
    rows = values.policy
    floor = [cell for cell in world if world.is_floor(world[cell])]
    return oracle.evaluate(world, {(x, y): rows[world.height - y][x - 1] for x, y in floor})


def assert_right(found, expected, what):
    for cell, value in some(expected.items()):
        assert found.utility(cell) == approx(oracle.as_float(value), abs=1e-6, rel=1e-10), what


def check(world, seed):
    truth, best = solve(world), oracle.optimum(world)
    assert_right(truth, best, f"the optimum of {seed}")
    assert_right(truth, in_fractions(world, truth), f"the arrows of {seed}")
    for other in (drawn_policy(world, random.Random(seed)), replace(world, policy="random")):
        given = evaluate(other)
        earned = in_fractions(world, given)
        assert_right(given, earned, f"a given policy in {seed}")
        starts = map(world.model.cell, world.model.starts)
        pairs = [(oracle.as_float(best[cell]), oracle.as_float(earned[cell])) for cell in starts]
        loss = np.mean([0 if most == got else most - got for most, got in pairs])
        rounding = 2e-6 + 2e-10 * np.nan_to_num(np.abs(pairs), posinf=0).max()
        assert metrics.policy_loss(world, given.best[None])[0] == approx(loss, abs=rounding), seed


@pytest.mark.parametrize("make", [random_world, varied_world, hard_world])
@pytest.mark.parametrize("first", range(0, 200, 50))
def test_utilities_arrows_and_policy_loss_agree_with_exact_fractions(make, first):
    for seed in range(first, first + 50):
        check(make(seed), seed)


if __name__ == "__main__":
    for seed in range(int(sys.argv[1])):
        check(hard_world(seed), seed)
