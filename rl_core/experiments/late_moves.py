"""Batches of a rule that keeps its last move `waiting`, as SARSA does until it knows a'.

The rule sees one `waiting` for all the runs. A run with no move waiting has one in a spare state.
"""

from typing import Any

import numpy as np

from rl_core.arrays import Ints
from rl_core.learning.batch_rows import SPARE


def end_trials(learner: Any, ended: Ints, s2: Ints) -> None:
    s, a, r = learner.waiting
    learner.waiting = s[ended], a[ended], r[ended]
    learner.end_trial(s2[ended])
    s = s.copy()
    s[ended] = SPARE
    learner.waiting = s, a, r


def hand_over(learner: Any, heir: Any, runs: Ints) -> None:
    """The waiting moves of some runs, to a learner that carries on with those alone."""
    if learner.waiting:
        s, a, r = (part[runs] for part in learner.waiting)
        size = learner.n_states
        s = np.where(s == SPARE, SPARE, s % size + size * np.arange(len(runs)))
        if heir.setup.ops.runs > 1:
            heir.waiting = s, a, r
        elif s.item() != SPARE:
            heir.waiting = s.item(), a.item(), r.item()
