from pathlib import Path

import pyte
import pytest

from rl_core import LEARNERS
from tests.helpers import Session, some
from tui.render.number_text import fitted
from tui.terminal.frame_difference import difference
from tui.terminal.pacing import Link


@pytest.mark.parametrize(
    ("number", "room", "text"),
    [
        (0.70531, 9, "0.705"),
        (-0.2911, 5, "-.291"),
        (-0.0001, 6, "0.000"),
        (-113.2, 5, "-113"),
        (-52844, 5, "-53k"),
    ],
)
def test_numbers_lose_decimals_and_never_their_size_or_sign(number, room, text):
    assert fitted(number, room) == text


def test_the_bytes_sent_rebuild_each_screen():
    Path("迷宮.toml").write_text('description = "迷宮 é"\nmap = "S . 1"')
    session, screen, shown = Session("迷宮.toml"), pyte.Screen(80, 24), None
    stream = pyte.Stream(screen)
    keys = "3 space T ? escape c right v s escape w down escape W"
    for key in keys.split():
        canvas = session.press(key).canvas()
        stream.feed(difference(shown, canvas))
        shown, fresh = canvas, pyte.Screen(80, 24)
        pyte.Stream(fresh).feed(difference(None, canvas))
        assert screen.display == canvas.text().split("\n")
        cells = [(screen.buffer[y][x], fresh.buffer[y][x]) for y in range(24) for x in range(80)]
        assert all(a.bg == b.bg and (a.data == " " or a == b) for a, b in some(cells))
    assert difference(shown, session.canvas()) == ""


def test_a_move_takes_few_bytes():
    session, sizes = Session("--learner", "td"), []
    for _ in range(41):
        before = session.canvas()
        sizes.append(len(difference(before, session.press("space").canvas()).encode()))
    assert sum(sizes) / len(sizes) <= 750


def test_text_from_a_file_is_shown_as_text():
    Path("w.toml").write_text('description = "[bold]x[/] \\u001b[2J \\u009b"\nmap = "S 1"')
    assert r"[bold]x[/] \x1b[2J \x9b" in Session("w.toml").screen


@pytest.mark.parametrize("learner", LEARNERS)
def test_nothing_is_clipped_in_the_lectures_world(learner):
    session = Session("--learner", learner)
    for keys in ("", "space", "t", "T", "space", "up", "escape c"):
        session.press(keys)
        for size in ((80, 24), (200, 60)):
            assert "…" not in session.resize(size).screen, (keys, size)


def test_a_frame_waits_for_its_answer_or_for_the_time_it_would_take():
    link = Link(answers_count=True)
    link.send(1600, now=0)
    assert (link.wait(1, now=0), link.wait(2, now=0), link.wait(1, now=0.1)) == (0.1, 0, 0)
    link.answer()
    link.send(1600, now=1)
    assert link.wait(1, now=3) > 0
    link.answer()
    assert link.wait(1, now=3) == 0
    link.send(1600, now=4)
    assert link.wait(1, now=10) == 0  # that answer was lost
    link.send(1600, now=10)
    link.answer()
    assert link.wait(1, now=10) == 0
