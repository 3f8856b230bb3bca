"""Each claim in the tour's captions, on the stop's own screen and over many seeds."""

from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from rl_core import InputError, compare, load_world, start
from tests.helpers import EXAMPLE, Session, arrows_of
from tui.flags.tour_file import load_tour

WORLD = load_world("4x3")


def stop(number):
    session = Session()
    session.lab.tour = load_tour()
    session.lab.tour.at = number - 1
    return session.press("pagedown")


def readings(session):
    return [line.run.read() for line in session.lab.player.timelines]


def test_every_stop_fits_at_80x24_and_the_lecturer_can_wander_off():
    session = Session()
    assert "guided tour" in session.screen
    for number, expected in enumerate(load_tour().stops, 1):
        screen = session.press("pagedown" if number % 2 else ".").screen
        assert f"{number}/12" in screen and "…" not in screen and expected.to_try in screen
        assert expected.text in " ".join(screen.split())
        session.press("5 t d")
    assert "last stop" in session.press(".").screen
    assert "11/12" in session.press("pageup").screen and "trial 5" in session.screen


def test_1_nothing_is_learned_until_the_exit():
    session = stop(1).press("up up right right")
    assert not session.reading.u.any()
    assert session.press("right").reading.utility((1, 1)) == approx(0.8)


def test_2_and_3_slips_send_the_bottom_row_the_long_way():
    certain, slippery = stop(2).reading, stop(3).reading
    assert certain.policy[2][0] == ["up", "right"] and certain.utility((1, 1)) == approx(0.8)
    assert arrows_of(slippery).endswith("↑ ← ← ←") and slippery.utility((1, 1)) == approx(
        0.705, abs=5e-4
    )
    assert "turned" in stop(3).press("d").screen


def test_4_the_cost_of_a_step():
    _, hurried, idle = readings(stop(4))
    assert hurried.policy[2][2] == ["up"]
    assert (idle.policy[1][2], idle.policy[2][3]) == (["left"], ["down"])


def test_5_and_6_lms_ignores_the_constraint():
    assert sorted(trial.payoff for trial in stop(5).lab.scenario.given.trials) == [-1, -1, 1, 1]
    lms = stop(6).reading
    assert (lms.utility((3, 1)), lms.utility((4, 1)), lms.visits[2][3]) == (-0.5, -1, 1)


def test_7_td_moves_one_cell_in_the_first_trial():
    td = stop(7).press("space").reading
    assert [td.model.cell(s) for s in np.flatnonzero(td.u)] == [(3, 3), (4, 3)]


def test_8_adp_is_exact_once_it_has_met_both_exits():
    assert stop(8).reading.rms_error > 0.1 and stop(8).press("t").reading.rms_error < 1e-9


def test_9_the_ranking_holds_for_the_means_and_not_for_every_seed():
    results = compare(load_world("4x3-walk"), ["lms", "td", "adp"], 1000, 100).results
    lms, td, adp = curves = [result.curves["rms_error"] for result in results]
    assert adp.ci_high[-1] < td.ci_low[-1] and td.ci_high[-1] < lms.ci_low[-1]
    assert 0.2 < (lms.values[:, -1] < td.values[:, -1]).mean() < 0.5
    shown = [reading.rms_error for reading in readings(stop(9))]
    assert shown == sorted(shown, reverse=True)
    for error, curve in zip(shown[:2], curves, strict=False):
        assert curve.quartiles[0, -1] <= error <= curve.quartiles[1, -1]


def test_10_random_learns_but_earns_little_and_greedy_sticks():
    session = stop(10)
    wanderer, greedy = compare(WORLD, session.lab.scenario.learners, 300, 100).results
    assert (
        wanderer.curves["policy_loss"].median[-1] < 0.05 < greedy.curves["policy_loss"].median[-1]
    )
    assert wanderer.curves["return"].mean[-1] < 0 < greedy.curves["return"].mean[-1]
    for _ in range(2):
        assert readings(session)[0].policy_loss < 0.05 < readings(session)[1].policy_loss
        session.press("T")


def test_11_optimism_fades_first_where_the_agent_goes_most():
    assert "R+ 2, Ne 5" in stop(11).screen
    for reading in [
        stop(11).reading,
        *(start(WORLD, "active-adp", s).advance(8).read() for s in range(20)),
    ]:
        floor, optimistic = ~WORLD.model.is_exit, reading.optimistic.any(axis=1)
        assert reading.n[floor & ~optimistic].mean() > reading.n[optimistic].mean()
    assert (
        compare(WORLD, ["active-adp"], 200, 20).results[0].curves["policy_loss"].median[-1] < 0.05
    )


def test_12_q_learning_needs_more_trials_and_no_model():
    q, adp = (
        r.curves["policy_loss"]
        for r in compare(WORLD, ["q-learning", "active-adp"], 300, 100).results
    )
    assert (q.values[:, -1] < 0.05).mean() < (adp.values[:, -1] < 0.05).mean() - 0.2
    session = stop(12)
    assert session.lab.timeline.run.learner.read_cell(0).chances is None
    assert q.quartiles[0, -1] <= session.reading.policy_loss <= q.quartiles[1, -1]


def test_a_tours_files_are_found_beside_it():
    Path("class").mkdir()
    Path("class/w.txt").write_text("S . 1")
    Path("class/tour.toml").write_text(
        '[[stop]]\ntitle = "Mine"\nscreen = "gridlab w.txt --learner td"'
    )
    assert load_tour(Path("class/tour.toml")).stop.scenario.world.width == 3


@pytest.mark.parametrize(
    ("second", "cause"),
    [
        ('screen = "4x3 --learner tdd"', "did you mean 'td'"),
        (f'screen = "4x3 --learner {EXAMPLE}"', "only the command line may load"),
        ('screen = "4x3 --plot out.png"', "No such option"),
        ('screen = "4x3 --help"', "No such option"),
        ('screen = "cliff --from lecture"', "lecture: line 2"),
        ('screen = "4x3 \'"', "No closing quotation"),
        ('screen = ""\ntxet = "x"', "did you mean 'text'"),
        (f'screen = ""\ntext = "{"word " * 60}"', "and 220 fit"),
        ("", "it needs screen"),
    ],
    ids=range(9),
)
def test_every_stop_is_checked_before_the_tour_starts(second, cause):
    Path("t.toml").write_text(
        f'[[stop]]\ntitle = "1"\nscreen = ""\n[[stop]]\ntitle = "2"\n{second}'
    )
    with pytest.raises(InputError, match=f"t.toml: stop 2: .*{cause}"):
        load_tour(Path("t.toml"))
