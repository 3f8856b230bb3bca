"""A learner's estimates as one row of numbers, however it keeps them."""

from collections import defaultdict
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from rl_core.arrays import Floats
from rl_core.learning.learner import Learner, as_array
from rl_core.learning.policy_learner import PolicyLearner, checked_chances
from rl_core.learning.q_learner import QLearner
from rl_core.runs.run import Run


class Estimate(NamedTuple):
    """One of the numbers in that row."""

    letter: str
    keys: str
    """As equations show them: `(1,2)`, or `((1,2),↑)`."""
    state: int

    def __str__(self) -> str:
        return self.letter + self.keys


def usual_table(learner: Learner) -> str:
    return "q" if isinstance(learner, QLearner) else "u"


def table_of(run: Run, name: str) -> Floats:
    """With 0 at the exits, whose entries are a matter of convention."""
    learner, model = run.learner, run.world.model
    shape = (model.n_states, model.n_actions)[: 2 if isinstance(learner, QLearner) else 1]
    with run.spec.guard():
        is_worked_out = learner.solves or run.spec.plans
        kept = run.estimates().u if is_worked_out else getattr(learner, name)
        if isinstance(kept, defaultdict) and kept.default_factory:
            kept = {**dict.fromkeys(range(model.n_states), kept.default_factory()), **kept}
        table = as_array(kept, name, *shape)
    table[model.is_exit] = 0.0
    return table


def tables_of(run: Run) -> dict[str, Floats]:
    """All that it keeps in the shape of its estimates."""
    tables = {}
    for name in (usual_table(run.learner), *vars(run.learner)):
        with suppress(ValueError):
            tables[name] = table_of(run, name)
    return tables


def values_of(run: Run, table: str) -> Floats:
    """The table's numbers, and then those of a policy that is learned."""
    values = table_of(run, table).ravel()
    if not isinstance(run.learner, PolicyLearner):
        return values
    with run.spec.guard():
        chances = [checked_chances(run.learner, s) for s in range(run.world.model.n_states)]
    return np.concatenate([values, np.ravel(chances)])


def estimates_of(run: Run) -> list[Estimate]:
    """What each number of `values_of` stands for."""
    model = run.world.model
    states, arrows = range(model.n_states), [*map(model.arrow, range(model.n_actions))]
    pairs = [(f"({model.name(s)},{arrow})", s) for s in states for arrow in arrows]
    if isinstance(run.learner, QLearner):
        return [Estimate("Q", *pair) for pair in pairs]
    chances = pairs if isinstance(run.learner, PolicyLearner) else []
    return [Estimate("U", model.name(s), s) for s in states] + [Estimate("π", *p) for p in chances]
