"""Runs an experiment's chunks: here, in worker processes, or on the caller's executor."""

from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import Executor, Future
from queue import Empty, SimpleQueue
from typing import overload

from rl_core.arrays import Floats
from rl_core.errors import InputError
from rl_core.experiments.chunk import Chunk, Measurements, Report
from rl_core.experiments.experiment import Experiment
from rl_core.experiments.results import Comparison
from rl_core.experiments.study import Study
from rl_core.experiments.varying import AnyVaried, as_varied, check_that_used
from rl_core.runs.spec import AnyLearner
from rl_core.runs.striding import STRIDE_SECONDS
from rl_core.worlds.files.loading import AnyWorld, as_world
from rl_core.worlds.files.tables import as_table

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
    check_that_used(world, experiment.learners, as_varied(vary or ()))
    for spec in experiment.learners:
        if table is not None and not spec.kind.takes_initial:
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
    def measure(task: Task) -> Measurements:
        record = experiment.reporter(*task)

        def record_and_report(share: float) -> None:
            record(share)
            report()

        return task[1].measure(record_and_report)

    for task in tasks:
        report()
        experiment.add(*task, measure(task))
    report()


def _run_in_workers(
    experiment: Experiment, tasks: list[Task], count: int, report: Callable[[], None]
) -> None:
    from rl_core.experiments.workers import Workers  # multiprocessing is slow to import

    with Workers(count) as workers:
        loads = [spec.is_built_in or workers.can_load(spec) for spec in experiment.learners]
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
