"""The line editor, in prompts, lists and settings."""

from pathlib import Path

import pytest

from tests.helpers import Session
from tui.keys.bindings import ACTIONS
from tui.lab.key_lookup import Keymap


@pytest.mark.parametrize("opening", ["I", "w", "s"])
@pytest.mark.parametrize(
    ("keys", "text"),
    [
        ("left left 9", "12934"),
        ("home delete end backspace", "23"),
        ("home left right 0 end right 5", "102345"),
        ("left ctrl+w", "4"),
    ],
)
def test_the_same_keys_edit_everywhere(opening, keys, text):
    session = Session().press(f"{opening} 1 2 3 4 {keys}")
    assert session.lab.layers[-1].text == text and text in session.screen


def test_a_suggestion_is_replaced_by_typing_and_kept_by_editing():
    assert Session().press("F x").lab.layers[-1].text == "x"
    session = Session().press("F home")
    session.lab.paste("my-\n")
    assert session.lab.layers[-1].text == "my-lecture"


def test_a_long_line_keeps_its_caret_in_sight():
    session = Session().press("I")
    session.lab.paste("a" + "-" * 200 + "z")
    assert "-z_" in session.screen and "> a-" in session.press("home").screen


def test_tab_completes_a_path_as_far_as_it_is_sure():
    Path("week 3").mkdir()
    for name in ("maze-a.txt", "maze-b.txt"):
        Path("week 3", name).write_text("S . 1")
    session = Session().press("w w e tab tab")
    assert session.lab.layers[-1].text == "week 3/maze-"
    assert session.press("ctrl+w").lab.layers[-1].text == "week 3/"
    assert session.press("tab b tab enter").lab.scenario.source == "week 3/maze-b.txt"


def test_lists_match_loosely_but_a_size_is_taken_as_typed():
    assert Session().press("w f l 8 enter").lab.scenario.source == "frozen-lake-8x8"
    assert Session().press("w").type("open:5x9").press("enter").lab.scenario.world.width == 5


def test_a_key_that_preferences_gave_to_a_list_stays_its_own():
    keys = Keymap(ACTIONS, {"accept": ["right"]})
    assert keys.find("right", ["typing", "popup"]).id == "accept"
