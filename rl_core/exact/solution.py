"""The truth about a world: `solve` for the best policy, `evaluate` for the world's own."""

from dataclasses import replace
from functools import cached_property

import numpy as np

from rl_core.arrays import Bools, Floats
from rl_core.exact.arrows import arrows_of
from rl_core.exact.chain import follow
from rl_core.exact.evaluation import utilities_of
from rl_core.exact.graph import graph_of
from rl_core.exact.improvement import Appraisal
from rl_core.exact.optimum import optimise
from rl_core.exact.proof import proven
from rl_core.worlds.files.loading import AnyWorld, as_world
from rl_core.worlds.policies import given_actions
from rl_core.worlds.values import Values
from rl_core.worlds.world import World


class Solution(Values):
    """Exact utilities, Q values and arrows under one policy."""

    def __init__(self, world: World, u: Floats, q: Floats, choices: Bools) -> None:
        self.world, self.model = world, world.model
        self.u, self.q, self._choices = u, q, choices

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
        endless: Bools = follow(self.model.averaged, self.best[None])[0].endless[0]
        return endless

    def _reached_by(self, actions: Bools) -> Bools:
        mdp = self.model.averaged
        return graph_of(mdp).reachable(mdp.under(actions) > 0, self.model.starts)


class _Optimum(Solution):
    def __init__(self, world: World, found: Appraisal) -> None:
        super().__init__(world, found.u, found.q, found.tied)
        self._found = replace(found, followed=None)  # its equations would hold much memory

    @cached_property
    def best(self) -> Bools:
        return arrows_of(self.model.averaged, self._found)


def solve(world: AnyWorld, **settings: object) -> Solution:
    """The optimal utilities and policy."""
    world = as_world(world, **settings)
    model = world.model
    if "optimal" not in model.solutions:
        mdp, anything = model.averaged, np.ones((model.n_actions, model.n_states), dtype=bool).T
        model.solutions["optimal"] = _Optimum(world, proven(mdp, optimise(mdp, anything)))
    optimum: Solution = model.solutions["optimal"]
    return optimum


def evaluate(world: AnyWorld, **settings: object) -> Solution:
    """The utilities under the world's `policy`, which is what passive learners estimate."""
    world = as_world(world, **settings)
    if world.policy == "optimal":
        return solve(world)
    model = world.model
    if "given" not in model.solutions:
        actions = given_actions(world)
        u = utilities_of(model.averaged, actions[None])[0]
        model.solutions["given"] = Solution(world, u, model.look_ahead(u), actions)
    given: Solution = model.solutions["given"]
    return given
