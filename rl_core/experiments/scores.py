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


class EndedTrials(NamedTuple):
    """An entry for each trial that a batch's runs have ended."""

    runs: Ints
    numbers: Ints
    scores: Floats
    """[field of Score, trial]"""


class Tally:
    """A batch's running scores. Each array has an entry for each run still being stepped."""

    def __init__(self, runs: int, gamma: float) -> None:
        self.gamma, self.moves = gamma, 0
        self.trials, self.began = np.zeros(runs, np.intp), np.zeros(runs, np.intp)
        self.earned, self.weight, self.total_return = np.zeros(runs), np.ones(runs), np.zeros(runs)
        self._log: list[tuple[Each, ...]] = []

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

    def end_trials(self, ended: Ints, exit_utility: Floats) -> Ints:
        """Count a trial for each run in `ended`, and return how many each has finished."""
        if self.gamma != 1:
            exit_utility = self.weight[ended] * exit_utility
            self.weight[ended] = 1.0
        earned = self.earned[ended] + exit_utility
        self.total_return[ended] = total_return = self.total_return[ended] + earned
        self.trials[ended] = trials = self.trials[ended] + 1
        self._log.append((ended, trials, earned, self.began[ended], total_return, self.moves))
        self.began[ended], self.earned[ended] = self.moves, 0.0
        return trials

    def take_ended_trials(self) -> EndedTrials | None:
        """Those since it was last called. It is quicker to deal with many moves' trials at once."""
        if not self._log:
            return None
        *columns, moves_then = zip(*self._log, strict=True)
        runs, numbers, earned, began, total_return = map(np.concatenate, columns)
        moves = np.repeat(moves_then, [len(ended) for ended in columns[0]])
        self._log.clear()
        return EndedTrials(runs, numbers, np.array([earned, moves - began, total_return, moves]))
