"""Caching a slow result on the reading, solution or world that it was worked out from."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar

K = TypeVar("K")
T = TypeVar("T")


def once_each(work_out: Callable[[K], T]) -> Callable[[K], T]:
    """Cache the result on the argument, so that it is pickled with it from worker to screen."""
    name = f"once {work_out.__name__}"

    @wraps(work_out)
    def remembered(subject: K) -> T:
        if name not in vars(subject):
            vars(subject)[name] = work_out(subject)
        answer: T = vars(subject)[name]
        return answer

    return remembered
