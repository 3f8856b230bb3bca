"""Sweeps in place."""

import numpy as np
import pytest
from pytest import approx

from rl_core import BUILT_IN, load_world, start, train
from rl_core.learners.parts.planner import in_reading_order
from tests.helpers import calculated, varied_world

PLANNERS = ["value-iteration", "policy-evaluation"]
WORLDS = [*map(load_world, BUILT_IN), *(varied_world(seed, 5, 4) for seed in range(8))]


def test_one_sweep_of_corners():
    first = train("corners", "policy-evaluation:order=in-place", 1)
    assert first.utilities[0].tolist() == [0, -1, -1.25, -1.3125]
    assert first.variant == "in place"


@pytest.mark.parametrize("planner", PLANNERS)
@pytest.mark.parametrize("world", WORLDS, ids=range(len(WORLDS)))
def test_groups_give_what_one_cell_at_a_time_would_and_each_is_explained(world, planner):
    run, model = start(world, f"{planner}:order=in-place"), world.model
    u, pi = np.zeros(model.n_states), run.read().chances
    for s in [*range(model.n_states)] * 3:
        if run.ended:
            break
        q = model.backup(u)[s]
        u[s] = q @ pi[s] if run.learner.passive and not model.is_exit[s] else q.max()
        (update,) = run.step().explain().updates
        assert run.read().u == approx(u) and update.written == s
        assert calculated(update.filled_in(12)) == approx(u[s], abs=1e-9)


@pytest.mark.parametrize("planner", PLANNERS)
def test_in_place_it_reaches_the_truth_in_fewer_sweeps(planner):
    in_place = start("4x3", f"{planner}:order=in-place").advance(1000)
    assert "Converged" in in_place.ended and in_place.read().rms_error < 1e-8
    assert in_place.trials < start("4x3", planner).advance(1000).trials


def test_an_open_world_is_swept_a_diagonal_at_a_time():
    assert len(in_reading_order(load_world("open:100x100").model)) == 199
