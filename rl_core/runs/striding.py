"""Long work in short strides, so that someone who waits can be told how far it has got."""

from collections.abc import Callable
from time import perf_counter

from rl_core.runs.run import Run

STRIDE_SECONDS = 0.05


class Strider:
    """Fits the moves in a stride to the learner's speed. Strides never change a run."""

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
    """With the present trial counted by how near it is to being cut off."""
    longest = run.world.model.n_states if run.spec.plans else run.world.max_moves
    return run.trials + min(run.move / longest, 1)
