"""The truth about a world: `solve` for the best policy, `evaluate` for the world's own."""

from dataclasses import replace
from functools import cached_property, partial

import numpy as np

from rl_core.arrays import TIE, Bools, Floats, best_of
from rl_core.mdp import MDP
from rl_core.solver.graph import graph_of
from rl_core.solver.large_worlds import sweep_in_bands
from rl_core.solver.markov_chain import follow
from rl_core.solver.policy_improvement import Appraisal, appraise, iterate, never_leaving
from rl_core.solver.precision import allowed_error, proven, utilities_of
from rl_core.worlds.files.world_file import AnyWorld, as_world
from rl_core.worlds.policies import given_actions
from rl_core.worlds.values import Values
from rl_core.worlds.world import World

# Finds the best policy in floats, by the method that suits the world's size.

SMALL = 150
"""Up to this many states, policy iteration alone is quickest."""


def optimise(mdp: MDP, allowed: Bools) -> Appraisal:
    """The best policy that takes only the `allowed` [state, action]."""
    small = mdp.n_states <= SMALL
    improve = partial(iterate, partial(appraise, mdp, allowed=allowed, thorough=small))
    if small:
        return improve(allowed)
    u, q, offered, is_proven = sweep_in_bands(mdp, allowed)
    greedy = best_of(offered)
    if is_proven:
        return Appraisal(greedy, u, q, greedy, greedy, greedy)
    change = offered.max(axis=1) - u
    may_pay_for_ever = mdp.discount == 1 and (mdp.pay[~mdp.into_exit] > 0).any()
    if may_pay_for_ever and change.max() > TIE:
        return improve(_seek_endless_gain(mdp, allowed))
    # Start unsettled states on a random policy: their greedy one may take aeons to reach an exit.
    unsettled = abs(change) > TIE
    return improve(np.where(unsettled[:, None], allowed, greedy))


def _seek_endless_gain(mdp: MDP, allowed: Bools) -> Bools:
    """A first policy that earns for ever wherever one can, and walks at random elsewhere.

    Policy iteration alone would get there through hundreds of policies that almost never end.
    """
    safe = never_leaving(mdp, allowed)
    doomed = ~safe.any(axis=1)
    safe[doomed] = allowed[doomed]
    policy = optimise(replace(mdp, discount=1 - 1e-6), safe).best
    chain, rewards = follow(mdp, policy[None])
    earning = np.isposinf(chain.utilities(rewards)[0]) & ~doomed
    return np.where(earning[:, None], policy, allowed)


# Which of the actions that tie in utility are shown as arrows.


def arrows_of(mdp: MDP, optimum: Appraisal) -> Bools:
    """The tied actions with the fewest expected moves to an exit, if they earn the utilities.

    They may not: a loss too small to break a tie can be paid over and over.
    """
    for choices in (optimum.tied, optimum.best):
        arrows, moves = _quickest(mdp, optimum, choices)
        if _earn_it(mdp, optimum, arrows, moves):
            return arrows
    return optimum.policy


def _quickest(mdp: MDP, optimum: Appraisal, choices: Bools) -> tuple[Bools, Floats]:
    """The arrows, and the moves that they need where that is known."""
    floor = ~mdp.is_exit
    leads_out = choices & (mdp.expected(mdp.into_exit) > 0)
    has_tie = choices.sum(axis=1) != 1
    if not (leads_out.any(axis=1) & floor).any() or not (has_tie & floor).any():
        return optimum.best, np.full(mdp.n_states, np.inf)
    hurry = replace(
        mdp,
        pay=np.broadcast_to(-1.0, mdp.pay.shape),
        exit_utility=np.zeros_like(mdp.exit_utility),
        discount=1.0,
    )
    quickest = optimise(hurry, choices)
    mdp.cache.pop("layout", None)  # no later solve needs it, and it is large
    ends = np.isfinite(quickest.u) & np.isfinite(optimum.u)
    return np.where(ends[:, None], quickest.tied, optimum.best), -quickest.u


def _earn_it(mdp: MDP, optimum: Appraisal, arrows: Bools, moves: Floats) -> bool:
    u, floor = optimum.u, ~mdp.is_exit
    if not ((arrows != optimum.policy).any(axis=1) & floor).any():
        return True
    if np.isfinite(u).all():
        # The most that one move loses, times the moves, spares most worlds a solve.
        loss = (u[:, None] - optimum.q).max(where=arrows, initial=0) + 1e-15 * abs(u).max()
        most = min(moves.max(), 1 / (1 - mdp.discount) if mdp.discount < 1 else np.inf)
        if most < np.inf and loss < allowed_error(u).min() / max(most, 1):
            return True
    earned, finite = utilities_of(mdp, arrows[None])[0], np.isfinite(u)
    return bool((earned >= u - allowed_error(np.where(finite, u, 0)) / 2).all())


# The solution.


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
    if "optimal" not in model.own_cache:
        mdp, anything = model.averaged, np.ones((model.n_actions, model.n_states), dtype=bool).T
        model.own_cache["optimal"] = _Optimum(world, proven(mdp, optimise(mdp, anything)))
    optimum: Solution = model.own_cache["optimal"]
    return optimum


def evaluate(world: AnyWorld, **settings: object) -> Solution:
    """The utilities under the world's `policy`, which is what passive learners estimate."""
    world = as_world(world, **settings)
    if world.policy == "optimal":
        return solve(world)
    model = world.model
    if "given" not in model.own_cache:
        actions = given_actions(world)
        u = utilities_of(model.averaged, actions[None])[0]
        model.own_cache["given"] = Solution(world, u, model.look_ahead(u), actions)
    given: Solution = model.own_cache["given"]
    return given
