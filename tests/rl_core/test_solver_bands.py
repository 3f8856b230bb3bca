"""Sweeps in bands beside plain value iteration."""

import numpy as np
import pytest

from rl_core import solve
from rl_core.solver import large_worlds
from tests.helpers import world_of


def hall(other_exit=".", **settings):
    """Long enough for narrow bands, and symmetric, so that its middle row has ties."""
    rows = [["."] * 90 for _ in range(5)]
    rows[2][0], rows[2][-1], rows[2][20], rows[2][60] = other_exit, "+1", "#", "#"
    return world_of("/".join(map(" ".join, rows)), **settings)


def value_iteration(p, r, discount):
    """Q [state, action], without the extra state that exits lead to."""
    u = np.zeros(len(r))
    for _ in range(10_000):
        q = r + discount * (p @ u).T
        before, u = u, q.max(axis=1)
        if abs(u - before).max() < 1e-13:
            return q[:-1]
    raise AssertionError("it did not settle")


def assert_right(world):
    truth, floor, (p, r) = solve(world), ~world.model.is_exit, world.to_arrays()
    q = value_iteration(p, r, world.discount)
    np.testing.assert_allclose(truth.q, q, atol=1e-8)
    r[:-1] = np.where(q > q.max(axis=1, keepdims=True) - 1e-9, -1.0 * floor[:, None], -np.inf)
    hurry = value_iteration(p, r, 1)
    assert (truth.best == (hurry > hurry.max(axis=1, keepdims=True) - 1e-9))[floor].all()


@pytest.mark.parametrize("other_exit", [".", "0.5"])  # two exits need two layouts
@pytest.mark.parametrize("settings", [{}, {"discount": 0.95}, {"step_reward": 0, "noise": 0}])
def test_utilities_and_arrows_agree_with_value_iteration(other_exit, settings):
    assert_right(hall(other_exit, **settings))


@pytest.mark.parametrize("narrow", [large_worlds.Bands(12, 32, 1), large_worlds.Bands(12, 0, 24)])
def test_wide_bands_take_over_if_narrow_ones_do_not_settle_or_settle_wrongly(narrow, monkeypatch):
    monkeypatch.setattr(large_worlds, "NARROW", narrow)
    world = hall()
    assert large_worlds.sweep_in_bands(world.model, np.ones((world.model.n_states, 4), bool)).proven
    assert_right(world)
