"""The lab's only source of time, so that tests can put their own in its place."""

from concurrent.futures import Future, wait
from time import perf_counter, thread_time
from typing import Any


class Clock:
    def now(self) -> float:
        """In seconds."""
        return perf_counter()

    def own_time(self) -> float:
        """The seconds for which the calling thread has run."""
        return thread_time()

    def wait_for(self, job: Future[Any], deadline: float) -> bool:
        """Whether a background job is done by the deadline."""
        return bool(wait([job], max(deadline - self.now(), 0)).done)
