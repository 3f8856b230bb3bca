"""Sweeps and given trials as sheets and quizzes, batches of trials, and greedy arrows."""

import json
import re
from fractions import Fraction
from pathlib import Path

import pytest
from click import ClickException
from pytest import approx

from rl_core import InputError, load_world, parse_trials, solve, start, train
from tests.helpers import ODD_NAMES, SET_AS_SHEETS, SET_AS_SWEEPS, Session, some
from tests.tui.calculator import tables, to_decimals
from tests.tui.test_worksheet import answers_in, check, write
from tui.screen.panel import Panel

STEPS = {"↑": (0, 1), "→": (1, 0), "↓": (0, -1), "←": (-1, 0)}
EPISODE = "Episode 1\n(3,2), north, (3,3), 0\n(3,3), east, (4,3), 0\n(4,3), exit, x, +1\n"


def new_values(key):
    return [(row["Entry"], float(row["New value"])) for row in answers_in(key, "Sweep")]


def by_name(table):
    """A map, or a table with a row for each state."""
    if "s" in table[0]:
        return {row["s"]: [*row.values()][1] for row in table}
    return {f"({x},{row[''][2:-2]})": text for row in table for x, text in row.items() if x}


def worked_from(sheet):
    """The new values, by a student who has only the sheet."""
    _, moves, rule, first, answers = (part + "\n" for part in sheet.split("\n## "))
    grid = by_name(next(tables(sheet))) if "Cells are" in sheet else {}
    payoffs = {s: Fraction(text) for s, text in grid.items() if re.fullmatch(r"[-+.\d]+", text)}
    listed = next((table for table in tables(moves) if "Chance" in table[0]), [])
    policy = next((by_name(table) for table in tables(moves) if table != listed), {})

    def number(pattern, text, default=None):
        return Fraction(found[1]) if (found := re.search(pattern, text)) else default

    def outcomes(s):
        by_action = {}
        for row in (row for row in listed if row["s"] == s):
            outcome = Fraction(row["Chance"]), row["s'"], Fraction(row["r"])
            by_action.setdefault(row["a"], []).append(outcome)
        for a, (dx, dy) in () if listed else STEPS.items():
            side, (x, y) = number(r"each side with ([\d./]*\d)", moves, 0), eval(s)
            for p, to in ((1 - 2 * side, (dx, dy)), (side, (dy, dx)), (side, (-dy, -dx))):
                s2 = f"({x + to[0]},{y + to[1]})"
                s2 = s if grid.get(s2, "#") == "#" else s2
                is_paid = "that it enters" in moves and s2 in payoffs
                r = payoffs[s2] if is_paid else number(r"It pays ([-\d.]*\d)", moves)
                by_action.setdefault(a, []).append((p, s2, r))
        return {a: each for a, each in by_action.items() if a in policy.get(s, a)}

    given, everywhere = by_name(next(tables(first), [{}])), number(r"Every U is (\S+)\.", first)
    u, gamma, sweep, values = {}, number(r"γ = ([\d.]*\d)", rule), None, []
    for row in next(tables(answers)):
        if row["Sweep"] != sweep:
            sweep, read = row["Sweep"], dict(u) if "last sweep's" in rule else u
        s = row["Entry"][1:] if row["Entry"][2].isdigit() else row["Entry"][2:-1]

        def worth(s2, read=read):
            return read[s2] if s2 in read else Fraction(given[s2]) if given else everywhere

        if s in payoffs:
            u[s] = payoffs[s] if "U to its payoff" in rule else 0
        else:
            q = [
                sum(p * (r + gamma * worth(s2)) for p, s2, r in each if p)
                for each in outcomes(s).values()
            ]
            u[s] = to_decimals(max(q) if "max over" in rule else sum(q) / len(q), 3)
        values.append((row["Entry"], float(u[s])))
    return values


@pytest.mark.parametrize("order", ["together", "in-place"])
@pytest.mark.parametrize("planner", SET_AS_SWEEPS)
@pytest.mark.parametrize(
    "words",
    [
        "book --trials 4",
        "4x3 --seed 2 --moves 12",
        "4x3-4e --trials 2 --initial 0.5",
        "corners --trials 3",
        "frozen-lake --seed 1 --trials 2",
        "windy --seed 5 --moves 30",
        "4x3 --slips any --seed 1 --moves 5",
        "racing-car --discount 0.9 --seed 4 --trials 5",
    ],
)
def test_the_sheet_of_sweeps_alone_leads_to_the_key(words, planner, order):
    key, sheet = write(f"{words} --learner {planner}:order={order}").values()
    assert worked_from(sheet) == some(new_values(key))


def test_the_racing_cars_two_sweeps():
    key = write("racing-car --learner value-iteration --trials 2")["key-0.md"]
    assert new_values(key) == [("U(cool)", 2), ("U(warm)", 1), ("U(cool)", 3.5), ("U(warm)", 2.5)]
    assert "Q(cool,fast) = 2 + 0.5 × 2 + 0.5 × 1 = 3.5" in key and "max(3, 3.5)" in key


def test_each_student_gets_sweeps_of_their_own(capsys):
    files = write("4x3 --learner value-iteration --moves 2 --seed 1 --copies 4")
    assert len({str(new_values(files[f"key-{seed}.md"])) for seed in range(1, 5)}) == 4
    assert "alike" not in capsys.readouterr().out


def test_a_sheet_of_given_trials():
    Path("e.txt").write_text(EPISODE)
    key = write("book --learner q-learning:alpha=0.5 --from e.txt --trials 2")["key-0.md"]
    assert [float(row["New value"]) for row in answers_in(key)] == [0, 0, 0.5, 0, 0.225, 0.75]


@pytest.mark.parametrize("learner", SET_AS_SHEETS)
def test_the_sheet_of_given_trials_alone_leads_to_the_key(learner):
    Path("e.txt").write_text("(3,1) -up-> (3,2) -up-> (3,3) -right-> (4,3)\n(3,2) -up-> (4,2)")
    key, sheet = write(f"4x3 --discount 0.9 --learner {learner} --from e.txt --trials 3").values()
    check(sheet, key)


def test_a_sheet_of_single_transitions_from_given_q():
    Path("e.txt").write_text("cool, fast, warm, 2\ncool, slow, cool, 1")
    Path("q.csv").write_text("state,slow,fast\nwarm,0.125,-10")
    words = "racing-car --learner q-learning:alpha=0.5 --from e.txt --initial q.csv"
    key = write(words)["key-0.md"]
    assert [row["New value"] for row in answers_in(key)] == ["1.063", "1.032"]
    assert "breaks off" in key and "0.125" in key


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("4x3 --learner td", "give --moves"),
        ("4x3 --learner td --trials 2", "counts sweeps"),
        ("4x3 --learner value-iteration --trials 2 --moves 2", "not both"),
        ("4x3 --learner value-iteration --from lecture", "takes no given trials"),
        ("corners --learner policy-evaluation --trials 9", "fewer sweeps"),
        ("racing-car --discount 0 --learner value-iteration --moves 3", "2 updates before its"),
        ("4x3-walk --learner td --from lecture --trials 40", "holds 40 moves"),
        ("book --learner q-learning --from e.txt --moves 2", "only 1 move"),
        ("book --learner sarsa --from e.txt", "must reach its end"),
    ],
)
def test_what_cannot_be_set(words, cause):
    Path("e.txt").write_text("(3,2), north, (3,3), 0")
    with pytest.raises((InputError, ClickException), match=cause):
        write(words)


def test_odd_names_stay_text_on_a_sheet_of_sweeps():
    Path("odd.toml").write_text(ODD_NAMES)
    words = "odd.toml --learner policy-evaluation --trials 2"
    assert r"U(\[b\]\$x\_1\|)" in write(words)["key-0.md"]
    assert write(f"{words} --format tex")["key-0.tex"].isascii()


# The quiz.


def from_the_screen(screen):
    sums = re.findall(r"^ \S+: (.*)", screen, re.MULTILINE)
    for symbol, number in re.findall(r"(γ|U\(\S+\)) = (-?[\d.]+)", screen):
        sums = [text.replace(symbol, f"({number})") for text in sums]
    sums = [text.translate(str.maketrans("[]", "()")) for text in sums]
    q = [eval(re.sub(r"(?<=[)\d]) (?=\()", "*", text)) for text in sums]
    return max(q) if "the largest" in screen else sum(q) / len(q)


@pytest.mark.parametrize("planner", [*SET_AS_SWEEPS, "value-iteration:order=in-place"])
@pytest.mark.parametrize("world", ["book", "frozen-lake", "corners", "racing-car"])
def test_a_quiz_of_sweeps_shows_all_that_it_takes(world, planner):
    session = Session(world, "--learner", planner, "--trials", "1", "--quiz")
    for _ in range(5):
        session.type(f"{from_the_screen(session.press('space').screen):.4f}").press("enter")
    assert "Score: 5 of 5." in session.screen


@pytest.mark.parametrize("look", ["", "--view q", "--cursor 3,3"])
def test_a_quiz_of_sweeps_keeps_its_answer(look):
    words = f"book --learner value-iteration --trials 1 --quiz {look}"
    session = Session(*words.split(), size=(120, 36)).press("space")
    assert "New U(3,3)" in session.screen and "0.72" not in session.screen
    assert "Not 0.8, but 0.72." in session.type("0.8").press("enter").screen


def test_the_smallest_screen_has_every_action():
    words = "4x3 --discount 0.9 --learner value-iteration --trials 3 --quiz"
    screen = Session(*words.split(), size=(60, 18)).press("space").screen
    assert all(f" {arrow}: -0.04 + γ [" in screen for arrow in STEPS)


# Given trials that go round.

A_AND_B = """
start = "A"
states.A.go = { to = "B" }
states.B.go = [{ chance = 0.75, to = "end", reward = 1 }, { chance = 0.25, to = "end" }]
[states.end]
"""


@pytest.fixture
def batch():
    Path("ab.toml").write_text(A_AND_B)
    Path("ab.txt").write_text("A, 0, B, 0, end\n" + "B, 1, end\n" * 6 + "B, 0, end\n")


@pytest.mark.parametrize(("learner", "a"), [("td", 0.75), ("lms", 0)])
def test_example_6_4(gridlab, batch, learner, a):
    words = f"train ab.toml --learner {learner}:alpha=0.005 --from ab.txt --trials 12000 --json"
    told = json.loads(gridlab(words))
    assert told["utilities"][0] == approx([a, 0.75, 0], abs=0.01)
    assert told["trials"] == told["settings"]["trials"] == 12000
    in_python = train("ab.toml", f"{learner}:alpha=0.005", 12000, given="ab.txt")
    assert in_python.u.tolist() == told["utilities"][0]


def test_fewer_trials_than_the_file_has_are_its_first(gridlab, batch):
    told = json.loads(gridlab("train ab.toml --learner lms --from ab.txt --trials 2 --json"))
    assert told["utilities"] == [[0, 0.5, 0]]


def test_the_app_goes_round_only_if_it_opens_past_the_end(batch):
    words = "ab.toml --learner lms --from ab.txt --trials"
    assert Session(*words.split(), "8").press("t t").run.trials == 8
    jumped = Session(*words.split(), "0").press("J ctrl+u").type("50").press("enter")
    assert ["--trials", "8"] in jumped.lab.scenario.arguments()
    session = Session(*words.split(), "15").press("t")
    assert session.run.trials == 16 and "repeated" in session.screen
    assert session.reading.u.tolist() == approx([0, 0.75, 0])


def test_a_trial_that_comes_round_after_a_change_is_of_the_new_world():
    Path("w.toml").write_text('map = "S +1"\n[[change]]\nafter_trials = 2\nmap = "S -1"')
    run = start("w.toml", "td:alpha=1", given=parse_trials("(1,1) -> (2,1)"), repeat=True)
    assert [run.advance(1).read().u[0] for _ in range(3)] == approx([0.96, 0.96, -1.04])


# Greedy arrows.


def greedy_board(words):
    session = Session(*words.split(), "--view", "greedy")
    assert "greedy in U" in session.screen
    return Panel(session.lab.snapshot, session.lab.scenario, 0).board


def test_figure_4_1_has_optimal_arrows_after_three_sweeps():
    board = greedy_board("corners --learner policy-evaluation --trials 3")
    arrows = " ".join(board.arrow_texts[bits] or "*" for bits in board.arrows)
    assert arrows == "* ← ← ↓← ↑ ↑← ↓← ↓ ↑ ↑→ →↓ ↓ ↑→ → → *" and not board.wrong.any()


def test_greedy_choices_without_a_map_are_held_against_the_optimum():
    words = "racing-car --discount 0.9 --policy slow --learner policy-evaluation"
    board = greedy_board(f"{words} --trials 1")
    assert [board.model.arrows(board.chosen(s), s) for s in range(3)] == ["fast", "slow", ""]
    Path("u.txt").write_text("10 0 0")
    assert greedy_board(f"{words} --initial u.txt").wrong.tolist() == [True, False, False]


def test_the_view_key_offers_greedy_arrows_to_policy_evaluation_alone():
    for learner, is_offered in (("policy-evaluation", True), ("value-iteration", False)):
        session = Session("corners", "--learner", learner).press("v")
        assert (session.lab.scenario.view == "greedy") == is_offered


def test_greedy_arrows_in_a_figure(gridlab):
    gridlab("train corners --learner policy-evaluation --trials 3 --view greedy --plot a.tex")
    gridlab("solve corners --view greedy --plot b.tex")
    train("racing-car", "policy-evaluation", 2).plot("c.tex", view="greedy")
    solve(load_world("4x3")).plot("d.tex")
    has_key = ["greedy in U" in Path(f"{name}.tex").read_text() for name in "abcd"]
    assert has_key == [True, True, True, False]


@pytest.mark.parametrize("learner", ["td", "q-learning", "value-iteration", "policy-evaluation"])
def test_a_world_without_a_map_has_no_cells_or_arrows(gridlab, learner):
    words = f"racing-car --discount 0.9 --learner {learner}"
    session = Session(*words.split())
    said = [session.screen, *(session.press(key).screen for key in ("space", "!", "! right"))]
    assert not re.search("cell|arrow", "".join([*said, gridlab(f"train {words} --trials 1")]))
