"""A printed exercise, in the app and in `train`."""

import json
from pathlib import Path

import pytest
from pytest import approx

from tests.helpers import Session

EPISODE = "Episode 1\n(3,2), north, (3,3), 0\n(3,3), east, (4,3), 0\n(4,3), exit, x, +1\n"


@pytest.fixture
def episodes(tmp_path: Path) -> str:
    (tmp_path / "episodes.txt").write_text(EPISODE * 3)
    return str(tmp_path / "episodes.txt")


def test_the_app_goes_through_an_exercise_move_by_move(episodes):
    session = Session(
        "book", "--from", episodes, "--learner", "q-learning:alpha=0.5", "--view", "q"
    )
    assert "1. (3,2) ↑ (3,3) → (4,3)  +1" in session.screen
    assert "chose → in (3,3), went → to exit (4,3), reward 0 " in session.press("space " * 2).screen
    assert "Q 0.500" not in session.screen
    screen = session.press("space").screen
    assert "left by the exit (4,3), reward 1" in screen and "Q 0.500" in screen
    assert "Q 0.875" in session.press("t t").screen
    assert "Q 0.750" in session.press("backspace").screen


def test_trials_with_actions_open_with_q_learning(episodes):
    assert Session("book", "--from", episodes).lab.scenario.learner.name == "q-learning"


def test_any_arrow_drives_out_of_a_learned_exit():
    words = "book --deterministic --learner q-learning --driven uurrrl --trials 1"
    session = Session(*words.split())
    assert "left by the exit (4,3)" in session.screen and session.run.moves == 6


def test_train_prints_the_q_values(gridlab, episodes):
    command = f"train book --learner q-learning:alpha=0.5 --from {episodes}"
    rows = [line.split() for line in gridlab(command).splitlines()]
    assert ["Q", "↑", "→", "↓", "←", "exit"] in rows and ["(4,3)", "0.875000"] in rows
    assert ["(3,2)", "0.101250", "0.000000", "0.000000", "0.000000"] in rows
    q = json.loads(gridlab(f"{command} --json"))["q"]
    assert q[0][2] == approx({"up": 0, "right": 0.45, "down": 0, "left": 0})
    assert (q[0][3], q[1][1]) == ({"exit": 0.875}, None)
    assert json.loads(gridlab(f"{command} --exits known --json"))["q"][0][3] == {}


def test_a_planners_q_looks_ahead_and_td_has_none(gridlab):
    q = json.loads(gridlab("train book --learner value-iteration --trials 1 --json"))["q"]
    assert q[0][2] == approx({"up": 0.09, "right": 0.72, "down": 0.09, "left": 0})
    assert json.loads(gridlab("train book --learner td --trials 1 --json"))["q"] is None


def test_train_prints_the_weights(gridlab, tmp_path):
    (tmp_path / "move.txt").write_text("(1,1), north, (1,2), -0.04")
    command = f"train 4x3 --learner linear-td:alpha=0.5 --from {tmp_path / 'move.txt'}"
    weights = json.loads(gridlab(f"{command} --json"))["weights"]
    assert weights == approx({"1": -0.02, "x": 0.02, "y": 0.02})  # x and y are -1 in (1,1)
    assert ["x", "0.020000"] in [line.split() for line in gridlab(command).splitlines()]


def test_a_long_table_is_left_to_json(gridlab):
    text = gridlab("train open:15x15 --learner linear-q:features=cells --trials 0")
    assert "--json gives the Q values of all" in text and "--json gives all 900 weights" in text


def test_a_json_trace_holds_even_the_moves_with_no_update(gridlab, episodes):
    told = json.loads(gridlab(f"train book --learner sarsa --from {episodes} --trace --json"))
    assert len(told["trace_moves"]) == 9 and told["trace"][0]["move"] == 2
    first, _, last = told["trace_moves"][:3]
    assert first == {
        "trial": 1,
        "move": 1,
        "from": [3, 2],
        "action": "up",
        "to": [3, 3],
        "reward": 0,
    }
    assert last == {
        "trial": 1,
        "move": 3,
        "from": [4, 3],
        "action": "exit",
        "to": None,
        "reward": 1,
    }
