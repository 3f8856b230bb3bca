"""Each claim in the tour's captions, on the stop's own screen and over many seeds."""

import re
from pathlib import Path

import numpy as np
import pytest
from pytest import approx

from rl_core import InputError, compare, load_world, solve, start
from tests.helpers import EXAMPLE, Session, arrows_of, some
from tests.tui.touring import curves_of, is_typical, readings, stop_of, words
from tui.flags.tour_file import load_tour

pytestmark = pytest.mark.usefixtures("experiments_at_hand")

WORLD = load_world("4x3")


def stop(number):
    return stop_of("lecture", number)


def test_every_stop_fits_at_80x24_and_the_lecturer_can_wander_off():
    session = Session()
    assert "guided tour" in session.screen
    for number, expected in some(enumerate(load_tour().stops, 1)):
        screen = session.press("pagedown" if number % 2 else ".").screen
        assert f"{number}/19" in screen and "…" not in screen and expected.to_try in screen
        assert expected.text in " ".join(screen.split())
        session.press("escape" * bool(expected.scenario.experiment) + " 5 t d")
    assert "last stop" in session.press(".").screen
    assert "18/19" in session.press("pageup").screen and "trial 100" in session.screen


def test_1_nothing_is_learned_until_the_exit():
    session = stop(1).press("up up right right")
    assert not session.reading.u.any()
    assert session.press("right").reading.utility((1, 1)) == approx(0.8)


def test_2_two_ways_tie():
    certain = stop(2).reading
    assert certain.policy[2][0] == ["up", "right"] and certain.utility((1, 1)) == approx(0.8)


def test_3_the_chances_are_on_the_screen():
    assert re.search(r"3,3 4,2 3,1 3,2 .* ↑ 80 10 · 10", words(stop(3)))


def test_4_slips_send_the_bottom_row_the_long_way():
    session = stop(4)
    assert arrows_of(session.reading).endswith("↑ ← ← ←") and session.lab.scenario.cursor == (3, 1)
    assert "Q ↑ 0.593" in words(session) and "Q ← 0.611" in words(session)
    assert "turned" in session.press("d escape").screen


def test_5_the_cost_of_a_step():
    _, hurried, idle = readings(stop(5))
    assert hurried.policy[2][2] == ["up"] and idle.policy[1][2] == ["left"]
    assert not stop(5).lab.scenario.cursor  # it would mark one of the two cells in every panel


def test_6_lists_the_four_trials():
    listed = re.findall(r"\d\. \(1,1\) → .*\)  ([+-]1)", stop(6).screen)
    assert listed == ["+1", "-1", "+1", "-1"]


def test_7_lms_averages_a_good_trial_and_a_bad_one():
    assert "U(3,2) ← U(3,2) + [ G - U(3,2) ] / N(3,2) 0.000 = 1 + [ -1 - 1 ] / 2" in words(stop(7))


def test_8_lms_ignores_the_neighbours():
    session = stop(8)
    assert "U(4,1) is -1.000" in session.screen and session.reading.visits[2][3] == 1
    assert "-0.750 = 0 + 0.5× -1 + 0.5× -0.5" in words(session)


def test_9_td_nudges():
    assert "-0.400 = -0.5 + 0.1 [ 0 + 0.5 - (-0.5) ]" in words(stop(9))


def test_10_adp_is_exact_once_it_has_met_both_exits():
    assert stop(10).reading.rms_error < 1e-9 and stop(10).press("u").reading.rms_error > 0.1


def test_11_the_pinned_estimates_are_near_the_truth():
    session = stop(11)
    states = [session.reading.model.state(pin) for pin in session.lab.scenario.pins]
    assert len(states) == 3 and abs(session.reading.errors[states]).max() < 0.1


def test_12_adp_is_exact_and_luck_decides_between_the_others():
    results = compare(load_world("4x3-walk"), ["lms", "td"], 300, 100).results
    lms, td = curves = [result.curves["rms_error"] for result in results]
    assert 0.2 < (lms.values[:, -1] < td.values[:, -1]).mean() < 0.5
    *shown, adp = (reading.rms_error for reading in readings(stop(12)))
    assert adp < 1e-9 and all(map(is_typical, shown, curves))


def test_13_td_beats_lms_narrowly_and_only_with_the_right_alpha():
    lms, td, slow = curves_of(stop(13), "rms_error")
    assert td.ci_high[-1] < lms.ci_low[-1] and td.mean[-1] > 0.8 * lms.mean[-1]
    assert lms.ci_high[-1] < slow.ci_low[-1]


def test_14_random_learns_but_earns_little_and_greedy_sticks():
    session = stop(14)
    greedy, wanderer = compare(WORLD, session.lab.scenario.learners, 300, 100).results
    assert wanderer.curves["policy_loss"].median[-1] == 0
    assert wanderer.curves["return"].mean[-1] < 0 < greedy.curves["return"].mean[-1]
    assert "greedy is ahead" in session.screen
    for _ in range(2):
        stuck, at_random = readings(session)
        assert arrows_of(at_random) == arrows_of(solve(WORLD))
        assert stuck.policy_loss > 0.2 and is_typical(
            stuck.policy_loss, greedy.curves["policy_loss"]
        )
        session.press("T")


def test_15_optimism_fades_first_where_the_agent_goes_most():
    assert "R+ 2, Ne 5" in stop(15).screen
    others = (start(WORLD, "active-adp", seed).advance(8).read() for seed in range(20))
    for reading in [stop(15).reading, *others]:
        floor, optimistic = ~WORLD.model.is_exit, reading.optimistic.any(axis=1)
        assert reading.n[floor & ~optimistic].mean() > reading.n[optimistic].mean()


def test_16_optimism_has_a_good_policy_by_trial_20_and_greed_never():
    session = stop(16)
    greedy, optimistic = curves_of(session, "policy_loss")
    at = session.lab.experiment.comparison.trials.index(20)
    assert optimistic.median[at:].max() < 0.05 and greedy.median[at:].min() > 0.2


def test_18_q_learning_makes_one_update_a_move_and_needs_more_trials():
    session = stop(18)
    adp, q = session.lab.experiment.comparison.results
    assert q.updates_a_move == 1 < adp.updates_a_move / 10
    assert "Active ADP is ahead" in session.screen


def test_19_knowing_the_answer_is_the_harder_rival():
    q, best = (
        np.mean([start(WORLD, name, seed).advance(10).total_return for seed in range(100)])
        for name in ("q-learning", "optimal")
    )
    assert best > q and "Q-learning alone" in stop(19).screen


def test_17_a_move_nudges_one_q_value():
    session = stop(17)
    after = session.reading.q
    assert "0.575 = 0.555" in words(session)
    assert np.count_nonzero(after != session.press("backspace").reading.q) == 1


@pytest.mark.parametrize("term", ["LMS", "TD", "ADP", "olicy loss", "RMS error"])
def test_a_term_is_defined_where_it_first_appears(term):
    first = next(stop for stop in load_tour().stops if term in stop.title + stop.text)
    assert re.search(rf"{term} (\(|is )", first.text)


def test_the_palette_lists_the_stops():
    assert "7/19" in stop(5).press(": down down enter").screen
    assert "12/19" in stop(5).press(":").type("three learners").press("enter").screen


def test_a_stop_may_have_only_words():
    Path("t.toml").write_text(
        '[[stop]]\ntitle = "Today"\ntext = """\n- a trial\n  - two"""\n'
        '[[stop]]\ntitle = "A grid"\nscreen = ""'
    )
    session = stop_of(Path("t.toml"), 1)
    session.lab.asked_words = "sutton-barto"
    assert words(session.press("space s x")) == "1/2 Today - a trial - two TOUR . next / hide"
    first, second = (row.index("-") for row in session.screen.split("\n") if "-" in row)
    assert second == first + 2 and "0.705" in session.press(".").screen


def add_stop(session, file, title="Mine", text=""):
    session.press(":").type("add this").press("enter")
    for answer in (title, text, file):
        session.type(answer).press("enter")
    return session


@pytest.mark.parametrize("end", ["\n", "\r\n"])
def test_adding_a_screen_keeps_the_rest_of_the_file(end):
    was = f'\ufeff# week 3{end}[[stop]]  # é{end}title = "One"{end}screen = "" # last'.encode()
    Path("t.toml").write_bytes(was)
    session = stop_of(Path("t.toml"), 1).press("3 T space v")
    add_stop(session, "", title='Say "γ"', text="a \\ b")
    assert "Added stop 2 to t.toml" in session.screen and "1/2" in session.screen
    now = Path("t.toml").read_bytes()
    assert now.startswith(was) and now.count(b"\n") == now.count(end.encode())
    again = stop_of(Path("t.toml"), 2)
    assert again.lab.tour.stop[:2] == ('Say "γ"', "a \\ b")
    assert again.screen == session.press(".").screen and "trial 100 move 1" in again.screen


def test_a_new_tour_keeps_the_screens_words():
    add_stop(stop_of("sutton-barto", 3), "t.toml")
    assert "V(" in stop_of(Path("t.toml"), 1).screen


def test_a_new_tour_in_another_folder_finds_the_screens_files(monkeypatch):
    Path("class").mkdir()
    Path("my world.txt").write_text("S . 1")
    add_stop(add_stop(Session("my world.txt"), "class/new"), "")
    monkeypatch.chdir("class")
    assert [each.scenario.world.width for each in load_tour(Path("new.toml")).stops] == [3, 3]


@pytest.mark.parametrize(
    ("learner", "text", "cause"),
    [
        ("td", 'map = "S 1"', "unknown key 'map'"),
        ("td", "[[stop]\n", "not valid TOML"),
        (EXAMPLE, "# empty", "only the command line may load"),
    ],
    ids=range(3),
)
def test_a_screen_that_cannot_be_added_loses_nothing(learner, text, cause):
    Path("t.toml").write_text(text)
    session = add_stop(Session("--learner", learner), "t.toml", title="Kept")
    assert cause in session.lab.notice and Path("t.toml").read_text() == text
    if learner == "td":
        session.press("ctrl+u").type("other").press("enter")
        assert load_tour(Path("other.toml")).stop.title == "Kept"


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
        ("screen = 4", "it needs screen"),
        ('text = "' + "line\\n" * 17 + '"', "17 rows of 72, and 16 fit"),
    ],
    ids=range(10),
)
def test_every_stop_is_checked_before_the_tour_starts(second, cause):
    Path("t.toml").write_text(
        f'[[stop]]\ntitle = "1"\nscreen = ""\n[[stop]]\ntitle = "2"\n{second}'
    )
    with pytest.raises(InputError, match=f"t.toml: stop 2: .*{cause}"):
        load_tour(Path("t.toml"))
