"""The memory of the app and its worker together, as a 300x300 world is changed."""

import re
from contextlib import suppress
from pathlib import Path

from rl_core import LEARNERS
from tests.benchmarks.timing import report
from tests.helpers import GRIDLAB
from tests.terminal import Terminal

LEFT = "\x1b[D"


def megabytes(terminal, file, field):
    """Added up over the app's processes."""
    kilobytes = 0
    for pid in terminal.family():
        with suppress(OSError, TypeError):  # it has just ended
            kilobytes += int(
                re.search(rf"{field}:\s+(\d+)", Path(f"/proc/{pid}/{file}").read_text())[1]
            )
    return kilobytes * 1024 / 1e6


def in_use_soon(terminal):
    """A page that they share counts once."""
    terminal.run_for(0.03)
    return megabytes(terminal, "smaps_rollup", "Pss")


def in_use_until_idle(terminal):
    before = None
    while before != (before := terminal.cpu_ticks()):
        yield from (in_use_soon(terminal) for _ in range(8))


def peak_megabytes(learner, mode, key, *flags):
    """The most in use at once, and a bound on that: the sum of each process's own peak.

    There are some changes that each wait for their solve, and then many that do not.
    """
    moves = {"active-adp": "200", "dyna-q": "20000", "prioritized-sweeping": "20000"}  # slow ones
    position = ["--move", moves[learner]] if learner in moves else ["--trials", "1"]
    with Terminal([GRIDLAB, "open:300x300", "--learner", learner, *position, *flags]) as terminal:
        terminal.wait_for("help")
        terminal.send(mode)
        in_use = []
        for _ in range(4):
            terminal.send(key)
            in_use += in_use_until_idle(terminal)
        for _ in range(40):
            terminal.send(key)
            in_use.append(in_use_soon(terminal))
        in_use += in_use_until_idle(terminal)
        return max(in_use), megabytes(terminal, "status", "VmHWM")


def main():
    cases = [(name, "settings", "s", LEFT) for name in LEARNERS]
    cases.append(("lms", "a random walk's settings", "s", LEFT, "--policy", "random"))
    cases.append(("td", "edits", "e", "l#"))  # last, since the next start would offer its draft
    for learner, what, *keys_and_flags in cases:
        peak, bound = peak_megabytes(learner, *keys_and_flags)
        figures = f"own peaks add up to {bound:.0f} MB; at once"
        report(f"{what} of open:300x300 with {learner}", figures, peak, at_most=400, unit=" MB")
