"""An executor whose processes end the moment they are dismissed.

ProcessPoolExecutor cannot do that: it waits for ever on a worker that ends in mid-reply. Here each
process has a pipe of its own, and a thread to wait on it.
"""

import pickle
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any, NamedTuple, TypeVar, cast

from rl_core.errors import InputError
from rl_core.experiments.chunk import Report
from rl_core.processes import Child

T = TypeVar("T")


class _Progress(NamedTuple):
    share: float


class Workers(ThreadPoolExecutor):
    def __init__(self, count: int, beside_a_screen: bool = False) -> None:
        super().__init__(count)
        self._children = [Child(_serve, beside_a_screen, beside_a_screen) for _ in range(count)]
        self._idle: SimpleQueue[Connection] = SimpleQueue()
        for child in self._children:
            self._idle.put(child.pipe)

    def submit(self, job: Callable[..., T], /, *arguments: Any, **named: Any) -> Future[T]:
        return super().submit(self._ask, partial(job, *arguments, **named), None)

    def watch(self, job: Callable[[Report], T], report: Report) -> Future[T]:
        """Run a job that reports its progress. `report` is called on another thread."""
        return super().submit(self._ask, job, report)

    def can_load(self, value: object) -> bool:
        """Whether a worker can unpickle `value`. It cannot import a class from a notebook, say."""
        return self.submit(bool, value).exception() is None

    def __exit__(self, *exception: object) -> None:
        self.dismiss()

    def dismiss(self) -> None:
        """End the workers, whatever they are doing."""
        self.shutdown(wait=False, cancel_futures=True)
        for child in self._children:
            child.end()
        self.shutdown()

    def _ask(self, job: Callable[..., T], report: Report | None) -> T:
        pipe = self._idle.get()
        try:
            pipe.send((job, report is not None))
            while isinstance(answer := pipe.recv(), _Progress) and report:
                report(answer.share)
        except (EOFError, OSError):
            raise InputError(
                "a worker process ended early; it may have run out of memory"
            ) from None
        finally:
            self._idle.put(pipe)
        if isinstance(answer, Exception):
            raise answer
        return cast(T, answer)


def _serve(pipe: Connection) -> None:
    while True:
        message = pipe.recv_bytes()
        try:
            job, reports = pickle.loads(message)
            answer = job(lambda share: pipe.send(_Progress(share))) if reports else job()
        except Exception as error:
            answer = error
        pipe.send(answer)
