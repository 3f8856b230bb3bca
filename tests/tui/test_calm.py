"""The status, the warnings, the help and the footer say only what bears on the screen."""

import re
import shlex
from pathlib import Path

import pytest

from rl_core import load_world, solve, start
from rl_core.worlds.files.world_file import BUILT_IN
from tests.helpers import Session, world_of
from tui.keys.bindings import ACTIONS
from tui.lab.key_lookup import Keymap
from tui.render import run_warnings
from tui.render.theme import Abilities

SIZES = [(60, 18), (80, 24), (120, 36), (200, 60)]
WIDE = (120, 36)


def opened(arguments="", keys="", **more):
    return Session(*shlex.split(arguments), **more).press(keys)


def status(session):
    """Its two halves."""
    return re.split(r"  +", session.screen.split("\n")[0].strip())


def footer(session):
    return session.screen.split("\n")[-1].strip().split("   ")


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("--learner td", "4x3 · stochastic · step -0.04 · γ 1 · noise 0.2 · optimal policy"),
        ("--learner q-learning", "4x3 · stochastic · step -0.04 · γ 1 · noise 0.2"),
        ("4x3-walk --learner q-learning", "4x3-walk · deterministic · γ 1"),
        ("4x3-walk --learner td", "4x3-walk · deterministic · random walk · γ 1"),
        ("--deterministic --policy left", "4x3 · deterministic* · always left* · step -0.04 · γ 1"),
        (
            "--learner optimal:step_reward=-1 --learner optimal",
            "4x3 · stochastic · γ 1 · noise 0.2",
        ),
        ("--learner optimal:noise=0 --learner optimal:noise=0.2", "4x3 · step -0.04 · γ 1"),
        ("cliff --learner td:policy=random --learner td", "cliff · deterministic · step -1 · γ 1"),
        ("cliff --rewards leaving", "cliff · deterministic · step -1 · γ 1 · paid on leaving*"),
    ],
)
def test_the_status_shows_what_bears_on_the_screen(arguments, expected):
    assert status(opened(arguments, size=WIDE))[0] == expected


@pytest.mark.parametrize("size", SIZES)
def test_a_random_walk_is_called_so_at_every_size(size):
    assert "random walk" in status(opened("4x3-walk --learner td", "T space", size=size))[0]


@pytest.mark.parametrize(
    ("arguments", "expected"),
    [
        ("--learner td --trials 2 --move 1", "paused · seed 0 · trial 2 move 1"),
        ("--learner value-iteration", "paused · sweep 0"),
        ("4x3-walk --from lecture", "paused · trial 0"),
    ],
)
def test_the_seed_is_shown_where_there_is_luck(arguments, expected):
    assert status(opened(arguments))[1] == expected


def test_the_status_drops_whole_parts_and_keeps_the_star():
    session = opened("frozen-lake-8x8 --discount 0.125 --step-reward -0.125")
    whole = {"frozen-lake-8x8", "stochastic", "step -0.125*", "γ 0.125*", "noise 0.667", "…*"}
    for width in range(60, 121):
        session.size = (width, 24)
        left = status(session)[0]
        assert set(left.split(" · ")) <= whole and "*" in left
    assert left.endswith("step -0.125* · γ 0.125* · noise 0.667")


def test_a_long_name_ends_in_an_ellipsis():
    Path(name := "迷路" * 30 + ".txt").write_text("S . 1")
    left, right = status(opened(name))
    assert re.fullmatch(r"[迷路]+ ?… · stochastic", left) and right == "paused · seed 0 · trial 0"


@pytest.mark.parametrize(("plain", "ellipsis"), [(False, "…"), (True, "~")])
def test_a_long_setting_ends_in_an_ellipsis(plain, ellipsis):
    session = opened("--step-reward -0.1234567890123456", "s", abilities=Abilities(ascii=plain))
    assert re.search(rf"step_reward\* -0\.12\d*{ellipsis}", session.screen)


def test_a_typed_line_that_scrolls_marks_its_cut_ends():
    session = opened("", "s").type("-0." + "1" * 40)
    assert re.search(r"step_reward ←1+_", session.screen)
    assert re.search(r"step_reward -0\.1+→", session.press("home").screen)


def warnings(world, learner="optimal", trials=0):
    run = start(world, learner).advance(trials)
    reading = run.read()
    of_truth = run_warnings.warnings_of_truth(reading.steady_truth, reading.passive)
    return run_warnings.warnings_of_run(run, reading) + of_truth


# The racing car can earn for ever, as in the lecture, and is meant to be warned of.
@pytest.mark.parametrize("name", [name for name in BUILT_IN if name != "racing-car"])
def test_no_built_in_world_has_a_warning(name):
    world = load_world(name)
    for learner in ("optimal", "td", "active-adp", "q-learning", "value-iteration"):
        assert warnings(world, learner) == warnings(world, learner, trials=3) == []


def test_what_is_really_amiss_is_warned_of():
    assert warnings(world_of("-1 S # +1")) == ["Walled off: no moves lead to the exit in (4,1)."]
    assert warnings(world_of("+1 S -1 -1")) == []
    assert warnings(world_of("S . +1", step_reward=0.1))[0].startswith("Unbounded")
    stuck = world_of("S . +1", "max_moves = 5", policy="left", noise=0)
    assert warnings(stuck, "td", trials=1) == [
        "Cut off after 5 moves, with no exit reached.",
        "Never ends: this policy pays costs for ever, so U is -inf in (1,1) and (2,1).",
    ]


@pytest.mark.parametrize(
    ("name", "learner", "words"),
    [
        ("4x3", "td", "never comes to (3,1) and (4,1)"),
        ("windy", "optimal", "Unreachable: no moves lead to 7 cells"),
        ("river", "td", "Cut off after 100 moves"),
        ("jumps", "optimal", "Never ends: the best policy may find no exit"),
        ("cliff", "q-learning", "Never ends: these arrows"),
    ],
)
def test_a_report_still_has_its_remarks(name, learner, words):
    run = start(load_world(name), learner).advance(1)
    assert words in " ".join(run_warnings.report_on_run(run, run.read()))


def test_a_solved_worlds_report_has_both_warnings_and_remarks():
    world = world_of("-1 S # . +1")
    assert run_warnings.report_on_truth(solve(world), passive=False) == [
        "Walled off: no moves lead to the exit in (5,1).",
        "Unreachable: no moves lead to (4,1).",
    ]


@pytest.mark.parametrize("size", SIZES)
def test_the_help_is_one_page_of_the_main_keys(size):
    screen = opened("", "?", size=size).screen
    keys = re.findall(r"(?<= )(\S+) +[A-Z1][a-z0]", screen.partition("Help")[2])
    assert {"space", "t", "p", "1-9", "!", "←↓↑→", "v", "c", "M", ".", "q"} <= {*keys}
    assert len(keys) < 30 and "Press : to find" in screen and "…" not in screen


@pytest.mark.parametrize("key", "wrsb")
def test_a_key_means_one_thing_in_every_mode(key):
    assert len([action for action in ACTIONS if key in action.keys]) == 1


def test_the_palette_gives_only_keys_that_work_here():
    keys = {choice.detail: choice.key for choice in opened("", "e :").lab.layers[-1].all}
    assert (keys["edit_undo"], keys["back_trial"], keys["move"]) == ("u", "", "")


@pytest.mark.parametrize("size", SIZES[1:])
@pytest.mark.parametrize(("book", "second"), [("", "LMS"), ("sutton-barto", "Monte Carlo")])
def test_the_tabs_name_every_learner_in_full(size, book, second):
    session = opened("", size=size)
    session.lab.asked_words = book
    tabs = "Optimal", second, "TD", "Passive ADP", "Random ADP", "Greedy ADP", "Optimistic ADP"
    for key, name in enumerate([*tabs, "Q-learning", "Value iteration"], 1):
        assert f" {key} {name} " in session.screen


@pytest.mark.parametrize(
    ("keys", "title"), [("s", "In the settings"), ("e", "While editing"), ("m", "While driving")]
)
def test_a_modes_own_keys_come_first_in_the_help(keys, title):
    assert opened("", f"{keys} ?").screen.split("┐")[1].split("│")[1].startswith(f" {title} ")


def test_the_help_and_the_footer_name_remapped_keys():
    session = opened("", size=WIDE)
    session.lab.keys = Keymap(ACTIONS, {"play": ["P"], "cursor_up": ["K"]})
    assert "P play" in footer(session)
    assert "left down K right Inspect a cell" in " ".join(session.press("?").screen.split())


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("keys", ["", "p", "c", "right", "s", "e #", "m", ". . /"])
def test_the_footer_has_at_most_eight_keys_and_always_the_help(keys, size):
    session = opened("", keys, size=size)
    offers = [offer for offer in footer(session) if not offer.isupper()]
    assert len(offers) <= 8 and "? help" in offers and "…" not in "".join(offers)


@pytest.mark.parametrize(
    ("arguments", "keys", "offered", "left_out"),
    [
        ("windy-king", "m", "Y U B N diagonals", "0 stay"),
        ("corridor", "m", "←→ drive", "←↓↑→ drive"),
        ("windy-gusts", "d", "d gusts", "d slips"),
        ("4x3-walk --from lecture", "", "space move", "d slips"),
        ("--learner value-iteration", "", "t sweep", "t trial"),
        ("--learner value-iteration", "T", "r restart", "p play"),
        ("", "e", "ctrl+s save", "u undo"),
    ],
)
def test_the_footer_offers_only_keys_that_do_something(arguments, keys, offered, left_out):
    offers = footer(opened(arguments, keys, size=WIDE))
    assert offered in offers and left_out not in offers


def test_slips_are_not_offered_where_every_move_has_outcomes_of_its_own():
    Path("own.toml").write_text(
        'map = "S 1"\nactions = ["right"]\n[cells.S]\nright = [{ move = "right" }]'
    )
    assert "d slips" not in footer(opened("own.toml")) and "d slips" in footer(opened("river"))


@pytest.mark.parametrize(
    ("arguments", "noise", "gusts"),
    [
        ("windy-gusts", 0, True),
        ("windy --gusts", 0, True),
        ("windy --learner sarsa:gusts=true", 0, True),
        ("windy-gusts --noise 0.3", 0.3, True),
        ("4x3 --noise 0.3", 0.3, False),
    ],
)
def test_d_makes_moves_certain_and_then_brings_back_the_same_chance(arguments, noise, gusts):
    session = opened(arguments, "d")
    assert "deterministic" in status(session)[0]
    world = session.press("d").lab.snapshot.world
    assert (world.noise, world.gusts) == (noise, gusts)


@pytest.mark.parametrize(("away", "back"), [("/", "/"), ("/", "."), ("escape escape escape", ",")])
def test_a_caption_is_put_away_and_brought_back_with_all_that_was_done(away, back):
    session = opened("", ". . 3 t t")
    lab, title = session.lab, session.lab.tour.stop.title
    assert "/ hide" in session.screen and title in session.screen
    session.press(f"{away} t")
    assert title not in session.screen and "/ caption" in footer(session)
    session.press(back)
    assert title in session.screen and "/ caption" not in footer(session)
    assert (lab.tour.at, lab.scenario.learner.name) == (1, "td")
    assert lab.shown.position == (lab.tour.stop.scenario.position[0] + 3, 0)
    assert session.press(".").lab.tour.at == 2


def test_putting_a_caption_away_closes_nothing_else():
    assert opened("", ". . right /").lab.scenario.cursor


def test_after_another_world_the_tour_opens_its_stop_afresh():
    session = opened("", ". . / w").type("cliff").press("enter")
    assert "/ caption" not in footer(session)
    assert "belong to the tour" in session.press("/").screen
    assert session.press(".").lab.tour.at == 1 and session.lab.scenario.source != "cliff"


@pytest.mark.parametrize(
    ("action", "key"),
    [*(("play", key) for key in "/MCG"), ("log", "X"), ("log", "R"), ("edit_wall", "$")],
)
def test_preferences_that_took_a_key_which_was_free_still_open(action, key):
    session = opened("")
    session.lab.keys = keys = Keymap(ACTIONS, {action: [key], "edit_open": ["O"]})
    assert keys.find(key, [keys.actions[action].mode]).id == action
    assert sum(key in each.keys for each in keys.actions.values()) == 1
    assert "Help" in session.press("e escape ?").screen
