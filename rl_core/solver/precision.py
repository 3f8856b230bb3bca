"""Gets utilities within `allowed_error`: proves a float result, or redoes it in decimals."""

from dataclasses import replace

import numpy as np

from rl_core.arrays import TIE, Bools, Floats, Weights
from rl_core.mdp import MDP
from rl_core.solver.decimals import enough_digits, in_decimals, in_floats, one_minus
from rl_core.solver.elimination import LEAST_LEAK
from rl_core.solver.graph import graph_of
from rl_core.solver.markov_chain import Chain, Rewards, follow
from rl_core.solver.policy_improvement import Appraisal, appraise, iterate

# The utilities of given policies, to the promised digits.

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


# Proves an optimum that floats found, or else carries on in long decimals.
#
# An advantage too small for floats to see still matters if it can be collected often enough, as it
# can when the discount is nearly 1 or moves are free.

BACKUP_ROUNDING = 1e-15


def proven(mdp: MDP, found: Appraisal) -> Appraisal:
    """`found`, mended wherever it cannot be shown to be within the allowed error."""
    if found.followed is None:
        return found
    chain, rewards = found.followed
    spoilt = spoilt_by_rounding(chain, rewards, found.u[None])[0]
    ceiling = _ceiling(mdp)
    at_ceiling = (found.u >= ceiling * (1 - 1e-11) - TIE) & ~spoilt & ~mdp.is_exit
    settled = at_ceiling | mdp.is_exit | np.isposinf(found.u) | _hopeless(mdp, found.u)
    doubtful = (_may_be_beaten(mdp, found, chain.moves[0]) | spoilt) & ~settled
    if not doubtful.any():
        return found

    # Decimals are slow, so they get only the states in doubt, and all that bear on those.
    if np.isfinite(ceiling):
        exit_utility = np.where(at_ceiling, ceiling, mdp.exit_utility)
        mdp = replace(mdp, is_exit=mdp.is_exit | at_ceiling, exit_utility=exit_utility)
    possible = mdp.possible & ~mdp.is_exit[:, None]
    affected = graph_of(mdp).leading_to((possible & ~settled[:, None])[None], doubtful[None])[0]
    inside = graph_of(mdp).reachable(possible, np.flatnonzero(affected))
    mended = _in_decimals(mdp.part(inside), found.policy[inside], chain.moves[0, inside].max())

    changed, changes = inside & ~mdp.is_exit, {}
    for name in ("policy", "u", "q", "tied", "best", "improved"):
        changes[name] = getattr(found, name).copy()
        changes[name][changed] = getattr(mended, name)[changed[inside]]
    return replace(found, **changes)


def _in_decimals(mdp: MDP, policy: Bools, moves: float) -> Appraisal:
    """Policy iteration, with more digits as its policies take more moves."""

    def appraisal_of(policy: Bools) -> Appraisal:
        nonlocal moves
        with enough_digits(mdp, moves):
            appraisal = appraise(in_decimals(mdp), policy, np.ones_like(policy))
            if appraisal.followed and appraisal.improved is not policy:
                moves = in_floats(appraisal.followed[0].moves).max()
        return appraisal

    return iterate(appraisal_of, policy)


def _ceiling(mdp: MDP) -> float:
    """No floor cell can be worth more than this."""
    is_last = mdp.into_exit
    onward = float(mdp.pay[~is_last].max(initial=0))
    last = (mdp.pay + mdp.discount * mdp.exit_utility[mdp.dest])[is_last].max(initial=0)
    if mdp.discount < 1:
        return max(onward / one_minus(mdp.discount), float(last))
    return np.inf if onward else float(last)


def _hopeless(mdp: MDP, u: Floats) -> Bools:
    """The states from which no exit can be reached, and every move costs something."""
    if not np.isneginf(u).any():
        return np.zeros_like(mdp.is_exit)
    hopes = mdp.is_exit | (mdp.possible & (mdp.pay >= 0)).any(axis=1)
    hopeless: Bools = ~graph_of(mdp).leading_to(mdp.possible[None], hopes[None])[0]
    return hopeless


def _may_be_beaten(mdp: MDP, found: Appraisal, moves: Floats) -> Bools:
    """Where a proof fails that no policy earns much more.

    If no action gains on u + ε × moves, then no policy earns more than that. So an action must
    lose in utility for any moves that it adds, and may gain only ε for each that it saves.
    """
    finite = np.isfinite(found.u)
    u = np.where(finite, found.u, 0.0)
    size = abs(u)[:, None] + mdp.expected(abs(u)[mdp.dest] + abs(mdp.pay))
    advantage = found.q - u[:, None] + BACKUP_ROUNDING * size
    advantage[~finite | mdp.is_exit] = -np.inf
    if mdp.discount < 1 and advantage.max() < (1 - mdp.discount) * allowed_error(u).min() / 2:
        return ~finite
    saved = moves[:, None] - mdp.discount * mdp.expected(moves[mdp.dest])
    saves = (saved > 0.1) & (moves < 1e13)[:, None]
    epsilon = max((advantage[saves] / saved[saves]).max(initial=0), 0)
    with np.errstate(over="ignore", invalid="ignore"):
        gains = ~saves & (advantage >= epsilon * saved) & (size > 0)
        return ~finite | gains.any(axis=1) | (epsilon * moves > allowed_error(u) / 2)
