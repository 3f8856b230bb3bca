"""What a picture of the grid has to answer: which way, how far, what changed, and from what."""

import re
from itertools import product
from operator import le
from pathlib import Path

import pytest

from rl_core import BUILT_IN, load_world, solve, start
from rl_core.learners.parts.ops import as_bits
from rl_core.runs.past_slips import is_slip, slips_in
from tests.helpers import POLICY_EXAMPLE, Session, calculated, some, varied_world, world_of
from tests.tui.looking import drawn, inside, text_of
from tui.render.arrows import route_by, route_of
from tui.render.grid.path_lines import HEAVY
from tui.render.theme import Abilities, theme_for

THEME = theme_for(Abilities(), light=False)
SIZES = [(80, 24), (120, 36), (200, 60)]


@pytest.mark.parametrize(
    ("world", "verdict"),
    [
        (load_world("4x3"), "5 moves"),
        (load_world("cliff"), "13 moves"),
        (load_world("windy"), "15 moves"),  # Sutton & Barto, example 6.5
        (load_world("windy-king"), "7 moves"),
        (load_world("dyna-maze"), "14 moves"),
        (load_world("bridge"), "1 move to +1"),
        (load_world("frozen-lake"), "stays at (1,4)"),
        (load_world("river"), "stays at (6,1)"),
        (world_of("S M -1", "cells.M.reward = 1", discount=0.9, noise=0), "stays at (2,1)"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_the_route_and_its_length(world, verdict):
    assert route_of(world, as_bits(solve(world).best)).verdict == verdict


def test_each_learners_route_is_a_line_of_its_own():
    learners = "--learner q-learning:alpha=0.5 --learner sarsa:alpha=0.1"
    session = Session("cliff", *learners.split(), "--trials", "500")
    assert re.search(r"Q-learning.* 13 moves .* SARSA.* 15 moves", session.screen)
    on_route = [
        [text_of(session, (6, y), panel=panel) == "━━━" for y in (2, 3)] for panel in (0, 1)
    ]
    assert on_route == [[True, False], [False, True]]


@pytest.mark.parametrize("panels", [1, 2, 3])
@pytest.mark.parametrize("name", ["4x3", "maze", "cliff", "windy", "dyna-maze"])
def test_the_route_is_unbroken_in_cells_of_any_size(name, panels):
    session = Session(name, *["--learner", "optimal"] * panels)
    for size in SIZES:
        canvas, (window, *_) = drawn(session.resize(size))
        area, model = window.area, session.reading.model
        spots = product(range(area.x, area.right), range(area.y, area.bottom))
        line = {(x, y) for x, y in spots if canvas.characters[y][x] in HEAVY.strip()}
        reached = [min(line)]
        for x, y in reached:
            reached += {(x + 1, y), (x - 1, y), (x, y + 1), (x, y - 1)} & line - set(reached)
        assert set(reached) == line, size
        for step in some(route_by(session.reading).steps[1:]):
            cell = window.box(model.cell(step.s))
            assert any(cell.x <= x < cell.right and cell.y <= y < cell.bottom for x, y in line)


@pytest.mark.parametrize("is_ascii", [False, True])
def test_the_route_leaves_a_payoff_its_minus_sign(is_ascii):
    rows = "\n".join(["# " * 11 + "-1", ". " * 12, ". " * 12, "S " + ". " * 11])
    Path("w.toml").write_text(f'step_reward = -1\nnoise = 0\nmap = """\n{rows}\n"""')
    assert "-1" in text_of(Session("w.toml", abilities=Abilities(ascii=is_ascii)), (12, 4))


def test_in_ascii_the_route_leaves_the_mark_of_blame():
    words = "maze --learner active-adp --trials 1 --move 7 --exits learned --view why"
    session = Session(*words.split(), size=(60, 18), abilities=Abilities(0, ascii=True))
    assert "route: tie at (1,2)" in session.screen and "?" in text_of(session, (1, 2))


def test_large_digits_are_not_repeated_in_small_ones():
    assert not re.search(r"\d", text_of(Session(size=SIZES[2]), (3, 2)))


@pytest.mark.parametrize("seed", range(30))
def test_the_slips_found_from_the_luck_are_those_that_happened(seed):
    world = varied_world(seed).with_settings(noise=0.4)
    run, happened = start(world, "q-learning", seed), []
    for _ in range(40):
        move = run.step().last_move()
        happened.append(is_slip(world.model, move.s, move.action, move.outcome))
        found, real = slips_in(run), happened[-len(run.path) :]
        assert found == real or ("stay" in world.actions and all(map(le, found, real)))


def test_a_slip_shows_as_a_slip():
    session = Session("--learner", "td", "--driven", "u", "--move", "1", "--seed", "2")
    assert "slipped →" in session.screen and "┅┅" in session.screen
    assert text_of(session, (2, 1), THEME.slipped) == "@ slip"
    assert "┅" not in Session("--learner", "td", "--deterministic", "--move", "3").screen


@pytest.mark.parametrize("size", SIZES[:2])
def test_the_cells_written_and_read_have_the_colours_of_their_terms(size):
    session = Session("--learner", "td", "--trials", "30", "--move", "3", size=size)
    assert text_of(session, (1, 3), THEME.written) == "0.801"
    assert text_of(session, (2, 3), THEME.read) == "0.835"
    canvas = session.canvas()
    y = next(y for y, row in enumerate(canvas.text().split("\n")) if "U(1,3) ←" in row)
    for row, written, read in ((y, "U(1,3)" * 3, "U(2,3)"), (y + 1, "0.8010.8030.803", "0.835")):
        spots = list(zip(canvas.characters[row], canvas.inks[row], strict=True))
        for ink, expected in ((THEME.written_term, written), (THEME.read_term, read)):
            assert "".join(c.strip() for c, its in spots if its == ink) == expected


@pytest.mark.parametrize(
    ("learner", "name"),
    [
        *product(
            ["td", "lms", "adp", "q-learning", "sarsa", "value-iteration"], ["4x3", "book", "cliff"]
        )
    ],
)
def test_numbers_stand_under_their_symbols_and_give_the_result(learner, name):
    rows = Session(
        name,
        "--learner",
        learner,
        "--trials",
        "9",
        "--move",
        str(int("it" in learner) * 2),
        size=(120, 36),
    ).screen.split("\n")
    y = next(y for y, row in enumerate(rows) if re.search(r"\) +← ", row))
    symbols, numbers = rows[y : y + 2]
    for sign in some(re.finditer(r"(?<= )[-+\[\]/](?= )", symbols)):
        assert numbers[sign.start()] == sign[0]
    value, working = " ".join(numbers.split()).split(" = ")
    assert calculated(working) == pytest.approx(float(value), abs=5.01e-4)


def test_a_q_value_that_is_not_the_cells_best_has_the_mark_itself():
    flags = ["--learner", "q-learning", "--trials", "30", "--move", "4"]
    assert text_of(Session(*flags), (2, 3), THEME.written) == "Q↑ 0.794"
    assert text_of(Session(*flags, "--view", "q"), (2, 3), THEME.written) == "0.79"


def test_arrows_and_q_values_grow_with_the_cell():
    def ink_in(size, *flags):
        return sum(c in "▲▀▄█" for c, _ in inside(Session(*flags, size=size), (3, 2)))

    assert ink_in(SIZES[0]) == 1 < ink_in(SIZES[1]) < ink_in(SIZES[2])
    assert ink_in(SIZES[2], "--view", "q") > 60


def test_a_policy_with_chances_shows_them():
    assert text_of(Session("--learner", POLICY_EXAMPLE, "--move", "1"), (1, 1)).count("25%") == 4


@pytest.mark.parametrize("name", ["bridge", "ledge", "4x3", "discount"])
def test_no_arrow_covers_a_true_value(name):
    session = Session(name, "--learner", "q-learning", "--trials", "150")
    for size in SIZES:
        canvas, (window,) = drawn(session.resize(size))
        for cell in some(map(window.box, session.reading.world)):
            rows = canvas.characters[cell.y : cell.bottom]
            text = "".join(character for row in rows for character in row[cell.x : cell.right])
            assert text.count("(") == text.count(")"), size
            assert text.count("rue") == text.count("true "), size


def test_ties_show_every_arrow_and_a_wrong_one_is_hollow():
    assert {"▲", "▶"} <= set(text_of(Session("--deterministic"), (1, 1)))
    assert "▷" in text_of(Session("--learner", "q-learning", "--trials", "30"), (2, 1))


@pytest.mark.parametrize("name", BUILT_IN)
def test_every_world_is_whole_on_the_screen_and_its_numbers_are_a_key_away(name):
    finite = ["--discount", "0.9"] * (name == "racing-car")
    session = Session(name, "--learner", "optimal", *finite)
    model = session.reading.model
    cell, u = model.cell(model.starts[0]), session.reading.u[model.starts[0]]
    assert drawn(session)[1][0].is_whole
    if not re.search(r"\d\.\d", text_of(session, cell)):
        assert session.press("v").lab.scenario.view == "numbers"
    shown = re.findall(r"-?\d*\.?\d+", text_of(session, cell))
    assert any(float(text) == round(u, len(text.partition(".")[2])) for text in shown)


def test_v_skips_the_views_that_show_nothing_new():
    session = Session()
    assert [session.press("v").lab.scenario.view for _ in range(3)] == ["q", "visits", "utilities"]


def test_cliffs_wind_and_jumps_are_visible():
    assert "cliff: -100" in Session("cliff").screen and "7↑↑" in Session("windy").screen
    jumps = Session("jumps").screen
    assert all(tag in jumps for tag in ("A+10", "A'", "B+5", "B'"))


@pytest.mark.parametrize("keys", ["", "8 T", "8 c T", "c"])
@pytest.mark.parametrize("name", ["4x3", "cliff", "windy", "corridor"])
def test_nothing_jumps_when_the_cursor_comes_up(name, keys):
    def layouts(session):
        return {
            size: [(window.area, window.size) for window in drawn(session.resize(size))[1]]
            for size in [(60, 18), *SIZES]
        }

    session = Session(name).press(keys)
    before = layouts(session)
    assert layouts(session.press("right")) == before


@pytest.mark.parametrize("name", ["4x3", "river", "ledge", "jumps"])
def test_the_cursor_covers_no_text(name):
    session = Session(name, "--learner", "q-learning", "--trials", "3")
    before = [text_of(session.resize(size), (2, 1)) for size in SIZES]
    session.lab.change(cursor=(2, 1))
    assert [text_of(session.resize(size), (2, 1)) for size in SIZES] == before


def test_no_label_is_cut_into_another_meaning():
    learners = ["q-learning:alpha=0.55", "sarsa:alpha=0.55", "expected-sarsa:alpha=0.55"]
    flags = [word for learner in learners for word in ("--learner", learner)]
    session = Session(*flags, "--trials", "3")
    for width in range(60, 100, 3):
        screen = session.resize((width, 24)).screen
        assert set(re.findall(r"alpha (\d[^\s:]*)", screen)) <= {"0.55"}, width


def test_the_inspector_says_where_the_arrows_lead():
    words = " ".join(Session("--cursor", "1,1").screen.split())
    assert all(fact in words for fact in ("+1 at (4,3) 98.63%", "-1 at (4,2) 1.37%", "moves 6.682"))
    assert re.search(r"never ends +100%", Session("--policy", "left", "--cursor", "1,1").screen)
    assert "98.63" not in Session("--cursor", "1,1", "--hide-truth").screen


def test_in_a_large_world_that_is_worked_out_in_the_background():
    session = Session("open:30x30", "--deterministic", "--cursor", "1,1")
    assert re.search(r"expected moves +58\.000", session.screen)
    assert re.search(r"expected moves +57\.000", session.press("up").screen)


def test_many_given_trials_are_listed_as_far_as_they_fit():
    Path("t.txt").write_text("(1,1) (2,1) (3,1) (3,2) (4,2)\n" * 9)
    assert "And 6 more trials." in Session("4x3-walk", "--from", "t.txt").screen


def test_no_line_cuts_the_cliffs_label_and_no_exit_counts_nan():
    assert (
        "cliff: -100, and back"
        in Session("cliff", "--learner", "q-learning", "--trials", "1").screen
    )
    assert (
        "nan" not in Session("--learner", "monte-carlo", "--view", "waiting", size=(120, 36)).screen
    )


def test_the_legend_gives_no_range_where_every_utility_is_infinite():
    screen = Session("racing-car").screen
    assert "+inf" in screen and not re.search(r"utility -?\d", screen)
    assert re.search(r"utility -?\d", Session("racing-car", "--discount", "0.5").screen)


def test_a_large_down_arrow_leaves_the_true_value_whole():
    words = "corners --learner policy-evaluation --policy random --trials 3 --view greedy"
    session = Session(*words.split())
    for height in (56, 60, 64, 68):
        screen = session.resize((220, height)).screen
        assert len(re.findall(r"true -\d\d\.000", screen)) == 14, height
