"""The real command in a real pseudo-terminal. Pacing is in test_pacing.py."""

import random
import re
import shlex
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from rl_core import load_world
from tests.clock import HANG_SECONDS
from tests.helpers import GRIDLAB, eventually, patient
from tests.terminal import ANSWER, Terminal
from tui.storage import drafts

FLAT_OUT = "+" * 8 + "p"
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def opened(*words, first="", **how):
    terminal = Terminal(patient(*words, first=first), **how)
    # The first frame may come before the worker's first reply.
    terminal.until(lambda: "? help" in terminal.text and "Solving" not in terminal.text)
    return terminal


def test_a_tour_opens_with_its_warnings():
    Path("t.toml").write_text('[[stop]]\ntitle = "One"\nscreen = "4x3 --seed 1 --seed 2"')
    with Terminal(patient("tour", "t.toml")) as terminal:
        terminal.wait_for("Stop 1: --seed is given 2 times")


def test_a_lecture_in_brief():
    with opened() as terminal:
        assert all(number in terminal.text for number in ("0.705", "0.812", "0.388"))
        terminal.send("3TT ")
        terminal.wait_for("trial 200 move 1")
        terminal.wait_for("U(1,1) ← U(1,1) + ")
        terminal.send("yqq")
        assert terminal.wait_for_exit() == 0
        assert terminal.is_restored
        assert b"gridlab 4x3 --learner td --trials 200 --move 1" in terminal.output
        assert b"\x1b[?1000h" not in terminal.output  # the mouse is left to select text


def test_keys_typed_ahead_land_in_the_layer_that_they_were_meant_for():
    with opened() as terminal:
        terminal.send("wcliff\rs-2\r\x1b8J7\r")
        terminal.wait_for("trial 7")
        assert "cliff · deterministic · step -2*" in terminal.text


@on_linux
def test_idle_it_sends_nothing_and_uses_no_cpu():
    with opened("--learner", "td", "--trials", "5") as terminal:
        terminal.wait_for("trial 5")

        def stays_quiet():
            before = terminal.received, terminal.cpu_ticks()
            terminal.run_for(1)
            return (terminal.received, terminal.cpu_ticks()) == before

        terminal.until(stays_quiet)


def test_frames_wait_for_the_terminals_answer_and_learning_does_not():
    Path("mine.py").write_text(
        "import rl_core\nclass Mine(rl_core.PassiveLearner):\n    moves = 0\n"
        "    def learn(self, *move):\n        self.moves += 1\n"
        "        if self.moves == 1_000_000: open('far', 'w')"
    )
    with opened("--learner", "mine.py") as terminal:
        terminal.send("+" * 8 + "t")
        terminal.wait_for("trial 1")
        terminal.answers, before = False, terminal.frames
        terminal.send("p")
        terminal.until(Path("far").exists)
        unanswered = terminal.frames - before
        assert unanswered <= 2
        terminal.answers = True
        terminal.send(ANSWER * unanswered)
        terminal.until(lambda: re.search(r"trial \d{6}", terminal.text))


@on_linux
@pytest.mark.parametrize("sighup", [True, False])
@pytest.mark.parametrize("doing", ["idle", "playing", "stalled", "experimenting"])
def test_a_dropped_connection_leaves_no_process(doing, sighup):
    words = ["--learner", "lms"] + ["--experiment", "50", "--trials", "999999"] * (
        doing == "experimenting"
    )
    with Terminal([GRIDLAB, *words], size=(200, 60), controlling=sighup) as terminal:
        terminal.wait_for("seed 0")
        if doing == "experimenting":
            assert len(terminal.family()) > 1
        elif doing != "idle":
            terminal.send(FLAT_OUT)
            terminal.wait_for("playing")
        for _ in range(12 * (doing == "stalled")):
            terminal.send("W\x0c")  # whole new screens, which nobody reads
            time.sleep(0.04)
        terminal.hang_up()
        deadline = time.monotonic() + HANG_SECONDS
        while terminal.family():
            assert time.monotonic() < deadline
            time.sleep(0.02)


@pytest.mark.parametrize(
    ("how", "status"),
    [
        (signal.SIGTERM, 143),
        (signal.SIGINT, 130),
        (signal.SIGHUP, 129),
        (signal.SIGQUIT, 131),
        ("\x03", 0),
    ],
)
def test_being_stopped_restores_the_terminal(how, status):
    with opened("--learner", "td") as terminal:
        terminal.send(FLAT_OUT)
        terminal.wait_for("playing")
        (terminal.send if isinstance(how, str) else terminal.process.send_signal)(how)
        assert terminal.wait_for_exit() == status
        assert terminal.is_restored and not terminal.text.strip()


def test_ctrl_c_ends_a_students_endless_loop():
    Path("stuck.py").write_text(
        "import rl_core\nclass Stuck(rl_core.PassiveLearner):\n"
        "    def learn(self, *move):\n        open('stuck', 'w')\n        while True: pass"
    )
    with opened("--learner", "stuck.py") as terminal:
        terminal.send("\x1b[?2048;2$y ")  # the terminal offers to report its size; then a move
        terminal.until(Path("stuck").exists)
        terminal.send("\x03")
        assert terminal.wait_for_exit() == 0
        assert terminal.is_restored and not terminal.text.strip()


def test_ctrl_c_ends_even_an_app_that_is_stuck_itself():
    stuck = "import time, tui.keys.stepping as s; s.step_moves = lambda *_: stuck()"
    stuck += "; stuck = lambda: open('stuck', 'w') and time.sleep(1e6)"
    with opened(first=f"{stuck}; driver.GRACE_SECONDS = 0.1") as terminal:
        terminal.send(" ")
        terminal.until(Path("stuck").exists)
        terminal.send("\x03")
        assert terminal.wait_for_exit() == 130 and terminal.is_restored


@on_linux
def test_a_killed_app_leaves_no_process_though_a_student_has_started_one_and_hangs():
    Path("stuck.py").write_text(
        "import rl_core, subprocess\nclass Stuck(rl_core.PassiveLearner):\n"
        "    def learn(self, *move): subprocess.run('touch stuck; sleep 9999', shell=True)"
    )
    with opened("--learner", "stuck.py") as terminal:
        terminal.send(" ")
        terminal.until(Path("stuck").exists)
        terminal.send("?")
        terminal.wait_for("Finish a trial")  # keys are still answered
        assert len(terminal.family()) >= 3
        terminal.process.kill()
        eventually(lambda: not terminal.family())


def test_a_students_prints_never_reach_the_terminal():
    Path("loud.py").write_text(
        "import rl_core, time\nclass Loud(rl_core.PassiveLearner):\n    def learn(self, *move):\n"
        "        open('loud', 'w').close()\n        while True: print('HELLO'), time.sleep(0.001)"
    )
    with Terminal(patient("open:10x10", "--learner", "loud.py", "--move", "1")) as terminal:
        terminal.wait_for("? help")
        terminal.until(Path("loud").exists)
        terminal.send("q")
        assert terminal.wait_for_exit() == 0
        assert b"HELLO" not in terminal.output


@pytest.mark.parametrize(
    "broken",
    [
        "tui.screen.narration.move_spans",
        "tui.keys.stepping.step_moves",
        "tui.engine.worker.Worker._advance",
    ],
)
def test_a_crash_restores_the_terminal_and_says_so(broken):
    fault = f"import tui.cli.launch, tui.screen.whole_screen; {broken} = lambda *a, **k: 1 / 0"
    with opened(first=fault) as terminal:
        terminal.send(" ")
        assert terminal.wait_for_exit() == 1
        assert terminal.is_restored and b"ZeroDivisionError" in terminal.output


def test_ctrl_z_and_fg():
    with Terminal(["bash", "--norc", "-i"], env={"PS1": "shell> "}) as terminal:
        terminal.send(shlex.join(patient("--learner", "td", "--trials", "3")) + "\n")
        terminal.wait_for("trial 3")
        terminal.send("\x1a")
        terminal.wait_for("Stopped")
        frames = terminal.frames
        terminal.send("fg\n")
        terminal.until(lambda: terminal.frames > frames)
        assert "Stopped" not in terminal.text
        terminal.send("t")
        terminal.wait_for("trial 4")
        terminal.send("q")
        terminal.until(lambda: terminal.output.rstrip().endswith(b"shell>"))
        terminal.send("exit\n")
        assert terminal.wait_for_exit() == 0


@pytest.mark.parametrize(
    ("env", "expected"),
    [
        ({"COLORTERM": "truecolor"}, {"48;2", "48;5"}),
        ({}, {"48;5"}),
        ({"COLORTERM": "truecolor", "STY": "1.pts-0.host"}, {"48;5"}),
        ({"COLORTERM": "truecolor", "TERM": "screen"}, {"48;5"}),
        ({"TERM": "alacritty"}, {"48;5"}),
        ({"TERM": "xterm"}, {"44"}),
        ({"NO_COLOR": "1"}, set()),
    ],
)
def test_colours_suit_the_terminal(env, expected):
    with opened(env=env) as terminal:
        codes = b" ".join(re.findall(rb"\x1b\[([\d;]*)m", terminal.output)).decode()
        codes = re.sub(r"([34]8;5);\d+|([34]8;2)(;\d+){3}", r"\1\2", codes)
        assert set(re.findall(r"48;[25]|\b44\b", codes)) == expected
        assert all(sign in terminal.text for sign in ("-1", "+1", "exit", "▒", "@"))


@pytest.mark.parametrize(
    ("words", "env"),
    [
        (["--ascii"], {}),
        ([], {"TERM": "linux"}),
        ([], {"PYTHONIOENCODING": "latin-1"}),
        ([], {"LC_ALL": "C"}),
    ],
    ids=str,
)
def test_ascii_means_nothing_but_ascii(words, env):
    Path("w.toml").write_text('description = "café 迷宮"\nmap = "S . 1"')
    with opened("w.toml", *words, env=env, size=(200, 60)) as terminal:
        for keys, sign in (
            ("3T", "trial 100"),
            ("l", "visits"),
            ("s", "SETTINGS"),
            ("?", "Help"),
            ("qw", "Worlds"),
        ):
            terminal.send(keys)
            terminal.wait_for(sign)
        assert terminal.output.isascii() and b"\\u" not in terminal.output


@pytest.mark.parametrize(
    ("env", "arrow"),
    [
        ({"LANG": ""}, "↑"),
        ({"LANG": "C"}, "^"),
        ({"LC_ALL": "POSIX"}, "^"),
        ({"LANG": "C", "LC_ALL": "C.UTF-8"}, "↑"),
        ({"LANG": "C", "LC_CTYPE": "C.UTF-8"}, "↑"),
    ],
    ids=str,
)
def test_the_c_locale_gets_ascii_and_an_unset_one_keeps_its_arrows(env, arrow):
    with Terminal([GRIDLAB, "solve", "4x3"], env=env) as terminal:
        assert terminal.wait_for_exit() == 0 and arrow in terminal.text


@pytest.mark.skipif(not Path("/usr/share/i18n/locales/en_US").exists(), reason="needs glibc's")
def test_a_latin_1_terminal_gets_no_utf_8():
    subprocess.run(["localedef", "-i", "en_US", "-f", "ISO-8859-1", "./latin"], check=True)
    env = {"LOCPATH": str(Path.cwd()), "LC_ALL": "latin"}
    with Terminal([GRIDLAB, "solve", "4x3"], env=env) as terminal:
        assert terminal.wait_for_exit() == 0 and "^" in terminal.text
        assert terminal.output.isascii()
    with opened(env=env) as terminal:
        assert terminal.output.isascii()


def test_escape_closes_the_editor_alone_or_with_a_key_close_behind():
    with opened() as terminal:
        for keys in ("\x1b", "\x1b "):
            terminal.send("e")
            terminal.wait_for("EDIT")
            terminal.send(keys)
            terminal.until(lambda: "EDIT" not in terminal.text)
        terminal.wait_for("move 1")
        assert "(edited)" not in terminal.text


def test_the_size_is_the_terminals_own_whatever_columns_and_lines_say():
    with opened(env={"COLUMNS": "70", "LINES": "20"}) as terminal:
        assert "? help" in terminal.text.split("\n")[23]
        terminal.resize((120, 40))
        terminal.until(lambda: "? help" in terminal.text.split("\n")[39])


def test_stray_bytes_unknown_keys_a_paste_and_mouse_reports_do_nothing():
    with opened() as terminal:
        terminal.send(
            b"\xe9\xff\xfe\x00\x1b[M qq\x1b[M#\xe0\xe1\x1b[<0;5;5M\x1b[200~q3d\rq\x1b[201~"
        )
        terminal.send(b"\x1b[48;0;0;0;0t\x1b[<0;1;1M\x1b[99999999999;1u")
        terminal.send(b"\x1b[27;2;13~\x1b[2;2~")
        terminal.resize((81, 24))
        terminal.send("t")
        terminal.wait_for("trial 1")
        assert "stochastic" in terminal.text and "Exact utilities" in terminal.text


def test_any_resize_works_and_q_quits_when_too_small():
    rng = random.Random(0)
    with opened("--learner", "q-learning") as terminal:
        terminal.send("p")
        for _ in range(25):
            terminal.resize((rng.randint(1, 220), rng.randint(1, 70)))
            terminal.run_for(0.01)
        terminal.resize((40, 8))
        terminal.wait_for("40x8")
        assert "needs 60x18" in terminal.text
        terminal.send("q")
        assert terminal.wait_for_exit() == 0


def test_preferences_set_the_theme_ascii_and_keys():
    Path("config/gridlab").mkdir(parents=True)
    Path("config/gridlab/config.toml").write_text(
        'theme = "light"\nascii = true\n[keys]\ntrial = "N"'
    )
    with opened() as terminal:
        terminal.send("tN")
        terminal.wait_for("trial 1")
        assert "N trial" in terminal.text and terminal.output.isascii()
        assert b"48;5;231" in terminal.output


def test_edits_survive_a_dropped_connection():
    with opened() as terminal:
        terminal.send("el#")
        terminal.wait_for("(edited)")
        terminal.hang_up()
        terminal.process.wait(HANG_SECONDS)
    with Terminal([GRIDLAB]) as terminal:
        terminal.wait_for("Unsaved edits to 4x3")
        terminal.send("yl")
        terminal.wait_for("(2,1)  wall")


@pytest.mark.parametrize("sighup", [True, False])
def test_an_edit_that_was_shown_outlives_a_dropped_connection(sighup):
    with opened("open:10x10", controlling=sighup) as terminal:
        terminal.send("el#")
        terminal.wait_for("(edited)")
        terminal.hang_up()
        terminal.process.wait(HANG_SECONDS)
    (draft,) = drafts.abandoned()
    assert load_world(draft)[2, 1] == "#"


def test_a_home_folder_that_cannot_be_written_does_no_harm():
    Path("home").write_text("a file, so that not even root can make folders in it")
    nowhere = str(Path("home/x").absolute())
    with opened(
        env={"HOME": nowhere, "XDG_STATE_HOME": nowhere, "XDG_CONFIG_HOME": nowhere}
    ) as terminal:
        terminal.send("el#")
        terminal.wait_for("not backed up")
        terminal.send("\x13\r")  # ctrl+s
        terminal.wait_for("Saved my-world.toml")


def test_an_experiment_in_the_app():
    with opened("4x3-walk") as terminal:
        terminal.send("cx")
        terminal.wait_for("is ahead")
        assert re.search(r"TD +0\.11\d ± 0\.00\d", terminal.text)


@on_linux
def test_compare_shows_progress_and_ctrl_c_ends_it_cleanly():
    command = [GRIDLAB, "compare", "4x3", "--learner", "lms", "--runs", "9999", "--trials", "99999"]
    with Terminal(command) as terminal:
        terminal.wait_for("0%")
        terminal.until(lambda: terminal.cpu_ticks() > 200)  # by when its workers are at work
        terminal.send("\x03")
        assert terminal.wait_for_exit() == 130
        assert "Traceback" not in terminal.text and "interrupted" in terminal.text


def test_headless_commands_print_the_coloured_grid_on_a_terminal():
    with Terminal([GRIDLAB, "solve", "4x3"]) as terminal:
        assert terminal.wait_for_exit() == 0
        assert "0.705" in terminal.text and b"48;5;" in terminal.output


def test_a_tour_resumes_at_a_stop():
    with Terminal([GRIDLAB, "tour", "--stop", "7"]) as terminal:
        terminal.wait_for("7/19")
        assert "LMS averages what followed" in terminal.text
