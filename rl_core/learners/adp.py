"""Passive adaptive dynamic programming (Russell & Norvig).

U(s) = R(s) + γ Σ M(s,s') U(s'), solved for all cells at once
"""

import numpy as np

from rl_core.arrays import Floats
from rl_core.learning.model_based import PassiveModelLearner
from rl_core.learning.ops import Each
from rl_core.settings import Setting

MODEL = Setting(
    "model", "known", "Whether the chances M are given, or counted", choices=("known", "learned")
)


class ADP(PassiveModelLearner):
    """Solves the equations between neighbouring cells, with the rewards seen so far."""

    title = "ADP"
    settings = (MODEL,)
    batches = True

    def learn(self, s: Each, a: Each, r: Each, s2: Each) -> None:
        self.n[s] += 1.0
        self.earned[s] += r
        if self.model == "learned":
            self.m.count(s, s2)

    def utilities(self) -> Floats:
        """The same as solving after every move, but done only when someone looks."""
        mean_reward = np.divide(self.earned, np.maximum(self.n, 1))  # R, or 0 where it has not been
        u: Floats = self.m.solve(mean_reward)  # U = R + γ M U, one equation for each cell
        return u
