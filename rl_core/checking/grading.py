"""Checks many files, each in a process of its own, so that one that goes wrong fails alone.

This is no sandbox. A file runs with the user's rights, and could harm them or forge its verdict.
"""

import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any

from rl_core.checking.judging import check, is_a_script
from rl_core.checking.verdict import Verdict
from rl_core.processes import Child
from rl_core.recording.program import Program
from rl_core.runs.learner_spec import LearnerSpec

MEMORY = 2**30
"""The bytes that a class may take, beyond what Python and numpy have taken already. A script may
take four times that, for its libraries and its record."""
READING = 5
"""To read a script's record may take so many times as long as the script ran."""


def grade(
    files: Sequence[Program], against: LearnerSpec | None, seconds: float, jobs: int
) -> list[Verdict]:
    """A verdict for each file, in their order."""
    running: dict[int, _Check] = {}
    done: dict[int, Verdict] = {}
    try:
        while len(done) < len(files):
            for number in range(len(done) + len(running), min(len(done) + jobs, len(files))):
                running[number] = _Check(files[number], against, seconds)
            soonest = min(each.deadline for each in running.values())
            wait([each.pipe for each in running.values()], max(soonest - time.monotonic(), 0))
            for number, each in list(running.items()):
                if verdict := each.verdict():
                    running.pop(number).end()
                    done[number] = verdict
        return [done[number] for number in sorted(done)]
    finally:
        for each in running.values():
            each.end()


class _Check:
    def __init__(self, file: Program, against: LearnerSpec | None, seconds: float) -> None:
        self._file, self._seconds = file.path, seconds
        self._child = Child(partial(_work, file, against, seconds), is_silent=True)
        self.pipe = self._child.pipe
        self.deadline = time.monotonic() + seconds * (1 + READING * is_a_script(file))

    def verdict(self) -> Verdict | None:
        """The verdict, or None while the check is still running."""
        try:
            if self.pipe.poll():
                verdict: Verdict = self.pipe.recv()
                return verdict
        except (EOFError, OSError):
            return Verdict(False, "its process ended before the check did", file=self._file)
        if time.monotonic() < self.deadline:
            return None
        reason = f"it was stopped after {self._seconds:g} s; it may have an endless loop"
        return Verdict(False, reason, file=self._file)

    def end(self) -> None:
        self._child.end()
        self.pipe.close()


def _work(file: Program, against: LearnerSpec | None, seconds: float, pipe: Connection) -> None:
    sys.dont_write_bytecode = True  # for the neighbours that a file imports
    _set_limits(seconds * (1 + READING), MEMORY * (1 + 3 * is_a_script(file)))
    try:
        verdict = check(file, against, seconds)
    except BaseException as error:
        # A class runs in this process and may raise anything. A script has its own, so it did not.
        passed = None if is_a_script(file) else False
        verdict = Verdict(passed, f"the check was stopped by {error!r}", file=file.path)
    # A remedy may hold a student's class, and the parent must not load that.
    why = [replace(each, text=str(each), advice="", remedy=None) for each in verdict.why]
    pipe.send(replace(verdict, why=why))


def _set_limits(seconds: float, memory: int) -> None:
    try:
        import resource
    except ImportError:
        return
    limits: dict[Any, int] = {
        resource.RLIMIT_CORE: 0,
        # The parent enforces the timeout. This limit ends a stuck child if the parent has died.
        resource.RLIMIT_CPU: int(2 * seconds) + 5,
    }
    with suppress(OSError):  # only Linux says what is in use, and only Linux enforces the limit
        pages = int(Path("/proc/self/statm").read_text().split()[0])
        limits[resource.RLIMIT_AS] = pages * resource.getpagesize() + memory
    for kind, limit in limits.items():
        with suppress(ValueError, OSError):  # a lower limit is in force already
            resource.setrlimit(kind, (limit, limit))
