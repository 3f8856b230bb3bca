import tomllib
from dataclasses import replace
from itertools import pairwise
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from rl_core import evaluate, load_world, solve, train, turning_points
from rl_core.numbers import fixed
from rl_core.solver import solution
from tests.helpers import arrows_of, random_world, varied_world, world_of

EXPECTED = tomllib.loads((Path(__file__).parent / "expected_utilities.toml").read_text())
INF = float("inf")


@pytest.mark.parametrize("name", EXPECTED)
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


def test_the_discount_at_which_a_far_prize_beats_a_near_one():
    world = world_of("1 S . . 4", step_reward=0, noise=0)  # γ against 4γ³
    assert turning_points(world, "discount")[-1] == 0.5


@pytest.mark.parametrize("setting", ["noise", "discount"])
def test_turning_points_agree_with_value_iteration(setting):
    def policy(value):
        model = load_world("book", **{setting: value}).model
        u = model.exit_utility.copy()
        for _ in range(400):
            u = np.where(model.is_exit, u, model.look_ahead(u).max(axis=1))
        return model.look_ahead(u).argmax(axis=1)[~model.is_exit].tolist()

    edges = [0, *turning_points("book", setting), 1]
    ranges = [(policy(low + 1e-4), policy(high - 1e-4)) for low, high in pairwise(edges)]
    assert all(first == last for first, last in ranges[1:])
    assert len(ranges) > 5 and all(a[1] != b[0] for a, b in pairwise(ranges))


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


@pytest.mark.parametrize("make", [random_world, varied_world])
@pytest.mark.parametrize("seed", range(16))
def test_large_worlds_get_the_same_answer_as_by_the_small_worlds_method(make, seed, monkeypatch):
    world = make(seed, 17, 15)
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


def test_free_moves_are_never_an_endless_gain():
    always_left = evaluate(load_world("4x3", step_reward=0, policy="left"))
    # Only (4,1) can slip into an exit: it does with chance 0.1, and stays put with 0.1.
    expected = [[0, 0, 0, 1], [0, np.nan, 0, -1], [0, 0, 0, -1 / 9]]
    np.testing.assert_allclose(always_left.utilities, expected, atol=1e-12)
    assert np.isfinite(solve(world_of(". . #/. -1 +1/S . -1", step_reward=0)).u).all()
    assert solve(world_of(". ./. ./-1 ./S .", step_reward=0)).u.tolist() == [0] * 4 + [-1, 0, 0, 0]
    assert train(load_world("4x3", step_reward=0), "q-learning", 30, 2).policy_loss == approx(1)


@pytest.mark.parametrize(("last", "expected"), [(-0.3, 0.4 / 3), (-0.3000000000001, -INF)])
def test_a_loop_breaks_even_if_its_rewards_do_as_they_were_typed(last, expected):
    more = f"cells.M = {{ reward = 0.2 }}\ncells.J = {{ reward = {last}, jump_to = [1, 1] }}"
    world = world_of("S M J", more, step_reward=0.1, noise=0, policy="right")
    assert evaluate(world).u[0] == approx(expected)  # the mean of the sums 0.1, 0.3 and 0


def test_the_arrows_do_not_mix_loops_that_break_even():
    more = "bump_reward = 0\ncells.N = { reward = 0 }\ncells.J = { reward = 1, jump_to = [1, 1] }"
    more += "\ncells.C = { reward = -3, back_to_start = true }"
    assert train(world_of("S N J C", more, step_reward=-1), "optimal", 0).policy_loss == 0


def test_a_discount_near_1_keeps_its_digits():
    assert solve(world_of("S", step_reward=1, discount=0.999999999)).u[0] == approx(1e9, abs=1e-4)


def test_the_least_advantage_counts_if_it_comes_for_ever():
    world = world_of("S 0", "bump_reward = 0", step_reward=-0.3, noise=0, discount=0.9999999999999)
    assert solve(world).u[0] == 0
    assert solve(world_of("S +1", step_reward=1e-40)).u[0] == INF


def test_a_loop_too_unlikely_for_a_float_still_makes_a_utility_infinite():
    # Each cell on the way down to the loop is passed with chance 5e-7.
    rows = "/".join(["S +1", *[". +1"] * 60, "J #"])
    loop = "cells.J = { reward = -1, jump_to = [1, 1] }"
    assert evaluate(world_of(rows, loop, noise=1e-6, policy="right")).u[0] == -INF


@pytest.mark.parametrize("length", [20, 60])
def test_a_prize_that_takes_aeons_to_reach_beats_a_smaller_one_at_hand(length):
    # Up takes the 0.5. Down gets on with chance 0.1, and mostly falls off and starts again.
    cliff = "C " * length
    rows = f"0.5 {cliff}#/S {'. ' * length}+1/C {cliff}#"
    more = 'actions = ["up", "down"]\ncells.C = { reward = 0, back_to_start = true }'
    world = world_of(rows, more, step_reward=0)
    for found in (solve(world), train(world, "policy-iteration", 500)):
        assert found.utility((1, 2)) == approx(1, abs=1e-6)
    assert evaluate(world.with_settings(policy=arrows_of(solve(world)))).utility((1, 2)) == approx(
        1
    )


def test_policy_iteration_does_not_circle_among_near_ties():
    rows = [["."] * 70 for _ in range(70)]
    rows[0][-1], rows[-1][0], rows[35][35] = "+1", "S", "M"
    world = world_of("/".join(map(" ".join, rows)), "cells.M = { reward = 0.02 }")
    u = solve(world).u
    np.testing.assert_allclose(world.model.look_ahead(u).max(axis=1), u, atol=1e-8)


def test_a_utility_too_large_for_a_float_is_not_called_infinite():
    world = world_of(" ".join(["S", *"." * 99, "+1"]), noise=1e-6, policy=" ".join(["←↑"] * 100))
    assert fixed(evaluate(world).u[0]) == "<-1e308"
