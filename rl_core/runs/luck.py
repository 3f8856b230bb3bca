"""A run's luck. Every move uses two uniform numbers, whatever happens in it.

So move n of a seed has the same luck in every learner, in a batch, and after a rewind.
"""

from collections.abc import Iterator
from itertools import chain, count, repeat

import numpy as np
from numpy.random import PCG64, Generator

from rl_core.arrays import Floats, Ints
from rl_core.learning.die import faces
from rl_core.runs.moving import mover_of
from rl_core.worlds.model import Model

BLOCK = 1024
Luck = tuple[float, int, int, int]
"""The learner's coin and die, the band of the outcome, and the start of any next trial."""


def generator(seed: int, draw: int) -> Generator:
    """The seed's generator at a given draw. Draw 0 picks the first start; draw n is move n's."""
    bits = PCG64(seed)
    return Generator(bits.advance(2 * draw) if draw else bits)


def learner_luck(uniform: Floats, model: Model) -> tuple[Floats, Ints]:
    """The coin and the die."""
    scaled = uniform * faces(model.n_actions)
    die = scaled.astype(np.min_scalar_type(faces(model.n_actions)))
    return scaled - die, die


def starts(uniform: Floats, model: Model) -> Ints:
    """Picked by the low digits of the number whose high digits decide the outcome."""
    cells = model.starts
    return cells[(uniform * 2**20 % 1 * len(cells)).astype(np.intp)]


def stream(model: Model, seed: int, draw: int) -> Iterator[Luck]:
    """One run's luck, from a given draw on."""
    source, cells = generator(seed, draw), model.starts

    def block(number: int) -> Iterator[Luck]:
        uniform = source.random((BLOCK if number > 1 else BLOCK // 8, 2))
        coin, die = learner_luck(uniform[:, 0], model)
        start = starts(uniform[:, 1], model).tolist() if len(cells) > 1 else repeat(int(cells[0]))
        band = mover_of(model).bands(uniform[:, 1])
        return zip(coin.tolist(), die.tolist(), band.tolist(), start, strict=False)

    return chain.from_iterable(map(block, count()))
