"""What a run's estimates were at some of its trials, for the chart."""

from dataclasses import dataclass

import numpy as np

from rl_core.arrays import Floats, Weights
from rl_core.runs import metrics
from rl_core.runs.run import Run
from rl_core.worlds.world import World
from tui.state.progress import Progress
from tui.state.round_numbers import round_down

STATES_A_SLICE = 4000
"""Policies are judged in groups with this many states in all, between key presses."""


@dataclass
class Sample:
    trial: int
    moves: int
    total_return: float
    u: Floats
    policy: Weights
    values: dict[str, float]
    world: World
    """As it was then."""


class History:
    """Samples thin out as trials go by, and more so in large worlds, to bound memory and time."""

    def __init__(self) -> None:
        self.samples: list[Sample] = []
        """It is replaced and never changed, so a shallow copy of a history stays as it is."""

    @property
    def next_trial(self) -> int:
        if not self.samples:
            return 0
        # Round numbers, so that "the last 100 trials" of 500 begin at a sample.
        last, n_states = self.samples[-1].trial, len(self.samples[-1].u)
        share = min(0.045 + n_states / 35_000, 0.9)  # of the trials so far, at most
        gap = int(round_down(max(last * share, 1)))
        return (last // gap + 1) * gap

    def record(self, run: Run) -> None:
        if run.trials == self.next_trial and run.move == 0:
            reading = run.read()
            error = np.nan if reading.rms_error is None else reading.rms_error
            so_far = run.trials, run.moves, run.total_return
            estimates = reading.u, reading.weights
            sample = Sample(*so_far, *estimates, {"rms_error": error}, run.world)
            self.samples = [*self.samples, sample]

    def forget_from(self, move: int) -> None:
        self.samples = [sample for sample in self.samples if sample.moves < move]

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
        trial, total = self._total_returns(run)
        return trial, metrics.regret(whole_world, trial, total)

    def means(self, run: Progress, metric: str, window: int) -> tuple[Floats, Floats, int]:
        """Trials up to the run's, the mean return or moves of the `window` trials up to each, and
        how many the last is of. A mean reaches back to a sample, so that may be a few more."""
        trial, total = self._total_returns(run) if metric == "return" else self._total_moves(run)
        first = np.maximum(np.searchsorted(trial, trial[1:] - window, side="right") - 1, 0)
        counts = trial[1:] - trial[first]
        return trial[1:], (total[1:] - total[first]) / counts, int(counts[-1]) if run.trials else 0

    def _total_moves(self, run: Progress) -> tuple[Floats, Floats]:
        totals = {sample.trial: sample.moves for sample in self.until(run.trials)}
        totals[run.trials] = run.moves - run.move
        return np.array(list(totals), float), np.array(list(totals.values()), float)

    def _total_returns(self, run: Progress) -> tuple[Floats, Floats]:
        totals = {sample.trial: sample.total_return for sample in self.until(run.trials)}
        totals[run.trials] = run.total_return
        return np.array(list(totals), float), np.array(list(totals.values()))
