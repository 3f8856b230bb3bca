"""Where a learned model keeps its counts: four slots for each cell, never cells x cells."""

import numpy as np

from rl_core.learning.ops import Each, Ops
from rl_core.worlds.model import Model


class Successors:
    """No cell has more than four successors. A slot tells a learner nothing until it is counted."""

    def __init__(self, model: Model, ops: Ops) -> None:
        # As offsets, so that they hold for every run of a batch.
        offsets = model.dest - np.arange(model.n_states)[:, None]
        self._offsets = [ops.constant(offsets[:, direction]) for direction in range(3)]

    def slot(self, s: Each, s2: Each) -> Each:
        """The first direction from `s` to `s2`, found with no `if` so that it batches."""
        (up, right, down), offset = self._offsets, s2 - s
        return (up[s] != offset) * (1 + (right[s] != offset) * (1 + (down[s] != offset)))
