"""What a run's estimates were at some of its trials, for the chart."""

from bisect import bisect
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from rl_core.arrays import Floats, Weights
from rl_core.experiments.averaging import Windows, delays_after_a_change
from rl_core.runs import metrics
from rl_core.runs.run import Run
from rl_core.worlds.world import World
from tui.state.progress import Progress
from tui.state.round_numbers import round_down

STATES_A_SLICE = 4000
"""Policies are judged in groups with this many states in all, between key presses."""
STATES_AFTER_CHANGES = 1_000_000
"""The extra samples that follow the world's changes hold about this many states in all."""
MOST_AFTER_A_CHANGE = 15


@dataclass
class Sample:
    trial: int
    moves: int
    u: Floats
    policy: Weights
    values: dict[str, float]
    world: World
    """As it was then."""


class Totals(NamedTuple):
    """Of all the trials so far. They cost little, so any world has as many as a chart needs."""

    trial: int
    moves: int
    total_return: float


class History:
    """Samples thin out as trials go by, and more so in large worlds, to bound memory and time.

    Its lists are replaced and never changed, so a shallow copy of a history stays as it is.
    """

    def __init__(self) -> None:
        self.samples: list[Sample] = []
        self._totals: list[Totals] = []
        self._changes: list[int] = []

    @property
    def next_trial(self) -> int:
        """At whose end it must be shown the run."""
        return min(self._next_sample(), self._next_totals())

    def _next_sample(self) -> int:
        if not self.samples:
            return 0
        last, n_states = self.samples[-1].trial, len(self.samples[-1].u)
        share = min(0.045 + n_states / 35_000, 0.9)  # of the trials so far, at most
        extra = STATES_AFTER_CHANGES // (n_states * max(len(self._changes), 1))
        delays = islice(delays_after_a_change(), min(1 + extra, MOST_AFTER_A_CHANGE))
        return self._next_after(last, int(round_down(max(last * share, 1))), [*delays])

    def _next_totals(self) -> int:
        """The gaps are 1, 5, 10, 50 and so on, so that each window of a chart begins at one."""
        if not self._totals:
            return 0
        last = self._totals[-1].trial
        gap = int(round_down(max(last / 20, 1))) if last >= 100 else 1
        return self._next_after(last, gap // 2 if str(gap)[0] == "2" else gap, [1])

    def _next_after(self, last: int, gap: int, delays: list[int]) -> int:
        """The next multiple of `gap`, unless a change comes first, or a delay after the latest."""
        passed = bisect(self._changes, last)
        due = [(last // gap + 1) * gap, *self._changes[passed : passed + 1]]
        due += [self._changes[passed - 1] + delay for delay in delays if passed]
        return min(trial for trial in due if trial > last)

    def record(self, run: Run) -> None:
        if run.move:
            return
        if not self._totals:
            self._changes = [change.after_trials for change in run.whole_world.changes]
        if run.trials == self._next_totals():
            self._totals = [*self._totals, Totals(run.trials, run.moves, run.total_return)]
        if run.trials == self._next_sample():
            reading = run.read()
            error = np.nan if reading.rms_error is None else reading.rms_error
            estimates = reading.u, reading.weights
            sample = Sample(run.trials, run.moves, *estimates, {"rms_error": error}, run.world)
            self.samples = [*self.samples, sample]

    def forget_from(self, move: int) -> None:
        self.samples = [sample for sample in self.samples if sample.moves < move]
        self._totals = [totals for totals in self._totals if totals.moves < move]

    def unjudged(self) -> list[Sample]:
        return [sample for sample in self.samples if "policy_loss" not in sample.values]

    def judge_some(self) -> None:
        """Policy loss takes a solve, so it waits until someone charts it."""
        if not (group := self.unjudged()):
            return  # a driven move has just taken them back
        group = group[: STATES_A_SLICE // len(group[0].u) + 1]
        group = [sample for sample in group if sample.world is group[0].world]
        losses = metrics.policy_loss(group[0].world, np.array([sample.policy for sample in group]))
        for sample, loss in zip(group, losses.tolist(), strict=True):
            sample.values["policy_loss"] = loss

    def until(self, trial: int) -> list[Sample]:
        return [sample for sample in self.samples if sample.trial <= trial]

    def regrets(self, run: Progress, whole_world: World) -> tuple[Floats, Floats]:
        """Trials up to the run's, and the regret of all the trials up to each."""
        trials, _, returns = self._totals_until(run)
        return trials, metrics.regret(whole_world, trials, returns)

    def means(self, run: Progress, metric: str, width: int) -> tuple[Floats, Floats, int]:
        """A moving mean of return or moves: where its points go, their values, and how many
        trials the last is of. That one reaches back to a known total, so it may be a few more."""
        if not run.trials:
            return np.zeros(0), np.zeros(0), 0
        known, moves, returns = self._totals_until(run)
        trials = known.astype(int)
        starts = trials[np.searchsorted(trials, np.maximum(trials[1:] - width, 0), "right") - 1]
        windows = Windows(starts, trials[1:], self._changes)
        means = windows.means(trials.tolist(), returns if metric == "return" else moves)
        return windows.places, means, int(windows.ends[-1] - windows.starts[-1])

    def _totals_until(self, run: Progress) -> Floats:
        """[field of Totals, trial], with the run's last whole trial at the end."""
        earlier = [totals for totals in self._totals if totals.trial < run.trials]
        now = Totals(run.trials, run.moves - run.move, run.total_return)
        return np.array([*earlier, now], float).T
