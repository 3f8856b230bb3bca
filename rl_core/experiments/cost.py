"""What a learner costs, counted in a way that neither batching nor the machine can change."""

from rl_core.runs.run import NO_LIMIT
from rl_core.runs.seeded import SeededRun
from rl_core.runs.spec import LearnerSpec
from rl_core.runs.starting import start
from rl_core.worlds.world import World

MOVES_WATCHED, ENOUGH_UPDATES = 50, 600


def updates_a_move(world: World, spec: LearnerSpec, seed: int) -> float | None:
    """The entries that its rule updates for each move, or None if that cannot be followed."""
    run = start(world, spec, seed)
    if run.learner.solves:
        return run.learner.read_cost()
    if not isinstance(run, SeededRun):
        return None
    # Whole trials, since some learners save up their work until the end.
    run.explaining, run.max_moves, updates = NO_LIMIT, min(run.max_moves, MOVES_WATCHED), 0
    while updates < ENOUGH_UPDATES and (run.moves < MOVES_WATCHED or run.move):
        if (count := run.step().updates_made()) is None:
            return None
        updates += count
    return updates / run.moves
