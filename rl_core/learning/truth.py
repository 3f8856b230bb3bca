"""What a learner is trying to learn, and where that is judged."""

import numpy as np

from rl_core.arrays import Bools
from rl_core.exact.solution import Solution, evaluate, solve
from rl_core.worlds.world import World


def truth_for(world: World, passive: bool) -> Solution:
    """What a learner of this kind is trying to learn."""
    return evaluate(world) if passive else solve(world)


def judged_states(world: World, passive: bool) -> Bools:
    """The floor cells that a learner of this kind can reach, where the truth is finite."""
    truth = truth_for(world, passive)
    reached = truth.visited if passive else truth.reachable
    return reached & ~world.model.is_exit & np.isfinite(truth.u)
