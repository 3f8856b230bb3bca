"""Schedules for ε, softmax and bonuses, for every learner that explores."""

from math import exp

import numpy as np
import pytest
from pytest import approx

from rl_core import LEARNERS, InputError, QLearner, compare, start, train
from rl_core.learners.parts.exploration import EPSILON
from rl_core.runs.learner_spec import parse_learner
from tests.helpers import calculated, same, world_of
from tests.rl_core.test_learners import LINE, driven

EXPLORERS = [name for name, kind in LEARNERS.items() if EPSILON in kind.settings]
WAYS = ["explore=epsilon,epsilon=2/(1+n)", "explore=softmax", "explore=bonus"]


@pytest.mark.parametrize("learner", EXPLORERS)
def test_epsilon_follows_its_schedule_by_trial(learner):
    run = start(LINE, f"{learner}:explore=epsilon,epsilon=1/n")
    assert run.step().last_move().why == "Exploring (ε)" and run.learner.epsilon == 1
    assert [run.advance(1).learner.epsilon for _ in range(3)] == [1 / 2, 1 / 3, 1 / 4]
    assert "ε 1/n, now 0.25" in run.read().variant


def test_a_cut_off_counts_as_a_trial():
    world = world_of("S", "max_moves = 3")
    assert start(world, "sarsa:epsilon=1/n").advance(moves=7).learner.epsilon == 1 / 3


def test_a_student_reads_a_number_and_may_take_over():
    class Listener(QLearner):
        epsilon = "1/n"

        def prepare(self):
            self.heard = [self.epsilon + 0]

        def learn(self, s, a, r, s2):
            pass

        def end_trial(self, s):
            self.heard.append(self.epsilon)
            if len(self.heard) == 4:
                self.epsilon *= 0.3

    run = start(LINE, Listener).advance(5)
    assert run.learner.heard == approx([1, 1, 1 / 2, 1 / 3, 0.1, 0.1])
    assert run.read().variant == "ε 0.1"


def test_a_student_may_still_count_with_k():
    class Repeats(QLearner):
        k = 3

        def learn(self, s, a, r, s2):
            for _ in range(self.k):
                self.q[s][a] += r

    assert driven(Repeats, "right").read().q[0, 1] == approx(-0.3)


@pytest.mark.parametrize("way", [*WAYS, "explore=optimistic", "explore=random"])
def test_pi_is_how_often_it_takes_each_action(way):
    learner = start("4x3", f"expected-sarsa:{way}").advance(8).learner
    for s in (2, 7):
        coins = (np.arange(500) + 0.5) / 500
        taken = [learner.act(s, coin, die) for coin in coins for die in range(12)]
        assert np.bincount(taken, minlength=4) / len(taken) == approx(learner.pi(s), abs=0.003)


def test_softmax_on_numbers_worked_by_hand():
    run = driven("q-learning:explore=softmax,temperature=0.05,alpha=1", "left")
    left = exp(-2) / (3 + exp(-2))
    assert run.learner.pi(0) == approx([(1 - left) / 3] * 3 + [left])
    assert run.learner.read_reason(0, 3, 0.99) == "By chance (4%)"
    assert run.read().variant == "softmax: τ 0.05"


def test_a_bonus_sways_a_q_learners_choice_and_not_its_values():
    run = driven("q-learning:explore=bonus,k=2,alpha=1", "up down left left")
    assert run.learner.read_action_values(0) == approx([0.9, 2, 0.9, -0.1 + 2 / 3])
    assert run.read().q[0] == approx([-0.1, 0, -0.1, -0.1])
    assert run.step().last_move().why == "Best with bonus (2)"
    assert run.read().variant == "bonus: k 2"


def test_active_adp_plans_with_the_bonus_and_shows_it():
    run = driven("active-adp:explore=bonus,k=2", "right")
    assert run.learner.q[:, 0] == approx([2, -0.1 + 0.9 * 2 + 2 / 2, 2, 2])
    (update,) = run.explain().updates
    assert update.symbols == "R + γ [ M U+(2,1) ] + k / (N + 1)"
    assert calculated(update.filled_in()) == approx(update.value) == 2.7
    assert run.step().advance(1).read().u[2] == 1  # an exit has no bonus


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("learner", EXPLORERS)
def test_a_copy_has_the_same_future_watched_or_not(learner, way):
    run = start("book", f"{learner}:{way}", 2)
    for _ in range(40):
        assert run.step().last_move().why
    unwatched = start("book", f"{learner}:{way}", 2).advance(moves=240)
    assert same(run.copy().advance(moves=200).read().u, unwatched.read().u)


@pytest.mark.parametrize("way", WAYS)
@pytest.mark.parametrize("learner", ["q-learning", "expected-sarsa", "active-adp"])
def test_many_runs_are_bit_for_bit_the_single_runs(learner, way):
    spec = f"{learner}:{way},discount=0.5"
    assert parse_learner(spec).batches == (way == "explore=bonus")
    errors = compare(LINE, [spec], 40, 6).results[0].curves["rms_error"].values[:, -1]
    assert errors[::5].tolist() == [train(LINE, spec, 6, k).rms_error for k in range(0, 40, 5)]


@pytest.mark.parametrize("way", ["explore=epsilon,epsilon=10/(9+n)", *WAYS[1:]])
@pytest.mark.parametrize(("learner", "trials"), [("q-learning", 1000), ("active-adp", 100)])
def test_each_way_learns_4x3(learner, trials, way):
    losses = [train("4x3", f"{learner}:{way}", trials, seed).policy_loss for seed in range(5)]
    assert np.median(losses) < 0.1


@pytest.mark.parametrize(
    ("setting", "message"),
    [
        ("epsilon=2/n", "from 0 to 1: .*, not '2/n'"),
        ("epsilon=1.5", "from 0 to 1"),
        ("temperature=0", "from 0.001"),
        ("k=-1", "from 0"),
    ],
)
def test_a_bad_setting_is_refused(setting, message):
    with pytest.raises(InputError, match=message):
        parse_learner(f"q-learning:{setting}")


def test_an_arrow_key_keeps_a_constant_a_constant_and_a_schedule_a_schedule():
    assert (EPSILON.nudged("0.1", 1), EPSILON.nudged("1/n", 1)) == ("0.15", "10/(9+n)")
