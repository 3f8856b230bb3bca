"""Maps that were made for other programs, and legends."""

import re
import shlex
from pathlib import Path

import pytest
from pytest import approx

from rl_core import InputError, load_world, solve
from tests.helpers import world_of

FOUR_BY_THREE = ". . . +1 / . # . -1 / S . . ."
RING = "# # # # # # # / # S . . . . # / # . # # # . # / # . . . . +1 # / # # # # # # #"
CORRIDOR = "# # # # # / # S . +1 # / # # # # #"
CODES = "0=floor, 1=wall, 2=start, 3=+1"
DOTS = ".....\n.S.G.\n.   .\n.....\n"


def read(text, name="map.txt", **how):
    Path(name).write_text(text, encoding="utf-8")
    return load_world(name, **how)


def start_utility(world):
    return solve(world.with_settings(noise=0)).u[world.model.starts[0]]


def refusal(text, name="map.txt", **how):
    with pytest.raises(InputError) as caught:
        read(text, name, **how)
    return str(caught.value)


def offered_legend(message):
    (legend,) = shlex.split(message.partition("--legend")[2])
    return legend


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("\t\t\t1\n\t#\t\t-1\nS\t\t\t\n", FOUR_BY_THREE),
        ("\t\t\t1\n\t#\t\t-1\nS\n", FOUR_BY_THREE),
        ("\t\t1\n\t\t\nS\t\t", ". . +1 / . . . / S . ."),
        (".\t\t.\t.\t1\n.\t\t#\t.\t-1\nS\t\t.\t.\t.", FOUR_BY_THREE),
        (".\t.\t.\t1\t\n.\t#\t.\t-1\nS\t.\t\t.\t.", FOUR_BY_THREE),
        ("\t...1\n\t.#.-1\n\tS...", FOUR_BY_THREE),
        (".\t\t1\nS\t.\t", ". . +1 / S . ."),
        ("S,.,1\n.,#,-1\n", "S . +1 / . # -1"),
        ("S; ; 0,5\n; #; -1\n", "S . +0.5 / . # -1"),
        ("\t-1\n\tS\n\t1", "-1 / S / +1"),
        ("S,.,1\n" + ",,\n" * 20, "S . +1"),
        ("```text\nS . 1\n```", "S . +1"),
        ("0,5\n.\nS", "+0.5 / . / S"),
        ("-10\nS\n10", "-10 / S / +10"),
        ("#######\n#S    #\n# ### #\n#    G#\n#######\n", RING),
        ("  xxxxxxx \n  xS    x\n  x xxx x\n  x    Gx\n  xxxxxxx \n", RING),
        ("█████\n█S G█\n█████", CORRIDOR),
        ("# # # # #\n# S   G #\n# # # # #", CORRIDOR),
        ("%%%%%\n%S.G%\n%%%%%", CORRIDOR),
        (" #G\n ##\nS", ". # +1 / . # # / S . ."),
        ("S## \n    \n #G ", "S # # . / . . . . / . # +1 ."),
        ("S X G\n. . .\n", "S # +1 / . . ."),
        ("start wall 1\nfloor floor floor", "S # +1 / . . ."),
        ("2,4\nS..G\n.#..\n", "S . . +1 / . # . ."),
        ("4 2\nS . . G\n. # . .\n", "S . . +1 / . # . ."),
        ("2\nS.\n.G", "S . / . +1"),
        ("3 2\n.G\n#.\nS.", ". +1 / # . / S ."),
        ("1 2\nS .", "+1 +2 / S ."),
        ("1\nS", "+1 / S"),
        ("# Homework 3\n// by Ada\n# . 1\n# S .\n", "# . +1 / # S ."),
        (",0,1,2\n0,.,.,1\n1,S,.,-1\n", ". . +1 / S . -1"),
        ("\tA\tB\tC\n1\t\t\t1\n2\tS\t\t-1\n", ". . +1 / S . -1"),
        ("2  . . 1\n1  S . -1\n   1 2 3\n", ". . +1 / S . -1"),
        (
            "grid = [[' ',' ',' ',+1],  # top\n [' ','#',' ',-1],\n ['S',' ',' ',' ']]",
            FOUR_BY_THREE,
        ),
        ('["#####",\n "#S G#",\n "#####"]', CORRIDOR),
    ],
)
def test_a_map_is_read_as_its_author_meant(text, rows):
    assert read(text) == world_of(rows)


def test_a_sheet_with_labels_or_a_size():
    assert start_utility(read(",0,1,2\n0,.,.,1\n1,S,.,-1\n", "map.csv")) == approx(0.88)
    assert read("2,4,,\nS,.,.,G\n.,#,.,.", "map.csv") == world_of("S . . +1 / . # . .")
    assert read("2,4,,\nS,,,G\n,#,,", "map.csv").height == 3


@pytest.mark.parametrize(
    ("text", "cause", "legend", "utility"),
    [
        ("S,1,G\n0,0,0\n", "no floor", "0=floor, 1=wall", 1 - 4 * 0.04),
        ("S,1,G,\n0,0,0,\n,,,\n", "no floor", "0=floor, 1=wall", 1 - 4 * 0.04),
        ("0 0 5\n0 # -1\nS 0 0\n", "no floor", "0=floor, -1=-1, 5=+5", 5 - 4 * 0.04),
        ("1 1 1 1 1\n1 2 0 3 1\n1 1 1 1 1\n", "no floor", CODES, 1 - 2 * 0.04),
        ("11111\n12031\n11111\n", "no floor", CODES, 1 - 2 * 0.04),
        ("np.array([[2. 1. 3.]\n [0. 0. 0.]\n [0. 1. 0.]])", "no floor", CODES, 1 - 4 * 0.04),
        ("-1 -1 5\nS -1 0", "no floor", "-1=floor, 0=0, 5=+5", 5 - 3 * 0.04),
        ("#####\n#S.F#\n#####\n", "has no exit", "F=+1", 1 - 2 * 0.04),
        ("S . X", "has no exit", "X=+1", 1 - 2 * 0.04),
        ("S . F\n. . -1", "'F' may not be floor", "F=+1", 1 - 2 * 0.04),
        ("S X G\n. . .\n# # #", "'X' may not be a wall", "X=wall", 1 - 4 * 0.04),
        ("%%%%%%\n%P  G%\n%%%.%%\n%%%%%%", "mark 'P'", "P=start, .=+1, G=-1", 1 - 3 * 0.04),
        ("##B#\n#  #\nA ##", "unknown mark 'B'", "A=start, B=+1", 1 - 4 * 0.04),
        ("*****\n*S E*\n*****", "unknown mark '*'", "*=wall, E=+1", 1 - 2 * 0.04),
        ("#####\n#  +#\n#S -#\n#####", "unknown mark '+'", "+=+1, -=-1", 1 - 3 * 0.04),
        ("Soo\n##E", "unknown mark 'O'", "O=floor, E=+1", 1 - 3 * 0.04),
        ("start empty goal", "unknown mark 'EMPTY'", "EMPTY=floor, GOAL=+1", 1 - 2 * 0.04),
        ("[['S', '.', 1], ['.', None, -1]]", "unknown mark 'NONE'", "NONE=wall", 1 - 2 * 0.04),
        (DOTS, "both '.' and spaces", ".=wall, space=floor", 1 - 4 * 0.04),
        (DOTS, "both '.' and spaces", ".=floor, space=wall", 1 - 2 * 0.04),
    ],
)
def test_unclear_marks_are_asked_about_and_never_guessed(text, cause, legend, utility):
    message = refusal(text)
    assert cause in message
    asked = offered_legend(message)
    assert sorted(asked.split(", ")) == sorted(re.sub(r"=[^,]+", "=?", legend).split(", "))
    assert "is not filled in; replace each ? with wall, floor" in refusal(text, legend=asked)
    assert start_utility(read(text, legend=legend)) == approx(utility)


def test_a_refusal_counts_the_marks_in_doubt_and_keeps_what_was_said():
    message = refusal("3 0 0 0\n0 1 1 1\n4 4 0 2\n")
    assert "In doubt: 0 (5 cells), 1 (3 cells), 4 (2 cells), 2 (1 cell), 3 (1 cell)." in message
    assert offered_legend(refusal("A.B", legend="A=start")) == "A=start, B=?"


@pytest.mark.parametrize(
    "text",
    [
        "+---+---+\n|   | G |\n+---+---+\n| S | # |\n+---+---+\n",
        "o---o---o\n| S     |\no---o   o\n| G     |\no---o---o\n",
        "┌───┬───┐\n│ S │ G │\n└───┴───┘\n",
        "| . | +1 |\n|---|---|\n| S | -1 |\n",
    ],
)
def test_a_map_in_boxes_is_refused_as_that(text):
    message = refusal(text)
    assert "drawn in boxes" in message and "--legend" not in message


def test_a_legend_may_still_make_a_wall_of_each_line():
    assert read("+---+\n|S G|\n+---+", legend="+=wall, -=wall, |=wall") == world_of(CORRIDOR)


@pytest.mark.parametrize(
    "text",
    [
        'name: maze\ngrid:\n  - "S..G"\n  - ".#.."\nnoise: 0.2\n',
        "map: |\n  S..G\n  .#..\n",
        '{"map": ["S..G", ".#.."], "noise": 0.2}',
        '{\n "map": [\n  "S..G",\n  ".#.."\n ]\n}\n',
        '[{"x": 1, "y": 2}]',
        "Homework 3 is due on Friday.\nSolve the grid below.\n",
        "import random\n\ndef act(state):\n    return random.randrange(4)\n",
        "# Title\n\nSome *text* here.\n\n- first\n- second\n",
        "(1,1) -> (1,2) -> (1,3)\n(1,1) -> (2,1) -> (3,1)\n",
        "(1,1), right, (2,1), 0\n(2,1), right, (3,1), 0\n",
        "Some more words here.\n" * 400,
    ],
    ids=lambda text: ascii(text[:12]),
)
def test_what_is_not_a_map_is_refused_as_that(text):
    assert refusal(text).startswith("map.txt: not a map: line ")


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("0,1,2\n.,.,1\nS,.,-1", "line 1: '0 1 2' could be labels"),
        ("0,.,1\n1,.,.\n2,S,.", "the first column: '0 1 2' could be labels"),
        ("My maze\nS..G\n.#..", "line 1: 'My maze' is not a row of a map; to skip it, put //"),
        ("S . G\n. # .\nS = start, G = goal", "line 3: 'S = start, G = goal' is not a row"),
        ('# Mine\nmpa = """\nS . 1\n"""', "line 2: unknown key 'mpa'; did you mean 'map'"),
        ("map =\nS . 1\n", "not valid TOML"),
        ("aooogooo\nwwwaoo\nooooooog", "line 2: ragged"),
        ("grid = [\n['S', '.'],\n['G'],\n['.', '.']]", "line 3: ragged"),
        ("3,4\nS..G\n.#..", "line 1: ragged"),
        ("#####\n#S  G#\n#####", "line 2: ragged"),
        ("S . .1\n. . . .\n. # . .", "line 1: ragged"),
        ("# strat . 1\n. . . .", "unknown mark 'STRAT'"),
        ("S   #\n  # G", "spaces could be floor"),
        (" S ##\n   G#", "floor or a margin"),
        ("\t\t1\n\nS", "line 2: an empty row could be floor or a gap"),
        ("[[0] * 4 for _ in range(3)]", "'*' is not part of a row"),
        ("[['S', '.', 1],\n ['.', '.'", "not closed"),
    ],
)
def test_what_could_be_read_two_ways_is_refused_with_its_cause(text, cause):
    assert cause in refusal(text)


@pytest.mark.parametrize(
    "text", ["SFF\nFHF\nFFG\n", '["SFF",\n "FHF",\n "FFG"]', "desc = ['sff', 'fhf', 'ffg']"]
)
def test_frozen_lakes_letters_bring_its_settings(text):
    lake = read(text)
    assert (lake.step_reward, lake.noise, lake.discount) == (0, approx(2 / 3), 0.99)
    assert solve(lake).utility((1, 3)) == approx(0.872, abs=5e-4)
    assert start_utility(lake) == approx(0.99**3)
    assert read(text, legend="H=-1").noise == 0.2


def test_a_sheets_title_is_not_asked_about_as_a_mark():
    assert refusal("My maze,,\nS,.,1", "map.csv").endswith("to skip it, put // in front")
    assert read("// My maze,,\nS,.,1", "map.csv") == world_of("S . +1")


def test_a_world_file_keeps_the_usual_defaults_whatever_its_letters():
    assert world_of("SFF / FHG") == world_of("S . . / . 0 +1")


def test_a_legend_in_the_file_and_one_that_overrides_it():
    text = 'map = "2 0 ~ 1 3 +1"\nlegend = "1=wall, 0=floor, 2=start, 3=-2.5, ~=M"\ncells.M = {}'
    assert read(text, "w.toml").grid == (("S", ".", "M", "#", -2.5, 1),)
    assert read(text, "w.toml", legend="3 = +7; 1=Floor").grid == (("S", ".", "M", ".", 7, 1),)
    assert load_world("4x3", legend="#=floor") == load_world("4x3", legend="#=.")
    assert load_world("4x3", legend="#=floor")[2, 2] == "."
    assert read("S,,1\n.,.,.", legend="space=wall") == world_of("S # +1 / . . .")


def test_codes_are_doubted_in_a_world_file_too_but_not_the_editors_own_numbers():
    assert "no floor" in refusal('map = """\n0 0 5\nS 0 0"""', "w.toml")
    assert world_of("0 0 +5 / S 0 0")[3, 2] == 5


@pytest.mark.parametrize(
    ("legend", "cause"),
    [
        ("1 wall", "'1 wall' should be like 1=wall"),
        ("1=wal", "'wal' is not wall, floor, start, or an exit's payoff"),
        ("1=0,5", "'5' should be like"),
        ("a=wall, A=floor", "'A' has two meanings"),
        ("M=wall", "M is defined under cells"),
        ("1=1e99", "past the limit"),
    ],
)
def test_a_bad_legend_is_refused(legend, cause):
    message = refusal(f'map = "S M 1"\ncells.M = {{}}\nlegend = "{legend}"', "w.toml")
    assert message.startswith("w.toml: line 3: legend: ") and cause in message


def test_a_generated_world_takes_no_legend():
    with pytest.raises(InputError, match="no marks"):
        load_world("open:3x3", legend="#=floor")


@pytest.mark.parametrize("between", ["", " ", "\t", ","])
def test_the_largest_map_is_read_and_a_larger_refused(between):
    def text(side):
        return "\n".join(between.join(row) for row in ["S" + "." * (side - 2) + "G"] * side)

    assert read(text(300))[300, 300] == 1
    assert "past the limit of 300x300" in refusal(text(301))
    assert "past the limit of 300x300" in refusal(text(1500))


def test_very_many_lines_are_refused_unless_they_are_a_sheets_empty_tail():
    assert "10,001 lines is past the limit" in refusal("// note\n" * 10_000 + "S . 1")
    assert read("S,.,1\n" + ",,\n" * 1_000_000, "map.csv") == world_of("S . +1")
    assert "past the limit" in refusal("S,,1\n" + ",,\n" * 1_000_000, "map.csv")
