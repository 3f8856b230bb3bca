"""`compare`: an experiment is cut into chunks, which any executor may run in any order."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import Executor, Future
from functools import cache
from itertools import zip_longest
from queue import Empty, SimpleQueue
from typing import overload

import numpy as np

from rl_core.arrays import Floats
from rl_core.errors import InputError
from rl_core.experiments import batch_of_settings
from rl_core.experiments.batch import can_batch, too_few_to_batch
from rl_core.experiments.chunk import Chunk, Measurements, Report
from rl_core.experiments.results import Comparison, Result, told_apart
from rl_core.experiments.sampling import close_samples, even_windows, sample_trials
from rl_core.experiments.study import Study
from rl_core.experiments.varying import AnyVaried, Varied, as_varied, check_that_used, combinations
from rl_core.learners.parts.ops import Ops
from rl_core.runs.learner_spec import AnyLearner, LearnerSpec, parse_learner
from rl_core.runs.training import STRIDE_SECONDS
from rl_core.worlds.files.value_tables import as_table
from rl_core.worlds.files.world_file import AnyWorld, as_world
from rl_core.worlds.grid import STEP_OF, Cell
from rl_core.worlds.world import World

MAX_RUNS, MAX_TRIALS = 100_000, 10_000_000
CHUNK_NUMBERS = 16_000_000
"""A chunk's snapshots hold about this many numbers at most."""


def _shared_worlds(world: World, specs: Sequence[LearnerSpec]) -> list[World]:
    """Each spec's world. Specs with the same settings share one object, which is solved once."""
    keys = [frozenset(spec.world_settings.items()) for spec in specs]
    made = {key: spec.world_for(world) for key, spec in dict(zip(keys, specs, strict=True)).items()}
    return [made[key] for key in keys]


@cache
def _tiny_world(n_actions: int) -> World:
    return World(((".",) * 3,) * 3, actions=tuple(STEP_OF)[:n_actions])


def _numbers_a_state(spec: LearnerSpec, n_actions: int) -> int:
    """In a learner's tables. Measured in a tiny world, as building one may solve its world."""
    tiny, ops = _tiny_world(n_actions), Ops(n_actions)
    spec.build(tiny, ops, 0)
    return sum(map(np.size, ops.tables)) // tiny.model.n_states


class Experiment:
    """Hands out chunks and gathers results. An `index` names a learner with its varied settings."""

    def __init__(
        self,
        world: World,
        learners: Sequence[AnyLearner],
        runs: int,
        trials: int,
        seed: int = 0,
        initial: Floats | None = None,
        vary: Sequence[Varied] = (),
        pin: Cell | None = None,
    ) -> None:
        if not (1 <= runs <= MAX_RUNS and 1 <= trials <= MAX_TRIALS and seed >= 0 and learners):
            raise InputError(
                f"an experiment takes a learner or more, 1 to {MAX_RUNS:,} runs, "
                f"1 to {MAX_TRIALS:,} trials, and a seed from 0"
            )
        self.learners = [parse_learner(learner) for learner in learners]
        names = [
            typed if isinstance(typed, str) else str(spec)
            for typed, spec in zip(learners, self.learners, strict=True)
        ]
        self.names = told_apart(names, self.learners)
        self.combinations = combinations(world, self.learners, vary)
        self.specs = [combination.spec for combination in self.combinations]
        self.world, self.worlds = world, _shared_worlds(world, self.specs)
        self.seeds, self.initial, self.vary = range(seed, seed + runs), initial, vary
        self._pin, changes = pin, [change.after_trials for change in world.changes]
        self.samples = (close_samples if vary else sample_trials)(trials, changes)
        self.windows = None if vary else even_windows(trials, changes)
        alone = [[index] for index in range(len(self.specs))]
        groups = batch_of_settings.grouped(self.specs, self.worlds) if vary else alone
        self._groups = {group[0]: group for group in groups}
        """The groups of combinations that run as one, each under the index of its first."""
        self._done: list[dict[range, Measurements]] = [{} for _ in self.specs]
        self._results: dict[int, Result] = {}
        self._runs_done = 0
        self._under_way: dict[tuple[int, range], float] = {}

    def chunks(self, workers: int = 1, eager: bool = False) -> list[tuple[int, Chunk]]:
        """Each (index, chunk), with combinations taking turns. `eager` puts small chunks first."""
        if self.vary:  # many combinations keep the workers busy as it is, and large batches pay
            workers = math.ceil(workers / len(self._groups))
        shares = [
            [
                (index, self._chunk(index, seeds))
                for seeds in self._split(self._chunk_size(index, workers), eager)
            ]
            for index in self._groups
        ]
        # A worker keeps only its latest worlds, so the chunks of one world come together.
        places = [id(world) for world in self.worlds]
        shares.sort(key=lambda share: places.index(id(share[0][1].world)))
        return [task for turn in zip_longest(*shares) for task in turn if task]

    def add(self, index: int, chunk: Chunk, measurements: Measurements) -> None:
        size = len(chunk.seeds)
        for place, member in enumerate(self._groups[index]):
            runs = slice(place * size, (place + 1) * size)
            self._done[member][chunk.seeds] = measurements.part(runs)
            self._results.pop(member, None)
        self._runs_done += chunk.runs
        self._under_way.pop((index, chunk.seeds), None)

    def reporter(self, index: int, chunk: Chunk, then: Callable[[], None] = lambda: None) -> Report:
        """A callback for the chunk's progress, which any thread may call. It calls `then`."""

        def report(share: float) -> None:
            self._under_way[index, chunk.seeds] = share * chunk.runs
            then()

        return report

    @property
    def progress(self) -> float:
        runs = self._runs_done + sum(list(self._under_way.values()))
        return runs / (len(self.seeds) * len(self.specs))

    def comparison(self) -> Comparison:
        """The results of the runs finished so far."""
        trials = self.samples[-1:] if self.vary else self.samples
        return Comparison(trials, self._so_far(), self.world, self.windows)

    def study(self) -> Study:
        """The results so far, against the varied settings."""
        learners = self.names, self.learners, self.combinations
        return Study(
            self.samples[-1], self.vary, *learners, self.worlds, self._so_far(), self.world
        )

    def _so_far(self) -> list[Result]:
        for index, parts in enumerate(self._done):
            if parts and index not in self._results:
                order = sorted(parts, key=lambda seeds: seeds.start)
                seeds = [seed for part in order for seed in part]
                spec, measured = self.specs[index], [parts[part] for part in order]
                name = str(spec) if self.vary else self.names[index]
                self._results[index] = Result(index, name, spec, seeds, measured)
        return [self._results[index] for index in sorted(self._results)]

    def _chunk(self, index: int, seeds: range) -> Chunk:
        world, spec, group = self.worlds[index], self.specs[index], self._groups[index]
        initial = self.initial if spec.takes_initial else None
        cost_for = len(self.seeds) if seeds.start == self.seeds.start and not self.vary else 0
        specs = [self.specs[member] for member in group] if group[1:] else ()
        return Chunk(
            world, spec, seeds, self.samples, self.windows, initial, cost_for, specs, self._pin
        )

    def _chunk_size(self, index: int, workers: int) -> int:
        """Few enough runs to fit in memory, and for results to come in steadily."""
        world, spec, runs = self.worlds[index], self.specs[index], len(self.seeds)
        if spec.plans:
            return runs
        if is_batched := can_batch(spec, world):  # a batch needs hundreds of runs to be quick
            a_state = 16 + _numbers_a_state(spec, len(world.actions))
            most = min(max(1_000_000 // self.samples[-1], 250), 2000)
        else:
            a_state = 2 * len(self._groups[index])
            most = min(max(20_000 // self.samples[-1], 1), 50)
        most = min(most, CHUNK_NUMBERS // (a_state * world.model.n_states * len(self.samples)) + 1)
        count = workers * math.ceil(runs / (most * workers))
        size, worth_a_batch = math.ceil(runs / count), 2 * too_few_to_batch(spec)
        if is_batched and size < worth_a_batch and len(self._groups) >= workers > 1:
            # Halving a small batch saves no time. Single runs come in small pieces, to fill gaps.
            return min(runs, most) if min(runs, most) >= worth_a_batch else math.ceil(size / 2)
        return size

    def _split(self, size: int, eager: bool) -> Iterator[range]:
        first = 0
        while first < len(self.seeds):
            count = min(size, max(4, 3 * first)) if eager else size
            yield self.seeds[first : first + count]
            first += count


# Runs an experiment's chunks: here, in worker processes, or on the caller's executor.

Task = tuple[int, Chunk]
"""A chunk, and its combination's index."""


@overload
def compare(
    world: AnyWorld,
    learners: Sequence[AnyLearner],
    runs: int,
    trials: int,
    seed: int = 0,
    jobs: int = 1,
    executor: Executor | None = None,
    progress: Report | None = None,
    initial: Floats | float | None = None,
) -> Comparison: ...


@overload
def compare(
    world: AnyWorld,
    learners: Sequence[AnyLearner],
    runs: int,
    trials: int,
    seed: int = 0,
    jobs: int = 1,
    executor: Executor | None = None,
    progress: Report | None = None,
    initial: Floats | float | None = None,
    *,
    vary: AnyVaried,
) -> Study: ...


def compare(
    world: AnyWorld,
    learners: Sequence[AnyLearner],
    runs: int,
    trials: int,
    seed: int = 0,
    jobs: int = 1,
    executor: Executor | None = None,
    progress: Report | None = None,
    initial: Floats | float | None = None,
    *,
    vary: AnyVaried | None = None,
) -> Comparison | Study:
    """Run each learner with the seeds from `seed` on. The result never depends on `jobs`.

    `jobs` is the number of processes to start, or of `executor`'s workers to keep busy.
    `progress` is told the share of the work that is done.
    `initial` is a grid of utilities to start from, top row first, or one for every cell.
    `vary` has values for settings, as in {"alpha": [0.1, 0.2]}. Every combination of them is run,
    and the result is a `Study`.
    """
    learners = [learners] if isinstance(learners, str) else learners
    if jobs < 1:
        raise InputError(f"jobs is a whole number from 1, not {jobs}")
    world = as_world(world)
    table = None if initial is None else as_table(initial, world)
    if vary is not None and not vary:
        raise InputError("vary: there are no settings")
    experiment = Experiment(world, learners, runs, trials, seed, table, as_varied(vary or ()))
    check_that_used(world, experiment.learners, experiment.vary)
    for spec in experiment.learners:
        if table is not None and not spec.takes_initial:
            raise InputError(f"{spec.name} takes no initial utilities")
    tasks = experiment.chunks(jobs)

    def report() -> None:
        if progress:
            progress(experiment.progress)

    if executor is not None:
        _share_out(experiment, tasks, lambda task: executor.submit(Chunk.measure, task[1]), report)
    elif jobs == 1:
        _run_here(experiment, tasks, report)
    else:
        _run_in_workers(experiment, tasks, min(jobs, len(tasks)), report)
    return experiment.study() if vary else experiment.comparison()


def _run_here(experiment: Experiment, tasks: Iterable[Task], report: Callable[[], None]) -> None:
    for index, chunk in tasks:
        report()
        experiment.add(index, chunk, chunk.measure(experiment.reporter(index, chunk, report)))
    report()


def _run_in_workers(
    experiment: Experiment, tasks: list[Task], count: int, report: Callable[[], None]
) -> None:
    from rl_core.experiments.executor import Workers  # multiprocessing is slow to import

    with Workers(count) as workers:
        loads = [spec.is_built_in or workers.can_load(spec) for spec in experiment.learners]
        # A class that the workers cannot import, as from a notebook, is run here afterwards.
        travels = [loads[combination.learner] for combination in experiment.combinations]
        _share_out(
            experiment,
            [task for task in tasks if travels[task[0]]],
            lambda task: workers.watch(task[1].measure, experiment.reporter(*task)),
            report,
        )
    _run_here(experiment, [task for task in tasks if not travels[task[0]]], report)


def _share_out(
    experiment: Experiment,
    tasks: list[Task],
    submit: Callable[[Task], Future[Measurements]],
    report: Callable[[], None],
) -> None:
    pending: dict[Future[Measurements], Task] = {}
    finished: SimpleQueue[Future[Measurements]] = SimpleQueue()
    try:
        for task in tasks:
            future = submit(task)
            pending[future] = task
            future.add_done_callback(finished.put)
        while pending:
            try:
                future = finished.get(timeout=STRIDE_SECONDS)
            except Empty:
                pass
            else:
                experiment.add(*pending.pop(future), future.result())
            report()
    finally:  # after an interrupt or an error, nothing is left to run on
        for future in pending:
            future.cancel()
