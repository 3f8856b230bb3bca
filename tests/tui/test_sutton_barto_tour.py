"""Each claim in the tour of Sutton & Barto. Figures with no working are the book's."""

import re

import numpy as np
import pytest
from pytest import approx

from rl_core import compare, start
from tests.tui.looking import text_of
from tests.tui.touring import curves_of, readings, stop_of, words

pytestmark = pytest.mark.usefixtures("experiments_at_hand")


def stop(number):
    """It has to fit, too."""
    session = stop_of("sutton-barto", number)
    assert session.lab.tour.stop.text in words(session) and "…" not in session.screen
    return session


def by_value(session, metric, curves):
    """A study's means over all its trials, as [curve, value along the axis]."""
    return np.reshape([curve.mean[-1] for curve in curves_of(session, metric)], (curves, -1))


def over_seeds(session, trials, metric, runs):
    scenario = session.lab.scenario
    results = compare(scenario.world, scenario.learners, runs, trials).results
    return [result.curves[metric] for result in results]


def test_1_and_2_the_value_of_a():
    assert "8.8" in text_of(stop(1), (2, 5)) and stop(1).reading.utility((2, 1)) < 0
    assert "24.4" in text_of(stop(2), (2, 5))
    assert stop(2).reading.utility((2, 5)) == approx(10 / (1 - 0.9**5))


def test_3_the_third_sweep_and_the_last():
    session = stop(3)
    assert session.reading.utilities[0][1:] == approx([-2.4375, -2.9375, -3])
    assert session.press("T T T T T").reading.utilities[0][1:] == approx([-14, -20, -22])


def test_4_one_improvement_is_enough():
    session = stop(4)
    assert session.reading.policy_loss == 0 and re.search(r"\(-3(\.0+)?\)", session.screen)


def test_5_monte_carlo_learns_at_the_end_of_a_trial():
    session = stop(5)
    before = session.reading.q
    assert "G" in session.screen and "waiting" in session.press("space").screen
    assert (session.reading.q == before).all() and (session.press("t").reading.q != before).any()


def test_6_td_is_nearer_from_early_on():
    td, monte_carlo = curves_of(stop(6), "rms_error")
    assert (td.mean < monte_carlo.mean)[10:].all()


def test_7_and_8_the_windy_routes():
    assert "route: 15 moves" in stop(7).screen
    calm, gusty = readings(session := stop(8))
    assert (calm.utility((1, 4)), gusty.utility((1, 4))) == approx((-7, -10.964609))
    assert "━" in text_of(session, (5, 1), panel=1) and "gusts true 8 moves" in words(session)


def test_9_the_cliff():
    session = stop(9)
    assert "0.5 13 moves SARSA alpha 0.5 17 moves" in words(session)
    assert "SARSA alpha 0.5 is ahead" in session.screen
    q_learning, sarsa = over_seeds(session, 500, "mean_return", 10)
    assert q_learning.ci_high[-1] < sarsa.ci_low[-1]


def test_10_expected_sarsa_wins_at_every_alpha():
    sarsa, expected = by_value(session := stop(10), "mean_return", 2)
    assert (expected > sarsa).all() and expected[-1] > expected.max() - 2
    rows = (" ".join(f"{mean:.1f}" for mean in means) for means in (sarsa, expected))
    assert "SARSA {} Expected SARSA {}".format(*rows) in words(session)


def test_11_a_maximum_is_too_high():
    session = stop(11)
    learners = session.lab.scenario.learners
    typical = [
        np.median(
            [
                start("noisy-grid", spec, seed).advance(10).read().utility((1, 1))
                for seed in range(31)
            ]
        )
        for spec in learners
    ]
    for single, double in (typical, [reading.utility((1, 1)) for reading in readings(session)]):
        assert double < -5 and single > 5


def test_12_a_few_steps_are_best():
    errors = by_value(stop(12), "rms_error", 3)
    assert np.unravel_index(errors.argmin(), errors.shape) == (1, 3)


def test_13_planning_makes_the_route_whole():
    alone, planning = readings(session := stop(13))
    assert np.count_nonzero(alone.u[~alone.model.is_exit]) == 3
    assert "planning 50 16 moves" in words(session) and planning.u[planning.model.starts] > 0


def test_14_a_bonus_gets_round_the_wall_sooner():
    session = stop(14)
    scenario = session.lab.scenario
    results = compare(scenario.world, scenario.learners, 15, 40).results
    plain, bonus = (np.median(r.smoothed["mean_moves"].values[:, 30:].sum(axis=1)) for r in results)
    assert bonus < 0.7 * plain and "Dyna-Q+ is ahead" in session.screen


def test_15_a_bonus_finds_the_shortcut():
    assert "Dyna-Q 16 moves Dyna-Q+ 10 moves" in words(stop(15))


@pytest.mark.parametrize("number", [13, 16])
def test_v_twice_shows_what_was_planned(number):
    assert stop(number).press("v v").lab.scenario.view == "planned"


def test_16_priority_has_a_route_sooner():
    session = stop(16)
    at_random, by_priority = over_seeds(session, 2, "policy_loss", 15)
    assert by_priority.median[-1] < 0.1 < at_random.median[-1]
    assert [reading.policy_loss < 0.1 for reading in readings(session)] == [False, True]


def test_17_the_trace_fades_and_shares_the_reward():
    session = stop(17)
    for cell, trace in (((5, 3), "1.000"), ((4, 3), "0.800"), ((4, 2), "0.640")):
        assert trace in text_of(session, cell)
    reading = session.press("space").reading
    assert [reading.utility(cell) for cell in [(6, 4), (6, 3), (5, 3)]] == approx([1, 0.8, 0.64])


def test_18_a_middling_lambda_is_best():
    none, some, high = by_value(stop(18), "rms_error", 3)
    assert some.min() < min(none.min(), high.min()) and high.argmin() < some.argmin()
