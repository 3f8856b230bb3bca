import numpy as np
from pytest import approx

from rl_core import load_world, start, train
from rl_core.worlds.changes import with_changes
from tests.helpers import world_of
from tests.rl_core.test_learners import LINE


def test_one_table_picks_the_action_and_the_other_values_it():
    updated = set()
    for seed in range(6):
        run = start(LINE, "double-q:alpha=0.5", seed)
        run.driven, run.explaining = {1: "right"}, 1000
        run.learner.q1[1], run.learner.q2[1] = [1.0, 2.0, 0.0, 0.0], [4.0, 3.0, 0.0, 0.0]
        own, mean = run.step().explain().updates
        table = own.target[:2]
        other, value = {"Q1": ("Q2((2,1),→)", 3), "Q2": ("Q1((2,1),↑)", 1)}[table]
        assert own.rule == f"{own.target} + α [ r + γ {other} - {own.target} ]"
        assert own.value == approx(0.5 * (-0.1 + 0.9 * value))
        assert run.read().q[0, 1] == mean.value == own.value / 2
        assert run.layer("gap").values[0] == (own.value if table == "Q1" else -own.value)
        updated.add(table)
    assert updated == {"Q1", "Q2"}


def test_both_tables_start_from_the_initial_utilities():
    run = start(LINE, "double-q:alpha=1", initial=np.array([[0.2, 0.6, 1]]))
    run.driven = {1: "right"}
    assert run.step().read().q[0, 1] == approx((0.2 - 0.1 + 0.9 * 0.6) / 2)


def test_a_cell_that_becomes_an_exit_is_cleared_in_both_tables():
    run = start(with_changes(world_of("S . +1", noise=0), ["5:2,1=+1"]), "double-q").advance(5)
    learner = run.learner
    assert any(learner.q1[1]) and any(learner.q2[1])
    run.take_change()
    assert learner.q[1] == learner.q1[1] == learner.q2[1] == [0] * 4


def test_a_maximum_over_noise_is_too_high_and_double_q_too_low():
    def at_the_start(learner):
        runs = (start(world, learner, seed).advance(moves=1000) for seed in range(60))
        return np.mean([run.read().utility((1, 1)) for run in runs])

    world = load_world("noisy-grid")
    assert at_the_start("q-learning") == approx(9, abs=3)
    assert at_the_start("double-q") == approx(-16, abs=4)


def test_it_learns_4x3_with_its_defaults():
    assert np.median([train("4x3", "double-q", 4000, s).policy_loss for s in range(5)]) < 0.1
