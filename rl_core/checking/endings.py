"""Ways to end a trial that are as right as the built-in learner's own.

Each stands in for its `end_trial`, and is given the learner and the last state.
"""

from collections.abc import Callable
from functools import partial
from typing import Any

from rl_core.checking.cases import Case

Ending = Callable[[Any, int], None]
Endings = Callable[[Any, Case], list[Ending]]


def no_others(learner: Any, case: Case) -> list[Ending]:
    return []


def after_a_cut_off(learner: Any, case: Case) -> list[Ending]:
    """SARSA takes no a' then. It may draw any, or leave the last move unlearned."""
    choices = [*range(learner.n_actions), None] if case.cuts_off else []
    return [partial(_with_next_action, a2) for a2 in choices]


def _with_next_action(a2: int | None, sarsa: Any, s2: int) -> None:
    if a2 is not None:
        sarsa.update(*sarsa.waiting, sarsa.q[s2][a2])
    sarsa.waiting = None
    type(sarsa).end_trial(sarsa, s2)


def in_the_other_order(learner: Any, case: Case) -> list[Ending]:
    """Where every visit counts, a trial's returns may be learned from first to last."""
    return [_oldest_first] if learner.visits == "every" else []


def _oldest_first(learner: Any, exit_state: int) -> None:
    g, returns = 0.0, []
    for *place, r in reversed(learner.trial):
        g = r + learner.gamma * g
        returns.append((*place, g))
    for move in reversed(returns):  # each as a trial of one move, which pays the whole return
        learner.trial = [move]
        type(learner).end_trial(learner, exit_state)
