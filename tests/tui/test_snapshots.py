"""The main screens, with their colours. After a change that is meant, run `make snapshots`."""

import os
from pathlib import Path
from string import ascii_letters, digits

import pytest

from tests.helpers import Session
from tui.render.theme import Abilities

FOLDER = Path(__file__).parent / "snapshots"
CLIFF = "cliff --learner q-learning --learner sarsa --trials 500 --chart return"
TD = "--learner td --trials 30 --move 3"
# Flags, keys, and what else the session is given.
SCREENS = {
    "first": ("", "", {}),
    "td": (TD, "", {}),
    "td-light": (TD, "W", {}),
    "td-16-colours": (TD, "", {"abilities": Abilities(16)}),
    "td-ascii": (TD, "", {"abilities": Abilities(0, ascii=True)}),
    "td-120x36": (TD, "", {"size": (120, 36)}),
    "td-200x60": (TD, "", {"size": (200, 60)}),
    "q-values": ("", "8 T space v", {}),
    "inspector": ("", "7 t t t right", {}),
    "three-learners": ("4x3-walk", "3 c T", {}),
    "cliff": (CLIFF, "", {}),
    "windy": ("windy", "", {}),
    "maze": ("random-maze:41x23", "", {}),
    "tour": ("", ". " * 9, {}),
    "help": ("", "?", {}),
}


def snapshot(canvas):
    """The text, then a letter for each character's ink, then what the letters stand for."""
    inks = dict.fromkeys([canvas.theme.text, *(ink for row in canvas.inks for ink in row)])
    letters = dict(zip(inks, "." + ascii_letters + digits, strict=False))
    colours = ["".join(map(letters.__getitem__, row)) for row in canvas.inks]
    key = [
        f"{letter} {ink.fg} on {ink.bg}{' bold' * ink.bold}{' reverse' * ink.reverse}"
        for ink, letter in letters.items()
    ]
    return "\n".join([*map(str.rstrip, canvas.text().split("\n")), "", *colours, "", *key, ""])


@pytest.mark.parametrize("name", SCREENS)
def test_the_screen_is_as_it_was(name):
    flags, keys, options = SCREENS[name]
    now, path = (
        snapshot(Session(*flags.split(), **options).press(keys).canvas()),
        FOLDER / f"{name}.txt",
    )
    if os.environ.get("NEW_SNAPSHOTS"):
        path.write_text(now, encoding="utf-8")
    assert now == path.read_text(encoding="utf-8")
