"""What a learner has to show of its own, beside its estimates.

A method `read_layer_NAME(self)` that gives a `Layer` becomes the app's view NAME.
"""

from collections.abc import Iterable
from functools import lru_cache
from typing import Any, Literal, NamedTuple

import numpy as np

from rl_core.arrays import Floats

PREFIX = "read_layer_"


class Layer(NamedTuple):
    title: str
    """A word or two for the legend."""
    values: Floats
    """By state, with NaN where there is nothing to show."""
    kind: Literal["share", "amount", "count", "difference", "utility"] = "share"
    """Decides the colours: from 0 to about 1; from 0 to the largest; the same in whole numbers;
    either side of 0; or as utilities."""
    is_truth: bool = False
    """Whether it is worked out from the exact answer, and is hidden with it."""


@lru_cache(maxsize=64)
def layer_names(kind: type) -> tuple[str, ...]:
    """In the order in which they are written, a class's own before those that it inherits."""
    methods = (name for base in kind.__mro__ for name in vars(base) if name.startswith(PREFIX))
    return tuple(dict.fromkeys(name.removeprefix(PREFIX).replace("_", "-") for name in methods))


def layer_of(learner: object, name: str) -> Layer:
    layer = getattr(learner, PREFIX + name.replace("-", "_"))()
    if not isinstance(layer, Layer):
        raise TypeError(f"{PREFIX}{name} must return an rl_core.Layer")
    return layer


# Layers of things that only some cells have.


def moves_by_cell(title: str, moves: Iterable[tuple[Any, ...]], n_states: int) -> Layer:
    """How many of these moves start in each cell. A move's first item is its state."""
    counts = np.bincount(np.array([move[0] for move in moves], dtype=int), minlength=n_states)
    return Layer(title, np.where(counts > 0, counts, np.nan), "count")


def largest_by_cell(title: str, amounts: Iterable[tuple[int, float]], n_states: int) -> Layer:
    """The largest amount in each cell, from (state, amount) pairs that may repeat a state."""
    pairs, largest = np.array([*amounts]).reshape(-1, 2), np.full(n_states, np.nan)
    np.fmax.at(largest, pairs[:, 0].astype(int), pairs[:, 1])
    return Layer(title, largest, "amount")
