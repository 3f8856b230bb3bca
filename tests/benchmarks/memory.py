"""The peaks of the app's and its worker's memory, added up, as a 300x300 world is changed."""

import re
from pathlib import Path

from rl_core import LEARNERS
from tests.benchmarks.timing import report
from tests.helpers import GRIDLAB
from tests.terminal import Terminal

LEFT = "\x1b[D"


def wait_until_idle(terminal):
    before = None
    while before != (before := terminal.cpu_ticks()):
        terminal.run_for(0.3)


def peak_megabytes(learner, mode, key, *flags):
    """Some changes that each wait for their solve, and then many that do not."""
    moves = {"active-adp": "200", "dyna-q": "20000", "prioritized-sweeping": "20000"}  # slow ones
    position = ["--move", moves[learner]] if learner in moves else ["--trials", "1"]
    with Terminal([GRIDLAB, "open:300x300", "--learner", learner, *position, *flags]) as terminal:
        terminal.wait_for("help")
        terminal.send(mode)
        for _ in range(4):
            terminal.send(key)
            wait_until_idle(terminal)
        for _ in range(40):
            terminal.send(key)
            terminal.run_for(0.05)
        wait_until_idle(terminal)
        statuses = [Path(f"/proc/{pid}/status").read_text() for pid in terminal.family()]
    return sum(int(re.search(r"VmHWM:\s+(\d+)", each)[1]) for each in statuses) * 1024 / 1e6


def main():
    cases = [(name, "settings", "s", LEFT) for name in LEARNERS]
    cases.append(("lms", "a random walk's settings", "s", LEFT, "--policy", "random"))
    cases.append(("td", "edits", "e", "l#"))  # last, since the next start would offer its draft
    for learner, what, *keys_and_flags in cases:
        peak = peak_megabytes(learner, *keys_and_flags)
        report(f"{what} of open:300x300 with {learner}", "peak", peak, at_most=400, unit=" MB")
