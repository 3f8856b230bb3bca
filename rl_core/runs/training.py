"""Starting a run of the right kind, or training one to the end."""

from collections.abc import Callable, Sequence
from os import PathLike
from time import perf_counter

from rl_core.arrays import Floats
from rl_core.errors import InputError
from rl_core.runs.given_run import GivenMoves, GivenRun
from rl_core.runs.learner_spec import AnyLearner, parse_learner
from rl_core.runs.planner_run import PlanRun
from rl_core.runs.reading import Reading
from rl_core.runs.run import NO_LIMIT, Run
from rl_core.runs.seeded_run import SeededRun
from rl_core.worlds.files.text import Source
from rl_core.worlds.files.trial_files import load_trials
from rl_core.worlds.files.value_tables import as_table
from rl_core.worlds.files.world_file import AnyWorld, as_world
from rl_core.worlds.given_trial import Trial


def start(
    world: AnyWorld,
    learner: AnyLearner,
    seed: int = 0,
    given: Sequence[Trial] | None = None,
    initial: Floats | float | None = None,
    repeat: bool = False,
) -> Run:
    """A run at its beginning. With `repeat`, the given trials go round for ever.

    `initial` is one number for all, or utilities or Q values: by state, or as rows from the top.
    """
    spec = parse_learner(learner)
    world = spec.world_for(as_world(world))
    initial = None if initial is None else as_table(initial, world)
    if seed < 0:
        raise InputError(f"a seed is a whole number from 0, not {seed}")
    if own := spec.own_run(world):
        return own
    if given is None:
        return (PlanRun if spec.plans else SeededRun)(world, spec, seed, initial)
    moves = GivenMoves(given, world, spec, repeat)
    return GivenRun(world, spec, seed, initial).fed(moves)


def train(
    world: AnyWorld,
    learner: AnyLearner,
    trials: int | Source | Sequence[Trial],
    seed: int = 0,
    initial: Floats | float | None = None,
    given: Source | Sequence[Trial] | None = None,
) -> Reading:
    """What a learner knows after a number of trials, or after given ones, or a file of them.

    With both a number and `given`, those trials go round as often as it takes.
    """
    world = as_world(world)
    if isinstance(trials, Sequence | PathLike):
        if given is not None:
            raise InputError("beside given trials, trials is how many of them to run")
        given, trials = trials, NO_LIMIT
    if trials < 0:
        raise InputError(f"trials is a whole number from 0, not {trials}")
    given = load_trials(given, world) if isinstance(given, str | PathLike) else given
    return start(world, learner, seed, given, initial, trials < NO_LIMIT).advance(trials).read()


# Long work in short strides, so that someone who waits can be told how far it has got.

STRIDE_SECONDS = 0.05


class Strider:
    """Advances a run in strides of about `STRIDE_SECONDS`. Their length never alters the result."""

    def __init__(self) -> None:
        self._moves, self._reported_at = 1, perf_counter()

    def advance(self, run: Run, until_trial: int, report: Callable[[], object]) -> None:
        while run.trials < until_trial and not run.ended:
            began, before = perf_counter(), run.moves
            run.advance(until_trial - run.trials, self._moves)
            if perf_counter() - began > STRIDE_SECONDS:
                self._moves = max(self._moves // 2, 1)
            elif run.moves - before == self._moves:
                self._moves *= 2
            if self.is_due():
                report()

    def is_due(self) -> bool:
        """Whether it is time for another report."""
        due = perf_counter() - self._reported_at > STRIDE_SECONDS
        if due:
            self._reported_at = perf_counter()
        return due


def trials_done(run: Run) -> float:
    """Trials finished, plus a fraction for the present one: how near it is to being cut off."""
    longest = run.world.model.n_states if run.spec.plans else run.world.max_moves
    return run.trials + min(run.move / longest, 1)
