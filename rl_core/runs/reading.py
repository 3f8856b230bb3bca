"""A learner's estimates at one moment, beside the truth."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from rl_core.arrays import Bools, Ints
from rl_core.exact.solution import Solution
from rl_core.learning.learner import Learner
from rl_core.runs import metrics
from rl_core.worlds.values import Values


class Reading(Values):
    def __init__(self, learner: Learner, visits: Sequence[int] | Ints, was_driven: bool) -> None:
        self.world, self.model, self.passive = learner.world, learner.model, learner.passive
        self.u = np.asarray(learner.utilities(), dtype=float).reshape(self.model.n_states)
        self.q = learner.q_values()
        """[state, action], if the learner keeps them."""
        self.optimistic = learner.optimistic()
        self.n: Ints = np.array(visits)
        """Visits, by state."""
        self.has_error = not (self.passive and was_driven)
        """A passive learner that was driven is not learning the policy's utilities."""
        self.variant = str(learner.variant())
        self._best = learner.policy()

    @property
    def best(self) -> Bools:
        return self._best

    @property
    def truth(self) -> Solution:
        return metrics.truth_for(self.world, self.passive)

    @property
    def visits(self) -> list[list[int | None]]:
        """Rows from the top."""
        return self.by_cell(self.n.tolist().__getitem__)

    @property
    def diverged(self) -> bool:
        return bool(np.isnan(self.u).any() or (np.isinf(self.u) & np.isfinite(self.truth.u)).any())

    @cached_property
    def rms_error(self) -> float | None:
        error = float(metrics.rms_error(self.world, self.passive, self.u[None])[0])
        return error if self.has_error and not np.isnan(error) else None

    @cached_property
    def policy_loss(self) -> float:
        return float(metrics.policy_loss(self.world, self.best[None])[0])
