"""Measures a step size that no setting can describe, such as 1/√n or max(0.1, 1/n).

After a trial of one move, every rule for a table has moved one estimate by α times its error. That
lets no mistake through: the learner must still agree with the rule, given those steps, everywhere.
"""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from rl_core.checking.cases import CASES, MOST_MOVES
from rl_core.checking.estimates import table_of
from rl_core.checking.trails import started
from rl_core.errors import InputError
from rl_core.learning.learner import clear_exit
from rl_core.learning.ops import Each
from rl_core.learning.step_size import StepSize
from rl_core.numbers import brief
from rl_core.runs.spec import LearnerSpec
from rl_core.runs.teaching import teach

ROUNDING = 1e-6
"""Of 32-bit floats."""


@dataclass(frozen=True)
class Measured(StepSize):
    steps: tuple[float, ...]

    def __call__(self, n: Each) -> float:
        return self.steps[int(n) - 1]

    def __str__(self) -> str:
        return f"{brief(self(1))} to {brief(self(100))} in 100"


def falls(steps: list[float]) -> bool:
    """Whether these are step sizes, and none is larger than the one before."""
    return all(0 < after <= before + ROUNDING for before, after in pairwise([1.0, *steps]))


def measured_steps(student: LearnerSpec, table: str) -> Measured | None:
    """None unless they fall. A constant has to be in the file, or 1 - α would pass for α."""
    run, steps = started(CASES[0], student), []
    is_exit = run.world.model.is_exit
    s, exit_state = int(np.argmin(is_exit)), int(np.argmax(is_exit))
    clear_exit(run.learner, exit_state)
    try:
        before = table_of(run, table)[s].item(0)
        for _ in range(MOST_MOVES):
            r = 1.0 if before <= 0 else -1.0  # so that the error is never small
            with student.guard():
                teach(run.learner, s, 0, r, exit_state, 0.0, ends=True)
            after = table_of(run, table)[s].item(0)
            steps.append((after - before) / (r - before))
            before = after
    except InputError:  # it may need its own act to have been called
        return None
    return Measured(tuple(steps)) if falls(steps) and steps[-1] < steps[0] - ROUNDING else None
