"""Working a thing out once for each reading, solution or model, and not for each frame."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar

K = TypeVar("K")
T = TypeVar("T")


def once_each(work_out: Callable[[K], T]) -> Callable[[K], T]:
    """The answer is kept on its subject, and so goes with it from the worker to the screen."""
    name = f"once {work_out.__name__}"

    @wraps(work_out)
    def remembered(subject: K) -> T:
        if name not in vars(subject):
            vars(subject)[name] = work_out(subject)
        answer: T = vars(subject)[name]
        return answer

    return remembered
