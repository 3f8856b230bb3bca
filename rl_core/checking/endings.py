"""Ways to end a trial that are as right as the built-in learner's own.

Each stands in for its `end_trial`, and is given the learner and the last state.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from rl_core.checking.cases import Case
from rl_core.learning.about import Check

Ending = Callable[[Any, int], None]


def other_endings(check: Check, learner: Any, case: Case) -> list[Ending]:
    if check.may_end_with == "any next action" and case.cuts_off:
        # SARSA takes no a' then. It may draw any, or leave the last move unlearned.
        return [partial(_with_next_action, a2) for a2 in (*range(learner.n_actions), None)]
    if check.may_end_with == "the oldest move first" and learner.visits == "every":
        return [_oldest_first]
    return []


def _with_next_action(a2: int | None, sarsa: Any, s2: int) -> None:
    if a2 is not None:
        sarsa.update(*sarsa.waiting, sarsa.q[s2][a2])
    sarsa.waiting = None
    type(sarsa).end_trial(sarsa, s2)


def _oldest_first(learner: Any, exit_state: int) -> None:
    g, returns = 0.0, []
    for *place, r in reversed(learner.trial):
        g = r + learner.gamma * g
        returns.append((*place, g))
    for move in reversed(returns):  # each as a trial of one move, which pays the whole return
        learner.trial = [move]
        type(learner).end_trial(learner, exit_state)
