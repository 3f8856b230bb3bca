"""One figure for a whole run: each metric over all of its trials."""

from collections.abc import Sequence

import numpy as np

from rl_core.arrays import Floats
from rl_core.worlds.change import Change

EVERY_TRIAL_UNTIL = 100
SPACING = 0.05
"""After that, the gap to the next sample as a share of the trials so far."""


def close_samples(trials: int, changes: Sequence[Change] = ()) -> list[int]:
    """With both sides of each change, where an error jumps."""
    samples = list(range(1, min(trials, EVERY_TRIAL_UNTIL) + 1))
    while (last := samples[-1]) < trials:
        samples.append(min(last + int(last * SPACING), trials))
    sides = (change.after_trials + side for change in changes for side in (0, 1))
    return sorted({*samples, *(trial for trial in sides if trial < trials)})


def over_all_trials(values: dict[str, Floats], samples: Sequence[int]) -> dict[str, Floats]:
    """From [run, sample] to [run, 1]. The first sample must be of trial 1."""
    gaps = np.diff(samples, prepend=0)
    # A sample counts once, and shares the trials between it and each neighbour with that one.
    between = gaps - 1
    interpolated = 1 + (between + np.append(between[1:], 0)) / 2
    trials_stood_for = {
        "rms_error": interpolated,
        "policy_loss": interpolated,
        "mean_return": gaps,
        "mean_moves": gaps,
    }
    overall = {
        metric: (values[metric] * (counts / samples[-1])).sum(axis=1, keepdims=True)
        for metric, counts in trials_stood_for.items()
        if metric in values
    }
    if "regret" in values:  # it is a sum over all the trials as it is
        overall["regret"] = values["regret"][:, -1:].copy()
    return overall
