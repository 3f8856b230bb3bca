"""Policy iteration that is right for policies that never end, too.

Actions are ranked by gain, then by bias, then by how late they let losses come (Veinott, 1966).
The last matters when a loop that costs nothing beats every exit.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from rl_core.arrays import TIE, Bools, Floats
from rl_core.mdp import MDP
from rl_core.solver.decimals import Numbers, rounding_in
from rl_core.solver.markov_chain import Chain, Rewards, follow, unless_cancelled, with_infinities


@dataclass(frozen=True)
class Appraisal:
    """A policy's exact worth, and what would improve on it."""

    policy: Bools
    u: Floats
    q: Floats
    tied: Bools
    """The actions that are best in utility, to within TIE."""
    best: Bools
    """The actions that are best on every ranking."""
    improved: Bools
    """The policy, changed only in states where that gains."""
    followed: tuple[Chain, Rewards] | None = None


def appraise(mdp: MDP, policy: Bools, allowed: Bools, thorough: bool = True) -> Appraisal:
    """Evaluate and improve a policy. Unless `thorough`, a state worth +∞ keeps its actions."""
    chain, rewards = follow(mdp, policy[None])
    (gain,), (bias,) = chain.gain_and_bias(rewards)
    q_bias = mdp.backup(bias)
    q_gain = np.zeros_like(q_bias)

    floor, kept = ~mdp.is_exit, np.zeros_like(mdp.is_exit) if thorough else gain > 0
    best, improved = allowed, policy

    def rank_by(values: Numbers, unit: int) -> None:
        nonlocal best, improved
        best = _top(values, best, unit)
        beaten = (policy & ~best).any(axis=1) & floor & ~kept
        # A later ranking is only sound once the earlier ones have nothing to improve.
        if improved is policy and beaten.any():
            # Taking up actions that only just tie could lose more than dropping the beaten gains.
            improved = np.where(beaten[:, None], _top(values, best, unit, stricter=10), policy)

    if gain.any():
        next_gain = gain[mdp.dest]
        q_gain = unless_cancelled(mdp.expected(next_gain), mdp.expected(abs(next_gain)))
        rank_by(q_gain, 0)
    same_gain = best
    rank_by(q_bias, 1)
    tied = best | (same_gain & (_shortfall(q_bias, same_gain) <= TIE))
    may_break_even = mdp.discount == 1 and (mdp.pay[floor] >= 0).any()
    if may_break_even and improved is policy:
        can_stay = np.asarray(never_leaving(mdp, best).any(axis=1))
        if (bias[can_stay] < -TIE).any():
            _, (delay,) = chain.gain_and_bias(Rewards.of(-bias[None]))
            rank_by(np.where(can_stay[:, None], mdp.expected(delay[mdp.dest]), 0), 1)

    tied[kept] = best[kept] = policy[kept]
    u, q = with_infinities(gain, bias), with_infinities(q_gain, q_bias)
    return Appraisal(policy, u, q, tied, best, improved, (chain, rewards))


def never_leaving(mdp: MDP, allowed: Bools) -> Bools:
    """The `allowed` actions after which all exits can surely be avoided."""
    mdp = replace(mdp, chances=(mdp.chances > 0).astype(float))  # decimals would be slow
    doomed = mdp.is_exit
    while True:
        safe: Bools = allowed & ~doomed[:, None] & (mdp.expected(doomed[mdp.dest]) == 0)
        before, doomed = doomed, np.asarray(~safe.any(axis=1))
        if np.array_equal(before, doomed):
            return safe


def largest(q: Floats, stricter: int = 1) -> Bools:
    """[state, action]: the largest in each row, up to a float's rounding."""
    return _top(q, np.ones(q.shape, bool), 1, stricter)


def _top(values: Numbers, among: Bools, unit: float, stricter: int = 1) -> Bools:
    """The largest values, up to rounding in numbers of their size or of the size of `unit`."""
    rounding = rounding_in(values) / stricter * np.maximum(abs(values), unit)
    close: Bools = _shortfall(values, among) <= rounding
    return among & close


def _shortfall(values: Numbers, among: Bools) -> Numbers:
    below_top: Numbers = np.where(among, values, values.min()).max(axis=1, keepdims=True) - values
    return below_top


def iterate(appraisal_of: Callable[[Bools], Appraisal], policy: Bools) -> Appraisal:
    """Improve `policy` until it is optimal."""
    seen = set()
    while True:
        seen.add(hash(policy.tobytes()))
        appraisal = appraisal_of(policy)
        policy = appraisal.improved
        if hash(policy.tobytes()) in seen:
            return appraisal
