"""Jobs stand still while the app's thread answers a key or paints.

Python runs one thread at a time. A job that went on would take half of that time, and more still,
since numpy lets go of the interpreter in most calls and then has to wait to get it back.
"""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter

LONGEST_SECONDS = 0.05
"""After this a job goes on anyway, in case the app's thread is waiting for it."""
_app_is_busy = threading.Lock()
_stand_still_until = 0.0


@contextmanager
def ahead_of_jobs() -> Iterator[None]:
    """For the app's thread."""
    global _stand_still_until
    with _app_is_busy:
        _stand_still_until = perf_counter() + LONGEST_SECONDS
        yield


def give_way(*_: object) -> None:
    if _app_is_busy.locked():
        seconds = _stand_still_until - perf_counter()
        if seconds > 0 and _app_is_busy.acquire(timeout=seconds):
            _app_is_busy.release()


@contextmanager
def giving_way(at_every_call: bool) -> Iterator[None]:
    """A profiler's hook does it, so that a solver needs to know nothing of the app.

    That costs little in numpy's code, but much in a loop of plain Python. Such a loop should turn
    it off, and call `give_way` now and then.
    """
    usual = sys.getprofile()
    sys.setprofile(give_way if at_every_call else None)
    try:
        yield
    finally:
        sys.setprofile(usual)
