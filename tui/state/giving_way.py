"""Jobs stand still while the app's thread answers a key or paints.

Python runs one thread at a time. A job that went on would take half of that time, and more still,
since numpy lets go of the interpreter in most calls and then has to wait to get it back.
"""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from time import perf_counter, sleep

LONGEST_SECONDS = 0.05
"""After this a job goes on anyway, in case the app's thread is waiting for it."""
NAP_SECONDS = 0.002
_stand_still_until = 0.0


@contextmanager
def ahead_of_jobs() -> Iterator[None]:
    """For the app's thread."""
    global _stand_still_until
    _stand_still_until = perf_counter() + LONGEST_SECONDS
    try:
        yield
    finally:
        _stand_still_until = 0.0


def give_way(*_: object) -> None:
    """It takes no lock, which an interrupted job might never give back."""
    while _stand_still_until and perf_counter() < _stand_still_until:
        sleep(NAP_SECONDS)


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
