"""The loop that steps many runs at once. Run k is bit for bit the single run with its seed."""

from bisect import bisect
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from rl_core.arrays import Floats, Ints
from rl_core.experiments.scores import Score, Tally
from rl_core.learners.parts.batch_ops import SPARE, BatchOps
from rl_core.learners.parts.learner import Estimates, Learner
from rl_core.learners.parts.state_tables import tie_batch_rows
from rl_core.learners.sarsa import Sarsa
from rl_core.runs import luck
from rl_core.runs.learner_spec import LearnerSpec
from rl_core.runs.seeded_run import SeededRun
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


def too_few_to_batch(spec: LearnerSpec) -> int:
    """How few runs are quicker one by one. The longest run can take 200 times the median."""
    # A rule that solves gains most from a batch, and one that ends each trial apart gains least.
    return 8 if spec.kind.solves else 48 if spec.kind is Sarsa else 24


def _places(trials: Sequence[int]) -> Ints:
    """For each trial up to one past the last of these: its place among them, or else -1."""
    places = np.full(trials[-1] + 2, -1, np.int32)
    places[list(trials)] = np.arange(len(trials))
    return places  # type: ignore[return-value]


class Batch:
    """After `finish`, row run * len(samples) + sample of the results holds that moment."""

    def __init__(
        self,
        world: World,
        spec: LearnerSpec,
        seeds: Sequence[int],
        samples: Sequence[int],
        initial: Floats | None = None,
        edges: Sequence[int] = (),
    ) -> None:
        """At the trials in `edges`, it notes each run's score but not its estimates."""
        self.world, self.spec, self.seeds, self.samples = world, spec, seeds, samples
        self._edges, self._noted = edges, sorted({*samples, *edges})
        self._scores = np.zeros((len(Score._fields), len(seeds), len(self._noted)))
        self._noted_at, self._sample_at = _places(self._noted), _places(samples)
        self._is_sample = self._sample_at >= 0
        self.snapshots = self._learner(len(seeds) * len(samples))
        model = world.agents_model
        self._with_exits = (model.pay + model.discount * model.exit_utility[model.dest]).ravel()
        """By way: the reward, with what the exit is worth if it leads to one."""

        self.learner = self._learner(len(seeds), initial)
        self._is_late = bool(spec.kind.keeps_moves_in)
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
                self._keep(going)
            self._step_block()
        for index in going.tolist():
            self._finish_alone(index)

    @property
    def scores(self) -> Floats:
        """[field of Score, row]"""
        return self._scores[..., self._noted_at[list(self.samples)]].reshape(len(self._scores), -1)

    @property
    def totals(self) -> Floats:
        """[return or moves, run, edge]"""
        _, _, total_return, moves = self._scores[..., self._noted_at[list(self._edges)]]
        return np.array([total_return, moves])

    def estimates(self) -> Estimates:
        """The estimates of every run and sample, end to end."""
        return self.snapshots.read_estimates().of_the_map(self.snapshots.setup)

    def _learner(self, runs: int, initial: Floats | None = None) -> Learner:
        return self.spec.build(self.world, BatchOps(self.world.model.n_actions, runs), 0, initial)

    def _hand_over(self, heir: Learner, runs: Ints) -> None:
        heir.setup.ops.copy_runs(slice(None), self.learner.setup.ops, runs)
        if self._is_late:
            hand_over(self.learner, heir, runs)

    def _keep(self, going: Ints) -> None:
        learner = self._learner(len(going))
        self._hand_over(learner, going)
        self.learner, self._run, self._cell = learner, self._run[going], self._cell[going]
        self._tally.keep(going)

    def _step_block(self) -> None:
        world, model, learner = self.world, self.world.agents_model, self.learner
        uniform = np.empty((len(self._run), BLOCK, 2))
        for run, block in zip(self._run.tolist(), uniform, strict=True):
            self._sources[run].random(out=block)
        for_learner, for_world = uniform.T.copy()
        coins, dice = luck.learner_luck(for_learner, model)
        mover, dest, pay = luck.mover_of(model), model.dest.ravel(), model.pay.ravel()
        bands = mover.bands(for_world).astype(np.intp)
        meet_exit, tally, cell = learner.meet_exit, self._tally, self._cell
        first = np.arange(len(self._run)) * model.n_states
        may_be_cut_off = tally.moves + BLOCK - tally.began.min() >= world.max_moves

        for index, (coin, die, band) in enumerate(
            zip(coins, dice.astype(np.intp), bands, strict=True)
        ):
            s = first + cell
            a = learner.act(s, coin, die)
            if model.learned_exits:
                a = np.where(world.model.is_exit[cell], EXIT_ACTION, a)
            way = mover.ways(cell, a, band)
            r, cell = pay[way], dest[way]
            s2, ends = first + cell, model.is_exit[cell]
            if meet_exit:
                meet_exit(s2[ends], model.exit_utility[cell[ends]])
            learner.learn(s, a, r if meet_exit else self._with_exits[way], s2)
            tally.count_move(r)
            if may_be_cut_off:
                ends |= tally.began == tally.moves - world.max_moves
            (ended,) = ends.nonzero()
            if len(ended):
                self._end_trials(ended, s, s2, model.exit_utility[cell[ended]])
                several = len(model.starts) > 1
                cell[ended] = (
                    luck.starts(for_world[index, ended], model) if several else model.starts[0]
                )
            if self._strider.is_due():
                self._report_progress()
        self._cell = cell
        self._note_scores()

    def _note_scores(self) -> None:
        if ended := self._tally.take_ended_trials():
            places = self._noted_at.take(ended.numbers, mode="clip")
            (noted,) = (places >= 0).nonzero()
            self._scores[:, self._run[ended.runs[noted]], places[noted]] = ended.scores[:, noted]

    def _report_progress(self, alone: tuple[int, SeededRun] | None = None) -> None:
        tally = self._tally
        done = tally.trials + (tally.moves - tally.began) / self.world.max_moves
        if alone:
            done[alone[0]] = trials_done(alone[1])
        left = np.maximum(self.samples[-1] - done, 0).sum()
        self._report(1 - left / (len(self.seeds) * self.samples[-1]))

    def _end_trials(self, ended: Ints, s: Ints, s2: Ints, exit_utility: Floats) -> None:
        learner, model = self.learner, self.world.agents_model
        if self._is_late:
            end_trials(learner, ended, s2)
        if model.learned_exits:
            tie_batch_rows(learner, s[s2 % model.n_states == model.end])
        trials = self._tally.end_trials(ended, exit_utility)
        (due,) = self._is_sample.take(trials, mode="clip").nonzero()
        if len(due):
            runs = ended[due]
            rows = self._run[runs] * len(self.samples) + self._sample_at[trials[due]]
            self.snapshots.setup.ops.copy_runs(rows, learner.setup.ops, runs)

    def _finish_alone(self, index: int) -> None:
        number, tally = int(self._run[index]), self._tally
        run = SeededRun(self.world, self.spec, self.seeds[number], None)
        self._hand_over(run.learner, np.array([index]))
        run.take_over(
            trials=int(tally.trials[index]),
            move=tally.moves - int(tally.began[index]),
            moves=tally.moves,
            s=int(self._cell[index]),
            earned=float(tally.earned[index]),
            weight=float(tally.weight[index]),
        )
        run.total_return = float(tally.total_return[index])
        for trial in self._noted[bisect(self._noted, run.trials) :]:
            self._strider.advance(run, trial, lambda: self._report_progress((index, run)))
            self._scores[:, number, self._noted_at[trial]] = Score.of(run)
            if (sample := int(self._sample_at[trial])) >= 0:
                row = number * len(self.samples) + sample
                self.snapshots.setup.ops.copy_runs(row, run.learner.setup.ops, 0)
        tally.trials[index] = run.trials
