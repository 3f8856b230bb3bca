"""What a learner is trying to learn, and where that is judged.

A passive learner aims at the utilities of the world's policy, and Q-learning at the optimum. An
on-policy learner, such as SARSA, values its moves as an agent that goes on exploring:

Q(s,a) = R(s,a) + γ Σ P(s'|s,a) [ (1-ε) max Q(s',·) + ε mean Q(s',·) ]
"""

from dataclasses import dataclass, replace

import numpy as np

from rl_core.arrays import Bools, Floats, Weights, best_of, shares
from rl_core.solver.precision import proven, utilities_of
from rl_core.solver.solution import Solution, evaluate, optimise, solve
from rl_core.worlds.world import World

MOST_KEPT = 4
"""How many values of ε a world keeps the truth for."""


@dataclass(frozen=True, eq=False)
class Aim:
    """With no field set, it is the optimum."""

    passive: bool = False
    epsilon: float = 0.0
    """The best policy that takes a random action with this chance."""
    followed: Floats | None = None
    """[state, action]: the policy that a softmax follows now."""
    keeps_q: bool = True
    """Whether a cell's number is its largest Q, or else its utility."""

    @property
    def explores(self) -> bool:
        return bool(self.epsilon) or self.followed is not None

    @property
    def steady(self) -> "Aim":
        """The same, unless it moves as the learner learns. Then the optimum."""
        return self if self.followed is None else Aim()

    @property
    def words(self) -> str:
        """Which truth this is, to follow the word "true". Empty where that goes without saying."""
        if self.followed is not None:
            return "for its policy now"
        return f"for ε {self.epsilon:.3g}" if self.epsilon else ""

    def policy(self, arrows: Weights) -> Floats:
        """The chances of the actions that follow a move, for a learner with these arrows."""
        if self.followed is not None:
            return self.followed
        chances: Floats = (1 - self.epsilon) * shares(arrows) + self.epsilon / arrows.shape[-1]
        return chances

    def worth(self, q: Floats) -> Floats:
        """What each state is worth, if its actions are worth `q`."""
        u: Floats = (self.policy(best_of(q)) * q).sum(axis=1) if self.explores else q.max(axis=1)
        return u


def truth_for(world: World, aim: Aim) -> Solution:
    if aim.followed is not None:
        u = utilities_of(world.model.averaged, aim.followed[None])[0]
        return _with_greedy_arrows(world, u, aim)
    if aim.epsilon:
        return _best_that_explores(world, aim)
    return evaluate(world) if aim.passive else solve(world)


def _best_that_explores(world: World, aim: Aim) -> Solution:
    """It is the optimum of the same world, if a random action replaces any other with chance ε."""
    kept: dict[float, Solution] = world.model.own_cache.setdefault("exploring", {})
    if aim.epsilon not in kept:
        mdp, anything = world.model.averaged, np.ones_like(solve(world).q, dtype=bool)
        at_random = mdp.chances.mean(axis=1, keepdims=True)
        mixed = replace(mdp, chances=(1 - aim.epsilon) * mdp.chances + aim.epsilon * at_random)
        if len(kept) == MOST_KEPT:
            del kept[next(iter(kept))]
        u = proven(mixed, optimise(mixed, anything)).u
        kept[aim.epsilon] = _with_greedy_arrows(world, u, aim)
    return kept[aim.epsilon]


def _with_greedy_arrows(world: World, u: Floats, aim: Aim) -> Solution:
    q = world.model.averaged.look_ahead(u)
    return Solution(world, q.max(axis=1) if aim.keeps_q else u, q, best_of(q))


def true_utilities(world: World, aims: list[Aim]) -> Floats:
    """[aim, state]: the `u` of each one's truth. Policies are solved together, which is quicker."""
    policies = [aim.followed for aim in aims if aim.followed is not None]
    if len(policies) < len(aims):
        return np.array([truth_for(world, aim).u for aim in aims])
    mdp = world.model.averaged
    u = utilities_of(mdp, np.array(policies))
    return np.array([mdp.look_ahead(row).max(axis=1) for row in u]) if aims[0].keeps_q else u


def judged_states(world: World, aim: Aim) -> Bools:
    """The floor cells that a learner with this aim can reach, where the truth is finite."""
    truth = truth_for(world, aim.steady)
    reached = truth.visited if aim.passive else truth.reachable
    return reached & ~world.model.is_exit & np.isfinite(truth.u)
