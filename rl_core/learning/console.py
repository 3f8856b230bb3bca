"""For where a student's code runs with no keyboard of its own."""

import builtins
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NoReturn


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
