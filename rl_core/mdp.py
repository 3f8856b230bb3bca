"""A Markov decision process: what every world compiles to, and all that solvers and runs see.

An action leads by chance to one of a state's outcomes, and an outcome is a next state and a reward.
Most states give their outcomes the same chances, so those are kept once for each kind of state.
"""

from dataclasses import dataclass, field, fields
from functools import cached_property
from typing import Any, Self

import numpy as np

from rl_core.arrays import Bools, Floats, Ints, Weights
from rl_core.errors import InputError

MAX_DENSE_STATES = 5_000


@dataclass(frozen=True, eq=False, repr=False)
class MDP:
    dest: Ints
    """[state, outcome]: the next state. An exit leads to itself."""
    pay: Floats
    """[state, outcome]: the reward."""
    chances: Floats
    """[kind, action, outcome]"""
    kind: Ints
    """[state]"""
    is_exit: Bools
    exit_utility: Floats
    discount: float
    xy: Ints
    """[x or y, state]: where it lies. Near states are solved together."""
    cache: dict[str, Any] = field(default_factory=dict, kw_only=True)
    """For what follows from `dest` alone, so that a copy with other rewards shares it."""

    def __deepcopy__(self, memo: object) -> Self:
        return self

    @property
    def n_states(self) -> int:
        return len(self.is_exit)

    @property
    def n_actions(self) -> int:
        return int(self.chances.shape[1])

    @property
    def n_outcomes(self) -> int:
        return int(self.chances.shape[2])

    def outcomes(self, s: int, a: int) -> list[tuple[float, int, float]]:
        """Each (chance, next state, reward) of an action, with those that are alike as one."""
        merged: dict[tuple[int, float], float] = {}
        columns = (self.chances[self.kind[s], a], self.dest[s], self.pay[s])
        for chance, s2, r in zip(*(column.tolist() for column in columns), strict=True):
            if chance:
                merged[s2, r] = merged.get((s2, r), 0.0) + chance
        return [(chance, s2, r) for (s2, r), chance in merged.items()]

    @cached_property
    def reward(self) -> Floats:
        """[state, action]: the expected reward of a move."""
        return self.expected(self.pay)

    def expected(self, by_outcome: Floats | Bools) -> Floats:
        """[state, action] from [state, outcome]."""
        # Transposed so that each action's column is contiguous, which makes `max` fast.
        by_action: Floats = (self.chances[0] @ by_outcome.T).T
        for chances, states in self.other_kinds:
            by_action[states] = by_outcome[states] @ chances.T
        return by_action

    def under(self, policy: Weights) -> Floats:
        """[..., state, outcome]: the chances, when actions are weighted by [..., state, action]."""
        mixed: Floats = policy @ self.chances[0]
        for chances, states in self.other_kinds:
            mixed[..., states, :] = policy[..., states, :] @ chances
        return mixed

    @cached_property
    def possible(self) -> Bools:
        """[state, outcome]: whether any action can lead to it."""
        possible: Bools = (self.chances.max(axis=1) > 0)[self.kind]
        return possible

    @cached_property
    def into_exit(self) -> Bools:
        """[state, outcome]: whether it ends the trial."""
        return self.is_exit[self.dest]

    @cached_property
    def other_kinds(self) -> list[tuple[Floats, Ints]]:
        """The chances and the states of each kind but the first."""
        others = range(1, len(self.chances))
        return [(self.chances[kind], np.flatnonzero(self.kind == kind)) for kind in others]

    def backup(self, u: Floats) -> Floats:
        """Q(s,a) = R(s,a) + γ Σ P(s'|s,a) U(s'), and an exit's utility at exits."""
        q = self.expected(u[self.dest])
        q *= self.discount
        q += self.reward
        q[self.is_exit] = self.exit_utility[self.is_exit, None]
        return q

    def look_ahead(self, u: Floats) -> Floats:
        """Like `backup`, for utilities that may be infinite."""
        finite = np.isfinite(u)
        if finite.all():
            return self.backup(u)
        q = self.backup(np.where(finite, u, 0.0))
        for infinity in (np.inf, -np.inf):
            q[self.expected((u == infinity)[self.dest]) > 0] = infinity
        return q

    def part(self, inside: Bools) -> "MDP":
        """Only these states, renumbered. An outcome that would leave them stays put."""
        number = np.cumsum(inside) - 1
        parts = {part.name: getattr(self, part.name) for part in fields(MDP)}
        parts["dest"] = np.where(inside[self.dest], number[self.dest], number[:, None])
        for name in ("dest", "pay", "kind", "is_exit", "exit_utility"):
            parts[name] = parts[name][inside]
        parts.update(xy=self.xy[:, inside], cache={})
        return MDP(**parts)

    def to_arrays(self) -> tuple[Floats, Floats]:
        """P[a, s, s'] and R[s, a]. An exit pays its utility and leads to one extra, last state."""
        n = self.n_states
        if n > MAX_DENSE_STATES:
            raise InputError(f"dense arrays are limited to {MAX_DENSE_STATES:,} cells, not {n:,}")
        transitions = np.zeros((self.n_actions, n + 1, n + 1))
        dest = np.where(self.is_exit[:, None], n, self.dest)
        for outcome in range(self.n_outcomes):
            transitions[:, np.arange(n), dest[:, outcome]] += self.chances[self.kind, :, outcome].T
        transitions[:, n, n] = 1
        rewards = np.where(self.is_exit[:, None], self.exit_utility[:, None], self.reward)
        return transitions, np.vstack([rewards, np.zeros(self.n_actions)])


def first_alike(dest: Ints) -> Ints:
    """[state, outcome]: the first outcome that leads to the same state."""
    first = np.broadcast_to(np.arange(dest.shape[1]), dest.shape).copy()
    for outcome in reversed(range(dest.shape[1] - 1)):
        later = np.s_[:, outcome + 1 :]
        first[later][dest[later] == dest[:, outcome, None]] = outcome
    return first
