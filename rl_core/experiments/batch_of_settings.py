"""Runs of a passive rule that differ only in α or λ, made as one.

A passive learner's moves depend on its seed alone. So the loop for one run serves all the variants,
if each utility is an array with an entry for each.
"""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from rl_core.arrays import Floats
from rl_core.learners.parts.learner import Estimates
from rl_core.learners.parts.passive_learner import policy_followed
from rl_core.learners.parts.step_size import Constant
from rl_core.learners.parts.traces import FADED
from rl_core.runs.learner_spec import LearnerSpec
from rl_core.runs.run import Run
from rl_core.worlds.world import World

FEWEST, MOST = 4, 128
MOST_STATES = 400
"""Past these limits, runs are quicker on their own."""


def grouped(specs: Sequence[LearnerSpec], worlds: Sequence[World]) -> list[list[int]]:
    """The indices of `specs`, in groups that run as one. A spec that cannot share is alone."""
    alike: dict[object, list[int]] = {}
    for index, (spec, world) in enumerate(zip(specs, worlds, strict=True)):
        key = spec.without("alpha", "lambda") if _can_share(spec, world) else index
        alike.setdefault(key, []).append(index)
    groups = []
    for indices in alike.values():
        size = MOST if len(indices) >= FEWEST else 1
        groups += [indices[first : first + size] for first in range(0, len(indices), size)]
    return groups


def _can_share(spec: LearnerSpec, world: World) -> bool:
    is_tested = spec.is_built_in and vars(spec.kind).get("batches_settings", False)
    is_plain = not world.changes and world.model.n_states <= MOST_STATES
    return is_plain and is_tested and isinstance(spec.values(world)["alpha"], Constant)


def spread(run: Run, variants: Sequence[LearnerSpec]) -> None:
    """Make a new run of the first variant stand for them all."""
    learner: Any = run.learner
    values = [spec.values(run.world) for spec in variants]
    alpha = np.array([each["alpha"] for each in values])
    learner.alpha, learner.u = lambda n: alpha, np.outer(learner.u, np.ones(len(variants)))
    if "lambda" in values[0]:
        vars(learner).update(
            lambda_=np.array([each["lambda"] for each in values]),
            e=EveryTrace(learner.u.shape),
        )


def estimates_of(run: Run) -> Estimates:
    """The estimates of a run from `spread`, with utilities as [variant, state]."""
    cells = run.world.model.n_states
    return Estimates(run.learner.u[:cells].T.copy(), policy_followed(run.learner)[:cells])


class EveryTrace:
    """Does what `Traces` does, in one table of [state, variant]."""

    def __init__(self, shape: tuple[int, int]) -> None:
        self._e = np.zeros(shape)

    def fade(self, factor: Floats) -> None:
        self._e *= factor
        self._e *= self._e >= FADED

    def visit(self, s: int, kind: str) -> None:
        self._e[s] = self._e[s] + 1.0 if kind == "accumulating" else 1.0

    def items(self) -> Iterable[tuple[slice, Floats]]:
        """All the states at once."""
        return [(slice(None), self._e)]

    def clear(self) -> None:
        self._e[:] = 0.0
