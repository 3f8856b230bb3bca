"""Checks many files, each in a process of its own, so that one that goes wrong fails alone.

This is no sandbox. A file runs with the user's rights, and could harm them or forge its verdict.
"""

import multiprocessing
import os
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import Any

from rl_core.checking.judging import check
from rl_core.checking.verdict import Verdict
from rl_core.learning.surroundings import no_console
from rl_core.runs.spec import LearnerSpec

MEMORY = 2**30
"""The bytes that a file may take, beyond what Python and numpy have taken already."""


def grade(
    files: Sequence[str], against: LearnerSpec, seconds: float, jobs: int = 1
) -> Iterator[Verdict]:
    """A verdict for each file, in their order."""
    running: dict[int, _Check] = {}
    done: dict[int, Verdict] = {}
    begun = 0
    try:
        for number in range(len(files)):
            while number not in done:
                while len(running) < jobs and begun < len(files):
                    running[begun] = _Check(files[begun], against, seconds)
                    begun += 1
                soonest = min(each.deadline for each in running.values())
                wait([each.pipe for each in running.values()], max(soonest - time.monotonic(), 0))
                for key, each in list(running.items()):
                    if verdict := each.verdict():
                        running.pop(key).end()
                        done[key] = verdict
            yield done.pop(number)
    finally:
        for each in running.values():
            each.end()


class _Check:
    def __init__(self, file: str, against: LearnerSpec, seconds: float) -> None:
        context = multiprocessing.get_context()
        self._file, self._seconds = file, seconds
        self.pipe, theirs = context.Pipe(duplex=False)
        self._process = context.Process(target=_work, args=(theirs, file, against, seconds))
        with theirs:
            self._process.start()
        self.deadline = time.monotonic() + seconds

    def verdict(self) -> Verdict | None:
        """None while it is still at work."""
        try:
            if self.pipe.poll():
                verdict: Verdict = self.pipe.recv()
                return verdict
        except (EOFError, OSError):
            return Verdict(self._file, False, "its process ended before the check did")
        if time.monotonic() < self.deadline:
            return None
        reason = f"it was stopped after {self._seconds:g} s; it may have an endless loop"
        return Verdict(self._file, False, reason)

    def end(self) -> None:
        assert self._process.pid
        _end_group(self._process.pid)
        self._process.kill()
        self._process.join()
        self._process.close()
        self.pipe.close()


def _end_group(leader: int) -> None:
    """Any processes that a file has started, where the platform has groups of them."""
    if hasattr(os, "killpg"):
        from signal import SIGKILL

        with suppress(OSError):
            os.killpg(leader, SIGKILL)


def _work(pipe: Connection, file: str, against: LearnerSpec, seconds: float) -> None:
    if hasattr(os, "setsid"):
        os.setsid()
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    sys.stdout = sys.stderr = os.fdopen(nowhere, "w", errors="replace", closefd=False)
    sys.dont_write_bytecode = True  # for the neighbours that a file imports
    threading.Thread(target=_end_with_parent, daemon=True).start()
    _set_limits(seconds)
    try:
        with no_console():
            verdict = check(file, against)
    except BaseException as error:
        verdict = Verdict(file, False, f"the check was stopped by {error!r}")
    pipe.send(verdict)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        _end_group(os.getpid())
        os._exit(0)


def _set_limits(seconds: float) -> None:
    try:
        import resource
    except ImportError:
        return
    limits: dict[Any, int] = {
        resource.RLIMIT_CORE: 0,
        # The parent keeps the time. This ends a stuck process that has outlived it.
        resource.RLIMIT_CPU: int(2 * seconds) + 5,
    }
    with suppress(OSError):  # only Linux says what is in use, and only Linux enforces the limit
        pages = int(Path("/proc/self/statm").read_text().split()[0])
        limits[resource.RLIMIT_AS] = pages * resource.getpagesize() + MEMORY
    for kind, limit in limits.items():
        with suppress(ValueError, OSError):  # a lower limit is in force already
            resource.setrlimit(kind, (limit, limit))
