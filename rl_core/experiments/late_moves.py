"""Batches of a rule that keeps its last move, as SARSA does until it knows a'.

The rule sees one kept move for all the runs. A run that has none has one in a spare state.
"""

from typing import Any

import numpy as np

from rl_core.arrays import Ints
from rl_core.learning.batch_rows import SPARE


def end_trials(learner: Any, ended: Ints, s2: Ints) -> None:
    s, a, r = getattr(learner, name := learner.keeps_moves_in)
    setattr(learner, name, (s[ended], a[ended], r[ended]))
    learner.end_trial(s2[ended])
    s = s.copy()
    s[ended] = SPARE
    setattr(learner, name, (s, a, r))


def hand_over(learner: Any, heir: Any, runs: Ints) -> None:
    """The kept moves of some runs, to a learner that carries on with those alone."""
    if kept := getattr(learner, name := learner.keeps_moves_in):
        s, a, r = (part[runs] for part in kept)
        size = learner.n_states
        s = np.where(s == SPARE, SPARE, s % size + size * np.arange(len(runs)))
        if heir.setup.ops.runs > 1:
            setattr(heir, name, (s, a, r))
        elif s.item() != SPARE:
            setattr(heir, name, (s.item(), a.item(), r.item()))
