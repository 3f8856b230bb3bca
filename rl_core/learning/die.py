"""The die that chooses evenly among some of a world's actions."""

from functools import cache
from math import lcm

import numpy as np

from rl_core.arrays import Bools, Ints


def faces(n_actions: int) -> int:
    """As many as divide evenly among any number of the actions: 12, for up to four."""
    return lcm(12, *range(1, n_actions + 1))


def as_bits(choices: Bools) -> Ints:
    """[..., action] as one number for each set of actions."""
    return choices @ (1 << np.arange(choices.shape[-1]))


@cache
def picks(n_actions: int) -> Ints:
    """[set of actions as bits, die]: the action that each face picks."""
    sets = ([a for a in range(n_actions) if bits >> a & 1] or [0] for bits in range(1 << n_actions))
    return np.array([np.resize(actions, faces(n_actions)) for actions in sets])
