"""Every command, without the parts of Python that only Unix has. See tests/like_windows."""

import codecs
import csv
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

from tests.helpers import EXAMPLE, GRIDLAB, ROOT, Session
from tests.terminal import QUERY, Terminal
from tui.cli.commands import gridlab
from tui.render.theme import TRUECOLOR
from tui.storage import drafts
from tui.terminal.detection import detect

LIKE_WINDOWS = {"PYTHONPATH": os.pathsep.join([str(ROOT / "tests" / "like_windows"), str(ROOT)])}


def piped(*command):
    environment = {**os.environ, **LIKE_WINDOWS, "PYTHONIOENCODING": "cp1252"}
    return subprocess.run(command, env=environment, capture_output=True, encoding="cp1252")


def test_what_windows_lacks_is_really_hidden():
    assert "'termios'" in (piped(sys.executable, "-c", "import tui.terminal.driver").stderr)


@pytest.mark.parametrize(
    ("words", "shown"),
    [
        ("solve 4x3", "0.705 ^"),
        ("train 4x3-walk --learner td --from lecture --trace", "alpha"),
        ("train 4x3 --learner 迷宮.py --trials 2 --json", "{"),
        ("compare 4x3 --learner td --learner 迷宮.py --runs 4 --trials 3 --jobs 2", "??.py"),
        ("compare 4x3 --learner td --runs 2 --trials 3 --plot curves.png", "RMS error"),
        ("worlds", "cliff"),
        ("learners", "sarsa"),
        ("--help", "Usage"),
        *((f"{command} --help", "Usage") for command in gridlab.commands),
    ],
)
def test_commands_print_into_a_cp1252_pipe(words, shown):
    Path("迷宮.py").write_bytes(Path(EXAMPLE).read_bytes())
    done = piped(GRIDLAB, *words.split())
    assert done.returncode == 0 and shown in done.stdout, done.stderr


@pytest.mark.parametrize("name", ["mine.py", "José 迷宮.py"])
@pytest.mark.parametrize(
    ("words", "column"),
    [("check --against sarsa", "file"), ("compare 4x3 --runs 1 --trials 1 --learner", "learner")],
)
def test_csv_reads_rightly_in_excel_and_in_a_program(words, column, name):
    Path(name).write_bytes(Path(EXAMPLE).read_bytes())
    environment = {**os.environ, **LIKE_WINDOWS, "PYTHONIOENCODING": "cp1252"}
    command = [GRIDLAB, *words.split(), name, "--csv"]
    written = subprocess.run(command, env=environment, capture_output=True).stdout
    as_excel_does = "utf-8-sig" if written.startswith(codecs.BOM_UTF8) else "cp1252"
    for encoding in (as_excel_does, "utf-8"):
        row = next(csv.DictReader(written.decode(encoding).splitlines()))
        assert row[column] == name and next(iter(row.values())) == name
    assert written.isascii() == name.isascii()


def test_the_tour_opens():
    with Terminal([GRIDLAB, "tour"], env=LIKE_WINDOWS, framed=False) as terminal:
        terminal.wait_for("1/19")
        terminal.send(".")
        terminal.wait_for("2/19")


def test_the_app_runs_on_textuals_own_driver():
    with Terminal([GRIDLAB], env=LIKE_WINDOWS, framed=False) as terminal:
        terminal.wait_for("0.705")
        terminal.send("3\x1aT")  # ctrl+z does nothing
        terminal.wait_for("trial 100")
        terminal.send("x")
        terminal.wait_for("shaded")
        terminal.send("xe#")
        terminal.wait_for("(edited)")
        terminal.send("\x03")
        assert terminal.wait_for_exit() == 0
        assert terminal.is_restored and QUERY not in terminal.output


@pytest.mark.parametrize(("session", "colours"), [("a-guid", TRUECOLOR), ("", 256)])
def test_a_windows_console_has_colours_though_it_has_no_term(monkeypatch, session, colours):
    monkeypatch.delenv("TERM")
    monkeypatch.setenv("WT_SESSION", session)
    with monkeypatch.context() as briefly:
        briefly.setattr(sys, "platform", "win32")
        found = detect(SimpleNamespace(isatty=lambda: True, encoding="utf-8"))
    assert (found.colours, found.ascii) == (colours, False)


def test_a_drafts_file_name_is_one_that_windows_allows():
    Session("open:3x3").press("e l #")
    (draft,) = drafts.folder().glob("*.toml")
    assert ":" not in draft.name and drafts.world_name(draft) == "open:3x3"
