"""Keeps a student's code from the keyboard, and makes global random numbers follow the seed."""

import builtins
import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NoReturn

import numpy as np


@contextmanager
def shared_generators_kept() -> Iterator[None]:
    """Afterwards, `random` and `np.random` are as they were."""
    pythons, numpys = random.getstate(), _quick_to_set(np.random.get_state())
    try:
        yield
    finally:
        random.setstate(pythons)
        np.random.set_state(numpys)


def _quick_to_set(state: Any) -> Any:
    """numpy takes its generator's 624 numbers far more quickly from a list than from an array."""
    name, numbers, *rest = state
    return name, numbers.tolist(), *rest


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


# Makes `random` and `np.random` follow the seed, for a student's learner that draws from them.


class SharedLuck:
    """One run's own state of the generators that all code shares."""

    def __init__(self, seed: int) -> None:
        self._pythons = random.Random(f"shared {seed}").getstate()
        self._numpys = _quick_to_set(np.random.RandomState(np.random.MT19937(seed)).get_state())

    def __deepcopy__(self, memo: object) -> "SharedLuck":
        copy = object.__new__(SharedLuck)
        vars(copy).update(vars(self))  # states are replaced, and never changed
        return copy

    @contextmanager
    def in_use(self) -> Iterator[None]:
        with shared_generators_kept():
            random.setstate(self._pythons)
            np.random.set_state(self._numpys)
            yield
            self._pythons, self._numpys = random.getstate(), _quick_to_set(np.random.get_state())
