"""The app in a real pseudo-terminal, beside a bare Textual app."""

import asyncio
import re
import sys
import time
from statistics import median

import numpy as np

from rl_core import load_world, start
from tests.benchmarks.timing import report, seconds
from tests.helpers import GRIDLAB
from tests.terminal import QUERY, Terminal

BARE = """
import numpy
from textual.app import App
from textual.widgets import Static
class Bare(App):
    def compose(self):
        yield Static("quit")
Bare().run()
"""
FLAT_OUT = "+" * 8 + "p"
SMALL, LARGE = (80, 24), (200, 60)


def first_frame(command):
    with Terminal(command) as terminal:
        terminal.until(lambda: b"quit" in terminal.output)
        return time.perf_counter() - terminal.started


def opened(words, **how):
    terminal = Terminal([GRIDLAB, *words.split()], **how)
    terminal.wait_for("Press space")
    terminal.run_for(0.3)
    return terminal


def single_moves(words, size, count=40):
    """Milliseconds to the first byte, and bytes, for each of some moves."""
    with opened(words, size=size) as terminal:
        results = []
        for _ in range(count):
            before = terminal.received
            terminal.send(" ")
            took = terminal.until(lambda before=before: terminal.received > before)
            terminal.run_for(0.11)
            results.append((1000 * took, terminal.received - before))
    return np.array(results).T


def pause(size, **how):
    """The longest of some waits for the whole paused screen to arrive."""
    with opened("--learner q-learning", size=size, rate=25_000, **how) as terminal:
        terminal.send(FLAT_OUT[:-1])
        waits = []
        for round_number in range(4):
            terminal.send("rp")
            terminal.run_for(1.5 + 0.13 * round_number)
            terminal.output = b""
            terminal.send("p")
            waits.append(terminal.until(lambda: QUERY in terminal.output.partition(b"used")[2]))
            terminal.run_for(0.5)
    return max(waits)


def flat_out(learner, size):
    with opened(f"--learner {learner}", size=size) as terminal:
        terminal.send(FLAT_OUT)
        terminal.run_for(3)
        terminal.send("p")
        terminal.wait_for("paused")
        terminal.run_for(0.2)
        trials = int(re.search(r"trial (\d+)", terminal.text)[1])
    return seconds(lambda: start(load_world("4x3"), learner).advance(trials)) / 3


def steps_back(trials):
    """Median milliseconds until the frame with the trial before has arrived."""
    with Terminal([GRIDLAB, "--learner", "td", "--trials", str(trials)]) as terminal:
        terminal.wait_for(f"· trial {trials} ")
        times = []
        for back in range(1, 10):
            terminal.run_for(0.15)
            terminal.send("u")
            times.append(terminal.wait_for(f"· trial {trials - back} "))
    return 1000 * median(times)


def keys_while_busy(words):
    """The longest of some waits, in milliseconds, for the help to open during long work."""
    with Terminal([GRIDLAB, *words.split()]) as terminal:
        terminal.wait_for("seed")
        waits = []
        for _ in range(5):
            terminal.output = b""
            terminal.send("?")
            waits.append(terminal.until(lambda: b"Help" in terminal.output))
            terminal.send("q")
            terminal.run_for(0.12)
    return 1000 * max(waits)


async def library_chart():
    from textual.app import App
    from textual_plot import HiResMode, PlotWidget

    app, plot, times = App(), PlotWidget(), []
    async with app.run_test(size=(198, 25)) as pilot:
        await app.mount(plot)
        for change in range(9):
            began, x = time.process_time(), np.arange(100)
            plot.clear()
            for curve in range(3):
                plot.plot(x, np.exp(-x / (20 + curve + change)), hires_mode=HiResMode.BRAILLE)
            await pilot.pause()
            await pilot.pause()
            times.append(time.process_time() - began)
    return median(times)


def main():
    rounds = [
        (first_frame([GRIDLAB]), first_frame([sys.executable, "-c", BARE])) for _ in range(11)
    ]
    mine, bare = map(median, zip(*rounds, strict=True))
    report(
        "first frame, beside a bare Textual app",
        f"{mine:.3f} against {bare:.3f} s",
        mine / bare,
        at_most=1.4,
    )
    for words, size in (
        ("4x3 --learner td", SMALL),
        ("4x3 --learner lms --learner td --learner adp", LARGE),
        ("open:100x100 --learner q-learning", LARGE),
        ("open:100x100 --learner active-adp", LARGE),
        ("open:100x100 --learner adp:model=learned", LARGE),
    ):
        times, sizes = single_moves(words, size)
        what = f"a move: {words.replace('--learner ', '')}, {size[0]}x{size[1]}"
        report(
            what,
            f"median {median(times):.1f} ms; 95th percentile",
            np.quantile(times, 0.95),
            at_most=16,
            unit=" ms",
        )
        if size == SMALL:
            figures = f"median {median(sizes):.0f}; {np.mean(sizes > 1000):.0%} over 1,000; most"
            report("  its bytes", figures, max(sizes), at_most=1000, unit=" B")
    report(
        "a step back after 10 and 100,000 trials",
        f"{steps_back(10):.1f} and {steps_back(100_000):.1f} ms",
    )
    for doing, words in (
        ("solving", "open:300x300 --policy random"),
        ("replaying", "open:100x100 --learner q-learning --trials 999999"),
    ):
        report(
            f"a key while {doing} {words.split()[0]}",
            f"worst of 5: {keys_while_busy(words):.0f} ms",
        )
    with opened("--learner active-adp") as terminal:
        terminal.send("T")
        report(
            "T with active-adp",
            "",
            terminal.until(lambda: "trial 100" in terminal.text),
            unit=" s",
        )
        terminal.run_for(0.5)
        before = terminal.received, terminal.cpu_ticks()
        terminal.run_for(3)
        report(
            "idle for 3 s",
            f"{terminal.received - before[0]} bytes, {terminal.cpu_ticks() - before[1]} CPU ticks",
        )
    for size, target in ((SMALL, 0.3), (LARGE, 1)):
        for name, how in (("", {}), (", no answers", {"answers": False})):
            report(
                f"pause at 25 kB/s, {size[0]}x{size[1]}{name}",
                "worst of 4",
                pause(size, **how),
                at_most=target,
                unit=" s",
            )
    for learner, size in (("td", SMALL), ("adp", LARGE), ("active-adp", LARGE)):
        report(
            f"{learner} flat out at {size[0]}x{size[1]}, against headless",
            "",
            flat_out(learner, size),
            at_least=0.5,
        )
    with opened("--learner td", controlling=False) as terminal:
        terminal.send(FLAT_OUT)
        terminal.run_for(0.3)
        terminal.hang_up()
        report(
            "exit after a hang-up with no SIGHUP",
            "",
            seconds(terminal.process.wait),
            at_most=2,
            unit=" s",
        )
    report(
        "textual-plot alone, three curves at 200x60",
        f"{1000 * asyncio.run(library_chart()):.1f} ms a redraw",
    )
