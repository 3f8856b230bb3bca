"""The installed command in a real pseudo-terminal, behind a link that can be slow or die."""

import fcntl
import os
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

QUERY, ANSWER = b"\x1b[6n", b"\x1b[1;1R"
_OUTSIDE = ("COLORTERM", "NO_COLOR", "TMUX", "STY", "COLUMNS", "LINES", "PYTHONIOENCODING")


class _Screen(pyte.Screen):
    def report_device_status(self, *arguments, **options):
        """Answers are the link's business."""


class Terminal:
    """Like SSH, it takes all output at once, and delivers it at `rate` bytes a second.

    With `controlling` false, hanging up sends no SIGHUP.
    """

    def __init__(
        self, command, size=(80, 24), env=(), rate=None, delay=0.0, answers=True, controlling=True
    ):
        self.rate, self.delay, self.answers = rate, delay, answers
        self.output, self.received = b"", 0
        self._queued, self._replies, self._clock = b"", deque(), time.perf_counter()
        self._screen, self._shown = _Screen(*size), 0
        self._stream = pyte.ByteStream(self._screen)
        self._master, slave = os.openpty()
        self.resize(size)
        self.modes_before = termios.tcgetattr(self._master)
        environment = {k: v for k, v in os.environ.items() if k not in _OUTSIDE}
        environment |= {"TERM": "xterm-256color", "LANG": "C.UTF-8", **dict(env)}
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
        with suppress(OSError):
            if select.select([self._master], [], [], seconds)[0]:
                data = os.read(self._master, 1 << 20)
                self._queued, self.received = self._queued + data, self.received + len(data)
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

    def until(self, condition, limit=30.0):
        """Gives the seconds that it took."""
        began = time.perf_counter()
        while not condition():
            assert time.perf_counter() < began + limit, self.text
            self.pump()
        return time.perf_counter() - began

    def wait_for(self, text):
        return self.until(lambda: text in self.text)

    def wait_for_exit(self):
        self.until(lambda: self.process.poll() is not None)
        self.run_for(0.02)
        return self.process.returncode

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
    def backlog(self):
        """Bytes written that have not yet crossed the link."""
        return len(self._queued)

    @property
    def is_restored(self):
        left_last = self.output.rfind(b"\x1b[?1049l") > self.output.rfind(b"\x1b[?1049h")
        cursor_shown = self.output.rfind(b"\x1b[?25h") > self.output.rfind(b"\x1b[?25l")
        return left_last and cursor_shown and termios.tcgetattr(self._master) == self.modes_before

    @property
    def text(self):
        if self._shown < len(self.output):
            self._stream.feed(self.output[self._shown :])
            self._shown = len(self.output)
        return "\n".join(self._screen.display)

    def family(self):
        """The living processes of its session."""
        found = []
        for path in Path("/proc").glob("[0-9]*/stat"):
            with suppress(OSError):
                state, _, _, session = path.read_text().rpartition(")")[2].split()[:4]
                found += [path.parent.name] * (int(session) == self.process.pid and state != "Z")
        return found

    def cpu_ticks(self):
        fields = Path(f"/proc/{self.process.pid}/stat").read_text().rpartition(")")[2].split()
        return int(fields[11]) + int(fields[12])
