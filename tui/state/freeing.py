"""Giving back the memory of a large world or run that has been replaced."""

import ctypes
import gc
import sys


def release_memory(of_a_world: bool = True) -> None:
    """A full collection stops every thread, and a run leaves only young garbage."""
    # A world and its solutions refer to each other. Python counts objects and not their bytes,
    # so it would leave gigabytes of them uncollected.
    gc.collect(2 if of_a_world else 1)
    # glibc keeps what a thread has freed for that thread alone, until it is asked.
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
