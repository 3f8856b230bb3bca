"""Judges a class by where it ends up, for a rule of which two correct versions need not agree."""

import numpy as np

from rl_core.arrays import Weights
from rl_core.checking.cases import CASES, MOST_MOVES, Case
from rl_core.checking.student_run import started, table_of, values_of
from rl_core.learners.parts.policy_learner import PolicyLearner
from rl_core.numbers import counted
from rl_core.runs.learner_spec import LearnerSpec
from rl_core.runs.metrics import policy_loss
from rl_core.runs.run import Run
from rl_core.solver.solution import solve
from rl_core.worlds.world import World

CALM = Case("4x3", (("discount", "0.92"), ("noise", "0")), trials=0, seed=7)
"""With no slips, even a constant step settles on the truth. Few would write this γ into a rule."""
NEAR_VALUES, NEAR_POLICY = 0.01, 0.15
MOVES = (2_000, 4_000, 8_000, 16_000, 32_000, 64_000)
MOST_SWEEPS = 500


def share_lost(world: World, policy: Weights) -> float:
    """Its policy loss, as a share of a random walk's."""
    own, random = (policy_loss(world, each[None])[0] for each in (policy, np.ones_like(policy)))
    return float(own / random) if random else 0.0


def against_chance(share: float) -> str:
    if share >= 1:
        return "its policy does no better than a random walk"
    return f"its policy has come {1 - share:.0%} of the way from a random walk to the best"


def arrival_of(student: LearnerSpec) -> tuple[bool | None, str]:
    """Whether it arrives, and what was seen. None if it was still on its way."""
    if student.plans:
        for case in CASES:
            if not (error := _error(started(case, student).advance(MOST_SWEEPS))) < NEAR_VALUES:
                return False, f"in {case} it ends {error:.0%} off the best utilities"
        return True, "it ends with the best utilities"
    learns_chances = issubclass(student.kind, PolicyLearner)
    if learns_chances and _ignores_the_discount(student):  # it would find the same route
        return False, "it never uses self.gamma: it learns the same numbers whatever γ is"
    run, errors = started(CALM, student, () if learns_chances else CALM.actions(MOVES[-1])), []
    near = NEAR_POLICY if learns_chances else NEAR_VALUES
    for moves in MOVES:
        run.advance(moves=moves - run.moves)
        errors.append(share_lost(run.world, run.read().weights) if learns_chances else _error(run))
        has_stayed = moves == MOVES[-1] or (len(errors) > 1 and errors[-2] < near)
        if errors[-1] < near and has_stayed:  # and is not just passing through
            return True, f"it comes to the best {'policy' if learns_chances else 'utilities'}"
    seen = f"after {counted(run.moves, 'move')} in {CALM.source} with no slips, "
    if learns_chances:
        seen += against_chance(errors[-1])
    else:
        seen += f"it is {errors[-1]:.0%} off the best utilities"
    if errors[-1] < 0.8 * errors[-2]:
        return None, f"{seen}, and is still closing, so a larger step would tell"
    return False, seen


def _ignores_the_discount(student: LearnerSpec) -> bool:
    """Tried where an exit pays on entry, so that γ has no part in any reward."""
    cases = (Case("4x3-4e", (("discount", gamma),), trials=10, seed=8) for gamma in ("0.6", "0.8"))
    runs = [started(case, student, case.actions()) for case in cases]
    first = values_of(runs[0])
    one, other = (values_of(run.advance(moves=MOST_MOVES)) for run in runs)
    return np.array_equal(one, other) and not np.array_equal(one, first)


def _error(run: Run) -> float:
    """The largest, as a share of the largest utility."""
    truth, floor = solve(run.world).u, ~run.world.model.is_exit
    u = table_of(run).reshape(len(truth), -1).max(axis=1)
    return float(abs(u - truth)[floor].max() / abs(truth[floor]).max())
