"""`gridlab watch` in the app: a program runs in another process, and the screen follows it."""

import subprocess
import time
from contextlib import suppress
from dataclasses import replace
from functools import partial
from multiprocessing.connection import Connection
from tempfile import TemporaryDirectory
from typing import NamedTuple

from rl_core.processes import Child
from rl_core.recording.program import Program, output_in
from rl_core.recording.record import Record
from rl_core.recording.runs_found import RunFinder
from rl_core.runs.learner_spec import LearnerSpec
from rl_core.runs.recorded_run import RecordedSpec, specs_of
from tui.lab.scenario import Position, Scenario

LEAST_WAIT_SECONDS = 0.2
WAITS_A_READING = 3
"""The wait between readings, as a multiple of the time that one takes. Reading a long record is
slow, and the program should have most of the processor."""


class News(NamedTuple):
    runs: tuple[RecordedSpec, ...] = ()
    trials: tuple[int, ...] = ()
    """How many trials each run has made so far."""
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
        pipe.send(News((*specs,), (*trials,), (*output_in(folder),), is_over, record.failure))
        wait = max(
            WAITS_A_READING * (time.monotonic() - began), LEAST_WAIT_SECONDS / (1 + 3 * (not runs))
        )


class LiveScript:
    """One run of the program. A child process reads its growing record, and sends `News`."""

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


class Watching:
    """Keeps the screen on the program's latest run and trial, until the user moves it."""

    def __init__(self, script: LiveScript) -> None:
        self.script = script
        self._shown: tuple[RecordedSpec, ...] = ()
        self._followed: Position | None = None
        """The position that this last moved the screen to. Any other means that the user moved."""
        self._stopped: list[LiveScript] = []
        """Earlier runs of the program, whose records are kept while they may be on the screen."""

    @property
    def news(self) -> News:
        return self.script.news

    @property
    def is_running(self) -> bool:
        return not self.news.is_over

    def run_again(self) -> None:
        self.script.stop()
        self._stopped.append(self.script)
        self.script, self._followed = LiveScript(self.script.program, beside_threads=True), None

    def applied_to(self, scenario: Scenario) -> Scenario:
        """The scenario with the latest reading of each watched run that it shows."""
        runs, before = self.news.runs, self._shown
        if not runs:
            return scenario
        is_unmoved = scenario.position == self._followed and not scenario.pending
        follows = self._followed is None or is_unmoved

        def latest(spec: LearnerSpec) -> LearnerSpec:
            if not spec.is_recorded:
                return spec
            place = before.index(spec) if spec in before else len(before)
            is_last = place >= min(len(before), len(runs)) - 1
            return runs[-1] if is_last and follows else runs[min(place, len(runs) - 1)]

        self._shown, learners = runs, tuple(map(latest, scenario.learners))
        for old in self._stopped[:-1]:
            old.close()
        del self._stopped[:-1]
        shown = next((spec for spec in learners if spec.is_recorded), None)
        if shown is None:
            return scenario
        scenario = self.in_its_world(replace(scenario, learners=learners), shown)
        if follows:
            self._followed = self.news.trials[runs.index(shown)], 0
            scenario = replace(scenario, position=self._followed, pending=(), before=None)
        return scenario

    @staticmethod
    def in_its_world(scenario: Scenario, spec: LearnerSpec) -> Scenario:
        """The scenario in this run's world. A program's runs may differ, as in their discount."""
        if not isinstance(spec, RecordedSpec) or spec.world == scenario.world:
            return scenario
        return replace(
            scenario, source=spec.world.name, original=spec.world, world=spec.world, edited=False
        )

    def close(self) -> None:
        for script in (*self._stopped, self.script):
            script.close()
