import compileall
import gc
import os
import sys
from pathlib import Path

import pytest

os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")


def pytest_sessionstart(session):
    """As an install does. With PYTHONDONTWRITEBYTECODE, each command would compile it all again."""
    if not hasattr(session.config, "workerinput"):
        for package in ("rl_core", "tui"):
            compileall.compile_dir(Path(__file__).parent.parent / package, quiet=1)


def pytest_collection_finish():
    """The collector need not search thousands of tests for garbage, again and again."""
    gc.freeze()
    gc.set_threshold(20_000)


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    """No test reads the developer's preferences, or leaves files outside its own folder."""
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.chdir(tmp_path)


@pytest.fixture(autouse=True)
def collector_left_on():
    """The app's command turns it off while it starts, and leaves it so if a flag is refused."""
    yield
    gc.enable()


@pytest.fixture(autouse=True)
def own_terminal(monkeypatch):
    """Nor does it matter from what terminal or locale the tests are run."""
    for name in ("LC_ALL", "LC_CTYPE", "COLORTERM", "NO_COLOR", "TMUX", "STY", "WT_SESSION"):
        monkeypatch.delenv(name, raising=False)
    monkeypatch.setenv("TERM", "xterm-256color")
    monkeypatch.setenv("LANG", "C.UTF-8")


@pytest.fixture(autouse=True)
def arrays_arrive_read_only(monkeypatch):
    """In small worlds too, so that a test fails if the screen writes to a snapshot."""
    monkeypatch.setattr("tui.engine.worker_process.LARGE_BYTES", 0)


@pytest.fixture
def gridlab(capsys, monkeypatch):
    """Runs a command in this process, and gives what it printed."""
    from tui.cli import main

    def run(command, status=0):
        monkeypatch.setattr(sys, "argv", ["gridlab", *command.split()])
        with pytest.raises(SystemExit) as exit:
            main()
        assert (exit.value.code or 0) == status
        printed = capsys.readouterr()
        assert not (status and printed.out)
        return printed.err if status else printed.out

    return run
