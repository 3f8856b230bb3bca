"""The real command in a real pseudo-terminal. Timings are in the benchmarks."""

import random
import re
import signal
import sys
import time
from pathlib import Path

import pytest

from tests.helpers import GRIDLAB
from tests.terminal import QUERY, Terminal

FLAT_OUT = "+" * 8 + "p"
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


def opened(*words, **how):
    terminal = Terminal([GRIDLAB, *words], **how)
    terminal.wait_for("? help")
    return terminal


def patched(code):
    return [sys.executable, "-c", f"{code}\nfrom tui.cli import main\nmain()"]


def trial(terminal):
    return int(re.search(r"trial (\d+)", terminal.text)[1])


def test_a_lecture_in_brief():
    with opened() as terminal:
        assert all(number in terminal.text for number in ("0.705", "0.812", "0.388"))
        terminal.send("3TT ")
        terminal.wait_for("trial 200 move 1")
        terminal.wait_for("U(1,1) ← U(1,1) + α")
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
        terminal.run_for(0.5)
        before = terminal.received, terminal.cpu_ticks()
        terminal.run_for(1)
        assert (terminal.received, terminal.cpu_ticks()) == before


@pytest.mark.parametrize(
    "how", [{}, {"answers": False}, {"delay": 0.3}, {"env": {"TERM": "tmux-256color"}}], ids=str
)
def test_on_a_slow_link_frames_are_dropped_and_learning_goes_on(how):
    with opened("--learner", "td", rate=25_000, **how) as terminal:
        terminal.send(FLAT_OUT)
        backlogs = []
        terminal.until(lambda: backlogs.append(terminal.backlog) or len(backlogs) > 400)
        terminal.until(lambda: trial(terminal) > 50_000)
        assert max(backlogs) < 7500
        terminal.send("p")
        terminal.wait_for("paused")


def test_a_held_key_builds_no_backlog():
    with opened("--learner", "td", rate=5_000) as terminal:
        for _ in range(60):
            terminal.send("T")
            terminal.run_for(0.02)
            assert terminal.backlog < 10_000
        terminal.wait_for("trial 6000")


def test_play_pauses_by_itself_when_no_key_comes():
    with Terminal(patched("import tui.lab.lab as l; l.IDLE_PAUSE_SECONDS = 0.3")) as terminal:
        terminal.wait_for("paused")
        terminal.send("p")
        terminal.wait_for("Paused after ten minutes")
        assert "playing" not in terminal.text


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
        deadline = time.monotonic() + 15
        while terminal.family():
            assert time.monotonic() < deadline
            time.sleep(0.02)


@pytest.mark.parametrize(
    ("how", "status"), [(signal.SIGTERM, 143), (signal.SIGINT, 130), ("\x03", 0)]
)
def test_being_stopped_restores_the_terminal(how, status):
    with opened("--learner", "td") as terminal:
        terminal.send(FLAT_OUT)
        terminal.wait_for("playing")
        (terminal.send if isinstance(how, str) else terminal.process.send_signal)(how)
        assert terminal.wait_for_exit() == status
        assert terminal.is_restored


def test_ctrl_c_ends_a_students_endless_loop():
    Path("stuck.py").write_text(
        "import rl_core\nclass Stuck(rl_core.PassiveLearner):\n"
        "    def learn(self, *move):\n        open('stuck', 'w')\n        while True: pass"
    )
    with opened("--learner", "stuck.py") as terminal:
        terminal.send(" ")
        terminal.until(Path("stuck").exists)
        terminal.send("\x03")
        assert terminal.wait_for_exit() == 130
        assert terminal.is_restored


@pytest.mark.parametrize("broken", ["tui.draw.narration.move_spans", "tui.lab.moves.go_to"])
def test_a_crash_restores_the_terminal_and_says_so(broken):
    with Terminal(
        patched(f"import {broken.rpartition('.')[0]}; {broken} = lambda *a, **k: 1 / 0")
    ) as terminal:
        terminal.wait_for("? help")
        terminal.send(" ")
        assert terminal.wait_for_exit() == 1
        assert terminal.is_restored and b"ZeroDivisionError" in terminal.output


def test_ctrl_z_and_fg():
    with Terminal(["bash", "--norc", "-i"], env={"PS1": "shell> "}) as terminal:
        terminal.send(f"{GRIDLAB} --learner td --trials 3\n")
        terminal.wait_for("trial 3")
        terminal.send("\x1a")
        terminal.wait_for("Stopped")
        frames = terminal.output.count(QUERY)
        terminal.send("fg\n")
        terminal.until(lambda: terminal.output.count(QUERY) > frames)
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
    [(["--ascii"], {}), ([], {"TERM": "linux"}), ([], {"PYTHONIOENCODING": "latin-1"})],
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


def test_stray_bytes_a_paste_and_old_mouse_reports_do_nothing():
    with opened() as terminal:
        terminal.send(
            b"\xe9\xff\xfe\x00\x1b[M qq\x1b[M#\xe0\xe1\x1b[<0;5;5M\x1b[200~q3d\rq\x1b[201~"
        )
        terminal.send(b"\x1b[48;0;0;0;0t\x1b[<0;1;1M\x1b[99999999999;1u")
        terminal.run_for(0.2)
        terminal.resize((81, 24))
        terminal.send("t")
        terminal.wait_for("trial 1")
        assert "stochastic" in terminal.text and "This world is solved" in terminal.text


def test_any_resize_works_and_q_quits_when_too_small():
    rng = random.Random(0)
    with opened("--learner", "q-learning") as terminal:
        terminal.send("p")
        for _ in range(25):
            terminal.resize((rng.randint(1, 220), rng.randint(1, 70)))
            terminal.run_for(0.01)
        terminal.resize((40, 8))
        terminal.wait_for("needs 60x18")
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
        terminal.process.wait(15)
    with Terminal([GRIDLAB]) as terminal:
        terminal.wait_for("Unsaved edits to 4x3")
        terminal.send("yl")
        terminal.wait_for("(2,1)  wall")


def test_a_home_folder_that_cannot_be_written_does_no_harm():
    Path("home").write_text("a file, so that not even root can make folders in it")
    nowhere = str(Path("home/x").absolute())
    with opened(
        env={"HOME": nowhere, "XDG_STATE_HOME": nowhere, "XDG_CONFIG_HOME": nowhere}
    ) as terminal:
        terminal.send("el#")
        terminal.wait_for("not backed up")
        terminal.send("w\r")
        terminal.wait_for("Saved my-world.toml")


def test_an_experiment_in_the_app():
    with opened("4x3-walk") as terminal:
        terminal.send("cx")
        terminal.wait_for("shaded")
        assert re.search(r"TD +0\.11\d ± 0\.00\d", terminal.text)


def test_compare_shows_progress_and_ctrl_c_ends_it_cleanly():
    command = [GRIDLAB, "compare", "4x3", "--learner", "lms", "--runs", "9999", "--trials", "99999"]
    with Terminal(command) as terminal:
        terminal.wait_for("0%")
        terminal.run_for(0.3)
        terminal.send("\x03")
        assert terminal.wait_for_exit() == 130
        assert "Traceback" not in terminal.text and "interrupted" in terminal.text


def test_headless_commands_print_the_coloured_grid_on_a_terminal():
    with Terminal([GRIDLAB, "solve", "4x3"]) as terminal:
        assert terminal.wait_for_exit() == 0
        assert "0.705" in terminal.text and b"48;5;" in terminal.output
