"""Linear learners, their features, and the best fit that those allow."""

from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from rl_core import (
    InputError,
    LinearQ,
    LinearTD,
    best_fit_error,
    evaluate,
    load_world,
    solve,
    start,
    train,
)
from tests.helpers import ROOT, same, world_of
from tests.rl_core.test_learners import LINE, driven

FOUR = world_of("S . . +1", step_reward=-0.1, noise=0, discount=0.9)
"""Its x is -1, -1/3 and 1/3, and its y is 0."""


def weights(run):
    return dict(run.learner.read_weights())


def test_linear_td_on_numbers_worked_by_hand():
    run = start(FOUR, "linear-td:alpha=0.5").step()
    assert weights(run) == approx({"1": -0.05, "x": 0.05, "y": 0})
    # U(2,1) is -1/15 and U(3,1) is -1/30, so the next error is -0.1 - 0.03 + 1/15.
    step = 0.5 * (-0.13 + 1 / 15)
    assert weights(run.step()) == approx({"1": -0.05 + step, "x": 0.05 - step / 3, "y": 0})


def test_linear_q_on_numbers_worked_by_hand():
    run = driven("linear-q:alpha=0.5", "right right")
    # In the middle x is 0, so Q((2,1),→) is -0.05. The exit pays 0.9, and has no features.
    learned = {name: w for name, w in weights(run).items() if w}
    assert learned == approx({"1,→": -0.05 + 0.5 * (0.8 + 0.05), "x,→": 0.05})
    assert run.read().q[:2, 1] == approx([0.325, 0.375])


@pytest.mark.parametrize("name", ["4x3-walk", "jumps", "windy"])
@pytest.mark.parametrize("alpha", ["0.3", "1/n"])
@pytest.mark.parametrize(("linear", "table"), [("linear-td", "td"), ("linear-q", "q-learning")])
def test_a_feature_for_each_cell_is_a_table(linear, table, alpha, name):
    with_features = start(name, f"{linear}:features=cells,alpha={alpha}").advance(moves=2000)
    with_table = start(name, f"{table}:alpha={alpha}").advance(moves=2000)
    assert same(with_features.read().u, with_table.read().u) and with_table.read().u.any()
    assert best_fit_error(with_features) == approx(0, abs=1e-9)


def test_it_learns_from_given_trials():
    learned = train("4x3-walk", "linear-td:features=cells,alpha=0.5", "lecture")
    assert same(learned.u, train("4x3-walk", "td:alpha=0.5", "lecture").u)


def test_the_equation_is_the_books_and_marks_both_cells():
    run = start(FOUR, "linear-td:alpha=0.5").advance(moves=2)
    _, update = run.explain().updates
    assert (update.target, update.rule) == ("w[x]", "w[x] + α [ r + γ U(3,1) - U(2,1) ] x_i")
    assert update.numbers == approx((0.05, 0.5, -0.1, 0.9, -1 / 30, -1 / 15, -1 / 3))
    assert (update.written, update.read) == (1, (2, 1))
    at_exit = run.step().explain().updates[0]
    assert "γ U(4,1)" in at_exit.rule and at_exit.numbers[2:5] == approx((-0.1, 0.9, 1))
    rule = driven("linear-q", "right").explain().updates[0].rule
    assert rule == "w[1,→] + α [ r + γ max Q((2,1),·) - Q((1,1),→) ] x_i"


def test_one_update_moves_cells_that_were_never_visited():
    run = start(FOUR, "linear-td:alpha=0.5")
    assert same(run.layer("moved").values, [0, 0, 0, np.nan])
    assert run.step().layer("moved").values[:3] == approx([-0.1, -1 / 15, -1 / 30])
    run = start("4x3", "linear-q").advance(moves=50)
    before, a = run.read().q, run.step().last_move().action
    floor = ~run.world.model.is_exit
    assert run.layer("moved").values[floor] == approx((run.read().q - before)[floor, a])


@pytest.mark.parametrize("features", ["xy", "distance"])
def test_the_best_fit_is_least_squares_on_the_judged_cells(features):
    run = start("4x3-walk", f"linear-td:features={features}")
    model = run.world.model
    (x, y), truth = model.xy[:, ~model.is_exit], evaluate("4x3-walk").u[~model.is_exit]
    columns = [np.ones(9), x, y, *([np.hypot(x - 4, y - 3)] if features == "distance" else [])]
    fitted = np.linalg.lstsq(np.transpose(columns), truth, rcond=None)[0] @ columns
    layer = run.layer("best-fit")
    assert layer.is_truth and layer.values[~model.is_exit] == approx(fitted)
    assert best_fit_error(run) == approx(np.sqrt(np.mean((fitted - truth) ** 2)))


def test_the_best_fit_of_q_is_by_action():
    model = load_world("4x3").model
    columns = np.column_stack([np.ones(11), *model.xy])[~model.is_exit]
    fitted = columns @ np.linalg.lstsq(columns, solve("4x3").q[~model.is_exit], rcond=None)[0]
    shown = start("4x3", "linear-q").layer("best-fit").values
    assert shown[~model.is_exit] == approx(fitted.max(axis=1))


def test_blocks_are_fitted_by_their_means():
    run = start("corridor", "linear-td:features=blocks")
    assert list(weights(run)) == [f"block ({x},1)" for x in (1, 3, 5, 7)]
    assert run.layer("best-fit").values[1:6] * 6 == approx([1, 2.5, 2.5, 4.5, 4.5])
    assert len(start("open:50x30", "linear-q:features=blocks").learner.read_weights()) == 400


def test_there_is_no_best_fit_without_features_or_finite_utilities():
    assert best_fit_error(start("4x3", "td")) is None
    assert best_fit_error(start(world_of("S ."), "linear-td:features=distance")) is None


@pytest.mark.parametrize(
    ("name", "learner", "trials", "margin"),
    [("4x3", "linear-td", 1000, 0.04), ("walk-19", "linear-td", 200, 0.1)],
)
def test_linear_td_comes_near_its_best_fit(name, learner, trials, margin):
    error = np.median([train(name, learner, trials, seed).rms_error for seed in range(5)])
    assert 0 < error - best_fit_error(start(name, learner)) < margin


def test_linear_q_learns_4x3():
    runs = [start("4x3", "linear-q", seed).advance(4000) for seed in range(5)]
    assert np.median([run.read().rms_error for run in runs]) < best_fit_error(runs[0])
    assert np.median([run.read().policy_loss for run in runs]) < 0.1


@pytest.mark.parametrize("learner", ["linear-td", "linear-q"])
def test_it_starts_as_near_to_initial_utilities_as_it_can(learner):
    initial = np.array([[0.0, 0.9, 0.6, 1]])
    assert start(FOUR, learner, initial=initial).read().u[:3] == approx([0.2, 0.5, 0.8])
    exactly = start(FOUR, f"{learner}:features=cells", initial=initial)
    assert exactly.read().u == approx(initial[0])


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("base", [LinearTD, LinearQ])
def test_weights_that_diverge_are_reported(base):
    class TooLarge(base):
        def features(self, s, a=0):
            return {"x": 1000 * self.cell(s)[0], f"action {a}": 1}

    run = start("jumps", TooLarge)
    for _ in range(300):
        assert run.step().explain().updates[0].filled_in() and run.layer("moved").title
        assert run.read().rms_error > 0
    assert run.read().diverged and run.read().rms_error == np.inf


def test_it_has_diverged_long_before_its_numbers_overflow():
    reading = start("4x3-walk", "linear-q").advance(moves=200_000).read()
    assert np.isfinite(reading.u).all() and reading.diverged


@pytest.mark.parametrize(
    ("learner", "initial"),
    [("linear-td", None), ("td", 1e6), ("q-learning:explore=optimistic,r_plus=1e6", None)],
)
def test_rough_or_hopeful_estimates_have_not_diverged(learner, initial):
    assert not train("4x3-walk", learner, 2, initial=initial).diverged


def test_features_follow_an_exit_that_moves():
    learner = start(FOUR, "linear-td").advance(20).learner
    kept = dict(learner.read_weights())
    learner.setup = learner.setup._replace(world=world_of("S . +1 .", noise=0))
    assert learner.u[2] == 0 and learner.u[3] == approx(kept["1"] + kept["x"])
    assert learner.read_best_fit()[:3] == approx([0.92, 0.96, 1])


def test_the_example_says_what_x_and_y_cannot():
    run = start("4x3", str(ROOT / "examples" / "my_features.py")).advance(1000)
    assert weights(run)["pit"] < 0 and run.explain().updates[0].target == "w[1]"
    assert best_fit_error(run) < best_fit_error(start("4x3", "linear-td")) * 0.6


def test_a_students_features_may_be_shared_by_the_actions():
    class Eastward(LinearQ):
        alpha = 0.5

        def prepare(self):
            self.east = {1: 1, 3: -1}

        def features(self, s, a):
            return {"east": self.east.get(a, 0)}

    run = driven(Eastward, "right")
    assert weights(run) == approx({"east": -0.05})
    assert run.read().q[1] == approx([0, -0.05, 0, 0.05])
    assert run.copy().advance(3).read().u == approx(run.advance(3).read().u)


def test_a_students_own_rule_is_not_explained_as_the_books():
    class Forgetful(LinearTD):
        def learn(self, s, a, r, s2):
            self.w[0] += r

    (update,) = start(FOUR, Forgetful).step().explain().updates
    assert update.rule == "w[1] + r"  # the weight of the feature that is called 1


@pytest.mark.parametrize(
    ("base", "body", "message"),
    [
        ("LinearTD", "(self, s): return [1, 2]", "must return finite numbers by name"),
        ("LinearTD", "(self, s): return {'x': float('nan')}", "must return finite numbers"),
        ("LinearTD", "(self, s): return {}", "no feature at all"),
        ("LinearTD", "(self, s): return {'x': 1 / s}", "line 3, in features: ZeroDivision"),
        ("LinearQ", "(self, s): return {'1': 1}", r"line 3: it must be features\(self, s, a\)"),
    ],
)
def test_a_mistake_in_features_names_its_cause(base, body, message):
    Path("mine.py").write_text(f"from rl_core import *\nclass Mine({base}):\n def features{body}")
    with pytest.raises(InputError, match=message):
        start(LINE, "mine.py")
