"""Ends the worker when a student's code is stuck or has crashed, and finds the line that it was on.

Python's faulthandler does both. It does not need the GIL, so it works even inside a C call that
never returns. It writes the stack to a file, which the app reads when the worker is gone.
"""

import faulthandler
import os
import re
import sys
import tempfile
import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from traceback import walk_stack
from types import FrameType
from typing import IO

from rl_core.runs.learner_spec import LearnerSpec
from tui.lab.messages import Order

PATIENCE_SECONDS = 5.0
"""How long one call of a student's code may take."""
SECONDS_A_CELL = 1e-4
"""Extra time for each cell, since one sweep of a large world is one call."""
LOOKS = 20
"""How often the watchdog checks for progress within that time."""


def _learners_in(order: Order) -> list[LearnerSpec]:
    """The order's learners, and those of `before`, which the worker may replay for its arrows."""
    scenarios = filter(None, (order.scenario, order.scenario.before))
    return [spec for scenario in scenarios for spec in scenario.learners]


def _students_files(order: Order) -> list[str]:
    return [spec.name for spec in _learners_in(order) if spec.source]


class Watchdog:
    """Runs in the worker. A timer ends the process, unless a thread sees progress and resets it."""

    def __init__(self, patience: float) -> None:
        self._patience = self._seconds = patience
        self._report: IO[bytes] | None = None
        self._folders: set[str] = set()
        self._call: FrameType | None = None
        self._is_at_work, self._timer_lock = threading.Event(), threading.Lock()

    @contextmanager
    def watching(self, order: Order, report_path: str) -> Iterator[None]:
        if not (files := _students_files(order)):
            yield
            return
        if self._report is None:
            self._begin(report_path)
        world = order.scenario.world
        self._seconds = self._patience + SECONDS_A_CELL * world.width * world.height
        self._folders = {os.path.dirname(name) for name in files}  # noqa: PTH120
        self._folders |= {str(Path(name).absolute().parent) for name in files}  # absolute too
        self._reset_timer()
        self._is_at_work.set()
        try:
            yield
        finally:
            with self._timer_lock:
                self._is_at_work.clear()
                self._call = None
                faulthandler.cancel_dump_traceback_later()

    def _begin(self, report_path: str) -> None:
        self._report = Path(report_path).open("wb")  # noqa: SIM115
        with suppress(OSError):  # both processes have it open; unlinked, no crash can leave it
            Path(report_path).unlink()
        faulthandler.enable(self._report)
        threading.Thread(target=self._watch, daemon=True).start()

    def _watch(self) -> None:
        while self._is_at_work.wait():
            time.sleep(self._seconds / LOOKS)
            self._look()

    def _look(self) -> None:
        """Reset the timer, unless the same call of a student's was running at the last look."""
        with self._timer_lock:
            last, self._call = self._call, self._students_call()
            if self._is_at_work.is_set() and (last is None or last is not self._call):
                self._reset_timer()

    def _reset_timer(self) -> None:
        assert self._report
        faulthandler.dump_traceback_later(self._seconds, file=self._report, exit=True)

    def _students_call(self) -> FrameType | None:
        """The outermost frame of a student's code on the main thread's stack."""
        frames = walk_stack(sys._current_frames()[threading.main_thread().ident or 0])
        theirs = [frame for frame, _ in frames if self._is_theirs(frame.f_code.co_filename)]
        return theirs[-1] if theirs else None

    def _is_theirs(self, file: str) -> bool:
        return file.endswith(".py") and os.path.dirname(file) in self._folders  # noqa: PTH120


class Report:
    """The app's handle on the file to which a dying worker writes its stack."""

    def __init__(self) -> None:
        self._file: IO[bytes] | None = None

    def close(self) -> None:
        if self._file:
            self._file.close()
            Path(self._file.name).unlink(missing_ok=True)

    def path_for(self, order: Order) -> str:
        if self._file is None and _students_files(order):
            self._file = tempfile.NamedTemporaryFile(prefix="gridlab-", delete=False)  # noqa: SIM115
        return self._file.name if self._file else ""

    def blame(self, order: Order) -> dict[str, str]:
        """The learners that must not be run again, each with the reason."""
        stack = self._file.read().decode(errors="replace") if self._file else ""
        for name in (files := _students_files(order)):
            as_written = re.escape(name.encode("ascii", "backslashreplace").decode())
            if place := re.search(rf'File "{as_written}", line (\d+) in (\S+)', stack):
                return {name: f"{name}, line {place[1]}, in {place[2]}: {_cause(stack)}"}
        if files:
            return {name: f"{name}: {_cause(stack)}" for name in files}
        lost = "The worker process ended early; it may have run out of memory."
        return {spec.name: lost for spec in _learners_in(order)}


def _cause(stack: str) -> str:
    if timeout := re.match(r"Timeout \(\d+:(\d+):(\d+)", stack):
        seconds = 60 * int(timeout[1]) + int(timeout[2])
        return f"stopped after {seconds} s in one call. It may be an endless loop, or a wait."
    if crash := re.search(r"(?:Fatal Python error|fatal exception): (.*)", stack):
        return f"it crashed: {crash[1]}"
    return "the process that ran it has ended."
