"""Bypassing states, beside a dense solve and beside exact fractions."""

from dataclasses import replace

import numpy as np
import pytest
from pytest import approx

from rl_core import evaluate, load_world
from rl_core.solver import linear_equations
from rl_core.solver.graph import graph_of
from rl_core.solver.precision import utilities_of
from tests.helpers import random_world, some, varied_world, world_of
from tests.rl_core.test_solver_fractions import check, hard_world


def dense_solve(world, policy):
    p, r = (array[..., :-1, :] for array in world.to_arrays())
    mix = policy / policy.sum(axis=1, keepdims=True)
    chain = np.einsum("sa,ast->st", mix, p[:, :, :-1])
    return np.linalg.solve(np.eye(len(chain)) - world.discount * chain, (mix * r).sum(axis=1))


@pytest.mark.parametrize("make", [random_world, varied_world])
@pytest.mark.parametrize("seed", range(10))
def test_a_random_walk_among_clutter_agrees_with_a_dense_solve(make, seed):
    world = replace(make(seed, 28, 28), discount=0.999, policy="random")
    assert world.model.n_states >= linear_equations.LARGE
    truth = evaluate(world)
    np.testing.assert_allclose(truth.u, dense_solve(world, truth.best), atol=1e-8)


@pytest.mark.parametrize(("name", "pays"), [("random-maze:41x41", True), ("open:41x41", False)])
def test_a_maze_is_reduced_and_open_ground_is_not(name, pays):
    model = load_world(name).model
    chance, leak = np.full(model.dest.shape, 0.2), np.full(model.n_states, 0.2)
    assert bool(linear_equations.reduced(graph_of(model), chance, leak)) == pays


def test_a_policy_has_the_same_digits_in_a_mixed_batch_as_alone():
    world = load_world("open:24x24", noise=0, discount=0.99)
    policies = np.ones((4, world.model.n_states, 4), bool)
    policies[::2] = np.eye(4)[np.random.default_rng(0).integers(4, size=(2, world.model.n_states))]
    for policy, u in some(zip(policies, utilities_of(world.model, policies), strict=True)):
        assert np.array_equal(u, utilities_of(world.model, policy[None])[0])
        np.testing.assert_allclose(u, dense_solve(world, policy), atol=1e-9)


def test_a_long_corridor_that_takes_aeons_keeps_its_digits(monkeypatch):
    monkeypatch.setattr(linear_equations, "LARGE", 0)
    length = 299  # three moves go back for each one that goes on
    world = world_of(" ".join(["S", *"." * (length - 1), "+1"]), step_reward=-1, noise=0.5)
    world = world.with_settings(policy=" ".join(["←↑"] * length))
    assert evaluate(world).u[0] == approx(-4 * sum(3**k - 1 for k in range(1, length + 1)), 1e-9)


@pytest.mark.parametrize("make", [varied_world, hard_world])
def test_small_worlds_agree_with_exact_fractions_when_they_are_reduced(make, monkeypatch):
    monkeypatch.setattr(linear_equations, "LARGE", 0)
    monkeypatch.setattr(linear_equations, "LEAF_STATES", 2)
    for seed in range(200, 280):
        check(make(seed), seed)
