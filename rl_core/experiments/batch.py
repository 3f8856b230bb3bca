"""The loop that steps many runs at once. Run k is bit for bit the single run with its seed."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from rl_core.arrays import Floats, Ints
from rl_core.learning.batch_ops import BatchOps
from rl_core.learning.exit_rows import tie_rows
from rl_core.learning.learner import Estimates, Learner
from rl_core.runs import luck
from rl_core.runs.moving import mover_of
from rl_core.runs.run import Run
from rl_core.runs.seeded import SeededRun
from rl_core.runs.spec import LearnerSpec
from rl_core.runs.striding import Strider, trials_done
from rl_core.worlds.exit_moves import EXIT_ACTION
from rl_core.worlds.world import World

FEW = 24
"""With this few runs left, the single loop is quicker. One run can be 200 times the median."""
BLOCK = 128


class Score(NamedTuple):
    """How a run stands at the end of a trial."""

    last_return: float
    last_length: int
    total_return: float
    moves: int

    @classmethod
    def of(cls, run: Run) -> "Score":
        return cls(run.last_return, run.last_length, run.total_return, run.moves)


class Batch:
    """After `finish`, row run * len(samples) + sample of the results holds that moment."""

    def __init__(
        self,
        world: World,
        spec: LearnerSpec,
        seeds: Sequence[int],
        samples: Sequence[int],
        initial: Floats | None = None,
    ) -> None:
        self.world, self.spec, self.seeds, self.samples = world, spec, seeds, samples
        rows = len(seeds) * len(samples)
        self.snapshots = self._learner(rows)
        self.scores = np.zeros((len(Score._fields), rows))
        """[field of Score, row]"""
        self.moves = 0
        self._sample_at = np.full(samples[-1] + 2, -1)
        self._sample_at[samples] = np.arange(len(samples))

        self.learner = self._learner(len(seeds), initial)
        self._sources = [luck.generator(seed, 0) for seed in seeds]
        # Each of these has an entry for each run that is still being stepped.
        self._run = np.arange(len(seeds))
        self._s = luck.starts(np.array([g.random(2)[1] for g in self._sources]), world.model)
        self._trials, self._began = np.zeros_like(self._run), np.zeros_like(self._run)
        self._earned, self._weight = np.zeros(len(seeds)), np.ones(len(seeds))
        self._total_return = np.zeros(len(seeds))

    def finish(self, report: Callable[[float], object] = lambda share: None) -> None:
        """`report` is told the share of the trials that is done."""
        self._report, self._strider = report, Strider()
        while True:
            going = np.flatnonzero(self._trials < self.samples[-1])
            if len(going) <= FEW:
                break
            if len(going) < 0.85 * len(self._run):
                self._keep(going)
            self._step_block()
        for index in going.tolist():
            self._finish_alone(index)

    def estimates(self) -> Estimates:
        """Of every run and sample, end to end."""
        return self.snapshots.read_estimates().of_the_map(self.snapshots.setup)

    def _learner(self, runs: int, initial: Floats | None = None) -> Learner:
        return self.spec.build(self.world, BatchOps(self.world.model.n_actions, runs), 0, initial)

    def _keep(self, going: Ints) -> None:
        learner = self._learner(len(going))
        learner.setup.ops.copy_runs(slice(None), self.learner.setup.ops, going)
        self.learner = learner
        self._run, self._s, self._trials = self._run[going], self._s[going], self._trials[going]
        self._began, self._earned = self._began[going], self._earned[going]
        self._weight, self._total_return = self._weight[going], self._total_return[going]

    def _step_block(self) -> None:
        world, model, learner = self.world, self.world.agents_model, self.learner
        uniform = np.empty((len(self._run), BLOCK, 2))
        for run, block in zip(self._run.tolist(), uniform, strict=True):
            self._sources[run].random(out=block)
        coins, dice = luck.learner_luck(uniform[:, :, 0].T.copy(), model)
        mover, dest, pay = mover_of(model), model.dest.ravel(), model.pay.ravel()
        bands = mover.bands(uniform[:, :, 1]).T.astype(np.intp, order="C")
        meet_exit = getattr(learner, "meet_exit", None)
        first = np.arange(len(self._run)) * model.n_states
        cell, earned, weight, gamma = self._s, self._earned, self._weight, world.discount

        for index, (coin, die, band) in enumerate(zip(coins, dice, bands, strict=True)):
            self.moves += 1
            s = first + cell
            a = learner.act(s, coin, die)
            if model.learned_exits:
                a = np.where(world.model.is_exit[cell], EXIT_ACTION, a)
            way = mover.ways(cell, a, band)
            r, cell = pay[way], dest[way]
            s2 = first + cell
            if gamma == 1:
                earned += r
            else:
                earned += weight * r
                weight *= gamma
            at_exit = model.is_exit[cell]
            (ended,) = at_exit.nonzero()
            utility = model.exit_utility[cell[ended]]
            if meet_exit:
                meet_exit(s2[ended], utility)
            else:
                r[ended] += gamma * utility
            learner.learn(s, a, r, s2)
            if model.learned_exits and len(ended):
                tie_rows(learner, s[ended])
            earned[ended] += weight[ended] * utility
            if self.moves >= world.max_moves:
                (ended,) = (at_exit | (self._began == self.moves - world.max_moves)).nonzero()
            if self._strider.is_due():
                self._report_progress()
            if len(ended):
                self._end_trials(ended)
                several = len(model.starts) > 1
                cell[ended] = (
                    luck.starts(uniform[ended, index, 1], model) if several else model.starts[0]
                )
        self._s = cell

    def _report_progress(self, alone: tuple[int, SeededRun] | None = None) -> None:
        done = self._trials + (self.moves - self._began) / self.world.max_moves
        if alone:
            done[alone[0]] = trials_done(alone[1])
        left = np.maximum(self.samples[-1] - done, 0).sum()
        self._report(1 - left / (len(self.seeds) * self.samples[-1]))

    def _end_trials(self, ended: Ints) -> None:
        self._trials[ended] = trials = self._trials[ended] + 1
        self._total_return[ended] += self._earned[ended]
        sample = self._sample_at.take(trials, mode="clip")
        (due,) = (sample >= 0).nonzero()
        if len(due):
            runs = ended[due]
            rows = self._run[runs] * len(self.samples) + sample[due]
            self.snapshots.setup.ops.copy_runs(rows, self.learner.setup.ops, runs)
            returns, lengths, total_returns, moves = self.scores
            returns[rows], lengths[rows] = self._earned[runs], self.moves - self._began[runs]
            total_returns[rows], moves[rows] = self._total_return[runs], self.moves
        self._began[ended], self._earned[ended], self._weight[ended] = self.moves, 0.0, 1.0

    def _finish_alone(self, index: int) -> None:
        number = int(self._run[index])
        run = SeededRun(self.world, self.spec, self.seeds[number], None)
        run.learner.setup.ops.copy_runs(0, self.learner.setup.ops, index)
        run.take_over(
            trials=int(self._trials[index]),
            move=self.moves - int(self._began[index]),
            moves=self.moves,
            s=int(self._s[index]),
            earned=float(self._earned[index]),
            weight=float(self._weight[index]),
        )
        run.total_return = float(self._total_return[index])
        for row, trial in enumerate(self.samples, number * len(self.samples)):
            if trial > run.trials:
                self._strider.advance(run, trial, lambda: self._report_progress((index, run)))
                self.snapshots.setup.ops.copy_runs(row, run.learner.setup.ops, 0)
                self.scores[:, row] = Score.of(run)
        self._trials[index] = run.trials
