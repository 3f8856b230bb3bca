"""Worker processes that end the moment they are dismissed or their parent dies.

ProcessPoolExecutor cannot do that: it waits for ever on a worker that ends in mid-reply. Here each
process has a pipe of its own, and a thread to wait on it.
"""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import contextmanager, nullcontext, redirect_stderr, suppress
from functools import partial
from multiprocessing.connection import Connection
from queue import SimpleQueue
from types import ModuleType
from typing import Any, NamedTuple, TypeVar, cast

from rl_core.errors import InputError
from rl_core.experiments.chunk import Report
from rl_core.learning.surroundings import no_console

T = TypeVar("T")


class _Progress(NamedTuple):
    share: float


class Workers(ThreadPoolExecutor):
    def __init__(self, count: int, beside_a_screen: bool = False) -> None:
        """Beside a screen, workers are silent, and are spawned: a fork would copy its threads."""
        super().__init__(count)
        context: Any = multiprocessing.get_context("spawn" if beside_a_screen else None)
        forks = context.get_start_method() == "fork"
        self._idle: SimpleQueue[Connection] = SimpleQueue()
        self._processes = []
        for _ in range(count):
            ours, theirs = context.Pipe()
            process = context.Process(target=_serve, args=(theirs, beside_a_screen), daemon=True)
            # Starting a process needs the real standard error, which a screen has replaced.
            with redirect_stderr(sys.__stderr__), nullcontext() if forks else _no_script(), theirs:
                process.start()
            self._processes.append(process)
            self._idle.put(ours)

    def submit(self, job: Callable[..., T], /, *arguments: Any, **named: Any) -> Future[T]:
        return super().submit(self._ask, partial(job, *arguments, **named), None)

    def watch(self, job: Callable[[Report], T], report: Report) -> Future[T]:
        """Run a job that reports its progress. `report` is called on another thread."""
        return super().submit(self._ask, job, report)

    def can_load(self, value: object) -> bool:
        """Not so for a class from a notebook, say, which a new process cannot import."""
        return self.submit(bool, value).exception() is None

    def __exit__(self, *exception: object) -> None:
        self.dismiss()

    def dismiss(self) -> None:
        """End the workers, whatever they are doing."""
        self.shutdown(wait=False, cancel_futures=True)
        for process in self._processes:
            process.kill()
            process.join()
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


@contextmanager
def _no_script() -> Iterator[None]:
    """Unless it is forked, a new process first runs the main script again. Workers need none."""
    script, sys.modules["__main__"] = sys.modules["__main__"], ModuleType("__main__")
    try:
        yield
    finally:
        sys.modules["__main__"] = script


def _serve(pipe: Connection, silent: bool) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # ctrl+c is the parent's to handle
    if silent:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    os.dup2(2, 1)  # what a student's learner prints must not end up among the results
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, OSError), no_console():
        while True:
            try:
                job, reports = pipe.recv()
                answer = job(lambda share: pipe.send(_Progress(share))) if reports else job()
            except Exception as error:
                answer = error
            pipe.send(answer)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
