"""Saving a figure from the app."""

from pathlib import Path

import pytest

from tests.helpers import Session
from tui.figures.figure_contents import of_screen
from tui.figures.screenshot import to_svg
from tui.figures.shapes import Polygon, Text
from tui.lab.prompts import Prompt
from tui.render.theme import paper_theme

pytestmark = pytest.mark.usefixtures("experiments_at_hand")


def ask(session):
    return session.press(":").type("save a figure").press("enter")


def save(session, name):
    return ask(session).press("ctrl+u").type(name).press("enter")


def texts(session):
    return [shape.text for shape in of_screen(session.lab).shapes if isinstance(shape, Text)]


def test_the_figure_has_what_the_screen_has():
    session = Session("--learner", "td", "--trials", "30", "--move", "3")
    for text in ("0.801", "(0.812)", "0.835", "@", "updated", "read"):
        assert text in session.screen and text in texts(session)
    drawing, theme = of_screen(session.lab), paper_theme(light=True)
    fills = {shape.fill for shape in drawing.shapes if isinstance(shape, Polygon)}
    assert {theme.written.bg, theme.read.bg} <= fills and drawing.paper == theme.text.bg
    assert "(0.812)" not in texts(session.press("o"))


def test_in_a_screenshot_a_large_worlds_cells_are_rectangles_with_no_seams():
    canvas = Session("open:40x40").canvas()
    halves, svg = canvas.text().count("▀"), to_svg(canvas)
    assert "▀" not in svg and svg.count('width="12" height="12"') == halves > 0


def test_side_by_side_is_one_figure():
    session = Session("cliff", "--learner", "q-learning", "--learner", "sarsa", "--trials", "20")
    assert "Saved both.tex" in save(session, "both.tex").screen
    assert Path("both.tex").read_text().count("after 20 trials") == 2


def test_it_asks_before_it_overwrites():
    path = Path("old.tex")
    path.write_text("mine")
    assert "there already" in save(Session(), "old.tex").screen and path.read_text() == "mine"
    path.write_text("")
    session = save(Session(), "old.tex")
    assert "old.tex exists" in session.screen
    assert isinstance(session.press("enter").lab.layers[-1], Prompt) and path.read_text() == ""
    session.press("ctrl+u").type("old.tex").press("enter y")
    assert "tikzpicture" in path.read_text() and not session.lab.layers


@pytest.mark.parametrize(
    ("name", "words"), [("f.gif", "must end in"), ("no/f.tex", "cannot write"), ("", "a name")]
)
def test_a_bad_name_stays_open_to_be_mended(name, words):
    session = save(Session(), name)
    assert words in session.lab.notice and session.lab.layers[-1].text == name


def test_play_waits_while_the_name_is_typed():
    assert not ask(Session("--learner", "td").press("p")).lab.player.playing


def test_an_experiment_gives_its_curves_under_a_free_name():
    pytest.importorskip("matplotlib")
    Path("gridlab-1.png").touch()
    session = Session("--learner", "td", "--trials", "5", "--experiment", "4")
    assert "Saved gridlab-2.png" in ask(session).press("enter").screen
    assert Path("gridlab-2.png").read_bytes().startswith(b"\x89PNG")
    assert "truth is hidden" in ask(session.press("o")).lab.notice
