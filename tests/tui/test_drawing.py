from itertools import combinations
from pathlib import Path

import pyte
import pytest

from rl_core import BUILT_IN, LEARNERS
from tests.helpers import Session
from tui.draw.abilities import TRUECOLOR, Abilities
from tui.draw.fitting import fitted
from tui.draw.theme import rich_colour, theme_for
from tui.terminal.frames import difference
from tui.terminal.link import Link

XTERM = bytes.fromhex(
    "000000 cd0000 00cd00 cdcd00 0000ee cd00cd 00cdcd e5e5e5 "
    "7f7f7f ff0000 00ff00 ffff00 5c5cff ff00ff 00ffff ffffff"
)


def rgb(colour):
    if isinstance(colour, int) and colour < 16:
        return tuple(XTERM[3 * colour : 3 * colour + 3])
    return tuple(rich_colour(colour).get_truecolor())


def contrast(ink):
    """By WCAG 2."""
    levels = []
    for colour in ink[:2]:
        linear = [
            c / 3294.6 if c <= 10 else ((c / 255 + 0.055) / 1.055) ** 2.4 for c in rgb(colour)
        ]
        levels.append(0.2126 * linear[0] + 0.7152 * linear[1] + 0.0722 * linear[2] + 0.05)
    return max(levels) / min(levels)


@pytest.mark.parametrize("light", [False, True])
@pytest.mark.parametrize("colours", [16, 256, TRUECOLOR])
def test_every_ink_is_legible_and_the_signs_are_distinct(colours, light):
    theme = theme_for(Abilities(colours), light)
    marks = (theme.agent, theme.cursor, theme.selected)
    texts = (
        theme.text,
        theme.dim,
        theme.accent,
        theme.warning,
        theme.empty,
        theme.optimistic,
        theme.wrong,
    )
    assert [ink for ink in (*theme.ramp, *marks, *texts) if contrast(ink) < 4.5] == []
    assert min(map(contrast, theme.series)) >= 3
    middle = len(theme.ramp) // 2
    assert all(rgb(ink.bg)[0] > rgb(ink.bg)[2] for ink in theme.ramp[:middle])
    assert all(rgb(ink.bg)[0] < rgb(ink.bg)[2] for ink in theme.ramp[middle + 1 :])
    assert all(a.bg != b.bg for a, b in combinations(marks[:2], 2))
    assert not {theme.agent.bg, theme.cursor.bg, theme.wall.bg} & {ink.bg for ink in theme.ramp}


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
        assert all(a.bg == b.bg and (a.data == " " or a == b) for a, b in cells)
    assert difference(shown, session.canvas()) == ""


def test_a_move_takes_few_bytes():
    session, sizes = Session("--learner", "td"), []
    for _ in range(41):
        before = session.canvas()
        sizes.append(len(difference(before, session.press("space").canvas()).encode()))
    assert sorted(sizes)[20] <= 1500


def test_text_from_a_file_is_shown_as_text():
    Path("w.toml").write_text('description = "[bold]x[/] \\u001b[2J \\u009b"\nmap = "S 1"')
    assert r"[bold]x[/] \x1b[2J \x9b" in Session("w.toml").screen


@pytest.mark.parametrize("size", [(80, 24), (200, 60)])
@pytest.mark.parametrize("learner", LEARNERS)
def test_nothing_is_clipped_in_the_lectures_world(learner, size):
    session = Session("--learner", learner, size=size)
    for keys in ("", "space", "t", "T", "space", "up", "escape c"):
        assert "…" not in session.press(keys).screen


@pytest.mark.parametrize("name", [name for name in BUILT_IN if name != "walk-19"])  # too long
def test_every_built_in_world_shows_its_numbers_at_80x24(name):
    session = Session(name, "--learner", "optimal")
    start = session.reading.u[session.reading.model.starts[0]]
    assert any(fitted(start, room) in session.screen for room in (4, 5, 6, 7))


def test_cliffs_wind_and_jumps_are_visible():
    assert Session("cliff").screen.count("cliff") == 11
    assert "7↑↑" in Session("windy").screen
    assert all(tag in Session("jumps").screen for tag in ("A+10", "A'", "B+5", "B'"))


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
