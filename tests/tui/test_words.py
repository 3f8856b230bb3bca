"""`--words sutton-barto` changes what people read, and nothing that they or programs wrote."""

import re
from pathlib import Path

import pytest

from tests.helpers import Session, some
from tui.flags.tour_file import load_tour
from tui.lab.tour import TOURS
from tui.render.words import in_words, said

BOOK = "--words sutton-barto"
OF_THE_OTHER_BOOK = re.compile(r"(?i:(?<!--)\btrial|\butilit)|\bLMS\b|\bU\b")
WITH_OWN_WORDS = """\
description = "A trial of U"
start = "trial"
[states.trial]
go = [{ to = "U", reward = 1 }]
[states.U]
"""


def session_in_the_book(*words, size=(80, 24)):
    session = Session(*words, size=size)
    session.lab.asked_words = "sutton-barto"
    return session


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("A trial ends. Trials' utilities", "An episode ends. Episodes' values"),
        ("U(1,1) ← U(1,1) + α [ r + γ U(s') - U* ]", "V(1,1) ← V(1,1) + α [ r + γ V(s') - V* ]"),
        ("LMS, each trial's G", "Monte Carlo, each episode's G"),
        ("--trials 3 trials.txt a/trial 'trial' after_trials Up", None),
    ],
)
def test_whole_words_change_but_not_flags_paths_or_quotations(ours, theirs):
    with in_words("sutton-barto"):
        assert said(ours) == (theirs or ours)
    assert said(ours) == ours


@pytest.mark.parametrize("size", [(80, 24), (160, 50)])
@pytest.mark.parametrize(
    "keys", ["", "2 t", "3 t space", "4 t right", "8 t !", "9 space", "3 c t", "3 s", "?", "J", "F"]
)
def test_no_screen_keeps_a_word_of_the_other_book(keys, size):
    screen = session_in_the_book("4x3", size=size).press(keys).screen
    assert not OF_THE_OTHER_BOOK.search(screen), screen


@pytest.mark.parametrize("name", TOURS)
def test_only_that_books_tour_is_in_its_words(name):
    session = Session("4x3")
    session.lab.tour = load_tour(name)
    assert ("episode 0" in session.screen) == (name == "sutton-barto")


def test_a_users_text_stays_as_it_is():
    Path("own.toml").write_text(WITH_OWN_WORDS)
    session = session_in_the_book("own.toml", "--learner", "q-learning").press("space")
    assert "Q(trial,go)" in session.screen
    assert "> my trial" in session_in_the_book("4x3").type("Lmy trial").screen


@pytest.mark.parametrize(
    ("keys", "sought", "found"),
    [("L", "monte", "lms"), (":", "episode", "Finish a trial"), (":", "gamma", "ettings")],
)
def test_a_list_is_searched_in_both_books_words(keys, sought, found):
    picker = Session("4x3").type(keys + sought).lab.layers[-1]
    assert any(found in choice.label for choice in picker.choices)


@pytest.mark.parametrize(
    "command",
    [
        "train 4x3 --learner lms --episodes 2 --trace",
        "compare 4x3 --learner lms --learner td --runs 2 --episodes 3",
        "compare 4x3 --learner lms --runs 2 --episodes 3 --vary gamma=0.5,0.9",
    ],
)
def test_reports_change_and_data_does_not(gridlab, command):
    assert "episodes" in (report := gridlab(f"{command} {BOOK}"))
    assert not OF_THE_OTHER_BOOK.search(report), report
    for data in some(["--json", *["--csv"] * command.startswith("compare")]):
        assert gridlab(f"{command} {data} {BOOK}") == gridlab(f"{command} {data}")


def test_sheets_and_figures_change_with_the_preference(gridlab):
    (preferences := Path("config/gridlab/config.toml")).parent.mkdir(parents=True)
    preferences.write_text('words = "sutton-barto"')
    gridlab("worksheet 4x3 --learner lms --moves 6 --out sheets")
    gridlab("train 4x3 --learner td --trials 2 --plot grid.tex")
    gridlab("compare 4x3 --learner lms --learner td --runs 2 --trials 3 --plot curves.svg")
    for name in ("sheets/sheet-0.md", "sheets/key-0.md", "grid.tex", "curves.svg"):
        text = Path(name).read_text("utf-8")
        assert "pisode" in text or "V(" in text
        assert not OF_THE_OTHER_BOOK.search(text), name


def test_a_title_stays_as_it_was_typed(gridlab):
    gridlab(f"solve 4x3 --plot grid.tex --title Trials {BOOK}")
    assert "Trials" in Path("grid.tex").read_text("utf-8")


def test_gamma_is_the_discount(gridlab):
    assert gridlab("solve 4x3 --gamma 0.5") == gridlab("solve 4x3 --discount 0.5")
    assert "discount 0.5" in gridlab("train 4x3 --learner td:gamma=0.5 --trials 1")
