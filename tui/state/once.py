"""Working a thing out once for each reading, solution or model, and not for each frame."""

from collections.abc import Callable
from functools import wraps
from typing import TypeVar
from weakref import WeakKeyDictionary

K = TypeVar("K")
T = TypeVar("T")


def once_each(work_out: Callable[[K], T]) -> Callable[[K], T]:
    """An answer goes when its subject does, so it must not refer to the subject or its world."""
    answers: WeakKeyDictionary[K, T] = WeakKeyDictionary()

    @wraps(work_out)
    def remembered(subject: K) -> T:
        if subject not in answers:
            answers[subject] = work_out(subject)
        return answers[subject]

    return remembered
