"""Key presses through Textual's Pilot."""

import asyncio
from pathlib import Path
from xml.etree import ElementTree

from tests.clock import HANG_SECONDS
from tests.helpers import Session, some
from tui.app import LabApp
from tui.figures import screenshot
from tui.render.theme import Abilities


def is_settled(app, session):
    lab, painted = session.lab, app.view.canvas
    has_work = lab.wait() is not None and not lab.player.playing
    return not has_work and painted is not None and painted.text() == session.screen


async def screens(*key_groups, words=()):
    """What Textual has painted after each group of keys."""
    session, shown = Session(*words), []
    app = LabApp(session.lab, Abilities())
    async with app.run_test(size=(80, 24)) as pilot, asyncio.timeout(HANG_SECONDS):
        for keys in key_groups:
            await pilot.press(*keys.split())
            while not is_settled(app, session):
                await pilot.pause()
            shown.append("\n".join(app.view.render_line(y).text for y in range(24)))
    return shown


async def test_stepping_switching_and_rewinding():
    first, stepped, switched, back = await screens(
        "", "3 t enter space", "shift+tab", "u backspace"
    )
    assert "Exact utilities" in first and "0.705" in first
    assert "trial 2 move 1" in stepped and "U(1,1) ← U(1,1) + " in stepped
    assert "trial 2 " in switched and "+ [ G - U(" in " ".join(switched.split())
    assert "trial 0 move" in back


async def test_playing_and_pausing():
    playing, paused = await screens("8 plus plus p", "p")
    assert "playing" in playing and "paused" in paused


async def test_layers_open_and_close():
    helped, listed, picked = await screens("question_mark", "escape colon s l i p s", "enter")
    assert "Finish a trial" in helped
    assert "Slips on or off" in listed and "Finish a trial" not in listed
    assert "deterministic*" in picked


async def test_inspecting_tuning_editing_and_driving():
    inspected, tuned, edited, driven = await screens(
        "left", "escape s minus 2 enter", "escape e l number_sign", "escape d m up"
    )
    assert "0.705 = -0.04 + 0.8×0.7616" in inspected
    assert "-10.815" in tuned
    assert "(edited)" in edited
    assert "Driven: chose ↑ in (1,1), went ↑ to (1,2)" in driven


async def test_the_screen_is_saved_as_svg_and_nothing_is_overwritten():
    (shown,) = await screens("S S")
    assert "Saved gridlab-2.svg" in shown
    text = "".join(ElementTree.parse("gridlab-1.svg").getroot().itertext())
    assert "0.705" in text and "https://cdn" not in Path("gridlab-1.svg").read_text()


def test_an_svg_has_every_character_at_its_column_and_relies_on_no_space():
    Path("迷宮.toml").write_text('description = "<a> & b"\nmap = "S . 1"')
    canvas = Session("迷宮.toml", "--learner", "td", "--trials", "9", "--move", "1").canvas()
    placed = {}
    for text in some(ElementTree.fromstring(screenshot.to_svg(canvas)).findall("{*}text")):
        x, y = (
            int(text.get("x")) // screenshot.CELL_WIDTH,
            int(text.get("y")) // screenshot.CELL_HEIGHT,
        )
        assert text.text.isascii() or len(text.text) == 1
        placed |= {(x + along, y): character for along, character in enumerate(text.text)}
    assert placed == {
        (x, y): character
        for y, row in enumerate(canvas.characters)
        for x, character in enumerate(row)
        if character not in ("", " ", screenshot.HALF_BLOCK)
    }


async def test_q_closes_a_layer_and_then_quits():
    app = LabApp(Session().lab, Abilities())
    async with app.run_test() as pilot:
        await pilot.press("s", "q")
        assert app.return_code is None
        await pilot.press("q")
    assert app.return_code == 0
