import shlex
from pathlib import Path

from rl_core import load_world, train
from tests.helpers import Session, same
from tests.tui.looking import text_of

MOVE_THE_EXIT = "e right right right up up . left left left + escape"


def from_now_on(session):
    return session.press(":").type("this trial on").press("enter")


def test_an_edit_from_this_trial_on_keeps_the_past_rewinds_and_has_a_flag():
    session = from_now_on(Session("--learner", "q-learning", "--trials", "200"))
    before = session.reading.utility((3, 3))
    assert "The world has changed, after 200 trials" in session.press(MOVE_THE_EXIT).screen
    assert session.reading.utility((3, 3)) == before and "+1" in text_of(session, (1, 3))
    assert "+1" in text_of(session.press("u"), (4, 3))
    assert same(session.reading.u, train("4x3", "q-learning", 199).u)
    command = session.press("t T y").lab.parting_words
    assert "--change 200:1,3=+1 --change 200:4,3=floor" in command
    assert same(Session(*shlex.split(command)[1:]).reading.q, session.reading.q)


def test_a_setting_from_this_trial_on():
    session = Session("--learner", "td", "--trials", "9").press("s up up right").press("d")
    assert [session.lab.scenario.world.after(n).noise for n in (8, 9)] == [0.2, 0]
    assert "deterministic*" in session.screen and "stochastic" in session.press("u").screen


def test_without_that_an_edit_changes_the_map_that_is_on_show():
    session = Session("blocking-maze", "--trials", "40", "--cursor", "5,3").press("e #")
    assert [session.lab.scenario.world.after(n)[5, 3] for n in (0, 30)] == ["#", "."]
    assert session.press("u").lab.scenario.world == load_world("blocking-maze")


def test_changes_are_saved_with_their_comments():
    change = "[[change]]\n# Calm at last.\nafter_trials = 2\nnoise = 0\n"
    Path("w.toml").write_text(f'map = "S . . 1"\n{change}')
    session = from_now_on(Session("w.toml", "--learner", "td", "--trials", "5"))
    world = session.press("e right right +").lab.scenario.world
    session.press("w enter y")
    assert change in Path("w.toml").read_text() and load_world("w.toml") == world
    assert [change.after_trials for change in world.changes] == [2, 5]


def test_a_planner_goes_on_to_the_change_and_converges_again():
    session = Session("shortcut-maze", "--learner", "value-iteration").press("T T")
    assert session.lab.player.position[0] > 100 and session.reading.rms_error < 1e-9
