"""How much longer a program takes while it is recorded, for several ways to keep its table."""

import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory
from time import perf_counter

from rl_core.recording.program import Program
from tests.benchmarks.timing import report
from tests.rl_core.programs import PAIRS, program, traces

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


def main():
    for name, text in PROGRAMS.items():
        alone, watched = times_of(text)
        report(name, f"{watched:.1f} s, and {alone:.1f} s alone", watched / alone, at_most=2)
