"""A planner's sweeps, behind the same interface as trials."""

import numpy as np

from rl_core.learning.planner import Planner
from rl_core.runs.reading import Reading
from rl_core.runs.run import Run


class PlanRun(Run):
    """A planner sweeps the cells."""

    unit = "sweep"
    learner: Planner

    @property
    def ended(self) -> str:
        return "Converged: another sweep would change nothing." if self.learner.converged else ""

    def read(self) -> Reading:
        if self._reading is None:
            visits = self.trials + (np.arange(self.world.model.n_states) < self.move)
            self._reading = Reading(self.learner, visits, was_driven=False)
        return self._reading

    def _advance(self, until_trial: int, moves: int) -> None:
        size = self.world.model.n_states
        while moves and self.trials < until_trial and not self.ended:
            count = min(moves, size - self.move)
            self.learner.write(self.move, self.move + count)
            self.s, self.moves, moves = self.move + count - 1, self.moves + count, moves - count
            self.move = (self.move + count) % size
            if self.move == 0:
                self.trials, self.last_length = self.trials + 1, size
