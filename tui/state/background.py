"""Threads for slow work, so that keys stay live. They never delay quitting."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from queue import SimpleQueue
from typing import Any, TypeVar

from tui.state.giving_way import giving_way

T = TypeVar("T")


class Worker:
    """Does its jobs one at a time, in order. Its thread starts with the first."""

    def __init__(self) -> None:
        self._queue: SimpleQueue[Future[Any]] = SimpleQueue()
        self._jobs: dict[Future[Any], Callable[[], object]] = {}
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._busy = threading.Lock()

    def submit(self, job: Callable[[], T]) -> Future[T]:
        """Cancelling the future drops a job that is still waiting, and frees all that it holds."""
        future: Future[T] = Future()
        self._jobs[future] = job
        future.add_done_callback(self._jobs.pop)
        self._queue.put(future)
        if self._thread.ident is None:
            self._thread.start()
        return future

    def finish_job(self) -> None:
        """Wait for the job in hand, if there is one."""
        with self._busy:
            pass

    def _serve(self) -> None:
        while True:
            self._run(self._queue.get())

    def _run(self, future: Future[Any]) -> None:
        with self._busy:
            if future.set_running_or_notify_cancel():
                try:
                    with giving_way(at_every_call=True):
                        result = self._jobs[future]()
                    future.set_result(result)
                except Exception as error:
                    future.set_exception(error)


# There are three so that what is quick never waits behind what is slow.
RUNS = Worker()
"""Solves a large world, and then moves its runs."""
ANALYSES = Worker()
"""Solves that nothing else waits for, such as a policy's loss."""
CHORES = Worker()
"""Compiles a large map, and writes its draft."""
