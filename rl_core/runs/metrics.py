"""How far estimates and policies are from the truth. Most metrics take a row for each run."""

from __future__ import annotations

from itertools import pairwise
from typing import TYPE_CHECKING

import numpy as np

from rl_core.arrays import TIE, Bools, Floats, Ints, Weights
from rl_core.learners.parts.linear_learner import LinearLearner
from rl_core.solver.markov_chain import follow
from rl_core.solver.precision import utilities_of
from rl_core.solver.solution import solve
from rl_core.solver.truth import Aim, judged_states, truth_for
from rl_core.worlds.world import World

if TYPE_CHECKING:
    from rl_core.runs.run import Run


METRICS = {
    "rms_error": "RMS error",
    "policy_loss": "policy loss",
    "return": "return",
    "moves": "moves a trial",
    "mean_return": "return",
    "mean_moves": "moves a trial",
    "regret": "regret",
    "estimate": "estimate",
}
"""The last is of one pinned cell, and only the app's experiments have it."""
AVERAGED = ("mean_return", "mean_moves")
"""Means over the trials since the last sample, where `return` and `moves` are of one trial."""
HIGHER_IS_BETTER = ("return", "mean_return")


def rms_error(world: World, aim: Aim, u: Floats, truth: Floats | None = None) -> Floats:
    """The RMS error of each row of utilities. NaN if there is no cell to judge.

    `truth` has the true utilities, if they are at hand or differ by row.
    """
    judged = judged_states(world, aim)
    if not judged.any():
        return np.full(len(u), np.nan)
    truth = truth_for(world, aim).u if truth is None else truth
    errors = u.compress(judged, axis=1) - truth.compress(judged, axis=-1)
    errors[np.isnan(errors)] = np.inf  # a learner that has diverged
    with np.errstate(over="ignore"):
        rms: Floats = np.sqrt((errors**2).mean(axis=1))
    return rms


def policy_loss(world: World, policies: Weights) -> Floats:
    """What each policy [copy, state, action] gives up at the start, against the optimum."""
    starts, (policies, which) = world.model.starts, _distinct(policies)
    earned = utilities_of(world.model.averaged, policies).take(starts, axis=1)
    best = solve(world).u[starts]
    differs = ~np.isclose(earned, best, rtol=1e-10, atol=TIE) & (earned < best)
    loss = np.subtract(best, earned, out=np.zeros_like(earned), where=differs)
    by_policy: Floats = loss.mean(axis=1)
    return by_policy[which]


def _distinct(policies: Weights) -> tuple[Weights, Ints]:
    """Each once, and where each of those given stands among them."""
    if len(policies) == 1:  # in a large world, the copies below would add to the peak of memory
        return policies, np.zeros(1, np.intp)
    rows = policies.reshape(len(policies), -1)
    packed = np.ascontiguousarray(np.packbits(rows, axis=1) if rows.dtype == bool else rows)
    keys = packed.view(f"V{packed[0].nbytes}").ravel()
    _, firsts, which = np.unique(keys, return_index=True, return_inverse=True)
    return policies[firsts], which


def regret(world: World, trials: Floats, total_returns: Floats) -> Floats:
    """What the optimal policy expects to earn in the first so many trials, less the actual total.

    It is NaN where the optimum is infinite: a trial that is cut off cannot be held against it.
    """
    total = np.zeros(len(trials))
    for first, end in pairwise([0, *(change.after_trials for change in world.changes), np.inf]):
        if (counts := np.clip(trials - first, 0, end - first)).any():
            then = world.after(int(first))
            at_starts = solve(then).u[then.model.starts]
            # Each trial is as likely to begin at one start as at another.
            a_trial = at_starts.mean() if np.isfinite(at_starts).all() else np.nan
            total += np.where(counts > 0, counts * a_trial, 0)
    return total - total_returns


def never_ends(world: World, policies: Weights) -> Bools:
    """Whether a trial under each policy may go on for ever."""
    endless = follow(world.model.averaged, policies)[0].endless
    return np.asarray(endless[:, world.model.starts].any(axis=1))


# The error that a linear learner's features leave, even with the best weights.


def best_fit_error(run: Run) -> float | None:
    """The RMS error of its best fit. None if it has no features, or no cell is judged."""
    if not isinstance(learner := run.learner, LinearLearner):
        return None
    with run.spec.guard():
        u = learner.read_best_fit()
    error = float(rms_error(learner.setup.world, Aim(learner.passive), u[None])[0])
    return None if np.isnan(error) else error
