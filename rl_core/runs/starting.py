"""Starting a run of the right kind, or training one to the end."""

from collections.abc import Sequence
from os import PathLike

from rl_core.arrays import Floats
from rl_core.errors import InputError
from rl_core.runs.given import GivenRun, given_moves
from rl_core.runs.planned import PlanRun
from rl_core.runs.reading import Reading
from rl_core.runs.run import Run
from rl_core.runs.seeded import SeededRun
from rl_core.runs.spec import AnyLearner, parse_learner
from rl_core.worlds.files.loading import AnyWorld, as_world
from rl_core.worlds.files.tables import as_table
from rl_core.worlds.files.text import Source
from rl_core.worlds.files.trials import load_trials
from rl_core.worlds.given_trial import Trial


def start(
    world: AnyWorld,
    learner: AnyLearner,
    seed: int = 0,
    given: Sequence[Trial] | None = None,
    initial: Floats | float | None = None,
) -> Run:
    """A run at its beginning. `initial` is a grid of utilities, top row first, or one for all."""
    spec = parse_learner(learner)
    world = spec.world_for(as_world(world))
    initial = None if initial is None else as_table(initial, world)
    if seed < 0:
        raise InputError(f"a seed is a whole number from 0, not {seed}")
    if given is None:
        return (PlanRun if spec.plans else SeededRun)(world, spec, seed, initial)
    moves = given_moves(given, world, spec)
    return GivenRun(world, spec, seed, initial).fed(moves)


def train(
    world: AnyWorld,
    learner: AnyLearner,
    trials: int | Source | Sequence[Trial],
    seed: int = 0,
    initial: Floats | float | None = None,
) -> Reading:
    """What a learner knows after a number of trials, or after given ones, or a file of them."""
    if isinstance(trials, Sequence | PathLike):
        given = load_trials(trials) if isinstance(trials, str | PathLike) else trials
        return start(world, learner, seed, given, initial).advance().read()
    if trials < 0:
        raise InputError(f"trials is a whole number from 0, not {trials}")
    return start(world, learner, seed, None, initial).advance(trials).read()
