"""Names for the kinds of array that the core passes around."""

from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]
Weights = NDArray[Any]
"""A policy: [state, action] in proportion to the chances. True and False will do for even ones."""
Kind = TypeVar("Kind", bound=np.generic)

STATES_AT_ONCE = 50_000
TIE = 1e-9
"""Values this close count as equal."""


def best_of(values: Floats) -> Bools:
    """Which entries of each row tie for its largest."""
    best: Bools = values >= values.max(axis=-1, keepdims=True) - TIE
    return best


def shares(weights: Weights) -> Floats:
    """Each row scaled to sum to 1. A row of zeros stays so."""
    total = weights.sum(axis=-1, keepdims=True)
    scaled: Floats = weights / np.where(total > 0, total, 1.0)
    return scaled


def in_groups(copies: NDArray[Kind], n_states: int = 0) -> list[NDArray[Kind]]:
    """[copy, state, ...], or else copies of so many states, in groups to be solved together."""
    size = max(1, STATES_AT_ONCE // (n_states or copies.shape[1]))
    return [copies[first : first + size] for first in range(0, len(copies), size)]
