"""The world of CS188's exercises, whose cells are named by letters."""

from pathlib import Path

import pytest

from rl_core import load_world, parse_trials, train
from tests.helpers import Session, some
from tests.tui.looking import text_of

LEGEND = "A=-10, D=+10, B=start, E=start, C=floor"


@pytest.fixture(autouse=True)
def lettered_world(own_folders):
    settings = f'legend = "{LEGEND}"\nstep_reward = -1\nexits = "learned"'
    Path("w.toml").write_text(f'map = """\n# A #\nB C D\n# E #\n"""\n{settings}')


@pytest.mark.parametrize("keys", ["", "8 c a a"])
def test_each_cell_shows_its_letter(keys):
    session = Session("w.toml").press(keys)
    for letter, cell in some(load_world("w.toml").cell_names.items()):
        assert letter in text_of(session, cell)


def test_equations_call_a_cell_by_its_letter():
    Path("t.txt").write_text("B, east, C, -1")
    for learner, entries in (("td", "U(B) U(C)"), ("q-learning", "Q(B,→) Q(C,·)")):
        screen = Session("w.toml", "--learner", learner, "--from", "t.txt").press("space").screen
        assert all(entry in screen for entry in entries.split())


def test_a_letter_under_cells_names_its_cell_if_it_stands_once(gridlab):
    assert "U(A) ←" in gridlab("train jumps --learner value-iteration --trials 1 --trace")
    assert load_world("jumps").model.letters == {1: "A", 3: "B"}
    assert not load_world("cliff").model.letters


def test_an_exit_keeps_its_letter_when_its_payoff_is_edited():
    world = Session("w.toml", "--cursor", "3,2").press("e +").lab.scenario.world
    assert world[world.cell_named("D")] == 1


@pytest.mark.parametrize("line", ["<B, east, C, -1>", "⟨B, east, C, -1⟩"])
def test_a_transition_may_stand_in_angle_brackets(line):
    reading = train("w.toml", "td:alpha=0.5", parse_trials(line))
    assert reading.utility((1, 2)) == -0.5
