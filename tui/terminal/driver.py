"""Textual's terminal driver, made to survive stray bytes, signals and a dead line. Unix only."""

import asyncio
import codecs
import os
import re
import select
import signal
import termios
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from textual import constants, events
from textual.drivers.linux_driver import LinuxDriver

from tui.render.canvas import Canvas
from tui.terminal.detection import in_multiplexer
from tui.terminal.frame_difference import difference
from tui.terminal.key_reader import PASTE_START, KeyReader
from tui.terminal.pacing import Link

CURSOR_QUERY = "\x1b[6n"
CLEAR = "\x1b[0m\x1b[H\x1b[J"
"""Sent on leaving, because a terminal with no alternate screen would keep the picture."""
RESTORE = CLEAR + "\x1b[?2004l\x1b[?1004l\x1b[?7h\x1b[?1049l\x1b[?25h"
ESCAPE_SECONDS = 0.1
LAST_ANSWER_SECONDS = 1.0
GRACE_SECONDS = 1.5
STDERR = 2
HUNG_UP = 128 + signal.SIGHUP
_OLD_MOUSE_REPORT = re.compile(rb"\x1b\[M...", re.DOTALL)

# The kitty keyboard protocol renames shifted keys, and no key here needs it.
setattr(constants, "DISABLE_KITTY_KEY", True)  # noqa: B010


class LinkDriver(LinuxDriver):
    is_open = _needs_restoring = False
    on_ready: Callable[[], object]
    """Called in the app's loop when the terminal acknowledges a frame, or needs a redraw."""

    def start_application_mode(self) -> None:
        self.link = Link(answers_count=not in_multiplexer())
        self.shown: Canvas | None = None
        self._wake_reader, self._wake_writer = os.pipe()
        self._app_loop, self._writer_thread = asyncio.get_running_loop(), None
        for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP, signal.SIGQUIT):
            signal.signal(number, lambda number, _: self._leave(128 + number))
        super().start_application_mode()  # type: ignore[no-untyped-call]
        self.is_open = self._needs_restoring = self._writer_thread is not None

    def show(self, canvas: Canvas, now: float) -> None:
        if self.is_open and (frame := difference(self.shown, canvas)):
            self.link.send(len(frame.encode()), now)
            self.write(frame + CURSOR_QUERY)
            self.shown = canvas

    def stop_application_mode(self) -> None:
        if not self.is_open:
            return
        self.is_open = False
        # Wait for answers to cursor queries: a late one would be typed at the shell's prompt.
        patience = time.monotonic() + LAST_ANSWER_SECONDS
        while self.link.has_answered and self.link.answered < self.link.sent:
            if time.monotonic() > patience or not (
                self._key_thread and self._key_thread.is_alive()
            ):
                break
            time.sleep(0.005)
        self.write(CLEAR)
        super().stop_application_mode()
        os.close(self._wake_reader)
        os.close(self._wake_writer)

    def write(self, data: str) -> None:
        # Textual ends the kitty protocol though it never began, and some terminals print a `u`.
        if data != "\x1b[<u":
            super().write(data)

    def close(self) -> None:
        super().close()
        self._needs_restoring = False

    def suspend_job(self) -> None:
        """Stop the whole job, as the terminal itself would on ctrl+z."""
        os.killpg(0, signal.SIGTSTP)

    def _query_in_band_window_resize(self) -> None:
        """Do nothing: SIGWINCH reports resizes, with no terminal mode to restore on exit."""

    def _request_terminal_sync_mode_support(self) -> None:
        """Do nothing: only Textual's own painting would use the answer."""

    def disable_input(self) -> None:
        """Ignore Textual's early call: the terminal's answers must be read until the very end."""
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
        keys, decode = KeyReader(), codecs.getincrementaldecoder("utf-8")("ignore").decode
        while True:
            timeout = ESCAPE_SECONDS if keys.is_unsure else None
            ready = select.select([self.fileno, self._wake_reader], [], [], timeout)[0]
            if self._wake_reader in ready:
                return
            text = decode(_OLD_MOUSE_REPORT.sub(b"", self._read())) if ready else ""
            if "\x03" in text and PASTE_START not in text:
                self._leave(0)
            for event in keys.read(text) if ready else keys.after_a_pause():
                if isinstance(event, events.CursorPosition):
                    self.link.answer()
                    self._app_loop.call_soon_threadsafe(self.on_ready)
                else:
                    self.process_message(event)

    def _read(self) -> bytes:
        with suppress(OSError):
            if data := os.read(self.fileno, 4096):
                return data
        os._exit(HUNG_UP)  # the terminal is gone, so there is nothing to restore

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
            if self._needs_restoring and select.select([], [STDERR], [], 0)[1]:
                os.write(STDERR, RESTORE.encode())
        os._exit(status)
