"""An experiment is cut into chunks, which any executor may run in any order."""

import math
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Executor, as_completed
from itertools import zip_longest

import numpy as np

from rl_core.arrays import Floats
from rl_core.errors import InputError
from rl_core.experiments.chunk import Chunk, Measurements
from rl_core.experiments.results import Comparison, Result
from rl_core.learners.catalogue import AnyLearner, LearnerSpec, parse_learner
from rl_core.learners.ops import Ops
from rl_core.world import World

MAX_RUNS, MAX_TRIALS = 100_000, 10_000_000
CHUNK_NUMBERS = 16_000_000
"""A chunk's snapshots hold about this many numbers at most."""
_ROUND_NUMBERS = (10, 12, 15, 20, 25, 30, 40, 50, 60, 70, 80, 90)


def sample_trials(trials: int) -> list[int]:
    """Round numbers, a dozen to each power of ten, and always the last trial."""
    rounded = {n * 10**power // 10 for power in range(len(str(trials))) for n in _ROUND_NUMBERS}
    return sorted({trial for trial in rounded if trial < trials} | {trials})


def _runs_between_reports(spec: LearnerSpec, trials: int) -> int:
    """Few enough for progress to show, though a batch needs hundreds to be quick."""
    if spec.kind.batches:
        return min(max(1_000_000 // trials, 250), 2000)
    return min(max(20_000 // trials, 1), 50)


class Experiment:
    def __init__(
        self,
        world: World,
        learners: Sequence[AnyLearner],
        runs: int,
        trials: int,
        seed: int = 0,
        initial: Floats | None = None,
    ) -> None:
        if not (1 <= runs <= MAX_RUNS and 1 <= trials <= MAX_TRIALS and seed >= 0 and learners):
            raise InputError(
                f"an experiment takes a learner or more, 1 to {MAX_RUNS:,} runs, "
                f"1 to {MAX_TRIALS:,} trials, and a seed from 0"
            )
        self.specs = [parse_learner(learner) for learner in learners]
        self.names = [
            typed if isinstance(typed, str) else str(spec)
            for typed, spec in zip(learners, self.specs, strict=True)
        ]
        self.worlds = [spec.world_for(world) for spec in self.specs]
        self.seeds, self.samples = range(seed, seed + runs), sample_trials(trials)
        self.initial = initial
        self._done: list[dict[range, Measurements]] = [{} for _ in learners]

    def chunks(self, workers: int = 1, eager: bool = False) -> list[tuple[int, Chunk]]:
        """Each with its learner's index, learners taking turns. `eager` puts small ones first."""
        shares = [
            [
                (index, Chunk(world, spec, seeds, self.samples, self._initial_for(spec)))
                for seeds in self._split(self._chunk_size(world, spec, workers), eager)
            ]
            for index, (world, spec) in enumerate(zip(self.worlds, self.specs, strict=True))
        ]
        return [task for turn in zip_longest(*shares) for task in turn if task]

    def add(self, index: int, chunk: Chunk, measurements: Measurements) -> None:
        self._done[index][chunk.seeds] = measurements

    @property
    def progress(self) -> float:
        done = sum(len(seeds) for parts in self._done for seeds in parts)
        return done / (len(self.seeds) * len(self.specs))

    def comparison(self) -> Comparison:
        """Of the runs finished so far."""
        results = []
        for index, (name, parts) in enumerate(zip(self.names, self._done, strict=True)):
            if order := sorted(parts, key=lambda seeds: seeds.start):
                seeds = [seed for part in order for seed in part]
                results.append(Result(index, name, seeds, [parts[part] for part in order]))
        return Comparison(self.samples, results)

    def _initial_for(self, spec: LearnerSpec) -> Floats | None:
        return self.initial if spec.kind.takes_initial else None

    def _chunk_size(self, world: World, spec: LearnerSpec, workers: int) -> int:
        if spec.plans:
            return len(self.seeds)
        numbers = 2 * world.model.n_states
        if spec.kind.batches:
            # Measured on the smallest of worlds, since building a learner may solve its world.
            tiny = World((("S",),), actions=world.actions)
            tables = spec.build(tiny, Ops(tiny.model.n_actions), 0).ops.tables
            numbers = world.model.n_states * (16 + sum(map(np.size, tables)))
        most = min(
            CHUNK_NUMBERS // (numbers * len(self.samples)) + 1,
            _runs_between_reports(spec, self.samples[-1]),
        )
        count = workers * math.ceil(len(self.seeds) / (most * workers))
        return math.ceil(len(self.seeds) / count)

    def _split(self, size: int, eager: bool) -> Iterator[range]:
        first = 0
        while first < len(self.seeds):
            count = min(size, max(4, 3 * first)) if eager else size
            yield self.seeds[first : first + count]
            first += count


def compare(
    world: World,
    learners: Sequence[AnyLearner],
    runs: int,
    trials: int,
    seed: int = 0,
    jobs: int = 1,
    executor: Executor | None = None,
    progress: Callable[[float], object] | None = None,
) -> Comparison:
    """Run each learner with the seeds from `seed` on. The result never depends on `jobs`.

    `jobs` is the number of processes to start, or of `executor`'s workers to keep busy.
    `progress` is told the share of the work that is done.
    """
    learners = [learners] if isinstance(learners, str) else learners
    if jobs < 1:
        raise InputError(f"jobs is a whole number from 1, not {jobs}")
    experiment = Experiment(world, learners, runs, trials, seed)
    tasks = experiment.chunks(jobs)

    def gather(executor: Executor | None) -> Comparison:
        for (index, chunk), measurements in _measured(tasks, executor):
            experiment.add(index, chunk, measurements)
            if progress:
                progress(experiment.progress)
        return experiment.comparison()

    if executor is not None or jobs == 1:
        return gather(executor)
    from rl_core.experiments.workers import Workers

    with Workers(min(jobs, len(tasks))) as workers:
        return gather(workers)


def _measured(
    tasks: list[tuple[int, Chunk]], executor: Executor | None
) -> Iterator[tuple[tuple[int, Chunk], Measurements]]:
    if executor is None:
        yield from ((task, task[1].measure()) for task in tasks)
        return
    futures = {executor.submit(Chunk.measure, task[1]): task for task in tasks}
    for future in as_completed(futures):
        yield futures[future], future.result()
