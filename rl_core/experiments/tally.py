"""What each run of a batch has earned, and how far it has got."""

from collections.abc import Sequence

import numpy as np

from rl_core.arrays import Floats, Ints

BLOCK = 200
"""Moves whose luck is drawn, and whose trials are added up, at once. With a power of two,
transposing the luck would thrash the cache."""


class Tally:
    """Each array has an entry for each run that is still being stepped.

    Trials end on almost every move, so that must take few numpy calls. Each is only noted, in
    tables of [trial of this block, run], and all are added up when the block is over. A "slot" is
    a flat index into such a table, whose row 0 stands for all the trials before the block.
    """

    def __init__(self, runs: int, gamma: float) -> None:
        self.gamma, self.moves = gamma, 0
        self.trials, self.total_return = np.zeros(runs, np.intp), np.zeros(runs)
        self.began = np.zeros(runs, np.intp)
        """The moves before the present trial. It and the two above are as the block began."""
        self.earned, self.weight = np.zeros(runs), np.ones(runs)
        self._returns = np.zeros((BLOCK + 1) * runs)
        self._ended_at: Ints = np.zeros((BLOCK + 1) * runs, np.intp)
        self.keep(np.arange(runs))

    def keep(self, kept: Ints) -> None:
        """Begin a block, with only these runs."""
        for name in ("trials", "total_return", "began", "earned", "weight"):
            setattr(self, name, getattr(self, name)[kept])
        self._slots: Ints = np.arange(runs := len(kept))
        self._width: Ints = np.array(runs)  # numpy adds an array sooner than an int
        self._returns[:runs], self._ended_at[:runs] = self.total_return, self.began

    def count_move(self, r: Floats) -> None:
        self.moves += 1
        if self.gamma == 1:
            self.earned += r
        else:
            self.earned += self.weight * r
            self.weight *= self.gamma

    def end_trials(self, ended: Ints, exit_utility: Floats) -> Ints:
        """Note a trial for each run in `ended`, and return their slots."""
        if self.gamma != 1:
            exit_utility = self.weight[ended] * exit_utility
            self.weight[ended] = 1.0
        self._slots[ended] = slots = self._slots[ended] + self._width
        self._returns[slots], self._ended_at[slots] = self.earned[ended] + exit_utility, self.moves
        self.earned[ended] = 0.0
        return slots

    def trials_now(self) -> Ints:
        trials: Ints = self.trials + self._slots // self._width
        return trials

    def began_now(self) -> Ints:
        return self._ended_at[self._slots]

    def slots_of(self, trials: Sequence[int], until: Ints) -> tuple[Ints, Ints, Ints]:
        """Those of `trials` that a run ends in this block, if it gets as far as `until`.

        For each: its slot, the run, and its place among `trials`.
        """
        first = np.searchsorted(trials, self.trials, "right")
        counts = np.searchsorted(trials, until, "right") - first
        runs, later = (np.arange(counts.max()) < counts[:, None]).nonzero()
        places = first[runs] + later
        return (np.take(trials, places) - self.trials[runs]) * self._width + runs, runs, places

    def end_block(self, scored: Sequence[int]) -> tuple[Ints, Ints, Floats]:
        """For each of these trials that has ended in the block: the run, its place, its `Score`."""
        trials, returns, ended_at = self.trials_now(), self._returns, self._ended_at
        slots, runs, places = self.slots_of(scored, trials)
        rows = (trials - self.trials).max() + 1
        totals = returns[: rows * self._width].reshape(rows, -1).cumsum(axis=0).ravel()
        lengths = ended_at[slots] - ended_at[slots - self._width]
        scores = np.transpose([returns[slots], lengths, totals[slots], ended_at[slots]])
        self.trials, self.total_return, self.began = trials, totals[self._slots], self.began_now()
        self.keep(np.arange(len(trials)))
        return runs, places, scores
