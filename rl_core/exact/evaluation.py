"""The utilities of given policies, to the promised digits."""

import numpy as np

from rl_core.arrays import Bools, Floats, Weights
from rl_core.exact.chain import Chain, Rewards, follow
from rl_core.exact.decimals import enough_digits, in_decimals
from rl_core.exact.elimination import LEAST_LEAK
from rl_core.mdp import MDP

SOLVER_ROUNDING = 1e-13
"""What a float solve may lose, as a share of all the income and cost that it adds up."""


def allowed_error(u: Floats) -> Floats:
    """The manual's promise: 1e-6, or ten digits."""
    return np.maximum(1e-6, 1e-10 * abs(u))


def utilities_of(mdp: MDP, policies: Weights) -> Floats:
    """[copy, state] from [copy, state, action]: in floats, and in decimals where those fail."""
    chain, rewards = follow(mdp, policies)
    u = chain.utilities(rewards)
    for copy in np.flatnonzero(spoilt_by_rounding(chain, rewards, u).any(axis=1)).tolist():
        with enough_digits(mdp, chain.moves[copy].max()):
            long_chain, long_rewards = follow(in_decimals(mdp), policies[copy, None])
            u[copy] = long_chain.utilities(long_rewards)[0]
    return u


def spoilt_by_rounding(chain: Chain, rewards: Rewards, u: Floats) -> Bools:
    """Where floats cannot vouch for the utilities `u` that they found."""
    finite = np.isfinite(u)
    # A trial long enough to be stopped short shows either in this sum, or in a huge utility.
    error = chain.total(SOLVER_ROUNDING * rewards.turnover + 1e30 * LEAST_LEAK)
    doubt = (error > allowed_error(u) / 2) | (abs(u) > 1e-50 / LEAST_LEAK)
    if chain.discount == 1 and (chain.endless & finite).any():
        doubt |= chain.meets_for_ever(rewards.turnover > 0)  # it seems to break even
    return doubt & finite
