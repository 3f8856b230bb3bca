"""The trials at which a run is measured, and means over windows of its trials or all of them.

`changes` has the number of trials after which each change of the world comes.
"""

from collections.abc import Iterator, Sequence
from itertools import count, pairwise

import numpy as np

from rl_core.arrays import Floats, Ints

EVERY_TRIAL_UNTIL = 100
SPACING = 0.05
"""After that, the gap to a study's next sample as a share of the trials so far."""
FEWEST_WINDOWS = 50
_ROUND_NUMBERS = (10, 12, 15, 20, 25, 30, 40, 50, 60, 70, 80, 90)


def sample_trials(trials: int, changes: Sequence[int] = ()) -> list[int]:
    """Round numbers, a dozen to each power of ten, and always the last trial."""
    rounded = {n * 10**power // 10 for power in range(len(str(trials))) for n in _ROUND_NUMBERS}
    return _with_changes([*(trial for trial in rounded if trial < trials), trials], changes)


def close_samples(trials: int, changes: Sequence[int] = ()) -> list[int]:
    """Close enough together for a study to interpolate between them."""
    samples = list(range(1, min(trials, EVERY_TRIAL_UNTIL) + 1))
    while (last := samples[-1]) < trials:
        samples.append(min(last + int(last * SPACING), trials))
    return _with_changes(samples, changes)


def delays_after_a_change() -> Iterator[int]:
    """An error jumps at a change, and falls fastest just after it, so samples crowd there."""
    return (n * 10**power for power in count() for n in (1, 2, 3, 5, 7))


def _with_changes(samples: list[int], changes: Sequence[int]) -> list[int]:
    """Add samples at each change and after it, up to half way to the next change or the end."""
    found = set(samples)
    for change, end in _stretches(samples[-1], changes)[1:]:
        found |= {change, change + 1}
        for delay in delays_after_a_change():
            if 2 * delay > end - change:
                break
            found.add(change + delay)
    return sorted(found)


def _stretches(trials: int, changes: Sequence[int]) -> list[tuple[int, int]]:
    """For each state of the world, the trials done before it and at its end."""
    return list(pairwise([0, *(change for change in changes if change < trials), trials]))


class Windows:
    """Spans of trials, each of which is averaged to make one point of a smooth curve.

    A window follows the trial in `starts`, up to the one in `ends`, and never holds a change.
    """

    def __init__(self, starts: Ints, ends: Ints, changes: Sequence[int]) -> None:
        starts = np.maximum(starts, np.array([0, *changes])[np.searchsorted(changes, ends)])
        # The last window before a change is also drawn at its end, or the curve rises too soon.
        is_last = np.isin(ends, [*changes, *ends[-1:]]) & (ends - starts > 1)
        self.starts, self.ends = starts.repeat(1 + is_last), ends.repeat(1 + is_last)
        is_repeat = np.diff(self.ends, prepend=0) == 0
        self.places: Floats = np.where(is_repeat, self.ends, (self.starts + 1 + self.ends) / 2)
        """Where each is drawn: in the middle of its trials."""

    @property
    def edges(self) -> list[int]:
        """The trials whose running totals `means` needs, from 0."""
        return sorted({0, *self.starts.tolist(), *self.ends.tolist()})

    def means(self, trials: Sequence[int], totals: Floats) -> Floats:
        """Each window's mean, from running totals at these trials, along the last axis."""
        starts, ends = np.searchsorted(trials, [self.starts, self.ends])
        means: Floats = (totals[..., ends] - totals[..., starts]) / (self.ends - self.starts)
        return means


def window_width(trials: int) -> int:
    """1, 2 or 5 times a power of ten."""
    if trials <= EVERY_TRIAL_UNTIL:
        return 1
    widths: list[int] = [n * 10**power for power in range(len(str(trials))) for n in (1, 2, 5)]
    return max(width for width in widths if width * FEWEST_WINDOWS <= trials)


def even_windows(trials: int, changes: Sequence[int] = ()) -> Windows:
    """All of one width. The first trial in each world also stands alone, to show its spike."""
    width, ends = window_width(trials), set[int]()
    for start, end in _stretches(trials, changes):
        ends |= {start + 1, *range(start + width, end, width), end}
    in_order = np.array(sorted(ends))
    return Windows(in_order - width, in_order, changes)


def over_all_trials(values: dict[str, Floats], samples: Sequence[int]) -> dict[str, Floats]:
    """Each metric over all trials: [run, sample] to [run, 1]. The first sample must be trial 1."""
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
