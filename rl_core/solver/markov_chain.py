"""What a fixed way of moving earns, including when it never ends.

At discount 1 a utility is the limit as the discount tends to 1. It is infinite where the long-run
reward per move (the gain) is not 0, and is otherwise the bias (Puterman, 1994, chapter 8).
"""

from decimal import Decimal
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rl_core.arrays import Bools, Floats, Weights
from rl_core.mdp import MDP
from rl_core.solver.decimals import Numbers, in_floats, meant_by, one_minus, rounding_in
from rl_core.solver.graph import Graph, graph_of
from rl_core.solver.linear_equations import Equations

LEAST_GAIN = 1e-290


class Rewards(NamedTuple):
    """What a move from each state pays on average, with the two signs kept apart."""

    income: Numbers
    cost: Numbers

    @classmethod
    def of(cls, reward: Numbers) -> "Rewards":
        return cls(np.maximum(reward, 0), np.maximum(-reward, 0))

    @property
    def net(self) -> Numbers:
        return self.income - self.cost

    @property
    def turnover(self) -> Numbers:
        """The size of the terms in `net`, and so of its rounding."""
        return self.income + self.cost


class Chain:
    """Copies of a Markov chain. All values here are arrays of [copy, state]."""

    def __init__(self, graph: Graph, chance: Numbers, discount: float) -> None:
        """`chance` is [copy, state, outcome]. A state with no chances ends the trial."""
        self.graph, self.chance, self.discount = graph, chance, discount
        self.ends: Bools = chance @ np.ones(chance.shape[2], chance.dtype) == 0

    def __deepcopy__(self, memo: object) -> "Chain":
        return self  # it never changes

    @cached_property
    def trapped(self) -> Bools:
        """Where the trial can never end."""
        return ~self._leading_to(self.ends)

    @cached_property
    def endless(self) -> Bools:
        """Where the trial has some chance of never ending."""
        return self._leading_to(self.trapped)

    @cached_property
    def moves(self) -> Numbers:
        """The expected moves, discounted, until the trial ends or settles into a loop."""
        return self.total(np.where(self.ends, 0, np.ones(self.ends.shape, self.chance.dtype)))

    def utilities(self, rewards: Rewards) -> Floats:
        return with_infinities(*self.gain_and_bias(rewards))

    def gain_and_bias(self, rewards: Rewards) -> tuple[Numbers, Numbers]:
        """The long-run reward per move, and the total reward over and above that."""
        if not self._anchors.any():
            return np.zeros_like(rewards.income), self.total(rewards.net)
        gain = self._gain(rewards)
        total = self.total(rewards.net - gain)
        return gain, total - self._spread(self._per_move(total))

    def total(self, reward: Numbers) -> Numbers:
        """The sum of a reward over those `moves`."""
        return self._equations.solve(np.where(self._anchors, 0, reward))

    def meets_for_ever(self, where: Bools) -> Bools:
        """Whether a trial may end up in a loop that passes through one of these states."""
        return self._leading_to(where & self._looping)

    def _gain(self, rewards: Rewards) -> Numbers:
        turnover = self._per_move(rewards.turnover)
        by_loop = unless_cancelled(self._per_move(rewards.net), turnover)
        turnover = np.where(by_loop == 0, 0, turnover)
        gain = unless_cancelled(self._spread(by_loop), self._spread(turnover))
        if (gain == 0).any():
            # A loop that only pays, or only costs, counts even if its chance is too small to hold.
            pays, costs = (self.meets_for_ever(part > 0) for part in rewards)
            least = Decimal(LEAST_GAIN) if gain.dtype == object else LEAST_GAIN
            gain = np.where((gain == 0) & (pays != costs), np.where(pays, least, -least), gain)  # type: ignore[arg-type]
        return gain

    def _leading_to(self, goals: Bools) -> Bools:
        return self.graph.leading_to(self._possible, goals) if goals.any() else goals

    @cached_property
    def _possible(self) -> Bools:
        return self.chance > 0

    @cached_property
    def _anchors(self) -> Bools:
        """One state in each loop that is never left. Sums stop there, which keeps them finite."""
        if self.discount < 1:
            return np.zeros_like(self.ends)
        return self.graph.one_of_each_loop(self._possible, self.trapped)

    @cached_property
    def _looping(self) -> Bools:
        """All the states of those loops."""
        return self.graph.reachable(self._possible, np.flatnonzero(self._anchors))

    @cached_property
    def _equations(self) -> Equations:
        stops = self.ends | self._anchors
        chance = self.chance * np.where(stops, 0, self.discount)[..., None]
        if chance.dtype == object:
            leak = np.where(stops, Decimal(1), 1 - self.discount)  # type: ignore[call-overload]
        else:
            leak = np.where(stops, 1.0, one_minus(self.discount))
        return Equations(self.graph, chance, leak)

    @cached_property
    def _lap(self) -> Numbers:
        """The expected moves from each anchor back to it."""
        return self._per_lap(np.ones(self.ends.shape, self.chance.dtype))

    def _per_lap(self, reward: Numbers) -> Numbers:
        onward: Numbers = (self.chance * self.total(reward)[:, self.graph.dest]).sum(axis=2)
        return reward + onward

    def _per_move(self, reward: Numbers) -> Numbers:
        """At each anchor, the mean of a reward over its loop."""
        return self._per_lap(np.where(self._looping, reward, 0)) / self._lap

    def _spread(self, at_anchors: Numbers) -> Numbers:
        """From each state, the expected value at the anchor that it comes to."""
        return self._equations.solve(np.where(self._anchors, at_anchors, 0))


def unless_cancelled(total: Numbers, size_of_terms: Numbers) -> Numbers:
    return np.where(abs(total) > rounding_in(total) * size_of_terms, total, 0)


def with_infinities(gain: Numbers, bias: Numbers) -> Floats:
    return np.where(gain == 0, in_floats(bias), np.where(gain > 0, np.inf, -np.inf))


def follow(mdp: MDP, policy: Weights) -> tuple[Chain, Rewards]:
    """The chain and rewards of `policy` [copy, state, action], which weights the actions."""
    weights = policy * ~mdp.is_exit[:, None]
    if mdp.chances.dtype == object:
        weights = meant_by(weights.astype(float))
    total = weights.sum(axis=2, keepdims=True)
    chance = mdp.under(weights / np.where(total == 0, 1, total))
    parts = zip(Rewards.of(mdp.pay), Rewards.of(mdp.exit_utility), strict=True)
    rewards = Rewards(*(np.einsum("csd,sd->cs", chance, pay) + at_exit for pay, at_exit in parts))
    return Chain(graph_of(mdp), chance, mdp.discount), rewards
