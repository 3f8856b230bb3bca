"""What runs have earned, alone or in a batch, and how far each has got."""

from collections.abc import Container
from typing import NamedTuple

import numpy as np

from rl_core.arrays import Floats, Ints
from rl_core.learners.parts.ops import Each
from rl_core.runs.learner_spec import LearnerSpec
from rl_core.runs.run import Run
from rl_core.runs.seeded_run import SeededRun
from rl_core.worlds.world import World


class Score(NamedTuple):
    """How a run stands at the end of a trial."""

    last_return: float
    last_length: int
    total_return: float
    moves: int

    @classmethod
    def of(cls, run: Run) -> "Score":
        return cls(run.last_return, run.last_length, run.total_return, run.moves)


class TotalledRun(SeededRun):
    """Notes its total return and moves at some trials, which is quicker than stopping at each."""

    def __init__(
        self,
        world: World,
        spec: LearnerSpec,
        seed: int,
        initial: Floats | None,
        noted_trials: Container[int],
    ) -> None:
        super().__init__(world, spec, seed, initial)
        self._noted_trials, self._total_moves = noted_trials, 0
        self.totals = [(0.0, 0)] if 0 in noted_trials else []

    def _count_trial(
        self, s: int, length: int, earned: float, weight: float, utility: float | None
    ) -> None:
        SeededRun._count_trial(self, s, length, earned, weight, utility)
        self._total_moves += length
        if self.trials in self._noted_trials:
            self.totals.append((self.total_return, self._total_moves))


class Tally:
    """A batch's running scores. Each array has an entry for each run still being stepped."""

    def __init__(self, runs: int, gamma: float) -> None:
        self.gamma, self.moves = gamma, 0
        self.trials, self.began = np.zeros(runs, np.intp), np.zeros(runs, np.intp)
        self.earned, self.weight, self.total_return = np.zeros(runs), np.ones(runs), np.zeros(runs)

    def keep(self, runs: Ints) -> None:
        for name in ("trials", "began", "earned", "weight", "total_return"):
            setattr(self, name, getattr(self, name)[runs])

    def count_move(self, r: Floats) -> None:
        self.moves += 1
        if self.gamma == 1:
            self.earned += r
        else:
            self.earned += self.weight * r
            self.weight *= self.gamma

    def count_trials(self, ended: Ints, exit_utility: Floats) -> Ints:
        """Count a trial for each run in `ended`, and return how many each has finished."""
        worth = exit_utility if self.gamma == 1 else self.weight[ended] * exit_utility
        self.earned[ended] = earned = self.earned[ended] + worth
        self.total_return[ended] += earned
        self.trials[ended] = trials = self.trials[ended] + 1
        return trials

    def scores(self, runs: Ints) -> tuple[Each, ...]:
        """The fields of `Score`, for runs whose trial has just ended."""
        return self.earned[runs], self.moves - self.began[runs], self.total_return[runs], self.moves

    def begin_trials(self, ended: Ints) -> None:
        self.began[ended], self.earned[ended] = self.moves, 0.0
        if self.gamma != 1:
            self.weight[ended] = 1.0
