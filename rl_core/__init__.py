"""Grid worlds, their exact solutions, and learners to set loose in them.

print(rl_core.solve("4x3"))
print(rl_core.train("4x3", "td", trials=100))
"""

from typing import TYPE_CHECKING

from rl_core.errors import InputError
from rl_core.experiments.experiment import compare
from rl_core.experiments.results import Comparison
from rl_core.experiments.study import Study
from rl_core.explain.why import Finding
from rl_core.learners import LEARNERS
from rl_core.learners.linear_q import LinearQ
from rl_core.learners.linear_td import LinearTD
from rl_core.learners.parts.explanation import Explanation, Update
from rl_core.learners.parts.learner import Learner
from rl_core.learners.parts.own_views import Layer
from rl_core.learners.parts.passive_learner import PassiveLearner
from rl_core.learners.parts.planner import Planner
from rl_core.learners.parts.policy_learner import PolicyLearner
from rl_core.learners.parts.q_learner import QLearner
from rl_core.runs.metrics import best_fit_error
from rl_core.runs.reading import Reading
from rl_core.runs.run import Run
from rl_core.runs.training import start, train
from rl_core.settings import Setting
from rl_core.solver.policy_ranges import turning_points
from rl_core.solver.solution import Solution, evaluate, solve
from rl_core.worlds.files.trial_files import load_trials, parse_trials
from rl_core.worlds.files.value_tables import load_utilities
from rl_core.worlds.files.world_file import BUILT_IN, load_world, parse_world
from rl_core.worlds.world import World

if TYPE_CHECKING:
    from rl_core.checking.judging import check


def __getattr__(name: str) -> object:
    """`check` is loaded on its first use, as every command starts sooner without it."""
    if name != "check":
        raise AttributeError(f"module 'rl_core' has no attribute {name!r}")
    from rl_core.checking.judging import check

    return check


__all__ = [
    "BUILT_IN",
    "LEARNERS",
    "Comparison",
    "Explanation",
    "Finding",
    "InputError",
    "Layer",
    "Learner",
    "LinearQ",
    "LinearTD",
    "PassiveLearner",
    "Planner",
    "PolicyLearner",
    "QLearner",
    "Reading",
    "Run",
    "Setting",
    "Solution",
    "Study",
    "Update",
    "World",
    "best_fit_error",
    "check",
    "compare",
    "evaluate",
    "load_trials",
    "load_utilities",
    "load_world",
    "parse_trials",
    "parse_world",
    "solve",
    "start",
    "train",
    "turning_points",
]
