"""The truth about a world: `solve` for the best policy, `evaluate` for the world's own."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from rl_core.arrays import TIE, Bools, Floats, best_of
from rl_core.exact.bands import sweep_in_bands
from rl_core.exact.chain import follow
from rl_core.exact.improvement import Appraisal, iterate
from rl_core.model import Model
from rl_core.policies import given_actions
from rl_core.values import Values
from rl_core.world import World

SMALL = 150
"""Up to this many states, policy iteration alone is quickest."""


class Solution(Values):
    """Exact utilities, Q values and arrows under one policy."""

    def __init__(self, model: Model, u: Floats, q: Floats, choices: Bools) -> None:
        self.model, self.u, self.q, self._choices = model, u, q, choices

    @property
    def best(self) -> Bools:
        return self._choices

    @cached_property
    def visited(self) -> Bools:
        """The states that this policy can reach."""
        return self._reached_by(self.best)

    @cached_property
    def reachable(self) -> Bools:
        """The states that any actions can reach."""
        return self._reached_by(np.ones_like(self._choices))

    @cached_property
    def endless(self) -> Bools:
        """The states from which this policy may never reach an exit."""
        endless: Bools = follow(self.model, self.best[None])[0].endless[0]
        return endless

    def _reached_by(self, actions: Bools) -> Bools:
        return self.model.graph.reachable(actions @ self.model.slip > 0, self.model.starts)


class _Optimum(Solution):
    def __init__(self, model: Model, found: Appraisal) -> None:
        super().__init__(model, found.u, found.q, found.tied)
        self._if_endless = found.best

    @cached_property
    def best(self) -> Bools:
        """Of the actions that tie in utility, those with the fewest expected moves to an exit."""
        model, tied = self.model, self._choices
        floor = ~model.is_exit
        leads_out = tied & (model.expected(model.is_exit[model.dest]) > 0)
        if not leads_out[floor].any() or (tied.sum(axis=1)[floor] == 1).all():
            return self._if_endless
        hurry = replace(
            model,
            pay=np.full_like(model.pay, -1.0),
            payoff=np.zeros_like(self.u),
            exit_utility=np.zeros_like(self.u),
            discount=1.0,
            solutions={},
        )
        quickest = _optimise(hurry, tied)
        ends = np.isfinite(quickest.u) & np.isfinite(self.u)
        return np.where(ends[:, None], quickest.tied, self._if_endless)


def solve(world: World) -> Solution:
    """The optimal utilities and policy."""
    model = world.model
    if "optimal" not in model.solutions:
        anything = np.ones((model.n_actions, model.n_states), dtype=bool).T
        model.solutions["optimal"] = _Optimum(model, _optimise(model, anything))
    return model.solutions["optimal"]


def evaluate(world: World) -> Solution:
    """The utilities under the world's `policy`, which is what passive learners estimate."""
    if world.policy == "optimal":
        return solve(world)
    model = world.model
    if "given" not in model.solutions:
        actions = given_actions(world)
        chain, reward = follow(model, actions[None])
        u = chain.utilities(reward)[0]
        model.solutions["given"] = Solution(model, u, model.look_ahead(u), actions)
    return model.solutions["given"]


def _optimise(model: Model, allowed: Bools) -> Appraisal:
    if model.n_states <= SMALL:
        return iterate(model, allowed, allowed)
    onward = ~model.is_exit[model.dest]
    if model.discount == 1 and (model.pay[onward] > 0).any():
        return iterate(model, _seek_endless_gain(model, allowed), allowed, thorough=False)
    u, proven = sweep_in_bands(model, allowed)
    q = model.look_ahead(u)
    offered = np.where(allowed, q, -np.inf)
    greedy = best_of(offered)
    if proven:
        return Appraisal(u, q, greedy, greedy, greedy)
    # Arrows from values that have not settled can take aeons to leave; a random walk never does.
    unsettled = abs(offered.max(axis=1) - u) > TIE
    return iterate(model, np.where(unsettled[:, None], allowed, greedy), allowed, thorough=False)


def _seek_endless_gain(model: Model, allowed: Bools) -> Bools:
    """A first policy that earns for ever wherever one can, and walks at random elsewhere.

    Policy iteration alone would get there through hundreds of policies that almost never end.
    """
    doomed, before = model.is_exit, None
    while before is None or (doomed != before).any():
        safe = allowed & (model.expected(doomed[model.dest]) == 0)
        doomed, before = ~safe.any(axis=1), doomed
    safe[doomed] = allowed[doomed]
    policy = _optimise(replace(model, discount=1 - 1e-6, solutions={}), safe).best
    chain, reward = follow(model, policy[None])
    earning = np.isposinf(chain.utilities(reward)[0]) & ~doomed
    return np.where(earning[:, None], policy, allowed)
