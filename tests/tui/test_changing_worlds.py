import shlex
from pathlib import Path

from rl_core import load_world, train
from tests.helpers import Session, same
from tests.tui.looking import text_of
from tui.keys.map_editor import offer_drafts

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
    session = Session("--learner", "td", "--trials", "9").press("s up up up right").press("d")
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
    session.press("ctrl+s enter y")
    assert change in Path("w.toml").read_text() and load_world("w.toml") == world
    assert [change.after_trials for change in world.changes] == [2, 5]


def test_a_planner_goes_on_to_the_change_and_converges_again():
    session = Session("shortcut-maze", "--learner", "value-iteration").press("T T")
    assert session.lab.shown.position[0] > 100 and session.reading.rms_error < 1e-9


def at_20(*flags):
    return from_now_on(Session(*flags, "--learner", "q-learning", "--trials", "20"))


def reopened(session):
    return Session(*shlex.split(session.press("y").lab.parting_words)[1:])


def test_undo_takes_back_the_map_and_keeps_a_later_setting():
    session = at_20().press("e right # escape escape d e u")
    (change,) = session.lab.scenario.world.changes
    assert change.parts == {"noise": 0}


def test_an_edit_that_is_reversed_leaves_no_change():
    assert not at_20().press("e right # #").lab.scenario.world.changes


def test_an_edit_lasts_through_a_later_map():
    world = Session("blocking-maze", "--trials", "5").press("e up #").lab.scenario.world
    assert [world.after(n)[4, 2] for n in (0, 30)] == ["#", "#"] and world.after(30)[9, 3] == "#"
    assert (
        Session("blocking-maze", "--change", "9:4,2=wall").lab.scenario.world.after(30)[4, 2] == "#"
    )


def test_every_map_is_resized():
    world = Session("blocking-maze").press("e z").type("10x7").press("enter").lab.scenario.world
    assert (world.after(30).width, world.after(30)[1, 3], world[1, 3]) == (10, ".", "#")


def test_the_command_opens_the_same_run_or_is_refused():
    session = at_20().press("e right # ctrl+s").type("saved").press("enter u escape escape t")
    assert "unsaved edits" in session.press("y").screen
    session = Session("blocking-maze", "--learner", "td", "--trials", "31").press(
        "e up up # escape"
    )
    assert same(reopened(session).reading.u, session.reading.u)
    Session().press("e right #").lab.drafts._held[1].release()
    session = Session()
    offer_drafts(session.lab)
    assert (
        "unsaved edits" in from_now_on(session.press("y escape t")).press("e up # escape y").screen
    )


def test_a_pin_on_a_cell_that_opens_later_survives_rewinding():
    session = Session("blocking-maze", "--learner", "td", "--trials", "31", "--cursor", "1,3")
    assert reopened(session.press("i u u u")).lab.scenario.pins == ((1, 3),)


def test_a_panels_own_setting_is_not_changed_behind_its_back():
    session = at_20("--learner", "q-learning:noise=0")
    assert "own noise" in session.press("d").screen and session.lab.snapshot.world.noise == 0


def test_the_settings_show_the_defaults_that_the_learner_began_with():
    assert "10/(9+n)" in at_20("--change", "10:noise=0.7").press("s").screen


def test_a_change_is_marked_on_the_chart():
    assert (
        "┊change" in Session("--learner", "td", "--trials", "40", "--change", "20:noise=0").screen
    )
