"""Planners know the world and never move. A "trial" is a sweep, and a "move" is one cell of it."""

import numpy as np

from rl_core.arrays import Bools, Floats
from rl_core.learning.explanation import Explanation, Update
from rl_core.learning.learner import Learner

CONVERGED = 1e-10


class Planner(Learner):
    """A sweep is worked out whole from the old values, and then shown a cell at a time."""

    def _allocate(self) -> None:
        self.u = np.zeros(self.n_states)
        self.arrows: Bools = np.ones((self.n_states, self.n_actions), dtype=bool)
        self.converged = False

    def sweep(self) -> tuple[Floats, Bools]:
        """The next utilities and arrows, from `u` and `arrows`."""
        raise NotImplementedError

    def working(self, s: int) -> Update:
        """How this sweep got the value of a floor cell."""
        raise NotImplementedError

    def settled(self) -> bool:
        """Whether the sweep just finished changed nothing."""
        return bool(abs(self.u - self.old_u).max() < CONVERGED)

    def write(self, first: int, beyond: int) -> None:
        """Carry the present sweep over these states."""
        if first == 0:
            self.old_u, self.old_arrows = self.u.copy(), self.arrows.copy()
            self.new_u, self.new_arrows = self.sweep()
        self.u[first:beyond] = self.new_u[first:beyond]
        self.arrows[first:beyond] = self.new_arrows[first:beyond]
        self.last = beyond - 1
        if beyond == self.n_states:
            self.converged = self.settled()

    def policy(self) -> Bools:
        return self.arrows.copy()

    def solved_a_move(self) -> int:
        return 1

    def explain(self, u: Floats) -> Explanation:
        s = self.last
        if self.model.is_exit[s]:
            here = f"U{self.model.name(s)}"
            return Explanation((Update(here, "the exit's own utility", "{}", (u[s],), u[s]),))
        return Explanation((self.working(s),))
