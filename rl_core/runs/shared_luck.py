"""Makes `random` and `np.random` follow the seed, for a student's learner that draws from them."""

import random
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np

from rl_core.learning.surroundings import shared_generators_kept


class SharedLuck:
    """One run's own state of the generators that all code shares."""

    def __init__(self, seed: int) -> None:
        self._pythons = random.Random(f"shared {seed}").getstate()
        self._numpys = np.random.RandomState(np.random.MT19937(seed)).get_state()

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
            self._pythons, self._numpys = random.getstate(), np.random.get_state()
