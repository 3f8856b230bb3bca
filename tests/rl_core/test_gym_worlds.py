"""Gymnasium's environments as worlds, held against their own tables."""

from collections import Counter
from types import SimpleNamespace

import gymnasium
import pytest

from rl_core import solve
from rl_core.worlds.gym_worlds import world_of_environment


def made(name, **options):
    env = gymnasium.make(name, **options)
    return env.unwrapped, world_of_environment(env.unwrapped, name, env.spec.max_episode_steps)


def assert_moves_as(world, table):
    model = world.model
    assert model.n_states == len(table) and not model.exit_utility.any()
    seen, waiting = set(), model.starts.tolist()
    while waiting:
        if (s := waiting.pop()) in seen:
            continue
        seen.add(s)
        for a, entries in table[s].items():
            wanted = Counter()
            for chance, s2, r, ends in entries:
                if chance:
                    wanted[s2, r] += chance
                    assert model.is_exit[s2] == ends
                    waiting += [] if ends else [s2]
            got = {(s2, r): chance for chance, s2, r in model.outcomes(s, a)}
            assert got == pytest.approx(dict(wanted), abs=1e-15)


@pytest.mark.parametrize(
    "name, options",
    [
        ("FrozenLake-v1", {}),
        ("FrozenLake8x8-v1", {"is_slippery": False}),
        ("FrozenLake-v1", {"success_rate": 0.8, "reward_schedule": (10, -5, -0.1)}),
        ("FrozenLake-v1", {"desc": ["GFS", "SHF"], "success_rate": 0}),
        ("CliffWalking-v1", {}),
        ("CliffWalkingSlippery-v1", {}),
    ],
)
def test_lakes_and_cliffs_are_grids_in_their_own_numbering(name, options):
    env, world = made(name, **options)
    assert_moves_as(world, env.P)
    assert (world.height, world.width) == getattr(env, "desc", env).shape
    assert_moves_as(world.with_settings(discount=0.5), env.P)


@pytest.mark.parametrize(
    "name, limit, utility",
    [
        ("FrozenLake-v1", 100, 0.5420),
        ("FrozenLake8x8-v1", 200, 0.4146),
        ("CliffWalking-v1", 10_000, -(1 - 0.99**13) / 0.01),
    ],
)
def test_the_utility_of_the_starts(name, limit, utility):
    world = made(name)[1]
    assert world.max_moves == limit
    assert solve(world).u[world.model.starts].mean() == pytest.approx(utility, abs=5e-5)


def test_a_copy_of_the_table_and_the_map_is_enough():
    env, world = made("FrozenLake-v1")
    copy = SimpleNamespace(P=env.P, desc=["SFFF", "FHFH", "FFFH", "HFFG"], shape=None)
    assert world_of_environment(copy, "copy", 100) == world
