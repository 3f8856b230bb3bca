"""What a fixed way of moving earns, including when it never ends.

At discount 1 a utility is the limit as the discount tends to 1. It is infinite where the long-run
reward per move (the gain) is not 0, and is otherwise the bias (Puterman, 1994, chapter 8).
"""

from functools import cached_property

import numpy as np

from rl_core.arrays import Bools, Floats, shares
from rl_core.exact.elimination import Elimination
from rl_core.graph import Graph
from rl_core.model import Model

ROUNDING = 1e-11
"""Relative differences below this are rounding, not reward."""


class Chain:
    """Copies of a Markov chain. All values here are arrays of [copy, state]."""

    def __init__(self, graph: Graph, chance: Floats, discount: float) -> None:
        """`chance` is [copy, state, direction]. A state with no chances ends the trial."""
        self.graph, self.chance, self.discount = graph, chance, discount
        self.ends: Bools = chance @ np.ones(4) == 0

    @cached_property
    def trapped(self) -> Bools:
        """Where the trial can never end."""
        return ~self.graph.leading_to(self.chance > 0, self.ends)

    @cached_property
    def endless(self) -> Bools:
        """Where the trial has some chance of never ending."""
        if not self.trapped.any():
            return self.trapped
        return self.graph.leading_to(self.chance > 0, self.trapped)

    def utilities(self, reward: Floats) -> Floats:
        return with_infinities(*self.gain_and_bias(reward))

    def gain_and_bias(self, reward: Floats) -> tuple[Floats, Floats]:
        """The long-run reward per move, and the total reward over and above that."""
        gain = self._gain(reward)
        total = self._total(reward - gain)
        return gain, total - self._gain(total)

    def _gain(self, reward: Floats) -> Floats:
        if not self._anchors.any():
            return np.zeros_like(reward)
        per_move = _unless_cancelled(self._per_lap(reward), self._per_lap(abs(reward))) / self._lap
        return _unless_cancelled(self._spread(per_move), self._spread(abs(per_move)))

    @cached_property
    def _anchors(self) -> Bools:
        """One state in each loop that is never left. Sums stop there, which keeps them finite."""
        if self.discount < 1:
            return np.zeros_like(self.ends)
        return self.graph.one_of_each_loop(self.chance > 0, self.trapped)

    @cached_property
    def _equations(self) -> Elimination:
        stops = self.ends | self._anchors
        going_on = np.where(stops, 0.0, self.discount)
        return Elimination(self.graph, self.chance * going_on[..., None], 1 - going_on)

    @cached_property
    def _lap(self) -> Floats:
        """The expected moves from each anchor back to it."""
        return self._per_lap(np.ones(self.ends.shape))

    def _total(self, reward: Floats) -> Floats:
        return self._equations.solve(np.where(self._anchors, 0.0, reward))

    def _per_lap(self, reward: Floats) -> Floats:
        onward: Floats = (self.chance * self._total(reward)[:, self.graph.dest]).sum(axis=2)
        return reward + onward

    def _spread(self, at_anchors: Floats) -> Floats:
        return self._equations.solve(np.where(self._anchors, at_anchors, 0.0))


def _unless_cancelled(total: Floats, size_of_terms: Floats) -> Floats:
    return np.where(abs(total) > ROUNDING * size_of_terms, total, 0.0)


def with_infinities(gain: Floats, bias: Floats) -> Floats:
    return np.where(gain == 0, bias, np.copysign(np.inf, gain))


def follow(model: Model, policy: Bools) -> tuple[Chain, Floats]:
    """The chain and rewards of `policy` [copy, state, action], its choices equally likely."""
    weights = shares(policy)
    weights[:, model.is_exit] = 0.0
    reward = np.einsum("csa,sa->cs", weights, model.reward) + model.exit_utility
    return Chain(model.graph, weights @ model.slip, model.discount), reward
