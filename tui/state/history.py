"""What a run's estimates were at some of its trials, for the chart."""

from dataclasses import dataclass

import numpy as np

from rl_core.arrays import Floats, Weights
from rl_core.runs import metrics
from rl_core.runs.run import Run
from rl_core.worlds.world import World

STATES_A_SLICE = 4000
"""Policies are judged in groups with this many states in all, between key presses."""


@dataclass
class Sample:
    trial: int
    moves: int
    u: Floats
    policy: Weights
    values: dict[str, float]


class History:
    """Samples thin out as trials go by, and more so in large worlds, to bound memory and time."""

    def __init__(self, world: World) -> None:
        self.world = world
        self.samples: list[Sample] = []
        self._growth = min(1.03 + world.model.n_states / 50_000, 1.6)

    @property
    def next_trial(self) -> int:
        if not self.samples:
            return 0
        return max(self.samples[-1].trial + 1, int(self.samples[-1].trial * self._growth))

    def record(self, run: Run) -> None:
        if run.trials == self.next_trial and run.move == 0:
            reading = run.read()
            error = np.nan if reading.rms_error is None else reading.rms_error
            values = {"rms_error": error, "return": run.last_return}
            self.samples.append(Sample(run.trials, run.moves, reading.u, reading.weights, values))

    def forget_from(self, move: int) -> None:
        self.samples = [sample for sample in self.samples if sample.moves < move]

    def unjudged(self) -> list[Sample]:
        return [sample for sample in self.samples if "policy_loss" not in sample.values]

    def judge_some(self) -> None:
        """Policy loss takes a solve, so it waits until someone charts it."""
        group = self.unjudged()[: STATES_A_SLICE // self.world.model.n_states + 1]
        losses = metrics.policy_loss(self.world, np.array([sample.policy for sample in group]))
        for sample, loss in zip(group, losses.tolist(), strict=True):
            sample.values["policy_loss"] = loss

    def until(self, trial: int) -> list[Sample]:
        return [sample for sample in self.samples if sample.trial <= trial]
