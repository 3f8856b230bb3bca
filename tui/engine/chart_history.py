"""What a run's estimates were at some of its trials, for the chart."""

from bisect import bisect
from collections.abc import Iterable
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from rl_core.arrays import Floats, Weights
from rl_core.experiments.sampling import delays_after_a_change
from rl_core.runs import metrics
from rl_core.runs.run import Run
from rl_core.worlds.grid import Cell
from rl_core.worlds.world import World
from tui.lab.messages import Curves, Points
from tui.render.number_text import round_down

STATES_A_SLICE = 4000
"""Policy loss is computed for a batch of samples with about this many states in all."""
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
    """The world as it was at this trial."""


class Totals(NamedTuple):
    """Running totals up to a trial. They are small, so a large world keeps as many as any other."""

    trial: int
    moves: int
    total_return: float


class History:
    """Samples thin out as trials go by, and more so in large worlds, to bound memory and time."""

    def __init__(self) -> None:
        self.samples: list[Sample] = []
        self._totals: list[Totals] = []
        self._changes: list[int] = []

    @property
    def next_trial(self) -> int:
        """The next trial count at which `record` has something to store."""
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
        """Gaps are 1, 5, 10, 50 and so on, so that a moving mean's windows start at totals."""
        if not self._totals:
            return 0
        last = self._totals[-1].trial
        gap = int(round_down(max(last / 20, 1))) if last >= 100 else 1
        return self._next_after(last, gap // 2 if str(gap)[0] == "2" else gap, [1])

    def _next_after(self, last: int, gap: int, delays: list[int]) -> int:
        """The first trial after `last` that is a multiple of `gap`, a change of the world, or one
        of `delays` after the latest change."""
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
            self._totals.append(Totals(run.trials, run.moves, run.total_return))
        if run.trials == self._next_sample():
            reading = run.read()
            error = np.nan if reading.rms_error is None else reading.rms_error
            # A passive learner's policy is given, so it has no loss to work out.
            values = {"rms_error": error, **({"policy_loss": np.nan} if reading.passive else {})}
            estimates = reading.u, reading.weights
            sample = Sample(run.trials, run.moves, *estimates, values, run.world)
            self.samples.append(sample)

    def forget_from(self, move: int) -> None:
        self.samples = [sample for sample in self.samples if sample.moves < move]
        self._totals = [totals for totals in self._totals if totals.moves < move]

    def unjudged(self) -> list[Sample]:
        return [sample for sample in self.samples if "policy_loss" not in sample.values]

    def judge_some(self) -> None:
        """Compute policy loss for a batch of samples. It takes a solve, so is done on demand."""
        if not (group := self.unjudged()):
            return
        group = group[: STATES_A_SLICE // len(group[0].u) + 1]
        group = [sample for sample in group if sample.world is group[0].world]
        losses = metrics.policy_loss(group[0].world, np.array([sample.policy for sample in group]))
        for sample, loss in zip(group, losses.tolist(), strict=True):
            sample.values["policy_loss"] = loss

    def curves(self, run: Run, pins: Iterable[Cell], has_loss_now: bool) -> Curves:
        """The chart's curves, ending with the run's present values. Those follow any sample of the
        same trial, so a curve jumps vertically when the world changes."""
        reading, samples = run.read(), [each for each in self.samples if each.trial <= run.trials]
        earlier = [totals for totals in self._totals if totals.trial < run.trials]
        now = Totals(run.trials, run.moves - run.move, run.total_return)
        trials, moves, returns = np.array([*earlier, now], float).T

        def sampled(metric: str, now: float | None) -> Points:
            points = [(s.trial, s.values[metric]) for s in samples if metric in s.values]
            points += [] if now is None else [(run.trials, now)]
            return Points(*np.reshape(np.array(points, float), (-1, 2)).T)

        found = {}
        if reading.rms_error is not None:
            found["rms_error"] = sampled("rms_error", reading.rms_error)
        if not reading.passive:
            loss_now = reading.policy_loss if has_loss_now else None
            found["policy_loss"] = sampled("policy_loss", loss_now)
        if not run.spec.plans:
            found |= {"return": Points(trials, returns), "moves": Points(trials, moves)}
        if not (run.spec.plans or reading.passive):
            # Where the optimum is infinite there is no regret, even before the first trial ends.
            so_far = np.append(trials, max(run.trials, 1))
            regrets = metrics.regret(run.whole_world, so_far, np.append(returns, 0))
            found |= {} if np.isnan(regrets[-1]) else {"regret": Points(trials, regrets[:-1])}
        when = np.array([*(sample.trial for sample in samples), run.trials], float)
        pinned = {
            cell: Points(when, np.array([*(sample.u[s] for sample in samples), reading.u[s]]))
            for cell in pins
            if (s := run.world.model.state(cell)) >= 0  # skip a pin that is a wall at this trial
        }
        return Curves(found, pinned, tuple(self._changes))
