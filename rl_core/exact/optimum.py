"""Finds the best policy in floats, by the method that suits the world's size."""

from dataclasses import replace
from functools import partial

import numpy as np

from rl_core.arrays import TIE, Bools, best_of
from rl_core.exact.bands import sweep_in_bands
from rl_core.exact.chain import follow
from rl_core.exact.improvement import Appraisal, appraise, iterate, never_leaving
from rl_core.mdp import MDP

SMALL = 150
"""Up to this many states, policy iteration alone is quickest."""


def optimise(mdp: MDP, allowed: Bools) -> Appraisal:
    """The best policy that takes only the `allowed` [state, action]."""
    small = mdp.n_states <= SMALL
    improve = partial(iterate, partial(appraise, mdp, allowed=allowed, thorough=small))
    if small:
        return improve(allowed)
    u, q, offered, proven = sweep_in_bands(mdp, allowed)
    greedy = best_of(offered)
    if proven:
        return Appraisal(greedy, u, q, greedy, greedy, greedy)
    change = offered.max(axis=1) - u
    may_pay_for_ever = mdp.discount == 1 and (mdp.pay[~mdp.into_exit] > 0).any()
    if may_pay_for_ever and change.max() > TIE:
        return improve(_seek_endless_gain(mdp, allowed))
    # Arrows from values that have not settled can take aeons to leave; a random walk never does.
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
