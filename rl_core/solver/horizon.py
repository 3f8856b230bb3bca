"""What a trial earns when it is cut off at `max_moves`, which utilities take no account of.

U_k(s) = max over a of R(s,a) + γ Σ P(s'|s,a) U_{k-1}(s'), with k moves left, and U_0 = 0
"""

from dataclasses import replace

import numpy as np

from rl_core.arrays import Floats, Weights, shares
from rl_core.numbers import brief, counted
from rl_core.solver.precision import utilities_of
from rl_core.solver.solution import Solution
from rl_core.worlds.world import World

SETTLED = 1e-9
MOST_BACKUPS = 10**8
"""The most single-state backups to make: about a second's work."""
LEAST_SWEEP = 2000
"""A sweep of a tiny world takes as long as one of this many states."""


def start_within_limit(truth: Solution) -> float | None:
    """The mean return from the starts within `max_moves`: at best, or under the world's policy.

    None if that would take too long.
    """
    world, mdp = truth.world, truth.model.averaged
    policy = None if world.policy == "optimal" else shares(truth.best)
    u, inside = np.where(mdp.is_exit, mdp.exit_utility, 0.0), truth.reachable
    affordable = MOST_BACKUPS // max(mdp.n_states, LEAST_SWEEP)
    # If `max_moves` sweeps cost too much, the only hope is that the values settle early.
    sweeps = world.max_moves if world.max_moves <= affordable else affordable // 10 + 1
    within_reach = sweeps * np.abs(mdp.pay).max() + np.abs(u).max() + SETTLED
    if sweeps < world.max_moves and np.abs(truth.u[inside]).max() > within_reach:
        return None
    for sweep in range(sweeps):
        q = mdp.backup(u)
        u = q.max(axis=1) if policy is None else (q * policy).sum(axis=1)
        # Once `u` has reached the true utilities, no later backup takes it away from them.
        if sweep % 16 == 0 and np.abs(u - truth.u)[inside].max() < SETTLED:
            break
    else:
        if sweeps < world.max_moves:
            return None
    return float(u[truth.model.starts].mean())


def cut_off_may_matter(truth: Solution, tolerance: float) -> bool:
    """A quick test, of a few sweeps, that is false in most worlds. Infinite utilities are left out.

    It matters if the policy is often cut off, or if it may pay to wait for the cut-off.
    """
    world, mdp = truth.world, truth.model.averaged
    is_optimal = world.policy == "optimal"
    floor = (truth.reachable if is_optimal else truth.visited) & ~mdp.is_exit
    if not np.isfinite(truth.u[truth.model.starts]).all():
        return False
    floor &= np.isfinite(truth.u)
    at_stake = float(mdp.discount**world.max_moves * np.abs(truth.u[floor]).max(initial=0))
    if at_stake < tolerance:
        return False
    moves = world.max_moves
    weight = moves if mdp.discount == 1 else (1 - mdp.discount**moves) / (1 - mdp.discount)
    if is_optimal and weight * mdp.reward[floor].max() > truth.u[floor].min() + tolerance:
        return True
    if truth.endless[truth.model.starts].any():
        return True
    # Where moves cost something, the utilities themselves measure the way to an exit.
    rarely = tolerance / at_stake
    if _is_seldom_cut_off(truth, -truth.u, rarely):
        return False
    counting = replace(
        mdp, pay=np.ones_like(mdp.pay), exit_utility=np.zeros(mdp.n_states), discount=1.0
    )
    return not _is_seldom_cut_off(truth, utilities_of(counting, truth.best[None])[0], rarely)


def _is_seldom_cut_off(truth: Solution, distance: Floats, chance: float) -> bool:
    """By Chernoff's bound, which holds for any `distance`, and is close if moves shorten that.

    With the distance d scaled to span 0 to θ: if each move multiplies the mean of exp d, over the
    trials still going, by at most ρ, then at most exp θ ρ^T of them are going after T moves.
    """
    mdp = truth.model.averaged
    going = truth.visited & ~mdp.is_exit
    chances = mdp.under(shares(truth.best))[going] * ~mdp.into_exit[going]
    distance = np.where(going, distance, distance[going].min())
    steps = (distance[mdp.dest[going]] - distance[going, None]) / (np.ptp(distance) or 1.0)
    for theta in (1, 16, 256, 0.1):
        rho = float((chances * np.exp(theta * steps)).sum(axis=1).max())
        if rho < 1 and np.exp(theta) * rho**truth.world.max_moves < chance:
            return True
    return False


def earned_within_limit(world: World, policy: Weights | None = None) -> float:
    """The mean sum of a trial's rewards, with no discount: under a policy, or else at best."""
    mdp = replace(world.model.averaged, discount=1.0)
    u, chances = (
        np.where(mdp.is_exit, mdp.exit_utility, 0.0),
        None if policy is None else shares(policy),
    )
    for _ in range(world.max_moves):
        q, before = mdp.backup(u), u
        u = q.max(axis=1) if chances is None else (q * chances).sum(axis=1)
        if (u == before).all():
            break
    return float(u[world.model.starts].mean())


def earnings_in_words(world: World, policy: Weights) -> str:
    """In a lake, that is the success rate."""
    if "best within limit" not in world.model.own_cache:
        world.model.own_cache["best within limit"] = earned_within_limit(world)
    own, best = earned_within_limit(world, policy), world.model.own_cache["best within limit"]
    return f"In {counted(world.max_moves, 'move')} it earns {brief(own)} (at best {brief(best)})."
