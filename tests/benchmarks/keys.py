"""How soon each kind of key is answered, for every learner, in worlds up to the largest.

The lab, its pacer, drawing and diffing run as in the app, with no terminal. `app.py` has one.
"""

import gc
import sys
import threading
import time
from collections import defaultdict
from typing import NamedTuple

import numpy as np

from rl_core import LEARNERS
from rl_core.runs.learner_spec import parse_learner
from tests.benchmarks.timing import report
from tui.engine.worker_process import WorkerProcess
from tui.flags.screen_flags import parse_screen
from tui.keys.bindings import ACTIONS
from tui.lab.key_lookup import Keymap
from tui.lab.lab import Lab
from tui.render.theme import Abilities, theme_for
from tui.render.views import CHARTS
from tui.screen.whole_screen import draw
from tui.terminal.frame_difference import difference
from tui.terminal.pacing import KEY_WINDOW, Pacer

WORLDS = ("4x3", "open:20x20", "random-maze:101x101", "open:300x300")
SIZES = ((80, 24), (200, 60))
"""To save time, each learner has these by turns from one world to the next."""
WITH_CHANGES = ("optimal", "q-learning")
"""Each change to a world is a solve, which is much the same for any learner."""
PATIENCE_SECONDS, SOLVE_SECONDS = 0.25, 10.0
TARGET_MS, WORST_SHOWN = 16, 8


class Timing(NamedTuple):
    """In milliseconds."""

    kind: str
    where: str
    answer: float
    """From the key to its frame."""
    cpu: float
    """The part of that for which the app's thread ran. A busy machine adds little to it."""
    turn: float
    """The longest that the app's thread ran at a stretch afterwards, when a key would wait."""
    effect: float
    """Until there was nothing left to do, or patience ran out."""


class Bench:
    def __init__(self, world):
        self.lab = Lab(parse_screen([world]), Keymap(ACTIONS, {}), worker := WorkerProcess(True))
        self._news = threading.Event()
        worker.on_reply = self._news.set
        self.shown, self.timings = None, []
        self.pacer = Pacer(self.lab, self._paint, lambda window, now: 0.0)
        self._painted_at = None
        self.run_for(SOLVE_SECONDS)

    def _paint(self):
        canvas = draw(self.lab, *self.lab.size, theme_for(Abilities(), light=False))
        difference(self.shown, canvas)
        self.shown = canvas
        self._painted_at = self._painted_at or (time.perf_counter(), time.thread_time())

    def resize(self, size):
        self.lab.size = size
        self._paint()

    def run_for(self, seconds):
        """Or until it is idle. Gives the longest turn."""
        end, longest = time.perf_counter() + seconds, 0.0
        while True:
            began = time.thread_time()
            wait = self.pacer.take_turn()
            longest = max(longest, time.thread_time() - began)
            if wait is None or time.perf_counter() > end:
                return longest
            self._news.wait(min(wait, seconds))
            self._news.clear()

    def time(self, kind, act, patience=PATIENCE_SECONDS):
        began, began_cpu, self._painted_at = time.perf_counter(), time.thread_time(), None
        act()
        self.pacer.changed(KEY_WINDOW)
        self.pacer.take_turn()
        (painted, painted_cpu), lab = self._painted_at, self.lab
        turn = max(time.thread_time() - painted_cpu, self.run_for(patience))
        seconds = painted - began, painted_cpu - began_cpu, turn, time.perf_counter() - began
        where = "{} {} {}x{}".format(lab.scenario.learner.name, lab.scenario.source, *lab.size)
        self.timings.append(Timing(kind, where, *(1000 * part for part in seconds)))

    def press(self, kind, keys, patience=PATIENCE_SECONDS):
        for key in keys.split():
            self.time(kind, lambda key=key: self.pacer.take_key(key), patience)

    def reset(self, **parts):
        self.lab.pause()
        self.lab.change(**parts)
        self.run_for(SOLVE_SECONDS)

    def try_learner(self, name):
        lab, spec = self.lab, parse_learner(name)
        self.reset(position=(0, 0))
        self.time("another learner", lambda: lab.set_learner(spec), SOLVE_SECONDS)
        self.press("a move", "space space")
        self.press("a trial", "t")
        self.reset()
        self.press("a step back", "backspace")
        self.reset()
        self.press("the cursor", "up right escape", 0.05)
        for _ in lab.scenario.views:
            self.press("a view", "v")
        for _ in CHARTS[:-1]:
            self.press("a chart", "g", 0.1)
        self.press("help", "? q", 0)
        self.reset(view="utilities", chart=CHARTS[0])
        lab.change(position=(10**6, 0))
        self.press("during a replay", "? q W W p p", 0.01)
        lab.player.speed = -1  # flat out
        self.press("during play", "p ? q W W p", 0.01)

    def try_changes(self, name):
        self.reset(learners=(parse_learner(name),), position=(0, 3))
        self.press("a setting", "s left left", SOLVE_SECONDS)
        self.press("during a solve", "left down up ? q escape", 0.02)
        self.reset()
        self.press("an edit", "e right # up # u escape", SOLVE_SECONDS)


def measure(worlds=WORLDS, sizes=SIZES, learners=LEARNERS):
    gc.freeze()  # these two are as the app has them
    sys.setswitchinterval(0.001)
    timings = []
    for first, world in enumerate(worlds):
        bench = Bench(world)
        for try_keys, names in ((bench.try_learner, learners), (bench.try_changes, WITH_CHANGES)):
            for turn, name in enumerate(names, first):
                bench.resize(sizes[turn % len(sizes)])
                try_keys(name)
        bench.reset(edited=False)
        bench.lab.close()
        timings += bench.timings
    return timings


def summarise(timings):
    by_kind = defaultdict(list)
    for timing in timings:
        by_kind[timing.kind].append(timing[2:])
    for kind, rows in by_kind.items():
        (answer, _, _, effect), worst = np.median(rows, axis=0), np.quantile(rows, 0.95, axis=0)
        what = f"{kind}: median {answer:.1f} ms, effect {effect:.0f} ms"
        figures = f"95%: CPU {worst[1]:.1f}, turn {worst[2]:.1f}, effect {worst[3]:.0f}"
        report(what, figures, worst[0], at_most=TARGET_MS, unit=" ms")
    for t in sorted(timings, key=lambda t: -max(t.cpu, t.turn))[:WORST_SHOWN]:
        report(f"{t.kind}: {t.where}", f"frame {t.answer:.0f}, CPU {t.cpu:.0f}, turn {t.turn:.0f}")
    late = sum(t.answer > TARGET_MS for t in timings)
    heavy = sum(max(t.cpu, t.turn) > TARGET_MS for t in timings)
    report(f"of {len(timings):,} keys, over {TARGET_MS} ms", f"{late} by the clock, {heavy} by CPU")


def main():
    summarise(measure())
