"""What an agent did, counted by gridlab and not by the agent's own code."""

from array import array
from collections import defaultdict, deque
from collections.abc import Sequence
from math import sqrt
from typing import Any, NamedTuple

import numpy as np

from rl_core.arrays import TIE, Ints

FEW_TRIES = 20


class TryCounts(NamedTuple):
    """Each is [state, action]."""

    in_all: Ints
    since_the_change: Ints
    lately: Ints


class Tries:
    """How often each action has been taken in each state. An arrival at an exit is its action 0.

    "Lately" is the last half to three quarters of the trials since the world last changed. To tell
    that, the counts are set aside whenever the number of those trials doubles.
    """

    def __init__(self, n_states: int, n_actions: int, is_large: bool) -> None:
        zeros = [0] * n_states
        self.by_action: list[Any] = [
            array("q", zeros) if is_large else zeros[:] for _ in range(n_actions)
        ]
        """[action][state]. In a large world they are arrays, which numpy reads at once."""
        self.first_trial = self.lately_from = self._marked_at = 0
        self.next_mark = 1
        self._before_lately: Ints | int = 0
        self._at_mark: Ints | int = 0
        self._at_change: Ints | int = 0

    def in_all(self) -> Ints:
        """[state, action]"""
        return np.array(self.by_action).T

    def counts(self) -> TryCounts:
        in_all = self.in_all()
        return TryCounts(in_all, in_all - self._at_change, in_all - self._before_lately)

    def mark(self, trials: int) -> None:
        self._before_lately, self._at_mark = self._at_mark, self.in_all()
        self.lately_from, self._marked_at = self._marked_at, trials
        self.next_mark = 2 * trials - self.first_trial

    def change_world(self, trials: int, new_exits: list[int]) -> None:
        for counts in self.by_action:
            for s in new_exits:
                counts[s] = 0
        self._before_lately = self._at_mark = self._at_change = self.in_all()
        self.first_trial = self.lately_from = self._marked_at = trials
        self.next_mark = trials + 1

    def __deepcopy__(self, memo: object) -> "Tries":
        copy = object.__new__(Tries)
        vars(copy).update(vars(self), by_action=[counts[:] for counts in self.by_action])
        return copy


class Habits(NamedTuple):
    """How an agent chooses its actions."""

    epsilon: float | None = None
    """The chance of a random action that would explain its recent moves, if that can be told. It
    is over 1 if the agent takes its best action less often than a random walk would."""
    last_explored: int | None = None
    """The last move of its last spell of exploring, if that was long ago."""
    breaks_ties_by: int | None = None
    """0 or -1, if it takes the first or the last of its tied best actions."""
    never_explores_by: tuple[int, ...] = ()
    takes_the_worst: bool = False
    trend: int = 0
    """1 if it explores much more than it once did, and -1 if it explores less."""
    by_design: bool = False
    """Whether `epsilon` is a setting of gridlab's own way to act."""
    explores_by_value: bool = False
    """Whether, like a softmax, it tries its worst action less often than the other poor ones."""

    @property
    def follows_its_arrows(self) -> bool:
        return self.by_design or self.epsilon is None or self.epsilon < 0.7

    @property
    def shuns_its_arrows(self) -> bool:
        return self.epsilon is not None and self.epsilon > 1.1


ENOUGH = 30
"""Chances to show a habit, before anything is said of it."""
BEYOND_CHANCE = 5
"""In standard deviations."""
SPELL, SPELL_MOVES = 5, 200
"""A spell of exploring has so many unusual choices in so many moves."""


class Choices:
    """The choices of an agent with its own way to act, each held against its Q values then."""

    def __init__(self, n_actions: int) -> None:
        self._moves, self._n_actions = 0, n_actions
        self._unusual = {usual: deque([0], maxlen=SPELL) for usual in (0, -1, None)}
        """The latest moves that broke each habit: of taking the first best action (0), the last
        (-1), or any of the best (None)."""
        self._last_spell = dict.fromkeys(self._unusual, 0)
        self._ties: dict[object, float] = {"count": 0, "fair": 0.0, 0: 0, -1: 0}
        self._passed_over, self._explored = [0] * n_actions, [0] * n_actions
        self._older, self._newer = defaultdict[str, float](float), defaultdict[str, float](float)
        self._epsilons: list[float] = []

    def note(self, values: Sequence[float], a: int) -> None:
        self._moves += 1
        top, ties, recent = max(values), self._ties, self._newer
        best = [b for b, value in enumerate(values) if value == top] or [a]  # NaN equals nothing
        for end in (0, -1):
            if a != best[end]:
                self._note_unusual(end)
            elif len(best) > 1:
                ties[end] += 1
        if len(best) > 1:
            ties["count"] += 1
            ties["fair"] += 1 / len(best)
        worse = [b for b, value in enumerate(values) if value < top - TIE]
        recent["worse on offer"] += len(worse)
        if a in worse:
            self._note_unusual(None)
            recent["worse taken"] += 1
            recent["worst taken"] += values[a] == (least := min(values))
            recent["worst by chance"] += sum(values[b] == least for b in worse) / len(worse)
            self._explored[a] += 1
            for b in worse:
                self._passed_over[b] += 1

    def _note_unusual(self, usual: int | None) -> None:
        (moves := self._unusual[usual]).append(self._moves)
        if len(moves) < SPELL or moves[0] > self._moves - SPELL_MOVES:
            self._last_spell[usual] = self._moves

    def mark(self) -> None:
        """Called with `Tries.mark`, so that "lately" means the same in both."""
        if self._newer["worse on offer"] >= 3 * ENOUGH * self._n_actions:
            share = self._newer["worse taken"] * self._n_actions / self._newer["worse on offer"]
            self._epsilons.append(share)
        self._older, self._newer = self._newer, defaultdict(float)

    def habits(self, stated_epsilon: float | None) -> Habits:
        """`stated_epsilon` is the agent's own setting, which is believed if its moves fit it."""
        kinds, end = {*self._older, *self._newer}, self.breaks_ties_by()
        recent = defaultdict(float, {kind: self._older[kind] + self._newer[kind] for kind in kinds})
        taken, at_random = recent["worse taken"], recent["worse on offer"] / self._n_actions
        epsilon = taken / at_random if at_random >= ENOUGH else None
        if stated_epsilon is not None and epsilon is not None:
            expected = stated_epsilon * at_random
            epsilon = stated_epsilon if abs(taken - expected) <= 3 * sqrt(expected) else epsilon
        last = self._last_spell[end]
        has_stopped = self._moves > max(4 * last, 10 * ENOUGH) and (end, epsilon) != (None, None)
        has_stopped &= (epsilon or 0) < 2 * SPELL / SPELL_MOVES  # among ties, exploring is unseen
        never = [
            a
            for a in range(self._n_actions)
            if not self._explored[a] and self._passed_over[a] >= ENOUGH * self._n_actions
        ]
        # A slip such as `randrange(3)` misses actions at an end. A gap is probably meant.
        others = [a for a in range(self._n_actions) if a not in never]
        never = [] if others and others[-1] - others[0] >= len(others) else never
        is_worst = bool(epsilon and epsilon > 1 and recent["worst taken"] > 0.8 * taken)
        now, earlier = epsilon or 0, self._epsilons or [epsilon or 0]
        has_left_a_random_walk = now < 0.96 < max(earlier) and max(earlier) > now + 0.06
        trend = 1 if now > min(earlier) + 0.3 else -1 if has_left_a_random_walk else 0
        by_chance = recent["worst by chance"]
        by_value = recent["worst taken"] < by_chance - BEYOND_CHANCE * sqrt(by_chance)
        stopped = last if has_stopped else None
        return Habits(
            epsilon, stopped, end, tuple(never), is_worst, trend, explores_by_value=by_value
        )

    def breaks_ties_by(self) -> int | None:
        ties = self._ties
        for end in (0, -1):
            excess = ties[end] - ties["fair"]
            if excess > max(BEYOND_CHANCE * sqrt(ties["fair"]), (ties["count"] - ties["fair"]) / 2):
                return end
        return None
