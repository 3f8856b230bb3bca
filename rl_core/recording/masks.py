"""Programs that allow only some actions in each state, as with Taxi's action mask.

A record does not hold the mask. It shows only as actions that are never taken in a state.
"""

from dataclasses import replace

import numpy as np

from rl_core.arrays import Floats, Ints
from rl_core.recording.mistakes import explains_misfits, with_other_moves
from rl_core.recording.one_step import Fit
from rl_core.recording.record import Moves
from rl_core.recording.rule import Rule
from rl_core.recording.updates import MAX, Updates

FAMILIAR = 10
"""The visits to a state, for each action, after which an agent has passed over one on purpose."""


def masked_q_learning(updates: Updates, fit: Fit) -> Rule | None:
    """If its max is only of the actions that it takes in s', and perhaps some untried ones."""
    moves, row, (form, course) = updates.moves, updates.next_row, fit
    top, of_those_taken = row.max(axis=1), _max_of_those_taken(moves, moves.s2[updates.t], row)
    is_passed_over = (of_those_taken < top)[course.misfits].mean() > 0.8
    if not (is_passed_over or explains_misfits(updates, fit, np.array([top, of_those_taken]))):
        return None
    rule = Rule(("q-learning",), form.discount, is_masked=True, steps=course.steps)
    rule = with_other_moves(rule, updates, fit)
    remark = "It leaves some actions out, in its max and in its choices, as with a mask."
    return replace(rule, remarks=(remark, *rule.remarks))


def with_any_mask(rule: Rule, moves: Moves) -> Rule:
    """For a mask that shows in its choices, though not in its updates."""
    if rule.is_masked or not _chooses_by_a_mask(moves):
        return rule
    chooses = "It leaves some actions out of its choices, as with a mask"
    if rule.reads != MAX:
        remark = f"{chooses}. They keep their first values, so no max may read them."
        return replace(rule, is_masked=True, remarks=(*rule.remarks, remark))
    mistake = f"{chooses}, but not out of {MAX}, which reads their first values."
    return replace(rule, is_masked=True, mistakes=(*rule.mistakes, mistake))


def _chooses_by_a_mask(moves: Moves) -> bool:
    """Whether it often passes over a best-looking action that it never takes in that state.

    An agent that merely shuns its best action would explore by it, or else keep to a few actions.
    """
    width, late = moves.stretch.width, np.arange(len(moves) // 2, len(moves))[-2000:]
    if width == 1 or len(moves.stretch.tables) > 1 or len(np.unique(moves.a[late])) < width:
        return False
    s = moves.s[late]
    rows = moves.rows(s, late)
    passes_over = rows.max(axis=1) > _max_of_those_taken(moves, s, rows)
    is_familiar = np.bincount(moves.s)[s] >= FAMILIAR * width
    return bool((passes_over & is_familiar).mean() > 0.1)


def _max_of_those_taken(moves: Moves, states: Ints, rows: Floats) -> Floats:
    """Each row's largest value among the actions that the run ever takes in its state."""
    width = moves.stretch.width
    is_taken = np.isin((states * width)[:, None] + np.arange(width), moves.entry)
    return np.asarray(np.where(is_taken, rows, -np.inf).max(axis=1))
