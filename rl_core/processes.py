"""Child processes that can be ended whatever they are doing, and that never outlive their parent.

The app's worker, an experiment's workers and each file of a check all run in one.
"""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, nullcontext, redirect_stderr, suppress
from multiprocessing.connection import Connection
from types import ModuleType
from typing import Any

from rl_core.side_effects import no_console


class Child:
    def __init__(
        self, work: Callable[[Connection], object], is_silent: bool, beside_threads: bool = False
    ) -> None:
        """`work` is given the other end of `pipe`. Its prints go to standard error, or nowhere."""
        # A fork is ready in milliseconds, but it would copy the locks that other threads hold.
        context: Any = multiprocessing.get_context("spawn" if beside_threads else None)
        forks, self._has_ended = context.get_start_method() == "fork", False
        self.pipe, theirs = context.Pipe()
        self._process = context.Process(target=_run, args=(work, theirs, is_silent), daemon=True)
        # Starting a process needs the real standard error, which a screen has replaced.
        with redirect_stderr(sys.__stderr__), nullcontext() if forks else _no_script(), theirs:
            self._process.start()

    def end(self) -> None:
        """Kill the child, and any process group it leads. Whoever waits on `pipe` gets EOFError."""
        if not self._has_ended:  # once it has ended, its pid may be reused
            self._has_ended = True
            _end_group(self._process.pid)
            self._process.kill()
            self._process.join()


@contextmanager
def _no_script() -> Iterator[None]:
    """Unless it is forked, a new process first runs the main script again. A child needs none."""
    script, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = script


def _run(work: Callable[[Connection], object], pipe: Connection, is_silent: bool) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # ctrl+c is the parent's to handle
    multiprocessing.current_process().daemon = False  # or it could start none of its own
    if is_silent:
        _leave_the_terminal()
    os.dup2(2, 1)  # what a student's learner prints must not end up among the results
    threading.Thread(target=_end_with_parent, daemon=True).start()
    try:
        with suppress(EOFError, BrokenPipeError, ConnectionResetError), no_console():
            work(pipe)
    finally:
        _end_group(os.getpid())  # the parent may be killed before it can end what the work started


def _leave_the_terminal() -> None:
    if hasattr(os, "setsid"):
        os.setsid()
    nowhere = os.open(os.devnull, os.O_RDWR)
    for stream in (0, 1, 2):
        os.dup2(nowhere, stream)
    sys.stdout = sys.stderr = os.fdopen(nowhere, "w", errors="replace", closefd=False)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        _end_group(os.getpid())
        os._exit(0)


def _end_group(leader: int) -> None:
    """Kill a process group. Only a silent child leads one, and only on platforms with groups."""
    if hasattr(os, "killpg"):
        with suppress(OSError):
            os.killpg(leader, signal.SIGKILL)
