"""A run's luck. Every move uses two uniform numbers, whatever happens in it.

So move n of a seed has the same luck in every learner, in a batch, and after a rewind.
"""

from collections.abc import Iterator
from itertools import chain, count, repeat

import numpy as np
from numpy.random import PCG64, Generator

from rl_core.arrays import Floats, Ints
from rl_core.learning.ops import DIE_FACES
from rl_core.worlds.world import World

BLOCK = 1024
Luck = tuple[float, int, int, int]
"""The learner's coin and die, the index of the slip in TURNS, and the start of any next trial."""


def generator(seed: int, draw: int) -> Generator:
    """The seed's generator at a given draw. Draw 0 picks the first start; draw n is move n's."""
    bits = PCG64(seed)
    return Generator(bits.advance(2 * draw) if draw else bits)


def learner_luck(uniform: Floats) -> tuple[Floats, Ints]:
    scaled = uniform * DIE_FACES
    die = scaled.astype(np.uint8)
    return scaled - die, die  # type: ignore[return-value]


def slips(uniform: Floats, world: World) -> Ints:
    slipped = (uniform < world.noise).view(np.uint8)
    return slipped + (uniform < world.noise / 2)  # type: ignore[return-value]


def starts(uniform: Floats, world: World) -> Ints:
    """Picked by the low digits of the number whose high digits decide the slip."""
    cells = world.model.starts
    return cells[(uniform * 2**20 % 1 * len(cells)).astype(np.intp)]


def stream(world: World, seed: int, draw: int) -> Iterator[Luck]:
    """One run's luck, from a given draw on."""
    source, cells = generator(seed, draw), world.model.starts

    def block(number: int) -> Iterator[Luck]:
        uniform = source.random((BLOCK if number > 1 else BLOCK // 8, 2))
        coin, die = learner_luck(uniform[:, 0])
        start = starts(uniform[:, 1], world).tolist() if len(cells) > 1 else repeat(int(cells[0]))
        turn = slips(uniform[:, 1], world)
        return zip(coin.tolist(), die.tolist(), turn.tolist(), start, strict=False)

    return chain.from_iterable(map(block, count()))
