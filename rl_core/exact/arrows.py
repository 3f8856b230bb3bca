"""Which of the actions that tie in utility are shown as arrows."""

from dataclasses import replace

import numpy as np

from rl_core.arrays import Bools, Floats
from rl_core.exact.evaluation import allowed_error, utilities_of
from rl_core.exact.improvement import Appraisal
from rl_core.exact.optimum import optimise
from rl_core.mdp import MDP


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
