"""Every learner and view, in worlds with other actions and outcomes, and students' own learners."""

import re
import shlex
from pathlib import Path

import pytest

from rl_core import LEARNERS, load_world, parse_world, train
from rl_core.explain.rehearsal import Rehearsal
from rl_core.runs.trial_run import TrialRun
from tests.helpers import GRIDLAB, POLICY_EXAMPLE, ROOT, Session, same, varied_world
from tests.terminal import Terminal
from tui.engine import runner
from tui.flags.screen_flags import parse_screen
from tui.storage.saving import world_toml

NEW = ("windy-king", "windy-gusts", "noisy-grid", "river", "walk-19")


@pytest.mark.parametrize("name", [*NEW, "varied.toml"])
def test_every_learner_and_view_works(name):
    Path("varied.toml").write_text(world_toml(varied_world(12)))
    session, world = Session(name), load_world(name)  # so that each solves it only once
    for learner in LEARNERS:
        session.lab.open(parse_screen([name, "--learner", learner]))
        session.settle()
        session.press("t space space left")
        for _ in range(5):
            assert "Error" not in session.press("v").screen
        run = session.run
        assert same(session.press("backspace backspace").reading.u, train(world, learner, 1).u), run


def test_diagonal_moves_are_driven_and_their_command_replays_them():
    session = Session("windy-king", "--learner", "q-learning").press("m U N right")
    assert "diagonals" in session.screen and "chose → in (3,4), went → to (4,4)" in session.screen
    assert "not an action here" in session.press("0").screen
    command = session.press("y" if session.lab.modes == ["lab"] else "m y").lab.parting_words
    assert "--driven '[ur][dr]r'" in command
    assert same(Session(*shlex.split(command)[1:]).reading.q, session.reading.q)


def test_the_new_settings_are_live_and_have_flags():
    session = Session("windy").press("s up up up up right").press("escape y")
    assert session.lab.scenario.world.gusts and "--gusts" in session.lab.parting_words
    assert "--no-gusts" in Session("windy-gusts", "--no-gusts").press("y").lab.parting_words
    assert (
        "0.711" in Session("--slips", "any").screen
        and "slips any*" in Session("--slips", "any", size=(120, 30)).screen
    )
    assert Session("--reward-noise", "2").lab.scenario.world == load_world("4x3", reward_noise=2)


def test_the_q_view_and_the_inspector_hold_eight_actions():
    assert Session("windy-king", "--view", "q").screen.count("-7.00") >= 1
    screen = Session("windy-gusts", "--cursor", "7,4").screen
    assert all(f"Q {arrow}" in screen for arrow in "↑↗→↘↓↙←↖") and re.search(r"to 8,\d +33", screen)


def test_an_edited_world_keeps_its_own_outcomes():
    Session("river").press("e l l - ctrl+s").type("mine").press("enter")
    assert parse_world(Path("mine.toml").read_text()).cells == load_world("river").cells


def box(name):
    Path("mine.py").write_text(
        f"import sys\nsys.path.append({str(ROOT)!r})\nfrom tests.rl_core import boxes\n"
        f"class Mine(boxes.{name}): pass"
    )
    return "mine.py"


def test_a_students_own_equation_is_on_the_screen():
    screen = Session("--learner", box("DoubleQ"), "--noise", "0").press("space").screen
    screen = " ".join(screen.split())
    assert re.search(r"Q\d\(\(1,1\),.\) ← Q\d.* \+ α \[ r \+ Q\d", screen)
    assert "-0.004 = 0 + 0.1 [ -0.04 + 0 - 0 ]" in screen
    inspected = Session("--learner", "mine.py", "--trials", "2", "--cursor", "1,1", size=(120, 36))
    tries = map(int, re.findall(r"tried (\d+)", inspected.screen))
    assert sum(tries) == inspected.reading.visits[2][0] > 0  # its own code counts none


def test_a_policy_of_chances_and_a_planner_are_shown_as_what_they_are():
    session = Session("--learner", POLICY_EXAMPLE, "--cursor", "1,1").press("space")
    assert "By chance (25%)" in session.screen and "Its chances:" in session.screen
    assert "estimate" not in session.screen and "0.000" not in session.screen
    assert "Converged" in Session("--learner", box("ValueIteration")).press("T").screen


def test_r_runs_the_mended_file():
    head = "import rl_core\nclass Mine(rl_core.PassiveLearner):\n    def learn(self, s, *more): "
    Path("mine.py").write_text(head + "oops")
    session = Session("--learner", "mine.py").press("space")
    assert "NameError" in session.screen
    Path("mine.py").write_text(head + "self.u[s] = 7")
    assert session.press("r space").reading.utility((1, 1)) == 7
    Path("mine.py").write_text(head + "(")
    assert "SyntaxError" in session.press("r").screen


@pytest.mark.parametrize("call", ["breakpoint()", "input()", "import pdb; pdb.set_trace()"])
def test_asking_for_the_keyboard_does_not_freeze_the_app(call):
    Path("mine.py").write_text(
        f"import rl_core\nclass Mine(rl_core.PassiveLearner):\n    def learn(*move): {call}"
    )
    with Terminal([GRIDLAB, "--learner", "mine.py"], size=(200, 40)) as terminal:
        terminal.wait_for("paused")
        terminal.send(" ")
        terminal.wait_for("use gridlab train for that")


@pytest.mark.parametrize(
    ("name", "moves", "told"),
    [
        ("river", "l", "chose ← in (1,1), went nowhere, reward 0.005"),
        ("windy", "rrrr", "chose → in (4,4), went → to (5,5) in the wind, reward -1"),
        ("windy", "rrrd", "chose ↓ in (4,4), went ↓ and stayed put in the wind, reward -1"),
    ],
)
def test_a_move_is_told_as_it_happened(name, moves, told):
    assert told in Session(name, "--driven", moves, "--move", str(len(moves))).screen


def test_a_learner_that_writes_the_wrong_table_is_told_so():
    Path("mine.py").write_text(
        "import rl_core\nclass Mine(rl_core.QLearner):\n    def learn(self, *move): self.Q = 1"
    )
    screen = Session("--learner", "mine.py", "--trials", "3").screen
    assert "self.q is still all 0" in screen and "α" not in screen


def test_a_long_replay_records_a_move_for_each_slice_and_not_for_each_stride(monkeypatch):
    recorded, replayed = [], []
    monkeypatch.setattr(runner, "STRIDE_SECONDS", 0)
    monkeypatch.setattr(Rehearsal, "__init__", noting(recorded, Rehearsal.__init__))
    monkeypatch.setattr(TrialRun, "afresh", noting(replayed, TrialRun.afresh))
    session = Session("open:30x30", "--policy", "random", "--learner", "lms")
    session.lab.change(position=(0, 1000))
    slices = 0
    while session.lab.wait() is not None:
        session.lab.work()
        slices += "waiting" in session.screen
    assert 0 < len(recorded) <= slices < 1000
    checkpoint = session.runners[0].checkpoints.runs[-1]
    session.lab.change(position=(0, checkpoint.move))
    session.settle()
    assert f"{checkpoint.move:,} moves waiting" in session.screen and not replayed


def noting(calls, function):
    def noted(*arguments, **named):
        calls.append(None)
        return function(*arguments, **named)

    return noted


def test_a_learners_own_layer_is_the_next_view():
    Path("mine.py").write_text(
        "import rl_core\nclass Mine(rl_core.PassiveLearner):\n    def learn(*move): pass\n"
        "    def read_layer_my_x(self):\n"
        "        return rl_core.Layer('east', [self.cell(s)[0] / 8 for s in range(self.n_states)])"
    )
    session = Session("--learner", "mine.py").press("v")
    assert "east 0" in session.screen and "0.375" in session.screen
    assert Session("--learner", "mine.py", "--view", "my-x").screen == session.screen
    assert session.press("3").lab.scenario.view == "utilities"
