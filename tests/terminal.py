"""The installed command in a real pseudo-terminal, behind a link that can be slow or die."""

import fcntl
import os
import re
import select
import signal
import struct
import subprocess
import termios
import time
from collections import deque
from contextlib import suppress
from pathlib import Path

import pyte

from tests.clock import HANG_SECONDS

QUERY, ANSWER = b"\x1b[6n", b"\x1b[1;1R"
ENTER, LEAVE = b"\x1b[?1049h", b"\x1b[?1049l"
_ON_AT_FIRST = {b"7", b"25"}
"""Line wrap and the cursor."""
_OUTSIDE = ("COLORTERM", "NO_COLOR", "TMUX", "STY", "COLUMNS", "LINES", "PYTHONIOENCODING")


class _Screen(pyte.Screen):
    def report_device_status(self, *arguments, **options):
        """Answers are the link's business."""


class Terminal:
    """Like SSH, it takes all output at once, and delivers it at `rate` bytes a second.

    With `controlling` false, hanging up sends no SIGHUP. Like GNU screen, it has no alternate
    screen. `framed` says that the program ends each frame with a query, as gridlab's driver does.
    """

    def __init__(
        self,
        command,
        size=(80, 24),
        env=(),
        rate=None,
        delay=0.0,
        answers=True,
        controlling=True,
        framed=True,
    ):
        self.rate, self.delay, self.answers = rate, delay, answers
        self.output, self.received, self._framed, self._has_ended = b"", 0, framed, False
        self._queued, self._replies, self._clock = b"", deque(), time.perf_counter()
        self._screen, self._shown, self._text = _Screen(*size), 0, ""
        self._stream = pyte.ByteStream(self._screen)
        self._master, slave = os.openpty()
        self.resize(size)
        self.modes_before = termios.tcgetattr(self._master)
        environment = {k: v for k, v in os.environ.items() if k not in _OUTSIDE}
        environment |= {"TERM": "xterm-256color", "LANG": "C.UTF-8", **dict(env)}
        self._mark = environment["GRIDLAB_TEST_TERMINAL"] = os.urandom(8).hex()
        self.started = time.perf_counter()
        self.process = subprocess.Popen(
            command,
            stdin=slave,
            stdout=slave,
            stderr=slave,
            env=environment,
            start_new_session=True,
            preexec_fn=(lambda: fcntl.ioctl(0, termios.TIOCSCTTY, 0)) if controlling else None,
        )
        os.close(slave)

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        if self.process.poll() is None:
            os.killpg(self.process.pid, signal.SIGKILL)
            self.process.wait()
        self.hang_up()

    def pump(self, seconds=0.002):
        if select.select([self._master], [], [], seconds)[0]:
            data = b""
            with suppress(OSError):  # how Linux says that no process has the terminal open
                data = os.read(self._master, 1 << 20)
            self._queued, self.received = self._queued + data, self.received + len(data)
            self._has_ended = not data
        now = time.perf_counter()
        count = int((now - self._clock) * self.rate) if self.rate else len(self._queued)
        arrived, self._queued, self._clock = self._queued[:count], self._queued[count:], now
        if self.answers:
            self._replies += [now + self.delay] * (self.output[-3:] + arrived).count(QUERY)
        self.output += arrived
        while self._replies and self._replies[0] <= now:
            self._replies.popleft()
            self.send(ANSWER)

    def run_for(self, seconds):
        end = time.perf_counter() + seconds
        while time.perf_counter() < end:
            self.pump()

    def until(self, condition, limit=HANG_SECONDS):
        """Gives the seconds that it took."""
        began = time.perf_counter()
        while not condition():
            assert time.perf_counter() < began + limit, self.text
            self.pump()
        return time.perf_counter() - began

    def wait_for(self, text):
        return self.until(lambda: text in self.text)

    def wait_for_exit(self):
        """And for the last byte that it wrote."""
        self.until(lambda: self._has_ended and not self._queued)
        return self.process.wait(HANG_SECONDS)

    def send(self, keys):
        with suppress(OSError):
            os.write(self._master, keys.encode() if isinstance(keys, str) else keys)

    def resize(self, size):
        self._screen.resize(size[1], size[0])
        fcntl.ioctl(self._master, termios.TIOCSWINSZ, struct.pack("HHHH", size[1], size[0], 0, 0))

    def hang_up(self):
        if self._master is not None:
            os.close(self._master)
            self._master = None

    @property
    def frames(self):
        return self.output.count(QUERY)

    @property
    def is_restored(self):
        """Whether every mode that was set is as it was at first."""
        last = dict(re.findall(rb"\x1b\[\?(\d+)([hl])", self.output))
        modes = all((state == b"h") == (mode in _ON_AT_FIRST) for mode, state in last.items())
        return (
            LEAVE in self.output and modes and termios.tcgetattr(self._master) == self.modes_before
        )

    @property
    def text(self):
        """The screen after the last whole frame, while the app is open."""
        end, entered = len(self.output), self.output.rfind(ENTER)
        if self._framed and entered > self.output.rfind(LEAVE):
            end = max(entered, self.output.rfind(QUERY))
        if self._shown < end:
            self._stream.feed(self.output[self._shown : end])
            self._shown = end
        if self._screen.dirty:  # reading it out is slow, and waiting asks every 2 ms
            self._screen.dirty.clear()
            self._text = "\n".join(self._screen.display)
        return self._text

    def family(self):
        """The living processes that come from it. They are known by a mark that they inherit."""
        found = []
        for path in Path("/proc").glob("[0-9]*/environ"):
            with suppress(OSError):
                found += [path.parent.name] * (self._mark.encode() in path.read_bytes())
        return found

    def cpu_ticks(self):
        """Of all those processes."""
        ticks = 0
        for pid in self.family():
            with suppress(OSError):
                fields = Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()
                ticks += int(fields[11]) + int(fields[12])
        return ticks
