"""Worker processes that end the moment they are dismissed or their parent dies."""

import multiprocessing
import os
import signal
import threading
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from multiprocessing.connection import Connection


class Workers(ProcessPoolExecutor):
    def __init__(self, count: int, start_method: str | None = None) -> None:
        lifeline, self._held_end = multiprocessing.Pipe(duplex=False)
        context = multiprocessing.get_context(start_method)
        super().__init__(count, context, _hold_on, (lifeline, self._held_end))

    def __exit__(self, *exception: object) -> None:
        self.dismiss()

    def dismiss(self) -> None:
        """End the workers, whatever they are doing."""
        self._held_end.close()
        self.shutdown(wait=True)


def _hold_on(lifeline: Connection, parents_end: Connection) -> None:
    parents_end.close()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # ctrl+c is the parent's to handle

    def wait_until_let_go() -> None:
        with suppress(EOFError, OSError):
            lifeline.recv_bytes()
        os._exit(0)

    threading.Thread(target=wait_until_let_go, daemon=True).start()
