"""Regret, initial utilities, and experiments that vary a setting."""

import numpy as np
import pytest
from pytest import approx

from rl_core import InputError, compare, load_world, solve, start, train
from tests.helpers import world_of

SEVERAL_STARTS = world_of("S . . S +1", noise=0, step_reward=-0.1)


@pytest.mark.parametrize("runs", [3, 40], ids=["one by one", "batched"])
@pytest.mark.parametrize("world", [load_world("4x3"), load_world("river"), SEVERAL_STARTS])
def test_regret_is_the_optimum_minus_the_return_summed_over_every_trial(world, runs):
    comparison = compare(world, ["q-learning"], runs, 27)
    best = np.mean([solve(world).u[s] for s in world.model.starts])
    for seed in range(0, runs, 2):
        run, regret, by_trial = start(world, "q-learning", seed), 0.0, {}
        for trial in range(1, 28):
            regret += best - run.advance(1).last_return
            by_trial[trial] = regret
        expected = [by_trial[trial] for trial in comparison.trials]
        assert comparison["q-learning"].curves["regret"].values[seed] == approx(expected)


@pytest.mark.parametrize("world", [load_world("4x3"), load_world("book"), SEVERAL_STARTS])
def test_the_optimal_policy_expects_no_regret(world):
    regret = compare(world, ["optimal"], 2000, 20)["optimal"].curves["regret"]
    assert abs(regret.mean[-1]) < 2 * (regret.ci_high[-1] - regret.mean[-1]) < 0.2


def test_only_active_learners_that_move_have_regret():
    results = compare("4x3", ["td", "value-iteration", "sarsa"], 2, 3).results
    assert ["regret" in result.curves for result in results] == [False, False, True]


@pytest.mark.parametrize(
    "world",
    [world_of("S . +1", "max_moves = 20", step_reward=1), world_of("S # +1", "max_moves = 20")],
    ids=["+inf", "-inf"],
)
def test_there_is_no_regret_against_an_infinite_optimum(world):
    assert "regret" not in compare(world, ["q-learning"], 2, 3)["q-learning"].curves


@pytest.mark.parametrize("runs", [3, 40], ids=["one by one", "batched"])
@pytest.mark.parametrize("learner", ["td", "q-learning", "value-iteration"])
def test_every_run_starts_from_the_initial_number(learner, runs):
    errors = compare("4x3", [learner], runs, 5, initial=2)[learner].curves["rms_error"].values
    from_a_table = train("4x3", learner, 5, 2, np.full((3, 4), 2.0)).rms_error
    assert errors[2, -1] == from_a_table == train("4x3", learner, 5, 2, initial=2).rms_error
    assert from_a_table != train("4x3", learner, 5, 2).rms_error


@pytest.mark.parametrize(
    ("learner", "initial", "words"),
    [
        ("adp", 0, "adp takes no initial utilities"),
        ("lms", float("nan"), "not a finite number"),
        ("lms", np.zeros((2, 2)), "differ in size"),
    ],
)
def test_initial_utilities_that_cannot_be_used_are_refused(learner, initial, words):
    with pytest.raises(InputError, match=words):
        compare("4x3", ["td", learner], 2, 2, initial=initial)
