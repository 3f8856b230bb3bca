"""What a file is checked against: the rule, and the worlds and moves to compare it in."""

import random
from dataclasses import dataclass
from functools import cached_property

from rl_core.errors import InputError, quoted
from rl_core.learners.parts.about import Check
from rl_core.runs.learner_spec import LearnerSpec, parse_learner
from rl_core.worlds.files.world_file import load_world
from rl_core.worlds.world import World

MOST_MOVES = 600
"""The most moves in one case. A learner that chooses its own moves might never reach an exit."""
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

    def __str__(self) -> str:
        return f"{self.source}{' with steep costs' * self.is_steep}"

    @cached_property
    def world(self) -> World:
        return load_world(self.source).with_settings(**dict(self.settings))

    def actions(self, count: int = MOST_MOVES) -> tuple[str, ...]:
        """The actions to give: random, so that many are not greedy, but biased toward the exit."""
        actions = self.world.model.actions
        weights = [2 if action in self.toward else 1 for action in actions]
        return tuple(random.Random(self.seed).choices(actions, weights, k=count))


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
    # Very negative values, to catch a rule that clips them or starts its search for a max at -1.
    Case("4x3", (("discount", "0.6"), ("step_reward", "-19")), trials=20, seed=6, is_steep=True),
)
LAKE = Case("frozen-lake", (), trials=0, seed=1)
"""Nothing pays here until the goal, so it shows whether an agent goes on exploring."""


def check_of(rule: LearnerSpec) -> Check:
    """For a built-in learner whose numbers a class must match."""
    assert isinstance(rule.kind.check, Check)
    return rule.kind.check


def cases_for(check: Check) -> list[Case]:
    cases = [case for case in CASES if check.has_cut_offs or not case.cuts_off]
    return [case for case in cases if check.has_steep_rewards or not case.is_steep]


def parse_against(text: str) -> LearnerSpec:
    """A built-in learner, with any settings that a file must have."""
    against = parse_learner(text, allow_code=False) if ".py" not in text else None
    if against is None:
        raise InputError(f"--against takes a built-in learner, not the file {quoted(text)}")
    if against.kind.knows_the_answer:
        raise InputError(f"nothing can be checked against {against.name}: {against.kind.check}")
    for key in against.world_settings:
        raise InputError(f"{against.name}: {key} is a world's setting, and check picks the worlds")
    if "initial" in dict(against.typed):
        raise InputError(f"{against.name}: initial changes nothing, as a file may start anywhere")
    return against
