"""Where a policy leads from a state: the chance of each exit, and the moves that it takes.

A trial visits an exit at most once, so the expected visits to an exit are the chance of ending
there, and the expected visits to all other states are the moves. One solve gives them all, however
many exits there are. The world's discount plays no part.
"""

import math
from typing import NamedTuple

import numpy as np

from rl_core.arrays import Floats, Weights
from rl_core.solver.elimination import Elimination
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
        self._visits = _Visits(chain.graph, chain.chance * ~stops[..., None], stops.astype(float))

    def of(self, s: int) -> Ending:
        visits = self._visits.starting_in(s)
        reached = self._exits[visits[self._exits] > 0]
        reached = reached[np.argsort(-visits[reached], kind="stable")]
        exits = dict(zip(reached.tolist(), visits[reached].tolist(), strict=True))
        lost = 1 - float(visits[self._stops].sum())
        never = float(visits[self._stuck].sum()) + (lost if lost > LOST else 0.0)
        return Ending(exits, never, math.inf if never else float(visits[~self._stops].sum()))


class _Visits(Elimination):
    def starting_in(self, s: int) -> Floats:
        """The expected visits to each state: row s of the inverse of I - P.

        `solve` gives columns, so this takes its steps in the opposite order, from the other side.
        """
        x = np.zeros(self._lone_visits.shape[1])
        x[s] = 1
        for own, rest, visits, _, out in self._steps:
            x[own] = x[own] @ visits[0]
            x[rest] += x[own] @ out[0]
        for own, rest, _, through, _ in reversed(self._steps[:-1]):
            x[own] += x[rest] @ through[0]
        return x * self._lone_visits[0, :, 0]
