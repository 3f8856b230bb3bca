"""The weights with which some features come closest to given values."""

import numpy as np

from rl_core.arrays import Bools, Floats
from rl_core.learning.features import Features

MOST_STEPS = 2000
CLOSE_ENOUGH = 1e-24
"""The share of the first squared gradient that may be left."""


def least_squares(x: Features, wanted: Floats, rows: Bools) -> Floats:
    """Minimises Σ (wanted - Σ w_i x_i)² over these rows.

    By conjugate gradients, since with a feature for each cell the matrix that `np.linalg.lstsq`
    takes would not fit in memory. It needs about a step for each feature that overlaps others.
    """
    x = Features(x.index[rows], x.value[rows], x.count, x.name)

    def by_feature(by_row: Floats) -> Floats:
        return np.bincount(x.index.ravel("F"), (x.value * by_row).ravel("F"), x.count).astype(float)

    squares = by_feature(x.value)  # dividing by these puts all features on one scale
    squares[squares == 0] = 1.0
    unit = max(abs(wanted[rows]).max(initial=0), 1.0)  # so that no square overflows
    w, missed = np.zeros(x.count), wanted[rows] / unit
    direction, first, last = np.zeros(x.count), 0.0, 1.0
    for _ in range(MOST_STEPS):
        gradient = by_feature(missed[:, None])
        size = float(gradient @ (gradient / squares))
        first = first or size
        if size <= CLOSE_ENOUGH * max(first, float(missed @ missed)):
            break
        direction, last = gradient / squares + size / last * direction, size
        effect = x.times(direction)
        step = size / (effect @ effect)
        w, missed = w + step * direction, missed - step * effect
    weights: Floats = w * unit
    return weights
