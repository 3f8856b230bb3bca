"""REINFORCE and actor-critic, and the softmax that they share."""

from math import exp, inf, log, nan

import numpy as np
import pytest
from pytest import approx

from rl_core import InputError, start, train
from rl_core.learners.parts.exploration import drawn, softmax, softmax_of_rows
from tests.helpers import same, some, world_of
from tests.rl_core.test_learners import LINE, driven

RIGHT = np.array([-0.25, 0.75, -0.25, -0.25])
"""∇ ln π(→|s), while all four actions are equally likely."""


def test_softmax_on_numbers_worked_by_hand():
    assert softmax([0, log(3)]) == approx([0.25, 0.75])
    assert softmax([0, log(3)], temperature=0.5) == approx([0.1, 0.9])
    assert softmax_of_rows(np.array([[0, log(3)]]))[0] == approx([0.25, 0.75])
    assert [drawn([0.25, 0, 0.75], coin) for coin in (0, 0.24, 0.25, 1)] == [0, 0, 2, 2]


def test_softmax_never_overflows():
    assert softmax([1e300, -1e300]) == softmax([inf, 0]) == [1, 0]
    assert softmax([nan, nan]) == softmax([-inf, -inf]) == [0.5, 0.5]


def test_the_gradient_is_the_slope_of_ln_pi():
    learner = start("4x3", "actor-critic").advance(50).learner
    for b, slope in some(learner.gradient_of_ln_pi(0, 2)):
        before = log(learner.chances(0)[2])
        learner.theta[0][b] += 1e-7
        assert (log(learner.chances(0)[2]) - before) / 1e-7 == approx(slope, abs=1e-5)


def test_reinforce_on_numbers_worked_by_hand():
    waiting = driven("reinforce:alpha=0.5", "right")
    assert not np.any(waiting.learner.theta) and "1 move waiting" in waiting.explain().note
    run = driven("reinforce:alpha=0.5", "right right")  # G is 0.62, and then 0.8
    assert run.learner.theta[0] == approx(0.5 * 0.62 * RIGHT)
    assert run.learner.theta[1] == approx(0.5 * 0.9 * 0.8 * RIGHT)
    assert run.read().chances[0, 1] == approx(exp(0.31) / (exp(0.31) + 3))
    assert not run.read().has_utilities and run.read().rms_error is None


def test_reinforce_takes_a_trials_moves_in_order_and_subtracts_its_baseline():
    run = driven("reinforce:alpha=0.5,beta=0.5,baseline=true", "left right right")
    # G is 0.458, 0.62 and 0.8. The first move takes U(1,1) to 0.229, and π(←) to 0.295.
    pi = np.array([1, 1, 1, exp(0.229)]) / (3 + exp(0.229))
    second = 0.5 * 0.9 * (0.62 - 0.229) * ([0, 1, 0, 0] - pi)
    assert run.learner.theta[0] == approx(0.229 * np.roll(RIGHT, 2) + second)
    assert run.read().u == approx([0.229 + 0.5 * (0.62 - 0.229), 0.4, 1])


def test_actor_critic_on_numbers_worked_by_hand():
    run = driven("actor-critic:alpha=0.5,beta=0.25", "right right")  # δ is -0.1, and then 0.8
    assert run.learner.theta[0] == approx(0.5 * -0.1 * RIGHT)
    assert run.learner.theta[1] == approx(0.5 * 0.9 * 0.8 * RIGHT)
    assert run.read().u == approx([-0.025, 0.2, 1])
    assert "α γ^0" in run.step().explain().updates[0].rule  # a new trial


@pytest.mark.parametrize(
    ("learner", "error"),
    [
        ("reinforce", "G"),
        ("reinforce:baseline=true", "[ G - U(1,1) ]"),
        ("actor-critic", "[ r + γ U(2,1) - U(1,1) ]"),
    ],
)
def test_the_equation_is_the_books_and_starts_with_the_action_taken(learner, error):
    moves = "right" if learner == "actor-critic" else "right right"
    update = driven(learner, moves).explain().updates[0]
    assert update.rule == f"θ((1,1),→) + α γ^0 {error} [ 1 - π((1,1),→) ]"


@pytest.mark.parametrize("learner", ["reinforce:baseline=true", "actor-critic"])
def test_a_cut_off_is_not_an_exit(learner):
    world = world_of("S", "max_moves = 2", step_reward=-1, discount=0.9)
    assert train(world, learner, 1000).u == approx([-10], abs=1e-3)


def test_a_trial_too_long_to_record_is_not_said_to_be_waiting():
    run = start(world_of("S", "max_moves = 100"), "reinforce")
    run.explaining = 50
    assert "waiting" not in run.advance(1).explain().note


def test_only_a_critic_that_is_always_there_takes_initial_utilities():
    initial = np.array([[0.2, 0.6, 1]])
    assert start(LINE, "actor-critic", initial=initial).read().u == approx(initial[0])
    with pytest.raises(InputError, match="takes no initial"):
        start(LINE, "reinforce", initial=initial)


def test_the_layer_has_the_chance_of_the_likeliest_action():
    assert same(start(LINE, "reinforce").layer("chances").values, [0.25, 0.25, nan])
    run = driven("reinforce:alpha=0.5", "right right")
    assert run.layer("chances").values[0] == approx(exp(0.31) / (exp(0.31) + 3))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("learner", ["reinforce", "actor-critic"])
def test_huge_rewards_leave_chances_that_add_up(learner):
    run = start(world_of("S . +1", "max_moves = 50", step_reward=-1e9), f"{learner}:alpha=1")
    assert run.advance(20).read().chances.sum(axis=1) == approx([1, 1, 1])


@pytest.mark.parametrize("learner", ["reinforce", "reinforce:baseline=true", "actor-critic"])
def test_it_learns_4x3(learner):
    assert np.median([train("4x3", learner, 2000, seed).policy_loss for seed in range(5)]) < 0.1
