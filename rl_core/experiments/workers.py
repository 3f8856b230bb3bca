"""Worker processes that end the moment they are dismissed or their parent dies."""

import multiprocessing
import os
import signal
import sys
import threading
from concurrent.futures import ProcessPoolExecutor
from contextlib import redirect_stderr, suppress
from multiprocessing.connection import Connection


class Workers(ProcessPoolExecutor):
    def __init__(self, count: int, beside_a_screen: bool = False) -> None:
        """Beside a screen, workers are silent, and are spawned: a fork would copy its threads."""
        lifeline, self._held_end = multiprocessing.Pipe(duplex=False)
        context = multiprocessing.get_context("spawn" if beside_a_screen else None)
        # Starting a process needs the real standard error, which a screen has replaced.
        with redirect_stderr(sys.__stderr__):
            super().__init__(count, context, _hold_on, (lifeline, self._held_end, beside_a_screen))

    def __exit__(self, kind: object, *exception: object) -> None:
        # An interrupt can leave a future's lock held, and waiting on that would hang.
        self.dismiss(wait=kind is not KeyboardInterrupt)

    def dismiss(self, wait: bool = True) -> None:
        """End the workers, whatever they are doing."""
        self._held_end.close()
        self.shutdown(wait)


def _hold_on(lifeline: Connection, parents_end: Connection, silent: bool) -> None:
    parents_end.close()
    if silent:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    os.dup2(2, 1)  # what a student's learner prints must not end up among the results
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # ctrl+c is the parent's to handle

    def wait_until_let_go() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(0)

    threading.Thread(target=wait_until_let_go, daemon=True).start()
