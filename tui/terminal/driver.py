"""Textual's terminal driver, made to survive stray bytes, signals and a dead line."""

import asyncio
import codecs
import os
import re
import select
import signal
import sys
import termios
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from textual import constants, events
from textual._xterm_parser import XTermParser
from textual.drivers.linux_driver import LinuxDriver
from textual.message import Message

from tui.draw.canvas import Canvas
from tui.terminal.abilities import in_multiplexer
from tui.terminal.frames import difference
from tui.terminal.link import Link

CURSOR_QUERY = "\x1b[6n"
RESTORE = b"\x1b[0m\x1b[?2004l\x1b[?1004l\x1b[?7h\x1b[?1049l\x1b[?25h"
GRACE_SECONDS = 1.5
HUNG_UP = 128 + signal.SIGHUP
_OLD_MOUSE_REPORT = re.compile(rb"\x1b\[M...", re.DOTALL)

# That protocol renames shifted keys, and no key here needs it.
setattr(constants, "DISABLE_KITTY_KEY", True)  # noqa: B010


class LinkDriver(LinuxDriver):
    is_open = False
    on_ready: Callable[[], object]
    """Called in the app's loop when a frame has arrived, or the screen needs drawing again."""

    def start_application_mode(self) -> None:
        self.link = Link(answers_count=not in_multiplexer())
        self.shown: Canvas | None = None
        self._wake_reader, self._wake_writer = os.pipe()
        self._app_loop, self._writer_thread = asyncio.get_running_loop(), None
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, lambda number, _: self._leave(128 + number))
        super().start_application_mode()  # type: ignore[no-untyped-call]
        self.is_open = self._writer_thread is not None

    def show(self, canvas: Canvas) -> None:
        if self.is_open and (frame := difference(self.shown, canvas)):
            self.link.send(len(frame.encode()), time.monotonic())
            self.write(frame + CURSOR_QUERY)
            self.shown = canvas

    def stop_application_mode(self) -> None:
        if not self.is_open:
            return
        self.is_open = False
        # An answer that came after we left would land on the shell's prompt.
        patience = time.monotonic() + 1.0
        while self.link.has_answered and self.link.answered < self.link.sent:
            if time.monotonic() > patience or not (
                self._key_thread and self._key_thread.is_alive()
            ):
                break
            time.sleep(0.005)
        super().stop_application_mode()
        os.close(self._wake_reader)
        os.close(self._wake_writer)

    def disable_input(self) -> None:
        """Textual asks early, but answers from the terminal must be read until the very end."""
        if not self.is_open and self._key_thread and self._key_thread.is_alive():
            os.write(self._wake_writer, b".")
            super().disable_input()

    def _sigcont_application(self, *signal_arguments: object) -> None:
        if not self.is_open:
            super()._sigcont_application()
        self.shown = None
        self._app_loop.call_soon_threadsafe(self.on_ready)

    def run_input_thread(self) -> None:
        """Unlike Textual's, this sleeps when idle, ignores bad bytes, and sees the line drop."""
        parser, decode = XTermParser(), codecs.getincrementaldecoder("utf-8")("ignore").decode
        timeout = None
        while True:
            ready = select.select([self.fileno, self._wake_reader], [], [], timeout)[0]
            if self._wake_reader in ready:
                return
            data = self._read() if ready else b""
            if b"\x03" in data and b"\x1b[200~" not in data:
                self._leave(0)
            text = decode(_OLD_MOUSE_REPORT.sub(b"", data))
            try:
                messages = list(parser.feed(text) if text else parser.tick())
            except Exception:  # a malformed report from the terminal, and the parser is now spent
                parser, messages = XTermParser(), []
            for message in messages:
                self.process_message(message)
            # Only a lone Escape needs the clock, to tell it from the start of a sequence.
            timeout = constants.ESCAPE_DELAY + 0.005 if ready else None

    def process_message(self, message: Message) -> None:
        if isinstance(message, events.CursorPosition):
            self.link.answer()
            self._app_loop.call_soon_threadsafe(self.on_ready)
        elif not isinstance(message, events.MouseEvent):
            super().process_message(message)

    def _read(self) -> bytes:
        with suppress(OSError):
            if data := os.read(self.fileno, 4096):
                return data
        # Nobody is there to tidy up for. Edits are already on disk, and workers end with us.
        os._exit(HUNG_UP)

    def _leave(self, status: int) -> None:
        """Ask the app to exit, and make sure of it if it is stuck or the link has stalled."""
        self._app_loop.call_soon_threadsafe(lambda: self._app.exit(return_code=status))
        watchdog = threading.Timer(GRACE_SECONDS, self._force_exit, [status or 128 + signal.SIGINT])
        watchdog.daemon = True
        watchdog.start()

    def _force_exit(self, status: int) -> None:
        with suppress(OSError, termios.error):
            if self.attrs_before:
                termios.tcsetattr(self.fileno, termios.TCSANOW, self.attrs_before)
            if sys.__stderr__ and select.select([], [sys.__stderr__], [], 0)[1]:
                os.write(sys.__stderr__.fileno(), RESTORE)
        os._exit(status)
