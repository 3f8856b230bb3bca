"""Where a policy leads from a state: the chance of each exit, and the moves that it takes.

A trial visits an exit at most once, so the expected visits to an exit are the chance of ending
there, and the expected visits to all other states are the moves. One solve gives them all, however
many exits there are. The world's discount plays no part.
"""

import math
from typing import NamedTuple

import numpy as np

from rl_core.arrays import Weights
from rl_core.solver.graph import graph_of
from rl_core.solver.linear_equations import Equations
from rl_core.solver.markov_chain import follow
from rl_core.worlds.model import Model

LOST = 1e-9
"""More chance than rounding can lose. It goes missing only in trials too long for floats."""


class Ending(NamedTuple):
    """How the trials from one state end."""

    exits: dict[int, float]
    """The chance of each exit that may be reached, by state, with the likeliest first."""
    never: float
    """The chance of reaching no exit."""
    moves: float
    """The expected moves, which are infinite if it may never end."""


class Destinations:
    """Made once for a policy [state, action], and then asked about any state."""

    def __init__(self, model: Model, policy: Weights) -> None:
        chain, _ = follow(model.averaged, policy[None])
        possible = chain.chance > 0
        # A state with no way out is as final as an exit. Stopping there keeps the visits finite.
        stuck = ~chain.graph.leading_to(possible, model.is_exit[None])
        stops = stuck | model.is_exit
        self._exits, self._stuck, self._stops = np.flatnonzero(model.is_exit), stuck[0], stops[0]
        going_on = chain.chance * ~stops[..., None]
        self._equations = Equations(chain.graph, going_on, stops.astype(float))

    def of(self, s: int) -> Ending:
        visits = self._equations.visits_from(np.eye(1, len(self._stops), s)[0])
        reached = self._exits[visits[self._exits] > 0]
        reached = reached[np.argsort(-visits[reached], kind="stable")]
        exits = dict(zip(reached.tolist(), visits[reached].tolist(), strict=True))
        lost = 1 - float(visits[self._stops].sum())
        never = float(visits[self._stuck].sum()) + (lost if lost > LOST else 0.0)
        return Ending(exits, never, math.inf if never else float(visits[~self._stops].sum()))


def random_walk_to_a_reward(model: Model, any_exit: bool) -> tuple[float, float]:
    """The expected moves until a random walk meets a reward, or else any exit, over as many trials
    as that takes. Then the expected moves of one such trial. Neither allows for cut-offs."""
    mdp = model.averaged
    chances = mdp.under(np.full((mdp.n_states, mdp.n_actions), 1 / mdp.n_actions))
    chances[mdp.is_exit] = 0
    is_found = mdp.into_exit if any_exit else (mdp.pay != 0) | (mdp.exit_utility[mdp.dest] != 0)
    found = (chances * is_found).sum(axis=1)
    equations = Equations(graph_of(mdp), (chances * ~is_found)[None], (found + mdp.is_exit)[None])
    chance, moves = equations.solve(np.array([found, ~mdp.is_exit]))[:, model.starts].mean(axis=1)
    return float(moves / chance) if chance else math.inf, float(moves)
