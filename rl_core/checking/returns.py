"""Tells a return that is worked out wrongly from a right one that belongs to another move."""

from math import isclose

from rl_core.checking.trails import Step
from rl_core.checking.words import value_of
from rl_core.learning.explanation import Update
from rl_core.worlds.model import Model


def from_another_move(yours: Update, rule: Update, steps: list[Step], model: Model) -> list[str]:
    """Words for it, if each update's G is the return from one move, and those are not the same."""
    returns = _returns(steps, model)
    own, wanted = (_move_with(value_of("G", update), returns) for update in (yours, rule))
    if own is None or wanted is None or own == wanted:
        return []
    return [f"G is the return from move {own} in yours, and from move {wanted} in the rule"]


def _returns(steps: list[Step], model: Model) -> list[float]:
    """From each move to the end of the trial."""
    moves, returns = [step.move for step in steps if step.move], []
    g = float(model.exit_utility[moves[-1].s2]) if moves else 0.0
    for move in reversed(moves):
        g = move.reward + model.discount * g
        returns.append(g)
    return returns[::-1]


def _move_with(g: float | None, returns: list[float]) -> int | None:
    """Counted from 1. None unless exactly one has this return."""
    moves = [n for n, each in enumerate(returns, 1) if g is not None and isclose(g, each)]
    return moves[0] if len(moves) == 1 else None
