"""Which outcome a move has, by its luck.

The numbers from 0 to 1 are cut into bands wherever any action's outcome changes. Then one table
gives the outcome for a kind of state, an action and a band, to single runs and to batches alike.
"""

from functools import cached_property

import numpy as np

from rl_core.arrays import Floats, Ints
from rl_core.worlds.model import Model

FEW_EDGES = 8


class Mover:
    def __init__(self, model: Model) -> None:
        self._kind, self._n_actions, self._n_outcomes = model.kind, *model.chances.shape[1:]
        chances = np.take_along_axis(model.chances, model.draw_order, axis=2)
        is_last = chances[..., ::-1].cumsum(axis=2)[..., ::-1] <= chances
        ends = np.where(is_last, 1.0, chances.cumsum(axis=2))  # whatever the sum's rounding
        self._edges = np.array(sorted(set(ends.ravel().tolist()) - {0.0, 1.0}))
        starts = np.append(0.0, self._edges)
        passed = np.array(
            [[np.searchsorted(row, starts, "right") for row in rows] for rows in ends]
        )
        self._outcome = np.take_along_axis(model.draw_order, passed, axis=2)
        """[kind, action, band]"""

    def bands(self, uniform: Floats) -> Ints:
        if len(self._edges) > FEW_EDGES:
            return np.searchsorted(self._edges, uniform, "right")
        band = np.zeros(uniform.shape, np.uint8)
        for edge in self._edges:
            band += uniform >= edge
        return band  # type: ignore[return-value]

    @cached_property
    def outcome_lists(self) -> list[list[list[int]]]:
        """[state][action][band], for one run. States of a kind share their lists."""
        by_kind = self._outcome.tolist()
        return [by_kind[kind] for kind in self._kind.tolist()]

    def ways(self, s: Ints, a: Ints, band: Ints) -> Ints:
        """The same for many runs, as state * n_outcomes + outcome."""
        kinds, _, bands = self._outcome.shape
        row = a if kinds == 1 else self._kind[s] * self._n_actions + a
        ways: Ints = s * self._n_outcomes + self._outcome.take(row * bands + band)
        return ways


def mover_of(model: Model) -> Mover:
    if "mover" not in model.solutions:
        model.solutions["mover"] = Mover(model)
    mover: Mover = model.solutions["mover"]
    return mover
