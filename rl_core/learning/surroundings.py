"""What a student's code shares with gridlab: the keyboard, and the global random generators."""

import builtins
import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn

import numpy as np


@contextmanager
def shared_generators_kept() -> Iterator[None]:
    """Afterwards, `random` and `np.random` are as they were."""
    pythons, numpys = random.getstate(), np.random.get_state()
    try:
        yield
    finally:
        random.setstate(pythons)
        np.random.set_state(numpys)


@contextmanager
def no_console() -> Iterator[None]:
    """Inside this, `input()` and `breakpoint()` fail, where they would wait for ever."""
    usual = builtins.input, sys.breakpointhook
    builtins.input = sys.breakpointhook = _refuse
    try:
        yield
    finally:
        builtins.input, sys.breakpointhook = usual


def _refuse(*arguments: object, **options: object) -> NoReturn:
    raise RuntimeError("breakpoint() and input() need the keyboard: use gridlab train for that")
