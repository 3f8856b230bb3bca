"""Someone's program, which runs in another process while the app shows its record growing."""

import subprocess
import time
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from tempfile import TemporaryDirectory
from typing import NamedTuple

from rl_core.checking.report import failure_of, specs_of
from rl_core.processes import Child
from rl_core.recording.program import Program, output_in
from rl_core.recording.record import Record
from rl_core.recording.runs_found import RunFinder
from rl_core.runs.recorded_run import RecordedSpec

LEAST_WAIT_SECONDS = 0.2
WAITS_A_READING = 3
"""Reading a long record is slow, and the program should have most of the time."""


class News(NamedTuple):
    runs: tuple[RecordedSpec, ...] = ()
    trials: tuple[int, ...] = ()
    """For each run, so far."""
    output: tuple[str, ...] = ()
    is_over: bool = False
    failure: str = ""


def _watch(program: Program, folder: str, pipe: Connection) -> None:
    process, finder, wait = program.start(folder), RunFinder(), LEAST_WAIT_SECONDS
    is_over = False
    while not is_over:
        with suppress(subprocess.TimeoutExpired):
            process.wait(wait)
        began, is_over = time.monotonic(), program.has_ended(process, folder)
        record = Record(folder)
        runs = [run for run in finder.runs_in(record) if run.world]
        specs, trials = specs_of(program.path, runs), (run.trials for run in runs)
        pipe.send(News((*specs,), (*trials,), (*output_in(folder),), is_over, failure_of(record)))
        wait = max(
            WAITS_A_READING * (time.monotonic() - began), LEAST_WAIT_SECONDS / (1 + 3 * (not runs))
        )


class LiveScript:
    def __init__(self, program: Program, beside_threads: bool = False) -> None:
        self.program, self.news = program, News()
        self._folder = TemporaryDirectory(prefix="gridlab-")
        self.folder = self._folder.name
        self._child = Child(partial(_watch, program, self.folder), True, beside_threads)

    def collect(self, patience: float | None = 0.0) -> bool:
        """True if there is news."""
        before = self.news
        try:
            while not self.news.is_over and self._child.pipe.poll(patience):
                self.news, patience = self._child.pipe.recv(), 0.0
        except (EOFError, OSError):
            self.news = self.news._replace(is_over=True, failure="Its record could not be read.")
        return self.news is not before

    def stop(self) -> None:
        self._child.end()

    def close(self) -> None:
        self.stop()
        self._folder.cleanup()
