"""The loop that steps many runs at once. Run k is bit for bit the single run with its seed."""

from bisect import bisect
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from rl_core.arrays import Floats, Ints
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

BLOCK = 200
"""Moves whose luck is drawn at once. With a power of two, transposing it would thrash the cache."""
SLICE = 25
"""Moves whose luck is made ready at once: few enough for it to stay in the cache."""


def too_few_to_batch(spec: LearnerSpec) -> int:
    """How few runs are quicker one by one. The longest run can take 200 times the median."""
    # A rule that solves gains most from a batch, and one that ends each trial apart gains least.
    return 8 if spec.kind.solves else 48 if spec.kind is Sarsa else 24


def _places(trials: Sequence[int]) -> Ints:
    """For each trial up to one past the last of these: its place among them, or else -1."""
    places = np.full(trials[-1] + 2, -1, np.int32)
    places[list(trials)] = np.arange(len(trials))
    return places  # type: ignore[return-value]


def _by_run(learner: Learner) -> list[np.ndarray]:
    """Views of a batch's tables, in which a run's entries are one item. That is quick to copy."""
    ops = learner.setup.ops
    return [t.view(f"V{t.itemsize * t.shape[-1] // ops.runs}").T for t in ops.tables]


class _Runs(NamedTuple):
    """Each array has an entry for each run that is still being stepped."""

    number: Ints
    """Its place among the seeds."""
    first_row: Ints
    """That of its first snapshot."""
    cell: Ints
    trials: Ints
    began: Ints
    """The moves that came before its present trial."""
    earned: Floats
    weight: Floats
    """The discount on its next reward."""
    total_return: Floats


class Batch:
    """After `finish`, the `scores` and `estimates` are those of each run at the given trials."""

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
        self._scored, self._score_at = set(scored), _places(scored)
        self._sample_at = _places(samples)
        self._is_sample = self._sample_at >= 0
        self._snapshots = self._learner(len(seeds) * len(samples))
        model = self._model = world.agents_model
        self._with_exits = (model.pay + model.discount * model.exit_utility[model.dest]).ravel()
        """By way: the reward, with what the exit is worth if it leads to one."""
        self._log: list[tuple[Ints, Ints, Floats, Ints, Floats, int]] = []
        """The trials that have ended in this block. Each entry has those of one move."""

        self.learner = self._learner(count := len(seeds), initial)
        self._moves, self._sources = 0, [luck.generator(seed, 0) for seed in seeds]
        self._runs = _Runs(
            number=np.arange(count),
            first_row=np.arange(count) * len(samples),
            cell=luck.starts(np.array([g.random(2)[1] for g in self._sources]), world.model),
            trials=np.zeros(count, np.intp),
            began=np.zeros(count, np.intp),
            earned=np.zeros(count),
            weight=np.ones(count),
            total_return=np.zeros(count),
        )

    def finish(self, report: Callable[[float], object] = lambda share: None) -> None:
        """`report` is told the share of the trials that is done."""
        self._report, self._strider = report, Strider()
        while True:
            going = np.flatnonzero(self._runs.trials < self.samples[-1])
            if len(going) <= too_few_to_batch(self.spec):
                break
            if len(going) < 0.95 * len(self._runs.number):
                self.learner = self._handed_to(self._learner(len(going)), going)
                self._runs = _Runs._make(each[going] for each in self._runs)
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

    def _luck_of_a_block(self) -> Iterator[tuple[Floats, Ints, Ints, Floats]]:
        """For each move, by run: the coin, the die, the band's offset, and a start's luck."""
        numbers, mover = self._runs.number.tolist(), luck.mover_of(self._model)
        uniform = np.empty((len(numbers), BLOCK, 2))
        for number, block in zip(numbers, uniform, strict=True):
            self._sources[number].random(out=block)
        for first in range(0, BLOCK, SLICE):
            for_learner, for_world = uniform[:, first : first + SLICE].T.copy()
            coins, dice = luck.learner_luck(for_learner, self._model)
            offsets = mover.offsets(for_world)
            yield from zip(coins, dice.astype(np.intp), offsets, for_world, strict=True)

    def _step_block(self) -> None:
        """The time of a move depends more on how many numpy calls it takes than on their size."""
        world, model, learner, runs = self.world, self._model, self.learner, self._runs
        mover, dest, pay = luck.mover_of(model), model.dest.ravel(), model.pay.ravel()
        cell, earned, weight, meet_exit = runs.cell, runs.earned, runs.weight, learner.meet_exit
        first = np.arange(len(cell)) * model.n_states
        may_be_cut_off = self._moves + BLOCK - runs.began.min() >= world.max_moves
        self._tables = list(zip(_by_run(self._snapshots), _by_run(learner), strict=True))
        several_starts, start = len(model.starts) > 1, model.starts[0]

        for coin, die, offset, uniform in self._luck_of_a_block():
            self._moves += 1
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
            if model.discount == 1:
                earned += r
            else:
                earned += weight * r
                weight *= model.discount
            if may_be_cut_off:
                ends |= runs.began == self._moves - world.max_moves
            (ended,) = ends.nonzero()
            if len(ended):
                if learner.keeps_moves_in:
                    end_trials(learner, ended, s2)
                if model.learned_exits:
                    tie_batch_rows(learner, s[cell == model.end])
                self._count_trials(ended, model.exit_utility[cell[ended]])
                cell[ended] = luck.starts(uniform[ended], model) if several_starts else start
            if self._strider.is_due():
                self._report_progress()
        runs.cell[:] = cell
        if self._log:
            self._note_scores()

    def _count_trials(self, ended: Ints, exit_utility: Floats) -> None:
        """Count a trial for each of these runs, and take a snapshot of those at a sample."""
        _, first_row, _, trials, began, earned, weight, total_return = self._runs
        if self._model.discount != 1:
            exit_utility *= weight[ended]
            weight[ended] = 1.0
        returns = earned[ended] + exit_utility
        total_return[ended] = totals = total_return[ended] + returns
        trials[ended] = done = trials[ended] + 1
        self._log.append((ended, done, returns, began[ended], totals, self._moves))
        began[ended], earned[ended] = self._moves, 0.0
        (due,) = self._is_sample.take(done, mode="clip").nonzero()
        if len(due):
            runs = ended[due]
            rows = first_row[runs] + self._sample_at[done[due]]
            for snapshots, table in self._tables:
                snapshots[rows] = table[runs]

    def _note_scores(self) -> None:
        """Empty the log into `scores`. It is quicker to deal with many moves' trials at once."""
        ended, done, *columns, moves_then = zip(*self._log, strict=True)
        places = self._score_at.take(np.concatenate(done), mode="clip")
        (due,) = (places >= 0).nonzero()
        runs, returns, began, totals = (np.concatenate(each)[due] for each in (ended, *columns))
        moves = np.repeat(moves_then, [*map(len, ended)])[due]
        scores = np.transpose([returns, moves - began, totals, moves])
        self.scores[self._runs.number[runs], places[due]] = scores
        self._log.clear()

    def _report_progress(self, alone: tuple[int, SeededRun] | None = None) -> None:
        runs = self._runs
        done = runs.trials + (self._moves - runs.began) / self.world.max_moves
        if alone:
            done[alone[0]] = trials_done(alone[1])
        left = np.maximum(self.samples[-1] - done, 0).sum()
        self._report(1 - left / (len(self.seeds) * self.samples[-1]))

    def _finish_alone(self, index: int) -> None:
        its: Any = _Runs._make(each.item(index) for each in self._runs)
        run = SeededRun(self.world, self.spec, self.seeds[its.number], None)
        self._handed_to(run.learner, np.array([index]))
        move = self._moves - its.began
        run.take_over(its.trials, move, self._moves, its.cell, its.earned, its.weight)
        run.total_return, run.scored_trials = its.total_return, self._scored
        for sample in range(bisect(self.samples, run.trials), len(self.samples)):
            trial = self.samples[sample]
            self._strider.advance(run, trial, lambda: self._report_progress((index, run)))
            self._snapshots.setup.ops.copy_runs(its.first_row + sample, run.learner.setup.ops, 0)
        self.scores[its.number, -len(run.scores) :] = run.scores
        self._runs.trials[index] = run.trials
