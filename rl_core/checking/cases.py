"""The worlds in which a learner is checked, and the moves that it is given there."""

import random
from dataclasses import dataclass
from functools import cache

from rl_core.worlds.files.loading import load_world
from rl_core.worlds.world import World

MOST_MOVES = 600
"""In one case. A learner that chooses its own might never reach an exit."""
DOWNWARD = ("down", "right")


@dataclass(frozen=True)
class Case:
    """A built-in world with other settings, so that flags alone can open it in the app."""

    source: str
    settings: tuple[tuple[str, str], ...]
    trials: int
    seed: int
    cuts_off: bool = False
    toward: tuple[str, ...] = ("up", "right")
    """The way to the exit that pays."""
    is_steep: bool = False
    """Whether its rewards are far larger than 1."""

    @property
    def world(self) -> World:
        return _world_of(self)

    @property
    def actions(self) -> tuple[str, ...]:
        """At random, so that many are not the greedy one, and more often toward the exits."""
        actions = self.world.model.actions
        weights = [2 if action in self.toward else 1 for action in actions]
        return tuple(random.Random(self.seed).choices(actions, weights, k=MOST_MOVES))


@cache
def _world_of(case: Case) -> World:
    return load_world(case.source).with_settings(**dict(case.settings))


# The discounts differ, so that no number written into a rule can pass for γ. All these worlds
# have four actions, which a student may take for granted.
CASES = (
    # Slips, and values of both signs.
    Case("4x3", (("discount", "0.9"),), trials=10, seed=1),
    # The other timing of rewards. Moves cost so much that a whole row of Q is soon below 0.
    Case("4x3-4e", (("discount", "0.75"), ("step_reward", "-0.6")), trials=10, seed=2),
    # Rewards of 0, exits that pay 0, and another number of cells. With most seeds no trial gets to
    # the goal, and nothing is learned.
    Case("frozen-lake", (("discount", "0.95"), ("noise", "0.3")), 12, 189, toward=DOWNWARD),
    Case("frozen-lake", (("discount", "0.85"), ("step_reward", "0.3"), ("noise", "0")), 6, seed=4),
    # No exits, so every trial is cut off, in a cell that is still worth something.
    Case("jumps", (("step_reward", "-0.5"),), trials=6, seed=5, cuts_off=True),
    # Values that only fall, and far: past a clip, or the -1 that a search for the max starts from.
    Case("4x3", (("discount", "0.6"), ("step_reward", "-19")), trials=20, seed=6, is_steep=True),
)
