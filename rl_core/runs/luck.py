"""A run's random numbers, or "luck". Every move uses two uniform numbers, whatever happens in it.

So move n of a seed has the same luck in every learner, in a batch, and after a rewind.
"""

from __future__ import annotations

from collections.abc import Iterator
from functools import cached_property
from itertools import chain, count, repeat

import numpy as np

from rl_core.arrays import Floats, Ints
from rl_core.learners.parts.ops import faces
from rl_core.worlds.model import Model

# Which outcome a move has, by its luck.
#
# The numbers from 0 to 1 are cut into bands wherever any action's outcome changes. Then one table
# gives the outcome for a kind of state, an action and a band, to single runs and to batches alike.

FEW_EDGES = 8


class Mover:
    def __init__(self, model: Model) -> None:
        self._kind = model.kind
        # As arrays, which numpy would otherwise make of them at every move.
        self._n_actions, self._n_outcomes = np.array(model.n_actions), np.array(model.n_outcomes)
        chances = np.take_along_axis(model.chances, model.draw_order, axis=2)
        is_last = chances[..., ::-1].cumsum(axis=2)[..., ::-1] <= chances
        ends = np.where(is_last, 1.0, chances.cumsum(axis=2))  # end at exactly 1, despite rounding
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

    @cached_property
    def _by_band(self) -> Ints:
        """[band, kind, action], flat."""
        return np.moveaxis(self._outcome, -1, 0).ravel()

    def offsets(self, uniform: Floats) -> Ints:
        """For `ways`: where the outcomes of each number's band begin in `_by_band`."""
        return np.multiply(self.bands(uniform), self._outcome[..., 0].size, dtype=np.intp)

    def ways(self, s: Ints, a: Ints, offset: Ints) -> Ints:
        """The outcome of each run's move in a batch, as state * n_outcomes + outcome."""
        if len(self._outcome) > 1:
            a = self._kind[s] * self._n_actions + a
        ways: Ints = s * self._n_outcomes + self._by_band[offset + a]
        return ways


def mover_of(model: Model) -> Mover:
    if "mover" not in model.own_cache:
        model.own_cache["mover"] = Mover(model)
    mover: Mover = model.own_cache["mover"]
    return mover


# The uniform numbers.

BLOCK = 1024
Luck = tuple[float, int, int, int]
"""The learner's coin and die, the band of the outcome, and the start of any next trial."""


def generator(seed: int, draw: int) -> np.random.Generator:
    """The seed's generator at a given draw. Draw 0 picks the first start; draw n is move n's."""
    bits = np.random.PCG64(seed)
    return np.random.Generator(bits.advance(2 * draw) if draw else bits)


def learner_luck(uniform: Floats, model: Model) -> tuple[Floats, Ints]:
    """Split each uniform number into a coin (from 0 to 1) and a die (a whole number)."""
    scaled = uniform * faces(model.n_actions)
    whole = np.floor(scaled)
    return scaled - whole, whole.astype(np.intp)


def starts(uniform: Floats, model: Model) -> Ints:
    """Start states, picked by the low digits of the number whose high digits pick the outcome."""
    cells = model.starts
    return cells[(uniform * 2**20 % 1 * len(cells)).astype(np.intp)]


def stream(model: Model, seed: int, draw: int) -> Iterator[Luck]:
    """One run's luck, from a given draw on."""
    source, cells = generator(seed, draw), model.starts

    def block(number: int) -> Iterator[Luck]:
        # The first blocks are small, as many runs are short.
        uniform = source.random((BLOCK if number > 1 else BLOCK // 8, 2))
        coin, die = learner_luck(uniform[:, 0], model)
        start = starts(uniform[:, 1], model).tolist() if len(cells) > 1 else repeat(int(cells[0]))
        band = mover_of(model).bands(uniform[:, 1])
        return zip(coin.tolist(), die.tolist(), band.tolist(), start, strict=False)

    return chain.from_iterable(map(block, count()))
