"""The error that a linear learner's features leave, even with the best weights."""

from __future__ import annotations

from typing import TYPE_CHECKING

import numpy as np

from rl_core.learning.linear import LinearLearner
from rl_core.runs import metrics

if TYPE_CHECKING:
    from rl_core.runs.run import Run


def best_fit_error(run: Run) -> float | None:
    """The RMS error of its best fit. None if it has no features, or no cell is judged."""
    if not isinstance(learner := run.learner, LinearLearner):
        return None
    with run.spec.guard():
        u = learner.read_best_fit()
    error = float(metrics.rms_error(learner.setup.world, learner.passive, u[None])[0])
    return None if np.isnan(error) else error
