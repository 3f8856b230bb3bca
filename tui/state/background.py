"""One thread for solving, so that keys stay live. It never delays quitting."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from functools import cache
from queue import SimpleQueue
from typing import Any, TypeVar

T = TypeVar("T")
_jobs: dict[Future[Any], Callable[[], object]] = {}


def in_background(job: Callable[[], T]) -> Future[T]:
    """Cancelling the future drops a job that is still waiting, and at once frees all it holds."""
    future: Future[T] = Future()
    _jobs[future] = job
    future.add_done_callback(_jobs.pop)
    _queue().put(future)
    return future


@cache
def _queue() -> SimpleQueue[Future[Any]]:
    """Its thread starts on first use."""
    queue: SimpleQueue[Future[Any]] = SimpleQueue()

    def serve() -> None:
        while True:
            _run(queue.get())

    threading.Thread(target=serve, daemon=True).start()
    return queue


def _run(future: Future[Any]) -> None:
    if future.set_running_or_notify_cancel():
        try:
            future.set_result(_jobs[future]())
        except Exception as error:
            future.set_exception(error)
