"""The lab's only source of time, so that tests can put their own in its place."""

from concurrent.futures import Future, wait
from time import perf_counter
from typing import Any


class Clock:
    def now(self) -> float:
        """In seconds."""
        return perf_counter()

    def wait_for(self, job: Future[Any], deadline: float) -> bool:
        """Whether a background job is done by the deadline."""
        return bool(wait([job], max(deadline - self.now(), 0)).done)
