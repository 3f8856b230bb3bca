import tomllib
from dataclasses import replace
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from rl_core import BUILT_IN, evaluate, load_world, solve, train, turning_points
from rl_core.exact import solution
from tests.helpers import arrows_of, random_world, world_of
from tests.rl_core import oracle

EXPECTED = tomllib.loads((Path(__file__).parent / "expected_utilities.toml").read_text())
INF = float("inf")


@pytest.mark.parametrize("name", BUILT_IN)
def test_built_in_worlds_have_their_books_utilities(name):
    world = load_world(name)
    assert world.description and world.source and world.policy in EXPECTED[name]
    for policy, expected in EXPECTED[name].items():
        found = evaluate(world.with_settings(policy=policy)).utilities
        np.testing.assert_allclose(found, expected, atol=1e-6)


@pytest.mark.parametrize(
    ("settings", "arrows", "start"),
    [
        ({}, "→ → → / ↑ # ↑ / ↑ ← ← ←", 0.7053),
        ({"step_reward": -0.1}, "→ → → / ↑ # ↑ / ↑ → ↑ ←", 0.3091),
        ({"step_reward": -0.01}, "→ → → / ↑ # ← / ↑ ← ← ↓", 0.9232),
        ({"step_reward": -2}, "→ → → / ↑ # → / → → → ↑", -10.8153),
        ({"noise": 0}, "→ → → / ↑ # ↑ / ↑→ → ↑ ←", 0.8),
        ({"noise": 0, "step_reward": 0}, "→ → → / ↑ # ↑ / ↑→ → ↑ ←", 1),
    ],
)
def test_policies_of_the_4x3_world(settings, arrows, start):
    truth = solve(load_world("4x3", **settings))
    assert arrows_of(truth) == arrows
    assert truth.utility((1, 1)) == approx(start, abs=5e-5)


def test_q_values():
    truth = solve(load_world("4x3"))
    assert truth.q[truth.model.state((1, 1))] == approx([0.7053, 0.6309, 0.6603, 0.6709], abs=5e-5)
    cliff = solve(load_world("cliff"))
    assert cliff.q[cliff.model.starts[0], 1] == approx(-113)


def test_the_policy_changes_at_eight_step_rewards():
    expected = [-1.6497, -1.5643, -0.7311, -0.4526, -0.0850, -0.0448, -0.0274, -0.0221]
    assert turning_points(load_world("4x3")) == approx(expected, abs=5e-5)


@pytest.mark.parametrize("name", ["book", "ledge", "4x3-4e"])
def test_the_policy_changes_at_turning_points_and_nowhere_else(name):
    points = turning_points(load_world(name))
    by_range = {}
    for step in np.linspace(-3, -0.001, 150):
        arrows = arrows_of(solve(load_world(name, step_reward=step)))
        assert by_range.setdefault(np.searchsorted(points, step), arrows) == arrows
    assert len(set(by_range.values())) == len(by_range)


@pytest.mark.parametrize(
    ("world", "expected"),
    [
        (world_of("S . -1", step_reward=0, noise=0), [0, 0, -1]),
        (world_of("S . +1", step_reward=0, discount=0.9), [0.77097, 0.87805, 1]),
        (world_of("S . +1 # .", noise=0), [0.92, 0.96, 1, np.nan, -INF]),
        (world_of("S . +1", step_reward=0.01), [INF, INF, 1]),
        (world_of("S . +1", discount=0), [-0.04, -0.04, 1]),
        (world_of("S . . . . . +1", noise=0), [0.76, 0.8, 0.84, 0.88, 0.92, 0.96, 1]),
        (world_of("+1/././././. /S", noise=0), [1, 0.96, 0.92, 0.88, 0.84, 0.8, 0.76]),
        (world_of("S M +1", "cells.M = { reward = 0 }", noise=0), [0.96, 1, 1]),
    ],
)
def test_edge_cases_by_the_solver_and_by_policy_iteration(world, expected):
    for found in (solve(world), train(world, "policy-iteration", 50)):
        np.testing.assert_allclose(found.utilities.ravel(), expected, atol=1e-5)


def test_always_left_never_ends_and_policy_iteration_recovers():
    world = load_world("4x3", policy="left")
    assert np.isneginf(evaluate(world).u[~world.model.is_exit]).all()
    improved = train(world, "policy-iteration:start=given", 50)
    assert improved.utility((1, 1)) == approx(0.7053, abs=5e-5)


@pytest.mark.parametrize(("name", "chance"), [("frozen-lake", 14 / 17), ("frozen-lake-8x8", 1)])
def test_the_lakes_arrows_reach_the_goal_at_discount_1(name, chance):
    world = load_world(name, discount=1)
    followed = evaluate(world.with_settings(policy=arrows_of(solve(world))))
    assert followed.u[0] == approx(chance)
    assert not followed.endless[0]


@pytest.mark.parametrize("first", range(0, 400, 100))
def test_random_worlds_agree_with_exact_fractions(first):
    for seed in range(first, first + 100):
        world = random_world(seed)
        truth = solve(world)
        rows = truth.policy
        floor = [cell for cell in world if world.is_floor(world[cell])]
        arrows = {(x, y): rows[world.height - y][x - 1] for x, y in floor}
        walk = evaluate(world.with_settings(policy="random"))
        for found, expected in (
            (truth, oracle.optimum(world)),
            (truth, oracle.evaluate(world, arrows)),
            (walk, oracle.evaluate(world, dict.fromkeys(floor, world.actions))),
        ):
            for cell, value in expected.items():
                assert found.utility(cell) == approx(oracle.as_float(value), abs=1e-6), seed


@pytest.mark.parametrize("seed", range(24))
def test_large_worlds_get_the_same_answer_as_by_the_small_worlds_method(seed, monkeypatch):
    world = random_world(seed, 17, 15)
    quick = solve(world).u
    monkeypatch.setattr(solution, "SMALL", 10**6)
    np.testing.assert_allclose(quick, solve(replace(world)).u, atol=1e-6, rtol=1e-9)


@pytest.mark.parametrize("name", ["open:30x25", "random-maze:41x31"])
@pytest.mark.parametrize("discount", [0.5, 0.99, 1])
def test_large_worlds_agree_with_a_dense_solve(name, discount):
    world = load_world(name, discount=discount, policy="random")
    p, r = (array[..., :-1, :] for array in world.to_arrays())
    for truth in (solve(world), evaluate(world)):
        mix = truth.best / truth.best.sum(axis=1, keepdims=True)
        chain = np.einsum("sa,ast->st", mix, p[:, :, :-1])
        u = np.linalg.solve(np.eye(len(chain)) - discount * chain, (mix * r).sum(axis=1))
        np.testing.assert_allclose(truth.u, u, atol=1e-6)
    u = solve(world).u
    np.testing.assert_allclose((r.T + discount * p[:, :, :-1] @ u).max(axis=0), u, atol=1e-8)


def test_a_policy_that_takes_aeons_keeps_its_digits():
    # Against a current, three moves go back for each one that goes on.
    length = 60
    world = world_of(" ".join(["S", *"." * (length - 1), "+1"]), step_reward=-1, noise=0.5)
    world = world.with_settings(policy=" ".join(["←↑"] * length))
    moves = 4 * sum(3**k - 1 for k in range(1, length + 1))  # of this birth-and-death chain
    assert evaluate(world).u[0] == approx(-moves, rel=1e-9)


@pytest.mark.parametrize(
    "more", ["step_reward = 0.01", "cells.M = { reward = 9, jump_to = [1, 1] }"]
)
def test_a_large_unbounded_world_says_so(more):
    rows = [["."] * 40 for _ in range(40)]
    rows[0][-1], rows[-1][0], rows[30][10] = "+1", "S", "M" if "M" in more else "."
    world = world_of("/".join(map(" ".join, rows)), more)
    assert np.isposinf(solve(world).u[~world.model.is_exit]).all()
    assert solve(world).endless[world.model.starts[0]]
