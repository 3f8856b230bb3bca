"""Worker processes that end the moment they are dismissed or their parent dies.

ProcessPoolExecutor cannot do that: it waits for ever on a worker that ends in mid-reply. Here each
process has a pipe of its own, and a thread to wait on it.
"""

import multiprocessing
import os
import signal
import sys
import threading
from collections.abc import Callable
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import redirect_stderr, suppress
from functools import partial
from multiprocessing.connection import Connection
from queue import SimpleQueue
from typing import Any, TypeVar

from rl_core.errors import InputError

T = TypeVar("T")


class Workers(ThreadPoolExecutor):
    def __init__(self, count: int, beside_a_screen: bool = False) -> None:
        """Beside a screen, workers are silent, and are spawned: a fork would copy its threads."""
        super().__init__(count)
        context: Any = multiprocessing.get_context("spawn" if beside_a_screen else None)
        self._idle: SimpleQueue[Connection] = SimpleQueue()
        self._processes = []
        for _ in range(count):
            ours, theirs = context.Pipe()
            process = context.Process(target=_serve, args=(theirs, beside_a_screen), daemon=True)
            # Starting a process needs the real standard error, which a screen has replaced.
            with redirect_stderr(sys.__stderr__), theirs:
                process.start()
            self._processes.append(process)
            self._idle.put(ours)

    def submit(self, job: Callable[..., T], /, *arguments: Any, **named: Any) -> Future[T]:
        return super().submit(self._ask, partial(job, *arguments, **named))

    def __exit__(self, *exception: object) -> None:
        self.dismiss()

    def dismiss(self) -> None:
        """End the workers, whatever they are doing."""
        self.shutdown(wait=False, cancel_futures=True)
        for process in self._processes:
            process.kill()
            process.join()
        self.shutdown()

    def _ask(self, job: Callable[[], T]) -> T:
        pipe = self._idle.get()
        try:
            pipe.send(job)
            answer: T | Exception = pipe.recv()
        except (EOFError, OSError):
            raise InputError(
                "a worker process ended early; it may have run out of memory"
            ) from None
        finally:
            self._idle.put(pipe)
        if isinstance(answer, Exception):
            raise answer
        return answer


def _serve(pipe: Connection, silent: bool) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # ctrl+c is the parent's to handle
    if silent:
        os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
    os.dup2(2, 1)  # what a student's learner prints must not end up among the results
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with suppress(EOFError, OSError):
        while True:
            try:
                answer = pipe.recv()()
            except Exception as error:
                answer = error
            pipe.send(answer)


def _end_with_parent() -> None:
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(0)
