"""A reading's arrows, without the solved world that the reading would keep alive."""

from typing import NamedTuple

from rl_core.arrays import Bools, Ints


class Arrows(NamedTuple):
    state_at: Ints
    best: Bools
