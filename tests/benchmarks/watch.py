"""What it costs to watch a program, for several ways to keep its table, and to check a class."""

import os
import subprocess
import sys
from itertools import cycle, islice
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

import numpy as np

from rl_core.recording.program import Program
from tests.benchmarks.timing import report
from tests.helpers import GRIDLAB
from tests.rl_core.homework import RIGHT, WRONG
from tests.rl_core.programs import PAIRS, program, traces
from tests.terminal import Terminal

LAKE = {"env": 'gym.make("FrozenLake-v1")', "trials": 8000}
TAXI = {"env": 'gym.make("Taxi-v4")', "trials": 1200}
ARGMAX = {"greedy": "int(np.argmax(values))"}
PROGRAMS = {
    "an array, in a lake": program(**LAKE),
    "lists, in a lake": program(table="[[0.0] * actions for _ in range(n)]", **LAKE),
    "a dict of pairs, in a lake": program(**PAIRS, **LAKE),
    "traces, in a lake": traces(**LAKE),
    "an array, in Taxi": program(**TAXI, **ARGMAX),
    "a dict of rows, in Taxi": program(table="defaultdict(lambda: np.zeros(actions))", **TAXI),
}


def seconds(start):
    began = perf_counter()
    assert start().wait() == 0
    return perf_counter() - began


def times_of(text):
    with TemporaryDirectory() as folder:
        Path(path := f"{folder}/mine.py").write_text(text, "utf-8")
        ways = (
            lambda: subprocess.Popen([sys.executable, path]),
            lambda: Program(path, python=sys.executable).start(folder),
        )
        return map(min, zip(*([*map(seconds, ways)] for _ in range(3)), strict=True))


def first_frame_of(text):
    """The seconds until its grid shows, and those that the program takes to make one move."""
    with TemporaryDirectory() as folder:
        Path(path := f"{folder}/mine.py").write_text(text, "utf-8")
        with Terminal([GRIDLAB, "watch", path]) as terminal:
            terminal.wait_for("trial")
            shown = perf_counter() - terminal.started
    one_move = "import gymnasium as gym; env = gym.make('FrozenLake-v1'); env.reset(); env.step(0)"
    return shown, seconds(lambda: subprocess.Popen([sys.executable, "-c", one_move]))


def cpu_seconds_to_check(texts):
    with TemporaryDirectory() as folder:
        paths = [Path(f"{folder}/{number}.py") for number in range(len(texts))]
        for path, text in zip(paths, texts, strict=True):
            path.write_text(text, "utf-8")
        before = sum(os.times()[2:4])
        subprocess.run([GRIDLAB, "check", *paths, "--against", "q-learning"], capture_output=True)
        return sum(os.times()[2:4]) - before


def main():
    for name, text in PROGRAMS.items():
        alone, watched = times_of(text)
        report(name, f"{watched:.1f} s, and {alone:.1f} s alone", watched / alone, at_most=2)
    shown, moved = np.median([first_frame_of(program(**LAKE)) for _ in range(5)], axis=0)
    figures = f"{shown:.2f} s, and its first move {moved:.2f} s"
    report("the first frame, after its first move", figures, shown - moved, at_most=1, unit=" s")
    classes = [*RIGHT["q-learning"].values(), *(text for text, _ in WRONG["q-learning"].values())]
    took = cpu_seconds_to_check([*islice(cycle(classes), 100)])
    report("check, of 100 right and wrong classes", "", took, unit=" CPU-s")
