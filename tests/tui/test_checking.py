"""`gridlab check`: what it prints, and that a file which goes wrong fails alone."""

import csv
import json
import shlex
import subprocess
import sys
from functools import partial
from pathlib import Path

import pytest

from rl_core.checking.cases import parse_against
from rl_core.checking.judging import check
from rl_core.processes import Child
from tests.helpers import GRIDLAB, Session, eventually, some
from tests.rl_core.homework import WRONG, q_rule, saved
from tests.tui.test_windows import piped
from tui.cli.check_command import command_for

NO_DISCOUNT = q_rule("r + max(self.q[s2])")
THOUGH = "its discount is 1, though self.gamma is 0.9"
PATIENT = ("--against", "q-learning", "--time-limit", "200")
on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's limits and /proc")


def checked(*words):
    return subprocess.run([GRIDLAB, "check", *words], capture_output=True, encoding="utf-8")


def has_ended(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] == "Z"
    except OSError:
        return True


def test_one_file_gets_both_equations_and_a_command():
    done = checked(saved(NO_DISCOUNT), *PATIENT)
    assert done.returncode == 1
    assert done.stdout.startswith("mine.py fails: it never uses γ")
    assert (
        "  yours  Q((2,3),←) ← Q((2,3),←) + 0.5 [ r + max Q((1,3),·) - Q((2,3),←) ]\n"
        "  rule   Q((2,3),←) ← Q((2,3),←) + α [ r + γ max Q((1,3),·) - Q((2,3),←) ]\n"
    ) in done.stdout
    assert "  gridlab 4x3 --discount 0.9 --learner mine.py --learner q-learning:" in done.stdout


def test_a_pass_has_status_0():
    done = checked(saved(q_rule()), *PATIENT)
    assert done.returncode == 0
    assert done.stdout == "mine.py passes: agrees with q-learning:alpha=0.5\n"


@pytest.mark.parametrize(
    ("against", "mistake"),
    [
        ("q-learning", "no discount"),
        ("q-learning", "a literal discount"),
        ("q-learning", "put off, no discount"),
        ("q-learning", "an exit that is not 0"),
        ("sarsa", "early, no discount"),
        ("sarsa", "an a' that it does not take"),
        ("td", "no discount"),
        ("n-step-td", "a cut-off as an exit"),
        ("value-iteration", "no discount"),
    ],
)
def test_the_command_opens_the_app_at_that_update(against, mistake):
    found = check(saved(WRONG[against][mistake][0], "a b.py"), parse_against(against)).difference
    session = Session(*shlex.split(command_for(found))[1:])
    own, *others = session.runs
    assert found.yours in own.explain().updates
    if others and not found.notes:  # the rule makes its update at the same move
        assert found.rule in others[0].explain().updates


def test_a_file_that_goes_wrong_fails_alone():
    faults = {
        "raise KeyboardInterrupt": "KeyboardInterrupt",
        "import sys; sys.exit(0)": "SystemExit",
        "import os; os._exit(0)": "its process ended",
        "import os; os.abort()": "its process ended",
        "input()": "need the keyboard",
        "def f(:": "SyntaxError",
        "def f(): f()\nf()": "RecursionError",
        "raise ValueError('\\x1b[2J' * 10**5)": "ValueError: \\x1b[2J",
        "": "must define one class",
    }
    files = [saved(f"import rl_core\n{text}", f"{number}.py") for number, text in enumerate(faults)]
    noisy = saved("import os; os.write(1, b'x'); print('x' * 10**7)\n" + q_rule(), "noisy.py")
    done = checked(*files, "absent.py", noisy, *PATIENT, "--json")
    *failed, absent, passed = json.loads(done.stdout)
    assert (done.returncode, done.stderr) == (1, "")
    for record, file, words in some(zip(failed, files, faults.values(), strict=True)):
        assert (record["file"], record["passed"]) == (file, False)
        assert words in record["reason"] and len(record["reason"]) < 500
    assert (absent["passed"], absent["reason"]) == (None, "there is no such file")
    assert (passed["passed"], passed["reason"]) == (True, "agrees with q-learning:alpha=0.5")
    assert (passed["rule"], passed["settings"]["alpha"]) == ("q-learning", 0.5)


def test_an_endless_loop_is_stopped():
    files = (
        saved(f"{q_rule()}{text}", f"{len(text)}.py") for text in ("while 1: print()", "9**9**9**9")
    )
    done = checked(*files, "--against", "td", "--time-limit", "1")
    assert done.stdout.count("FAIL    it was stopped after 1 s") == 2
    assert "0 of 2 pass" in done.stdout


@on_linux
def test_memory_is_limited():
    assert "MemoryError" in checked(saved("bytes(2**31)\n" + q_rule()), *PATIENT).stdout


@on_linux
@pytest.mark.parametrize("ending", ["it finishes", "terminate", "kill"])
def test_no_process_is_left_behind(ending):
    text = (
        "import os, subprocess, time\n"
        "child = subprocess.Popen(['sleep', '300'])\n"
        "with open('new', 'w') as file: file.write(f'{os.getpid()} {child.pid}')\n"
        "os.rename('new', 'pids')\n"
    ) + (q_rule() if ending == "it finishes" else "time.sleep(300)")
    with subprocess.Popen([GRIDLAB, "check", saved(text), *PATIENT]) as process:
        eventually(Path("pids").exists)
        if ending != "it finishes":
            getattr(process, ending)()
    eventually(lambda: all(map(has_ended, Path("pids").read_text().split())))


def start_a_sleeper(pipe):
    pipe.send(subprocess.Popen(["sleep", "300"]).pid)


@on_linux
def test_a_child_that_finishes_ends_what_it_started_without_its_parent():
    child = Child(start_a_sleeper, is_silent=True)
    try:
        eventually(partial(has_ended, child.pipe.recv()))
    finally:
        child.end()


def test_a_name_stays_text_in_csv():
    done = checked(saved(q_rule(), '=1,"x".py'), saved(NO_DISCOUNT), *PATIENT, "--csv")
    assert list(csv.reader(done.stdout.splitlines())) == [
        ["file", "passed", "reason"],
        ['\'=1,"x".py', "true", "agrees with q-learning:alpha=0.5"],
        ["mine.py", "false", f"it never uses gamma: {THOUGH} (4x3, trial 2, move 14)"],
    ]


@on_linux
def test_an_odd_name_spoils_nothing():
    right = [saved(q_rule(), name) for name in ("a.py", "\x1b[2J.py", "q-learning", "b\nc.py")]
    done = checked(*right, saved(NO_DISCOUNT, " a.py"), *PATIENT, "--csv")
    assert [row[:2] for row in csv.reader(done.stdout.splitlines()[1:])] == [
        ["a.py", "true"],
        ["\\x1b[2J.py", "true"],
        ["q-learning", ""],
        ["b c.py", ""],
        [" a.py", "false"],
    ]
    assert done.stdout.count("its name must end in .py") == 2


def test_it_runs_without_unix():
    done = piped(GRIDLAB, "check", saved(q_rule(), "a.py"), saved(NO_DISCOUNT, "b.py"), *PATIENT)
    assert "a.py  pass" in done.stdout and "b.py  FAIL    it never uses gamma" in done.stdout


@pytest.mark.parametrize(
    ("words", "message"),
    [
        (". --against td", "FOLDER/*.py"),
        ("a.py --against td --csv --json", "not both"),
        ("a.py --against optimal", "learns nothing"),
        ("a.py --world 4x3", "needs that too"),
    ],
)
def test_bad_input_is_refused(words, message, gridlab):
    assert message in gridlab(f"check {words}", status=2)
