"""Each claim in the captions of the tour of Q-learning."""

import numpy as np
import pytest
from pytest import approx

from rl_core import compare, solve
from tests.helpers import Session
from tests.tui.looking import text_of
from tests.tui.touring import curves_of, is_typical, readings, stop_of, words
from tui.flags.tour_file import load_tour

pytestmark = pytest.mark.usefixtures("experiments_at_hand")


def stop(number):
    """It has to fit, too."""
    session = stop_of("q-learning", number)
    assert session.lab.tour.stop.text in words(session) and "…" not in session.screen
    return session


def test_the_palette_starts_it():
    session = Session().press(":").type("another tour").press("enter down enter")
    assert f"1/{len(load_tour('q-learning').stops)}  A value for each action" in session.screen


def test_1_the_largest_q_is_the_utility():
    session = stop(1)
    assert "Q ↑ 0.705" in words(session) and session.reading.utility((1, 1)) == approx(0.705308)


def test_2_and_3_two_updates_by_hand():
    assert "0.450 = 0 + 0.5 [ 0 + 0.9× 1 - 0 ]" in words(stop(2))
    q = stop(3).reading.q[:, 1]
    assert sorted(q[(q != 0) & (q != 1)]) == approx([0.5 * 0.9 * 0.45, 0.45])


def test_4_random_moves_teach_the_best_arrows():
    session = stop(4)
    curve = compare("4x3", session.lab.scenario.learners, 9, 5000).results[0].curves["policy_loss"]
    assert curve.median[-1] == 0 and session.reading.policy == solve("4x3").policy


def test_5_greed_stays_stuck():
    greedy, epsilon = curves_of(stop(5), "policy_loss")
    assert greedy.median[-5:].min() > 0.2 and epsilon.median[-1] < 0.03


def test_6_much_exploring_has_ever_more_regret():
    session = stop(6)
    much, little = curves_of(session, "regret")
    assert much.mean[-1] - much.mean[-2] > 2 * (little.mean[-1] - little.mean[-2]) > 0


def test_7_a_little_exploring_is_best():
    none, little, *more = (curve.mean[-1] for curve in curves_of(stop(7), "regret"))
    assert little < none and [little, *more] == sorted([little, *more])


def test_8_sarsa_reads_a_random_action_that_is_not_the_best():
    session = stop(8)
    assert "Exploring (ε): chose ↑ in (2,3)" in session.screen and "Q((2,3),↑)" in session.screen
    assert session.reading.policy[0][1] == ["right"]


def test_9_sarsa_keeps_away_and_earns_more():
    assert "Q-learning 13 moves SARSA 17 moves" in words(session := stop(9))
    assert "SARSA is ahead" in session.screen


def test_10_one_update_moves_every_cell():
    reading = stop(10).reading
    assert reading.n.sum() == 1 and reading.u[~reading.model.is_exit].all()


def test_11_features_learn_sooner():
    session = stop(11)
    results = compare(session.lab.scenario.world, session.lab.scenario.learners, 30, 10).results
    table, linear = (result.curves["rms_error"].median[-1] for result in results)
    shown = [reading.rms_error for reading in readings(session)]
    assert linear < table / 2 and shown == approx([table, linear], rel=0.25)


def test_12_the_best_plane_misses_the_risk():
    truth = solve("4x3")
    judged = truth.visited & ~truth.model.is_exit
    plane = np.column_stack([np.ones(11), *truth.model.xy])
    weights = np.linalg.lstsq(plane[judged], truth.u[judged], rcond=None)[0]
    assert weights @ [1, 3, 2] == approx(0.744, abs=5e-4)
    assert all(number in text_of(stop(12), (3, 2)) for number in ("0.744", "0.660"))


def test_13_twelve_weights_give_the_best_arrows_but_one():
    session = stop(13)
    assert len(session.run.learner.read_weights()) == 12
    wrong = (session.reading.best != solve("4x3").best).any(axis=1)
    assert wrong[~session.reading.model.is_exit].sum() == 1


def test_14_reinforce_keeps_only_chances_and_they_sharpen():
    session = stop(14)
    before = session.reading.chances.max(axis=1).mean()
    assert not session.reading.has_utilities and "%" in text_of(session, (1, 1))
    assert session.press("T").reading.chances.max(axis=1).mean() > before


def test_15_a_critic_helps():
    session = stop(15)
    results = compare("4x3", session.lab.scenario.learners, 11, 400).results
    plain, critic = curves = [result.curves["policy_loss"] for result in results]
    assert critic.median[-1] < plain.median[-1] / 2
    assert all(map(is_typical, (reading.policy_loss for reading in readings(session)), curves))
