"""Giving back the memory of a large world that has been replaced."""

import ctypes
import gc
import sys


def release_memory() -> None:
    # A world and its solutions refer to each other. Python counts objects and not their bytes,
    # so it would leave gigabytes of them uncollected.
    gc.collect()
    # glibc keeps what a thread has freed for that thread alone, until it is asked.
    if sys.platform == "linux" and (trim := getattr(ctypes.CDLL(None), "malloc_trim", None)):
        trim(0)
