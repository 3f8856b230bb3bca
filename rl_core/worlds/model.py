"""A world compiled to arrays. Solvers and learners see this, and never the map.

States number the cells where the agent can stand, in reading order. An action picks a direction
by chance (`slip`), and the direction decides the next state (`dest`) and the reward (`pay`).
"""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import TYPE_CHECKING, Self

import numpy as np

from rl_core.arrays import Bools, Floats, Ints
from rl_core.errors import InputError
from rl_core.exact.graph import Graph
from rl_core.worlds.directions import ARROWS, DIRECTIONS, STEPS, Cell, cell_name
from rl_core.worlds.marks import START, WALL, Special

if TYPE_CHECKING:
    from rl_core.exact.solution import Solution
    from rl_core.worlds.world import World

TURNS = (0, 3, 1)
"""Quarter turns clockwise for: as meant, a slip to the left, a slip to the right."""
MAX_DENSE_STATES = 5_000


@dataclass(frozen=True, eq=False)
class Model:
    graph: Graph
    state_at: Ints
    """[row from the top, column], or -1 where the agent never stands."""
    pay: Floats
    """[state, direction]"""
    bumps: Bools
    """[state, direction]: whether a wall or an edge keeps the agent in place."""
    actions: list[int]
    """The direction that each action means."""
    slip: Floats
    """[action, direction]: the chance that the action goes that way."""
    is_exit: Bools
    payoff: Floats
    exit_utility: Floats
    starts: Ints
    discount: float
    solutions: dict[str, Solution] = field(default_factory=dict, init=False, repr=False)
    """What `solve` and `evaluate` have worked out already."""

    def __deepcopy__(self, memo: object) -> Self:
        return self

    @property
    def dest(self) -> Ints:
        """[state, direction]. An exit leads to itself."""
        return self.graph.dest

    @property
    def n_states(self) -> int:
        return len(self.is_exit)

    @property
    def n_actions(self) -> int:
        return len(self.actions)

    @cached_property
    def reward(self) -> Floats:
        """[state, action]: the expected reward of a move."""
        return self.expected(self.pay)

    @cached_property
    def lists(self) -> tuple[list[int], list[float], list[bool]]:
        """`dest` and `pay` at 4 * state + direction, and `is_exit`, for plain Python loops."""
        return self.dest.ravel().tolist(), self.pay.ravel().tolist(), self.is_exit.tolist()

    def expected(self, by_direction: Floats | Bools) -> Floats:
        """[state, action] from [state, direction]."""
        # Transposed so that each action's column is contiguous, which makes `max` fast.
        by_action: Floats = (self.slip @ by_direction.T).T
        return by_action

    def backup(self, u: Floats) -> Floats:
        """Q(s,a) = R(s,a) + γ Σ P(s'|s,a) U(s'), and an exit's utility at exits."""
        q = self.reward + self.discount * self.expected(u[self.dest])
        q[self.is_exit] = self.exit_utility[self.is_exit, None]
        return q

    def look_ahead(self, u: Floats) -> Floats:
        """The same for utilities that may be infinite."""
        finite = np.isfinite(u)
        q = self.backup(np.where(finite, u, 0.0))
        if not finite.all():
            for infinity in (np.inf, -np.inf):
                q[self.expected((u == infinity)[self.dest]) > 0] = infinity
        return q

    def part(self, inside: Bools) -> Model:
        """Only these states, renumbered, for a solver. A move that would leave them stays put."""
        number = np.cumsum(inside) - 1
        dest = np.where(inside[self.dest], number[self.dest], number[:, None])
        by_state = ("pay", "bumps", "is_exit", "payoff", "exit_utility")
        return replace(
            self,
            graph=Graph(dest[inside], self.graph.xy[:, inside]),
            **{name: getattr(self, name)[inside] for name in by_state},
        )

    def cell(self, state: int) -> Cell:
        x, y = self.graph.xy[:, state].tolist()
        return x, y

    def name(self, state: int) -> str:
        return cell_name(self.cell(state))

    def arrow(self, action: int) -> str:
        return ARROWS[self.actions[action]]

    def state(self, cell: Cell) -> int:
        """The state of a cell, or -1 if the agent never stands there."""
        (x, y), (height, width) = cell, self.state_at.shape
        return int(self.state_at[height - y, x - 1]) if 0 < x <= width and 0 < y <= height else -1

    def to_grid(self, values: Floats) -> Floats:
        """Values by state as rows from the top, with NaN where the agent never stands."""
        return np.where(self.state_at >= 0, values[self.state_at], np.nan)

    def to_arrays(self) -> tuple[Floats, Floats]:
        """P[a, s, s'] and R[s, a]. An exit pays its utility and leads to one extra, last state."""
        n = self.n_states
        if n > MAX_DENSE_STATES:
            raise InputError(f"dense arrays are limited to {MAX_DENSE_STATES:,} cells, not {n:,}")
        transitions = np.zeros((self.n_actions, n + 1, n + 1))
        dest = np.where(self.is_exit[:, None], n, self.dest)
        for direction in range(4):
            transitions[:, np.arange(n), dest[:, direction]] += self.slip[:, direction, None]
        transitions[:, n, n] = 1
        rewards = np.where(self.is_exit[:, None], self.exit_utility[:, None], self.reward)
        return transitions, np.vstack([rewards, np.zeros(self.n_actions)])


def compile_world(world: World) -> Model:
    marks = list(world.marks)
    number = {mark: index for index, mark in enumerate(marks)}
    kind = np.fromiter(map(number.__getitem__, chain.from_iterable(world.grid)), np.intp)
    specials = [world.cells.get(m, Special()) if isinstance(m, str) else Special(m) for m in marks]
    own_reward = np.array([world.reward_of(special) for special in specials])
    # A jump's reward is for jumping, not for stepping onto it.
    entry_reward = np.where([bool(s.jump_to) for s in specials], world.step_reward, own_reward)

    stands = np.array([world.can_stand(mark) for mark in marks])[kind]
    here = np.flatnonzero(stands)
    state_of = np.where(stands, np.cumsum(stands) - 1, -1)
    state_at = state_of.reshape(world.height, world.width)
    own_kind = kind[here]
    is_exit = np.array([not isinstance(mark, str) for mark in marks])[own_kind]
    starts = np.flatnonzero(own_kind == number[START] if START in number else ~is_exit)

    there = _aims(world).take(here, axis=1)
    if WALL in number:
        there = np.where(kind[there] == number[WALL], here, there)
    dest, bumps = state_of[there], there == here
    leaving = world.rewards == "leaving"
    pay = np.tile(own_reward[own_kind], (4, 1)) if leaving else entry_reward[kind[there]]
    if world.bump_reward is not None:
        pay[bumps] = world.bump_reward
    for index, special in enumerate(specials):
        if special.back_to_start:
            falls = kind[there] == index
            dest[falls], pay[falls] = starts[0], own_reward[index]
    for index, special in enumerate(specials):
        if special.jump_to:
            (x, y), jumps = special.jump_to, own_kind == index
            dest[:, jumps] = state_at[world.height - y, x - 1]
            pay[:, jumps], bumps[:, jumps] = own_reward[index], False
    dest[:, is_exit], pay[:, is_exit] = np.flatnonzero(is_exit), 0.0

    actions = [DIRECTIONS.index(action) for action in world.actions]
    straight_up = [1 - world.noise, world.noise / 2, 0.0, world.noise / 2]
    slip = np.array([[straight_up[(way - meant) % 4] for way in range(4)] for meant in actions])
    payoff = np.where(is_exit, own_reward[own_kind], 0.0)
    row, column = np.divmod(here, world.width)
    return Model(
        graph=Graph(dest.T, np.stack([column + 1, world.height - row])),
        state_at=state_at,
        pay=pay.T,
        bumps=bumps.T,
        actions=actions,
        slip=slip,
        is_exit=is_exit,
        payoff=payoff,
        exit_utility=payoff if leaving else np.zeros_like(payoff),
        starts=starts,
        discount=world.discount,
    )


def _aims(world: World) -> Ints:
    """[direction, cell]: the cell that a move aims at, wind included, clamped to the grid."""
    rows, columns = np.arange(world.height)[:, None], np.arange(world.width)
    wind = np.array(world.wind or 0)
    return np.stack([
        np.clip(rows - dy - wind, 0, world.height - 1) * world.width
        + np.clip(columns + dx, 0, world.width - 1)
        for dx, dy in STEPS
    ]).reshape(4, -1)  # fmt: skip
