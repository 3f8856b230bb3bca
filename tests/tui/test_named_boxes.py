"""A world without a map on the screen, in reports, on sheets and in figures."""

import json
import re
from pathlib import Path

import pytest

from tests.helpers import ODD_NAMES, Session
from tests.tui.looking import colour_of, drawn, text_of
from tui.flags.screen_flags import parse_screen
from tui.flags.unused_flags import used_arguments

CAR = ("racing-car", "--discount", "0.9")


@pytest.fixture(autouse=True)
def odd_world(own_folders):
    Path("odd.toml").write_text(ODD_NAMES)


def test_each_box_has_its_name_its_utility_and_its_best_action():
    session = Session(*CAR)
    assert text_of(session, (1, 1)).split() == ["@", "cool", "S", "15.500", "fast"]
    assert text_of(session, (2, 1)).split() == ["warm", "14.500", "slow"]
    assert text_of(session, (3, 1)).split() == ["overheated", "exit"]
    assert colour_of(session, (3, 1)) != session.canvas().theme.goal.bg


def test_in_mid_sweep_a_box_has_the_action_that_its_update_chose():
    """From U = (2, 1), slow gives 1 + 0.9 * 2, and fast gives 2 + 0.9 * (2 + 1) / 2."""
    session = Session(*CAR, "--learner", "value-iteration", "--trials", "1", "--move", "1")
    assert {"3.350", "fast"} <= set(text_of(session, (1, 1)).split())


def test_a_planners_help_speaks_of_sweeps():
    screen = Session(*CAR, "--learner", "value-iteration").press("?").screen
    assert "Finish a sweep" in screen and "Drive" not in screen and "trial" not in screen


def test_the_chart_says_why_there_is_no_error():
    screen = Session("racing-car", "--learner", "value-iteration").press("G").screen
    assert "the true utilities are infinite" in screen


def test_a_race_keeps_its_score_and_its_keys_beside_the_inspector():
    screen = Session(*CAR, "--learner", "q-learning", "--race").press("right 1").screen
    for words in ("chose slow in cool", "Q-learning alone", "1 slow"):
        assert words in screen


def test_the_q_view_and_the_inspector_name_each_action():
    session = Session(*CAR, "--view", "q", "--cursor", "warm")
    assert re.search(r"•slow +14.50? +fast +-10", text_of(session, (2, 1)))
    for row in ("slow cool +50% +\\+1", " warm +50% +\\+1", "fast over\\S+ +100% -10"):
        assert re.search(row, session.screen)


def test_digits_drive_and_the_command_repeats_the_moves():
    session = Session("odd.toml", "--learner", "q-learning:alpha=0.5").press("m")
    assert "In run:  1 go_{0}  2 -1" in session.screen
    assert "Q(run,go_{0})" in session.press("1").screen
    assert "In too hot:  1 stay  2 run" in session.screen
    assert "no action 3" in session.press("3").screen
    session.press("2")
    assert session.reading.q[:2].tolist() == [[0.5, 0], [0, 0.5 * 0.9 * 0.5]]
    words = [word for group in used_arguments(session.lab.scenario) for word in group]
    assert "12" in words and parse_screen(words[1:]).driven == session.lab.scenario.driven


@pytest.mark.parametrize("keys", ["e", "d"])
def test_keys_that_need_a_map_say_so(keys):
    assert "needs a map, and racing-car has states" in Session(*CAR).press(keys).screen


@pytest.mark.parametrize("size", [(60, 18), (200, 60)])
def test_every_view_can_be_drawn_alone_and_side_by_side(size):
    session = Session("odd.toml", "--learner", "q-learning", "--trials", "3", size=size)
    for key in ["space", *"vvvvvvcvvvvvv1cc"]:
        assert "run" in session.press(key).screen and not session.lab.snapshot.error


def test_taxi_wraps_and_scrolls_with_the_cursor():
    session = Session("gym:Taxi-v4", "--cursor", "328")
    columns = drawn(session)[1][0].columns
    assert columns > 3 and re.search(r"north +228 +100%", session.screen)
    cell = session.press("down").lab.scenario.cursor
    assert text_of(session, cell).split()[0] == str(328 + columns)


def test_json_has_one_row_in_the_order_written(gridlab):
    Path("t.txt").write_text("cool, fast, warm, 2")
    report = json.loads(gridlab("train racing-car --learner sarsa:alpha=1 --from t.txt --json"))
    assert report["states"] == [["cool", "warm", "overheated"]]
    assert report["q"] == [[{"slow": 0, "fast": 2}, {"slow": 0, "fast": 0}, {}]]


@pytest.mark.parametrize("suffix", ["md", "tex"])
def test_names_stay_text_on_a_sheet(gridlab, suffix):
    gridlab(f"worksheet odd.toml --learner q-learning --moves 6 --format {suffix} --out .")
    key = Path(f"key-0.{suffix}").read_text()
    assert r"Q(run,go\_\{0\})" in key and "$x_1" not in key and "\0" not in key


def test_a_figure_has_the_named_boxes(gridlab):
    gridlab("solve racing-car --discount 0.9 --plot car.tex")
    figure = Path("car.tex").read_text()
    assert all(word in figure for word in ("cool", "15.500", "fast", "overheated"))
