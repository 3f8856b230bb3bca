"""One step of policy iteration that is right for policies that never end, too.

Actions are ranked by gain, then by bias, then by how late they let losses come (Veinott, 1966).
The last matters when a loop that costs nothing beats every exit.
"""

from dataclasses import dataclass

import numpy as np

from rl_core.arrays import TIE, Bools, Floats
from rl_core.exact.chain import ROUNDING, follow, with_infinities
from rl_core.model import Model


@dataclass(frozen=True)
class Appraisal:
    """A policy's exact worth, and what would improve on it."""

    u: Floats
    q: Floats
    tied: Bools
    """The actions that are best in utility."""
    best: Bools
    """Those of them that are best on every ranking."""
    improved: Bools
    """The policy, changed only in states where that gains."""


def appraise(model: Model, policy: Bools, allowed: Bools, thorough: bool = True) -> Appraisal:
    """Unless `thorough`, a state whose utility is already infinite keeps its actions."""
    chain, reward = follow(model, policy[None])
    (gain,), (bias,) = chain.gain_and_bias(reward)
    q_gain = model.expected(gain[model.dest])
    q_gain[abs(q_gain) <= ROUNDING * model.expected(abs(gain)[model.dest])] = 0.0
    q_bias = model.look_ahead(bias)

    rankings = [(q_gain, 0.0), (q_bias, 1.0)]
    floor = ~model.is_exit
    if model.discount == 1 and (model.reward[floor] >= 0).any() and (bias[floor] < -TIE).any():
        _, (delay,) = chain.gain_and_bias(-bias[None])
        rankings.append((model.expected(delay[model.dest]), 1.0))

    kept = np.zeros_like(floor) if thorough else gain > 0
    best, improved = allowed, policy
    for values, unit in rankings:
        best = _top(values, best, unit)
        beaten = (policy & ~best).any(axis=1) & floor & ~kept
        # A later ranking is only sound once the earlier ones have nothing to improve.
        if improved is policy and beaten.any():
            improved = np.where(beaten[:, None], best, policy)
    tied = _top(q_bias, _top(q_gain, allowed, 0.0), TIE / ROUNDING)
    # In astronomical utilities rounding hides whole rewards, so a tie means nothing.
    kept |= ROUNDING * abs(bias) > abs(model.pay).max() + abs(model.payoff).max()
    tied[kept] = best[kept] = policy[kept]
    u, q = with_infinities(gain, bias), with_infinities(q_gain, q_bias)
    return Appraisal(u, q, tied, best, improved)


def _top(values: Floats, among: Bools, unit: float) -> Bools:
    """The largest values, up to rounding in numbers of their size or of the size of `unit`."""
    top = np.where(among, values, -np.inf).max(axis=1, keepdims=True)
    close: Bools = values >= top - ROUNDING * np.maximum(abs(top), unit)
    return among & close


def iterate(model: Model, policy: Bools, allowed: Bools, thorough: bool = True) -> Appraisal:
    """Improve `policy` until it is optimal."""
    seen = set()
    while True:
        seen.add(hash(policy.tobytes()))
        appraisal = appraise(model, policy, allowed, thorough)
        policy = appraisal.improved
        if hash(policy.tobytes()) in seen:
            return appraisal
