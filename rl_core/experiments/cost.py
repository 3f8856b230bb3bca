"""What a learner costs, counted in a way that neither batching nor the machine can change."""

from typing import Any

from rl_core.runs.spec import LearnerSpec
from rl_core.runs.starting import start
from rl_core.worlds.world import World

MOVES_WATCHED = 200


def updates_a_move(world: World, spec: LearnerSpec, seed: int) -> float | None:
    """The estimates that its rule works out for each move, or None if it keeps them elsewhere."""
    run = start(world, spec, seed)
    learner, writes = run.learner, 0
    if (solved := learner.solved_a_move()) is not None:
        return solved

    class Watched(list[Any]):
        def __setitem__(self, index: Any, value: Any) -> None:
            nonlocal writes
            writes += 1
            super().__setitem__(index, value)

    floor = (~run.world.model.is_exit).tolist()
    if isinstance(q := getattr(learner, "q", None), list):
        q[:] = [Watched(row) if counts else row for row, counts in zip(q, floor, strict=True)]
    elif isinstance(learner.u, list):
        learner.u = Watched(learner.u)
    run.advance(moves=MOVES_WATCHED)
    if run.move:
        with spec.guard():
            learner.end_trial(run.s)  # some learners save up their work until then
    if q is None:
        writes -= run.trials - run.cut_off  # meeting an exit is no update
    return writes / run.moves if writes > 0 else None
