import subprocess
import sys
from collections import Counter

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pytest import approx

from rl_core import BUILT_IN, InputError, load_world, solve
from rl_core.gym import GridEnv
from tests.helpers import ROOT, some

LAKE_ACTIONS, CLIFF_ACTIONS = (3, 2, 1, 0), (0, 1, 2, 3)


@pytest.mark.parametrize(
    ("name", "noise", "theirs", "actions"),
    [
        ("frozen-lake", 2 / 3, "FrozenLake-v1", LAKE_ACTIONS),
        ("frozen-lake", 0, "FrozenLake-v1", LAKE_ACTIONS),
        ("frozen-lake-8x8", 2 / 3, "FrozenLake8x8-v1", LAKE_ACTIONS),
        ("cliff", 0, "CliffWalking-v1", CLIFF_ACTIONS),
        ("cliff", 2 / 3, "CliffWalking-v1", CLIFF_ACTIONS),
    ],
)
def test_worlds_match_gymnasiums_own_tables(name, noise, theirs, actions):
    model = load_world(name, noise=noise).model
    table = gymnasium.make(theirs, is_slippery=noise > 0).unwrapped.P
    index = np.flatnonzero(model.state_at >= 0)
    for s in some(np.flatnonzero(~model.is_exit)):
        for a, their_action in some(enumerate(actions)):
            expected, found = Counter(), Counter()
            for chance, *outcome in table[index[s]][their_action]:
                expected[tuple(outcome)] += chance
            for chance, s2, reward in model.outcomes(s, a):
                found[index[s2], reward, model.is_exit[s2]] += chance
            assert dict(+found) == approx(dict(+expected))


@pytest.mark.parametrize("name", BUILT_IN)
def test_every_world_passes_gymnasiums_check(name):
    spec = gymnasium.envs.registration.EnvSpec(name, entry_point=GridEnv, kwargs={"world": name})
    env = gymnasium.make(spec, render_mode="rgb_array").unwrapped
    check_env(env)
    assert env.action_space.n == len(env.world.actions)


def test_the_environment_changes_after_its_trials_however_they_end():
    env = GridEnv(load_world("blocking-maze"))
    reached = []
    for trial in range(32):
        env.reset()  # a trial with no moves is none
        env.reset(seed=trial)
        reached.append([env.step(a)[4]["cell"] for a in (3, 3, 3, 0, 0)][-1])
    assert reached == [(1, 2)] * 30 + [(1, 3)] * 2


def test_the_environments_picture_shows_the_map_and_the_agent():
    env = GridEnv(load_world("4x3", noise=0), render_mode="rgb_array")
    env.reset()
    before = env.render()[16::32, 16::32]
    env.step(0)
    after = env.render()[16::32, 16::32]
    assert np.argwhere(~before.any(axis=2)).tolist() == [[2, 0]]
    assert np.argwhere(~after.any(axis=2)).tolist() == [[1, 0]]
    floor, wall, prize, pit = (tuple(after[at]) for at in ((0, 0), (1, 1), (0, 3), (1, 3)))
    assert len({floor, wall, prize, pit}) == 4 and tuple(after[2, 0]) == floor
    assert GridEnv("open:300x300", "rgb_array").render().shape == (600, 600, 3)


def test_the_environments_returns_average_to_the_utility():
    env = GridEnv(load_world("4x3"))
    best, total = solve(env.world).best.argmax(axis=1), 0.0
    for seed in range(1000):
        (s, _), done = env.reset(seed=seed), False
        while not done:
            s, reward, done, _, _ = env.step(best[s])
            total += reward
    assert total / 1000 == approx(0.705, abs=0.03)


def test_the_environment_is_made_as_gymnasium_makes_it_and_refuses_a_bad_action():
    spec = gymnasium.envs.registration.EnvSpec("corridor", entry_point=GridEnv)
    env = gymnasium.make(spec, world=load_world("corridor"), render_mode=None).unwrapped
    env.reset(seed=0)
    for action in (-1, 2, 0.5):
        with pytest.raises(InputError, match="an action is 0 to 1 here"):
            env.step(action)
    assert env.step(np.int64(0))[4] == {"cell": (5, 1)}


@pytest.mark.parametrize("name", ["4x3", "book", "cliff"])
def test_the_manuals_recipes_for_other_solvers(name):
    for module in ("quantecon", "mdptoolbox"):
        pytest.importorskip(module, reason="in the bench extra")
    recipe = (ROOT / "docs" / "experiments.md").read_text().split("```py\n")[1].split("```")[0]
    exec(recipe, names := {"world": load_world(name)})
    for found in ("by_quantecon", "by_toolbox"):
        assert names[found] == approx(solve(names["world"]).u, abs=1e-6)


def test_plain_value_iteration_on_the_arrays_gives_the_books_number():
    world = load_world("book")
    p, r = world.to_arrays()
    assert p.sum(axis=2) == approx(1)
    u = np.zeros(len(r))
    for _ in range(300):
        u = (r.T + 0.9 * p @ u).max(axis=0)
    assert u[world.model.state((1, 1))] == approx(0.490684, abs=1e-6)


@pytest.mark.parametrize(
    ("module", "unwanted"),
    [("rl_core", "textual rich click gymnasium tui"), ("tui.cli", "numpy textual")],
)
def test_importing_pulls_in_nothing_heavy(module, unwanted):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.run(
        [sys.executable, "-c", code], capture_output=True, text=True, check=True
    )
    assert not set(unwanted.split()) & set(loaded.stdout.split())
