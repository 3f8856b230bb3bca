"""Names for the kinds of array that the core passes around."""

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.intp]
Bools = NDArray[np.bool_]

TIE = 1e-9
"""Values this close count as equal."""


def best_of(values: Floats) -> Bools:
    """Which entries of each row tie for its largest."""
    best: Bools = values >= values.max(axis=-1, keepdims=True) - TIE
    return best


def shares(weights: Floats | Bools) -> Floats:
    """Each row scaled to sum to 1. A row of zeros stays so."""
    total = weights.sum(axis=-1, keepdims=True)
    scaled: Floats = weights / np.where(total > 0, total, 1.0)
    return scaled
