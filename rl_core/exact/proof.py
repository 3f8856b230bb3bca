"""Proves an optimum that floats found, or else carries on in long decimals.

An advantage too small for floats to see still matters if it can be collected often enough, as it
can when the discount is nearly 1 or moves are free.
"""

from dataclasses import replace

import numpy as np

from rl_core.arrays import TIE, Bools, Floats
from rl_core.exact.decimals import enough_digits, in_decimals, in_floats, one_minus
from rl_core.exact.evaluation import allowed_error, spoilt_by_rounding
from rl_core.exact.improvement import Appraisal, appraise, iterate
from rl_core.worlds.model import Model

BACKUP_ROUNDING = 1e-15


def proven(model: Model, found: Appraisal) -> Appraisal:
    """`found`, mended wherever it cannot be shown to be within the allowed error."""
    if found.followed is None:
        return found
    chain, rewards = found.followed
    spoilt = spoilt_by_rounding(chain, rewards, found.u[None])[0]
    ceiling = _ceiling(model)
    at_ceiling = (found.u >= ceiling * (1 - 1e-11) - TIE) & ~spoilt & ~model.is_exit
    settled = at_ceiling | model.is_exit | np.isposinf(found.u) | _hopeless(model, found.u)
    doubtful = (_may_be_beaten(model, found, chain.moves[0]) | spoilt) & ~settled
    if not doubtful.any():
        return found

    # Decimals are slow, so they get only the states in doubt, and all that bear on those.
    if np.isfinite(ceiling):
        exit_utility = np.where(at_ceiling, ceiling, model.exit_utility)
        model = replace(model, is_exit=model.is_exit | at_ceiling, exit_utility=exit_utility)
    possible = model.slip.any(axis=0) & ~model.is_exit[:, None]
    affected = model.graph.leading_to((possible & ~settled[:, None])[None], doubtful[None])[0]
    inside = model.graph.reachable(possible, np.flatnonzero(affected))
    mended = _in_decimals(model.part(inside), found.policy[inside], chain.moves[0, inside].max())

    changed, changes = inside & ~model.is_exit, {}
    for name in ("policy", "u", "q", "tied", "best", "improved"):
        changes[name] = getattr(found, name).copy()
        changes[name][changed] = getattr(mended, name)[changed[inside]]
    return replace(found, **changes)


def _in_decimals(model: Model, policy: Bools, moves: float) -> Appraisal:
    """Policy iteration, with more digits as its policies take more moves."""

    def appraisal_of(policy: Bools) -> Appraisal:
        nonlocal moves
        with enough_digits(model, moves):
            appraisal = appraise(in_decimals(model), policy, np.ones_like(policy))
            assert appraisal.followed
            moves = in_floats(appraisal.followed[0].moves).max()
        return appraisal

    return iterate(appraisal_of, policy)


def _ceiling(model: Model) -> float:
    """No floor cell can be worth more than this."""
    is_last = model.is_exit[model.dest]
    onward = float(model.pay[~is_last].max(initial=0))
    last = (model.pay + model.discount * model.exit_utility[model.dest])[is_last].max(initial=0)
    if model.discount < 1:
        return max(onward / one_minus(model.discount), float(last))
    return np.inf if onward else float(last)


def _hopeless(model: Model, u: Floats) -> Bools:
    """Where no moves lead to an exit, and all of them cost."""
    if not np.isneginf(u).any():
        return np.zeros_like(model.is_exit)
    possible = np.broadcast_to(model.slip.any(axis=0), model.dest.shape)
    hopes = model.is_exit | (possible & (model.pay >= 0)).any(axis=1)
    hopeless: Bools = ~model.graph.leading_to(possible[None], hopes[None])[0]
    return hopeless


def _may_be_beaten(model: Model, found: Appraisal, moves: Floats) -> Bools:
    """Where a proof fails that no policy earns much more.

    If no action gains on u + ε × moves, then no policy earns more than that. So an action must
    lose in utility for any moves that it adds, and may gain only ε for each that it saves.
    """
    finite = np.isfinite(found.u)
    u = np.where(finite, found.u, 0.0)
    size = abs(u)[:, None] + model.expected(abs(u)[model.dest] + abs(model.pay))
    advantage = found.q - u[:, None] + BACKUP_ROUNDING * size
    advantage[~finite | model.is_exit] = -np.inf
    if model.discount < 1 and advantage.max() < (1 - model.discount) * allowed_error(u).min() / 2:
        return ~finite
    saved = moves[:, None] - model.discount * model.expected(moves[model.dest])
    saves = (saved > 0.1) & (moves < 1e13)[:, None]
    epsilon = max((advantage[saves] / saved[saves]).max(initial=0), 0)
    with np.errstate(over="ignore", invalid="ignore"):
        gains = ~saves & (advantage >= epsilon * saved) & (size > 0)
        return ~finite | gains.any(axis=1) | (epsilon * moves > allowed_error(u) / 2)
