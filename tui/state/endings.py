"""How trials end from the cursor's cell, if the arrows are followed."""

from concurrent.futures import Future

import numpy as np

from rl_core.arrays import Weights
from rl_core.exact.destinations import Destinations, Ending
from rl_core.runs.reading import Reading
from rl_core.worlds.model import Model
from tui.names import SOLVED_AT_ONCE
from tui.state.background import ANALYSES


class Endings:
    """In a large world it takes a solve in the background, which is kept while the arrows stay."""

    def __init__(self) -> None:
        self._model: Model | None = None
        self._asked: tuple[Weights, int] | None = None
        self._job: Future[Ending] | None = None
        self._solved: tuple[Model, Weights, Destinations] | None = None
        self.is_awaited = False

    def of(self, reading: Reading, s: int, is_moving_on: bool) -> Ending | None:
        """None until it is known. A slow solve is not begun for arrows that are about to change."""
        policy, model = reading.weights, reading.model
        if model is not self._model:
            self.stop(for_good=True)
            self._model = model
        if model.n_states <= SOLVED_AT_ONCE:
            return self._work_out(model, policy, s)
        if not (self._asked and self._asked[1] == s and np.array_equal(self._asked[0], policy)):
            self.stop()
            if is_moving_on:
                return None
            self._asked, self._job = (
                (policy, s),
                ANALYSES.submit(lambda: self._work_out(model, policy, s)),
            )
        assert self._job
        self.is_awaited = not self._job.done()
        return None if self.is_awaited else self._job.result()

    def stop(self, for_good: bool = False) -> None:
        if for_good:
            self._solved = None
        if self._job:
            self._job.cancel()
        self._asked, self._job, self.is_awaited = None, None, False

    def _work_out(self, model: Model, policy: Weights, s: int) -> Ending:
        solved = self._solved
        if not (solved and solved[0] is model and np.array_equal(solved[1], policy)):
            solved = self._solved = None  # so that two are never held at once
            solved = self._solved = model, policy, Destinations(model, policy)
        return solved[2].of(s)
