"""Gymnasium's environments as worlds, held against their own tables."""

import subprocess
import sys
from collections import Counter
from types import SimpleNamespace

import gymnasium
import pytest

from rl_core import InputError, load_world, solve
from rl_core.gym import GridEnv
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
        ("Taxi-v4", 200, 6.3275),
    ],
)
def test_the_utility_of_the_starts(name, limit, utility):
    world = load_world(f"gym:{name}")
    assert world.max_moves == limit
    assert solve(world).u[world.model.starts].mean() == pytest.approx(utility, abs=5e-5)


def test_a_copy_of_the_table_and_the_map_is_enough():
    env, world = made("FrozenLake-v1")
    copy = SimpleNamespace(P=env.P, desc=["SFFF", "FHFH", "FFFH", "HFFG"], shape=None)
    assert world_of_environment(copy, "copy", 100) == world


@pytest.mark.parametrize("is_rainy", [False, True])
def test_taxi_has_no_map_and_names_its_actions(is_rainy):
    env, world = made("Taxi-v4", is_rainy=is_rainy)
    assert_moves_as(world, env.P)
    assert not world.has_map and len(world.model.starts) == 300
    assert world.model.entry("Q", 328, 4) == "Q(328,pickup)"


def test_a_lake_whose_table_is_not_its_map_has_no_map():
    env, _ = made("FrozenLake-v1")
    env.P[6][2] = [(1.0, 15, 5.0, True)]
    world = world_of_environment(env, "tampered", None)
    assert not world.has_map
    assert_moves_as(world, env.P)


def test_a_trial_that_ends_where_others_go_on_ends_in_one_more_state():
    table = [[[(0.5, 0, 1, False), (0.5, 0, 3, True)]]]
    world = world_of_environment(SimpleNamespace(P=table, initial_state_distrib=[1]), "coin", None)
    assert solve(world.with_settings(discount=1)).u.tolist() == pytest.approx([4, 0])


@pytest.mark.parametrize(
    "parts, cause",
    [
        ({"P": None}, "no table P"),
        ({"P": [[[(1, 0, 0)]]]}, "must be a list of"),
        ({"P": [[[(1, 7, 0, True)]]]}, r"P\[0\]\[0\] has an impossible"),
        ({"P": [[[(0.5, 0, 0, False)]]]}, "add up to 0.5"),
        ({"P": [[[(1, 0, 0, False)]] * 10]}, "10 actions is past the limit of 9"),
        ({"P": [[[(1, 0, 0, False)]]] * 2, "initial_state_distrib": [0.9, 0.1]}, "equally likely"),
    ],
)
def test_a_table_that_makes_no_world_is_refused(parts, cause):
    with pytest.raises(InputError, match=f"mine: .*{cause}"):
        world_of_environment(SimpleNamespace(**parts), "mine", None)


@pytest.mark.parametrize(
    "name, cause",
    [
        ("gym:CartPole-v1", "no table P"),
        ("gym:FrozenLake-v0", "did you mean 'FrozenLake-v1'"),
        ("gym:this:FrozenLake-v1", "may not name a module"),
    ],
)
def test_an_id_that_is_no_world_is_refused(name, cause):
    with pytest.raises(InputError, match=cause):
        load_world(name)
    assert "this" not in sys.modules


def test_without_gymnasium_the_error_names_the_extra():
    code = "import sys, rl_core; sys.modules['gymnasium'] = None; rl_core.solve('gym:Taxi-v4')"
    ran = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert "InputError: gym:Taxi-v4 needs Gymnasium: pip install 'gridlab[gym]'" in ran.stderr


def test_a_world_is_a_registered_environment_with_a_table_and_text():
    env = gymnasium.make("rl_core.gym:gridlab/Grid-v0", world="4x3", render_mode="ansi")
    env.reset(seed=0)
    assert env.render() == " .  .  . +1\n .  #  . -1\n @  .  .  .\n"
    assert env.unwrapped.initial_state_distrib.tolist() == [0] * 7 + [1, 0, 0, 0]
    right_from_3_3 = {entry[1:]: entry[0] for entry in env.unwrapped.P[2][1]}
    assert right_from_3_3 == pytest.approx(
        {(3, 0.96, True): 0.8, (2, -0.04, False): 0.1, (5, -0.04, False): 0.1}
    )


@pytest.mark.parametrize("name", ["4x3", "cliff", "blocking-maze", "river", "racing-car"])
def test_the_environment_of_a_world_gives_that_world_back(name):
    env = GridEnv(name)
    assert world_of_environment(env, name, None) is env.world
    copy = SimpleNamespace(P=env.P, world_text=env.world_text)
    assert world_of_environment(copy, name, None) == env.world
    assert world_of_environment(copy, name, 7).max_moves == 7
    copy.P = GridEnv("corridor").P
    assert_moves_as(world_of_environment(copy, name, None), copy.P)
