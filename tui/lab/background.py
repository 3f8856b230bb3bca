"""One thread for solving, so that keys stay live. It never delays quitting."""

import threading
from collections.abc import Callable
from concurrent.futures import Future
from typing import TypeVar

T = TypeVar("T")
_one_at_a_time = threading.Lock()


def in_background(job: Callable[[], T]) -> Future[T]:
    """Cancelling the future drops a job that is still waiting for its turn."""
    future: Future[T] = Future()

    def work() -> None:
        with _one_at_a_time:
            if future.set_running_or_notify_cancel():
                try:
                    future.set_result(job())
                except Exception as error:
                    future.set_exception(error)

    threading.Thread(target=work, daemon=True).start()
    return future
