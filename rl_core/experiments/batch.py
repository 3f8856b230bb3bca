"""The loop that steps many runs at once. Run k is bit for bit the single run with its seed."""

from bisect import bisect
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from rl_core.arrays import Floats, Ints
from rl_core.experiments.tally import BLOCK, Tally
from rl_core.learners.parts.batch_ops import SPARE, BatchOps
from rl_core.learners.parts.learner import Estimates, Learner
from rl_core.learners.parts.state_tables import tie_batch_rows
from rl_core.learners.sarsa import Sarsa
from rl_core.runs import luck
from rl_core.runs.learner_spec import LearnerSpec
from rl_core.runs.seeded_run import Score, SeededRun
from rl_core.runs.training import Strider, trials_done
from rl_core.worlds.model import EXIT_ACTION
from rl_core.worlds.world import World

# Batches of a rule that keeps its last move, as SARSA does until it knows a'.
#
# The rule sees one kept move for all the runs. A run with none gets a dummy in state `SPARE`.


def end_trials(learner: Any, ended: Ints, s2: Ints) -> None:
    s, a, r = getattr(learner, name := learner.keeps_moves_in)
    setattr(learner, name, (s[ended], a[ended], r[ended]))
    learner.end_trial(s2[ended])
    s = s.copy()
    s[ended] = SPARE
    setattr(learner, name, (s, a, r))


def hand_over(learner: Any, heir: Any, runs: Ints) -> None:
    """Pass the kept moves of some runs to a learner that carries on with those alone."""
    if kept := getattr(learner, name := learner.keeps_moves_in):
        s, a, r = (part[runs] for part in kept)
        size = learner.n_states
        s = np.where(s == SPARE, SPARE, s % size + size * np.arange(len(runs)))
        if heir.setup.ops.runs > 1:
            setattr(heir, name, (s, a, r))
        elif s.item() != SPARE:
            setattr(heir, name, (s.item(), a.item(), r.item()))


# The loop.


def can_batch(spec: LearnerSpec, world: World) -> bool:
    """Not in a world that changes, as each run reaches a change at its own move."""
    return spec.batches and not world.changes


def too_few_to_batch(spec: LearnerSpec) -> int:
    """So few runs are quicker one by one. That is also how a batch finishes its slowest runs."""
    # A rule that solves gains most from a batch, and one that ends each trial apart gains least.
    return 8 if spec.kind.solves else 48 if spec.kind is Sarsa else 24


def _by_run(learner: Learner) -> list[np.ndarray]:
    """Views of a batch's tables, in which a run's entries are one item. That is quick to copy."""
    ops = learner.setup.ops
    return [t.view(f"V{t.itemsize * t.shape[-1] // ops.runs}").T for t in ops.tables]


class Batch:
    """After `finish`, it has the `scores` and the `estimates` of each run."""

    def __init__(
        self,
        world: World,
        spec: LearnerSpec,
        seeds: Sequence[int],
        samples: Sequence[int],
        scored: Sequence[int],
        initial: Floats | None = None,
    ) -> None:
        """Estimates are kept at the trials in `samples`, and scores at those in `scored`."""
        self.world, self.spec, self.seeds, self.samples = world, spec, seeds, samples
        self.scores = np.zeros((len(seeds), len(scored), len(Score._fields)))
        """[run, scored trial, field of Score]"""
        self._scored = scored
        self._snapshots = self._learner(len(seeds) * len(samples))
        model = self._model = world.agents_model
        self._with_exits = (model.pay + model.discount * model.exit_utility[model.dest]).ravel()
        """By way: the reward, with what the exit is worth if it leads to one."""

        self.learner = self._learner(len(seeds), initial)
        self._sources = [luck.generator(seed, 0) for seed in seeds]
        # Each of these has an entry for each run that is still being stepped.
        self._run, self._tally = np.arange(len(seeds)), Tally(len(seeds), world.discount)
        self._cell = luck.starts(np.array([g.random(2)[1] for g in self._sources]), world.model)

    def finish(self, report: Callable[[float], object] = lambda share: None) -> None:
        """`report` is told the share of the trials that is done."""
        self._report, self._strider = report, Strider()
        while True:
            going = np.flatnonzero(self._tally.trials < self.samples[-1])
            if len(going) <= too_few_to_batch(self.spec):
                break
            if len(going) < 0.95 * len(self._run):
                self.learner = self._handed_to(self._learner(len(going)), going)
                self._run, self._cell = self._run[going], self._cell[going]
                self._tally.keep(going)
            self._step_block()
        for index in going.tolist():
            self._finish_alone(index)

    def estimates(self) -> Estimates:
        """The estimates of every run and sample, end to end."""
        return self._snapshots.read_estimates().of_the_map(self._snapshots.setup)

    def _learner(self, runs: int, initial: Floats | None = None) -> Learner:
        return self.spec.build(self.world, BatchOps(self.world.model.n_actions, runs), 0, initial)

    def _handed_to(self, heir: Learner, runs: Ints) -> Learner:
        """Give another learner all that these runs have learned."""
        heir.setup.ops.copy_runs(slice(None), self.learner.setup.ops, runs)
        if heir.keeps_moves_in:
            hand_over(self.learner, heir, runs)
        return heir

    def _step_block(self) -> None:
        """The time of a move depends more on how many numpy calls it takes than on their size."""
        world, model, learner, tally = self.world, self._model, self.learner, self._tally
        uniform = np.empty((len(self._run), BLOCK, 2))
        for run, block in zip(self._run.tolist(), uniform, strict=True):
            self._sources[run].random(out=block)
        for_learner, for_world = uniform.T.copy()
        coins, dice = luck.learner_luck(for_learner, model)
        mover, dest, pay = luck.mover_of(model), model.dest.ravel(), model.pay.ravel()
        offsets = mover.offsets(for_world)
        cell, first = self._cell, np.arange(len(self._run)) * model.n_states
        meet_exit, take_snapshots = learner.meet_exit, self._snapshot_taker()
        may_be_cut_off = tally.moves + BLOCK - tally.began.min() >= world.max_moves
        several_starts, start = len(model.starts) > 1, model.starts[0]

        for index, (coin, die, offset) in enumerate(zip(coins, dice, offsets, strict=True)):
            s = first + cell
            a = learner.act(s, coin, die)
            if model.learned_exits:
                a = np.where(world.model.is_exit[cell], EXIT_ACTION, a)
            way = mover.ways(cell, a, offset)
            r, cell = pay[way], dest[way]
            s2, ends = first + cell, model.is_exit[cell]
            if meet_exit:
                meet_exit(s2[ends], model.exit_utility[cell[ends]])
            learner.learn(s, a, r if meet_exit else self._with_exits[way], s2)
            tally.count_move(r)
            if may_be_cut_off:
                ends |= tally.began_now() == tally.moves - world.max_moves
            (ended,) = ends.nonzero()
            if len(ended):
                if learner.keeps_moves_in:
                    end_trials(learner, ended, s2)
                if model.learned_exits:
                    tie_batch_rows(learner, s[cell == model.end])
                take_snapshots(ended, tally.end_trials(ended, model.exit_utility[cell[ended]]))
                cell[ended] = (
                    luck.starts(for_world[index, ended], model) if several_starts else start
                )
            if self._strider.is_due():
                self._report_progress()
        runs, places, scores = tally.end_block(self._scored)
        self._cell, self.scores[self._run[runs], places] = cell, scores

    def _snapshot_taker(self) -> Callable[[Ints, Ints], None]:
        """A function for this block. Given the runs that have just ended a trial, and their slots
        (see `Tally`), it copies the tables of those for which that trial is a sample."""
        slots, runs, places = self._tally.slots_of(self.samples, self._tally.trials + BLOCK)
        is_sample = np.zeros((BLOCK + 1) * len(self._run), bool)
        row_at = np.empty(len(is_sample), np.intp)
        is_sample[slots], row_at[slots] = True, self._run[runs] * len(self.samples) + places
        tables = list(zip(_by_run(self._snapshots), _by_run(self.learner), strict=True))

        def take_snapshots(ended: Ints, slots: Ints) -> None:
            (due,) = is_sample[slots].nonzero()
            if len(due):
                rows, runs = row_at[slots[due]], ended[due]
                for snapshots, table in tables:
                    snapshots[rows] = table[runs]

        return take_snapshots

    def _report_progress(self, alone: tuple[int, SeededRun] | None = None) -> None:
        tally = self._tally
        done = tally.trials_now() + (tally.moves - tally.began_now()) / self.world.max_moves
        if alone:
            done[alone[0]] = trials_done(alone[1])
        left = np.maximum(self.samples[-1] - done, 0).sum()
        self._report(1 - left / (len(self.seeds) * self.samples[-1]))

    def _finish_alone(self, index: int) -> None:
        number, tally = self._run.item(index), self._tally
        run = SeededRun(self.world, self.spec, self.seeds[number], None)
        self._handed_to(run.learner, np.array([index]))
        run.take_over(
            trials=tally.trials.item(index),
            move=tally.moves - tally.began.item(index),
            moves=tally.moves,
            s=self._cell.item(index),
            earned=tally.earned.item(index),
            weight=tally.weight.item(index),
        )
        run.total_return, run.scored_trials = tally.total_return.item(index), set(self._scored)
        for sample in range(bisect(self.samples, run.trials), len(self.samples)):
            trial, row = self.samples[sample], number * len(self.samples) + sample
            self._strider.advance(run, trial, lambda: self._report_progress((index, run)))
            self._snapshots.setup.ops.copy_runs(row, run.learner.setup.ops, 0)
        self.scores[number, -len(run.scores) :] = run.scores
        tally.trials[index] = run.trials
