"""Threads for slow work, so that keys stay live. They never delay quitting."""

import ctypes
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from queue import SimpleQueue
from typing import Any, TypeVar

from tui.state.giving_way import giving_way

T = TypeVar("T")
STUCK_SECONDS = 0.2


class _Interrupted(BaseException):
    """Not an Exception, which a student's code might catch."""


class Worker:
    """Does its jobs one at a time, in order. Its thread starts with the first."""

    def __init__(self) -> None:
        self._queue: SimpleQueue[Future[Any]] = SimpleQueue()
        self._jobs: dict[Future[Any], Callable[[], object]] = {}
        self._thread = threading.Thread(target=self._serve, daemon=True)
        self._in_hand: Future[Any] | None = None
        self._changing_jobs = threading.Lock()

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
        if job := self._in_hand:
            wait([job])

    def finish_all(self, seconds_each: float) -> None:
        """Wait until it has nothing to do, or a job takes longer than this."""
        while jobs := list(self._jobs):
            if not wait(jobs[:1], seconds_each).done:
                return

    def interrupt_if_stuck(self, job: Future[Any]) -> None:
        """For a job that should end at once by itself, but may be in a student's endless loop."""

        def interrupt() -> None:
            with self._changing_jobs:
                if self._in_hand is job:
                    thread = ctypes.c_ulong(self._thread.ident or 0)
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(
                        thread, ctypes.py_object(_Interrupted)
                    )

        timer = threading.Timer(STUCK_SECONDS, interrupt)
        timer.daemon = True
        timer.start()

    def _serve(self) -> None:
        while True:
            self._run(self._queue.get())

    def _run(self, future: Future[Any]) -> None:
        if future.set_running_or_notify_cancel():
            try:
                future.set_result(self._result_of(future))
            except BaseException as error:
                future.set_exception(error)

    def _result_of(self, future: Future[Any]) -> object:
        self._in_hand = future
        try:
            with giving_way(at_every_call=True):
                return self._jobs[future]()
        finally:
            with self._changing_jobs:  # so that an interrupt cannot land in the next job
                self._in_hand = None


# There are three so that what is quick never waits behind what is slow.
RUNS = Worker()
"""Solves a large world, and then moves its runs."""
ANALYSES = Worker()
"""Solves that nothing else waits for, such as a policy's loss."""
CHORES = Worker()
"""Compiles a large map, and writes its draft."""
