"""Keeps a student's code from the keyboard, and makes global random numbers follow the seed."""

import builtins
import copy
import random
import sys
from collections.abc import Iterator
from contextlib import contextmanager, redirect_stderr, redirect_stdout
from io import StringIO
from typing import Any, NoReturn, Self

import numpy as np


@contextmanager
def unnoticed(seed: int | None = None) -> Iterator[None]:
    """For trying code out. It prints nothing, and the random numbers that it draws are put back.

    With no `seed`, it draws the numbers that the next code to ask will get.
    """
    luck = _generators_kept() if seed is None else SharedLuck(seed).in_use()
    with luck, no_console(), redirect_stdout(StringIO()), redirect_stderr(StringIO()):
        yield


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


class SharedLuck:
    """One run's own state of `random` and `np.random`, which all code shares."""

    def __init__(self, seed: int) -> None:
        numpys = np.random.RandomState(np.random.MT19937(seed))
        self._states = _states_of(random.Random(f"shared {seed}"), numpys)

    def __deepcopy__(self, memo: object) -> Self:
        return copy.copy(self)  # the states are replaced, and never changed

    @contextmanager
    def in_use(self) -> Iterator[None]:
        with _generators_kept():
            _set_states(*self._states)
            yield
            self._states = _states_of(random, np.random)


@contextmanager
def _generators_kept() -> Iterator[None]:
    states = _states_of(random, np.random)
    try:
        yield
    finally:
        _set_states(*states)


def _states_of(pythons: Any, numpys: Any) -> tuple[Any, Any]:
    name, numbers, *rest = numpys.get_state()
    # numpy takes its generator's 624 numbers far more quickly from a list than from an array.
    return pythons.getstate(), (name, numbers.tolist(), *rest)


def _set_states(pythons: Any, numpys: Any) -> None:
    random.setstate(pythons)
    np.random.set_state(numpys)
