"""Saving keeps what a person wrote, and a legend follows its map through the app."""

import random
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

from rl_core import InputError, load_world, parse_world
from tests.helpers import Session
from tui.cli.commands import gridlab
from tui.flags.tour_file import load_tour
from tui.keys import map_editor
from tui.lab import map_edits
from tui.storage import drafts
from tui.storage.saving import world_toml

HOMEWORK = '''# Homework 3
# Keep the noise as it is
map = """
.  .  +1
S  .  -1
"""
noise = 0.1 # see question 2
'''
WITH_A_WALL = HOMEWORK.replace("S  .", "S  #")
CODES = "1 1 1 1 1\n1 2 0 3 1\n1 0 0 0 1\n"
LEGEND = "1=wall, 0=floor, 2=start, 3=+1"


def opened(text, *flags, name="mine.toml"):
    Path(name).write_text(text, encoding="utf-8")
    return Session(name, *flags)


def saved(session, name="copy.toml"):
    world = session.lab.scenario.world
    session.press("ctrl+s").type(name).press("enter")
    assert load_world(name) == world and not session.lab.scenario.edited
    return Path(name).read_text(encoding="utf-8")


def after_a_dropped_connection(session):
    session.lab.drafts._held[1].release()
    fresh = Session()
    map_editor.offer_drafts(fresh.lab)
    return fresh.press("y")


def test_saving_changes_only_the_cell_that_was_edited():
    opened(HOMEWORK).press("e l # ctrl+s enter y")
    assert Path("mine.toml").read_text() == WITH_A_WALL


def test_so_does_saving_under_another_name():
    assert saved(opened(HOMEWORK).press("e l #")) == WITH_A_WALL
    assert Path("mine.toml").read_text() == HOMEWORK


def test_so_does_saving_edits_from_a_draft():
    assert saved(after_a_dropped_connection(opened(HOMEWORK).press("e l #"))) == WITH_A_WALL


def test_a_draft_from_the_first_release_opens():
    Path("mine.toml").write_text(HOMEWORK)
    drafts.folder().mkdir(parents=True)
    (drafts.folder() / "mine.toml@0123456789ab.toml").write_text(
        '# mine.toml\nmap = """\n .  . +1\n S  # -1\n"""\nstep_reward = -0.04\n'
        'noise = 0.1\ndiscount = 1.0\nrewards = "leaving"\n'
    )
    session = Session()
    map_editor.offer_drafts(session.lab)
    assert saved(session.press("y")) == WITH_A_WALL


def test_a_changed_setting_keeps_its_comment_and_a_wider_cell_its_column():
    text = saved(opened(HOMEWORK, "--noise", "0.3", "--discount", "0.9").press("e l -"))
    assert text == HOMEWORK.replace("0.1", "0.3").replace("S  . ", "S  -1") + "discount = 0.9\n"


@pytest.mark.parametrize(
    "cells",
    [
        "cells.M = { reward = -1 } # mud\n",
        "[cells]\nm = { reward = -1 } # mud\n",
        "[cells.M]\nReward = -1 # mud\n",
        "cells = { M = { reward = -1 } } # mud\n",
    ],
)
def test_new_cells_and_settings_join_the_old_however_they_are_written(cells):
    session = opened(f"MAP = 'S . M 1' # short\npolicy = \"right\"\n{cells}", "--discount", "0.5")
    text = saved(session.press("e l $").type("-2").press("enter l $").type("-3").press("enter"))
    assert "S A M 1" in text and "# short" in text and "# mud" in text and '"right"' in text


def test_a_resized_map_keeps_comments_and_codes():
    session = opened(f'# Codes\nmap = """\n{CODES}"""\nlegend = "{LEGEND}" # as in class\n')
    text = saved(session.press("e z").type("6x2").press("enter"))
    assert (
        text
        == f'# Codes\nmap = """\n1 2 0 3 1 0\n1 0 0 0 1 0\n"""\nlegend = "{LEGEND}" # as in class\n'
    )


def test_a_bare_map_becomes_a_world_file_with_its_marks_and_legend():
    session = opened(f"# From class\n{CODES}", "--legend", LEGEND, name="codes.txt").press("e l #")
    session = after_a_dropped_connection(session)
    text = saved(session)
    assert f"# From class\n{CODES.replace('2 0', '2 1')}" in text and LEGEND in text
    assert "--legend" not in session.press("escape y").lab.parting_words


def test_a_drawing_stays_a_drawing():
    text = saved(opened("XXXXX\nXS GX\nX   X\nXXXXX\n", name="maze.txt").press("e l #"))
    assert "\nXXXXX\nXSXGX\nX   X\nXXXXX\n" in text


def test_names_of_cells_outlive_a_resize_but_not_their_cells():
    session = opened('map = "S A B C"\nlegend = "A=floor, B=floor, C=+5"').press("e l # z")
    saved(session.type("5x2").press("enter"))
    assert load_world("copy.toml").cell_names == {"B": (3, 1), "C": (4, 1)}


def test_a_world_whose_file_has_gone_is_still_saved():
    session = opened(HOMEWORK).press("e l #")
    Path("mine.toml").unlink()
    assert "noise = 0.1" in saved(session)


@pytest.mark.parametrize(
    ("rows", "legend"),
    [
        (CODES, LEGEND),
        ("%%%%%\n%P .%\n%%%%%\n", "P=start, .=+1"),
        ("-1 0 5\nS 0 -1\n", "-1=wall, 0=floor"),
        ("S#.\n..#\n", "#=floor, .=wall, S=+1"),
        ("SFF\nFHG\n", ""),
        ("\t\t1\nS\tX\t\n", ""),
    ],
)
def test_any_edits_are_saved_whole_and_with_the_comments(rows, legend):
    Path("mine.toml").write_text(f'# Mine\nmap = """\n{rows}"""\nlegend = "{legend}"\n')
    for seed in range(30):
        rng, world = random.Random(seed), load_world("mine.toml")
        for _ in range(3):
            cell = rng.choice(list(world))
            try:
                world = rng.choice(
                    [
                        map_edits.painted(world, cell, rng.choice([".", "#", 0.0, 1.0, -1.0, 2.5])),
                        map_edits.with_start(world, cell),
                        map_edits.with_reward(world, cell, -0.5),
                        map_edits.resized(world, world.width + 1, world.height),
                    ]
                )
            except InputError:
                continue
            text = world_toml(world, "mine.toml")
            assert text.startswith("# Mine\n") and parse_world(text) == world
            assert parse_world(world_toml(world)) == world


def test_the_picker_asks_for_a_legend_and_the_command_line_repeats_it():
    Path("codes.txt").write_text(CODES)
    session = Session().press("w").type("codes.txt").press("enter")
    assert "no floor" in session.screen and "1=?, 0=?, 2=?, 3=?" in session.screen
    assert "is not filled in" in session.press("enter").screen
    world = session.press("ctrl+u").type(LEGEND).press("enter y").lab.scenario.world
    assert world.grid[1] == ("#", "S", ".", 1, "#")
    assert Session(*shlex.split(session.lab.parting_words)[1:]).lab.scenario.world == world


def test_a_policy_file_is_found_beside_its_tour_and_repeated_as_arrows():
    Path("class").mkdir()
    Path("class/arrows.txt").write_text("> > > .\n^ # ^ .\n^ < < <\n")
    Path("class/tour.toml").write_text("[[stop]]\ntitle = 'A'\nscreen = '4x3 --policy arrows.txt'")
    lab = Session("4x3", "--policy", "class/arrows.txt").lab
    assert lab.scenario.world.policy[2] == ("↑", "←", "←", "←")
    assert load_tour(Path("class/tour.toml")).stop.scenario.world == lab.scenario.world
    repeated = Session("4x3", "--policy", "class/arrows.txt").press("y").lab.parting_words
    assert "↑ ← ← ←" in repeated and "arrows.txt" not in repeated


def test_a_stop_of_a_tour_takes_a_legend():
    Path("codes.txt").write_text(CODES)
    Path("tour.toml").write_text(
        f"[[stop]]\ntitle = 'A'\nscreen = \"codes.txt --legend '{LEGEND}'\""
    )
    assert load_tour(Path("tour.toml")).stop.scenario.world[4, 2] == 1


@pytest.mark.parametrize(
    "words",
    [
        "solve",
        "train --learner adp --trials 1",
        "compare --learner td --runs 1 --trials 1 --jobs 1",
    ],
)
def test_each_command_takes_a_legend_and_says_when_settings_are_the_lakes(words):
    Path("lake.txt").write_text("SFF\nFHF\nFFE\n")
    Path("plain-lake.txt").write_text("SFF\nFHF\nFFG\n")
    explained = CliRunner().invoke(gridlab, [*words.split(), "lake.txt", "--legend", "E=2, F=."])
    assert "lake.txt: step reward -0.04" in explained.output
    plain = CliRunner().invoke(gridlab, [*words.split(), "plain-lake.txt"])
    assert "frozen-lake's settings as defaults): step reward 0," in plain.output


def test_a_map_with_no_exit_opens_and_its_policy_is_not_blamed():
    Path("room.txt").write_text("S . .\n")
    assert "the map has no exit" in CliRunner().invoke(gridlab, ["solve", "room.txt"]).output
