"""Where a policy leads, against sums worked by hand and dense matrices."""

import math

import numpy as np
import pytest

from rl_core import load_world, solve
from rl_core.arrays import shares
from rl_core.solver.exit_chances import Destinations
from tests.helpers import random_world, varied_world, world_of


def always(model, *actions):
    return np.tile(np.isin(model.actions, actions), (model.n_states, 1))


def test_the_best_policy_of_4x3_seldom_ends_badly():
    world = load_world("4x3")
    model = world.model
    ending = Destinations(model, solve(world).best).of(model.state((1, 1)))
    assert list(map(model.name, ending.exits)) == ["(4,3)", "(4,2)"]
    assert list(ending.exits.values()) == pytest.approx([72 / 73, 1 / 73])
    assert ending.never == 0 and ending.moves == pytest.approx(6.682363)


@pytest.mark.parametrize("discount", [0, 0.5, 1])
def test_a_random_walk_is_the_gamblers_ruin_at_any_discount(discount):
    model = world_of("-1 S . . . +1", noise=0, discount=discount).model
    destinations = Destinations(model, always(model, "left", "right"))
    for k in range(1, 5):
        exits, never, moves = destinations.of(k)
        assert exits == pytest.approx({0: 1 - k / 5, 5: k / 5})
        assert never == 0 and moves == pytest.approx(k * (5 - k))
    assert destinations.of(5) == (pytest.approx({5: 1}), 0, 0)


@pytest.mark.parametrize("at_the_wall", [[0, 0, 0, 1], [0, 0, 0, 0]], ids=["bumps", "no action"])
def test_a_trial_that_may_get_stuck_takes_infinitely_many_moves(at_the_wall):
    model = world_of(". S +1", noise=0).model
    assert model.actions == ("up", "right", "down", "left")
    destinations = Destinations(model, np.array([at_the_wall, [0, 3, 0, 1], [1, 1, 1, 1]], float))
    assert destinations.of(1) == (pytest.approx({2: 0.75}), pytest.approx(0.25), math.inf)
    assert destinations.of(0) == ({}, pytest.approx(1), math.inf)


def test_a_trial_too_long_for_floats_counts_as_never_ending():
    model = world_of("S " + ". " * 200 + "+1", noise=0.01, slips="back").model
    ending = Destinations(model, always(model, "left")).of(0)
    assert ending.never == pytest.approx(1) and ending.moves == math.inf


@pytest.mark.parametrize("size", [(), (13, 11)], ids=["small", "many fronts"])
@pytest.mark.parametrize("make", [random_world, varied_world])
@pytest.mark.parametrize("seed", range(25))
def test_it_agrees_with_a_dense_solve(seed, make, size):
    model, rng = make(seed, *size).model, np.random.default_rng(seed)
    n, is_exit = model.n_states, model.is_exit
    policy = rng.random((n, model.n_actions))
    policy = policy if seed % 3 == 0 else policy >= policy.max(axis=1, keepdims=True) * 0.9
    p = np.einsum("sa,ast->st", shares(policy), model.to_arrays()[0][:, :n, :n])
    leads_to = np.eye(n) + p > 0
    for _ in range(n.bit_length()):
        leads_to = leads_to.astype(float) @ leads_to > 0
    stuck = ~leads_to[:, is_exit].any(axis=1)
    visits = np.linalg.inv(np.eye(n) - p * ~stuck[:, None])

    destinations = Destinations(model, policy)
    for s in range(n):
        exits, never, moves = destinations.of(s)
        expected = {e: visits[s, e] for e in np.flatnonzero(is_exit & leads_to[s]).tolist()}
        assert exits == pytest.approx(expected)
        assert never == pytest.approx(1 - sum(expected.values()), abs=1e-9)
        may_stick = leads_to[s, stuck].any()
        assert moves == pytest.approx(math.inf if may_stick else visits[s, ~is_exit].sum())
