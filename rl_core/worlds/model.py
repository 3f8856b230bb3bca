"""A compiled world: its outcomes, and the names by which people know its states and actions.

States number the cells where the agent can stand, in reading order. In a world that changes, a
cell that is ever stood on keeps its number. While it is a wall, its state leads nowhere.
"""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np

from rl_core.arrays import Bools, Floats, Ints
from rl_core.mdp import MDP
from rl_core.worlds.grid import ARROW_OF, Cell, cell_name


@dataclass(frozen=True, eq=False, repr=False)
class Model(MDP):
    starts: Ints
    draw_order: Ints
    """[kind, action]: the outcomes, in the order in which a random number runs through them."""
    state_at: Ints
    """[row from the top, column], or -1 where the agent never stands."""
    actions: tuple[str, ...]
    headings: list[list[str]]
    """[kind, outcome]: the way that the agent went, or "" if it was carried off."""
    bumps: Bools
    """[state, outcome]: whether a wall or an edge keeps the agent in place."""
    payoff: Floats
    has_map: bool = True
    names: Mapping[int, str] = field(default_factory=dict)
    """The states that have a name or a letter. The rest go by their coordinates."""
    letters: Mapping[int, str] = field(default_factory=dict)
    """The special cells that are the only ones of their kind."""
    own_actions: Mapping[int, tuple[str, ...]] = field(default_factory=dict)
    """The states whose actions have other names than `actions`."""
    without_reward_noise: "Model | None" = None
    end: int = -1
    """The state x that leaving an exit leads to, in a model from `with_exit_moves`."""
    learned_exits: frozenset[int] = frozenset()
    """In such a model, the states that lead to x."""
    own_cache: dict[str, Any] = field(default_factory=dict, init=False)
    """For what has been worked out for it, such as solutions. Unlike `cache`, no copy shares it."""

    @property
    def averaged(self) -> MDP:
        """The model without reward noise, which has the same utilities and fewer outcomes."""
        return self.without_reward_noise or self

    @cached_property
    def lists(self) -> tuple[list[int], list[float], list[bool]]:
        """For plain Python loops: `dest` and `pay` by way, and `is_exit`.

        A way is state * n_outcomes + outcome.
        """
        return _as_list(self.dest), _as_list(self.pay), self.is_exit.tolist()

    def cell(self, state: int) -> Cell:
        x, y = self.xy[:, state].tolist()
        return x, y

    def name(self, state: int) -> str:
        return "(x)" if state == self.end else self.names.get(state) or cell_name(self.cell(state))

    def symbol(self, state: int) -> str:
        """In equations and on sheets, a special cell goes by its letter too."""
        return self.letters.get(state) or self.name(state)

    def actions_in(self, state: int) -> tuple[str, ...]:
        return self.own_actions.get(state, self.actions)

    def arrow(self, action: int, state: int = -1) -> str:
        """An action as it is shown: an arrow on a map, and otherwise its name."""
        if state in self.learned_exits:
            return "exit"
        return ARROW_OF[self.actions[action]] if self.has_map else self.actions_in(state)[action]

    def arrows(self, chosen: Iterable[object], state: int) -> str:
        """The actions for which `chosen` is true, as `↑→` or `slow/fast`."""
        shown = (self.arrow(a, state) for a, is_chosen in enumerate(chosen) if is_chosen)
        return ("" if self.has_map else "/").join(shown)

    def worded(self, text: str) -> str:
        """gridlab's own words, which speak of cells and arrows only where there is a map."""
        for ours, plain in () if self.has_map else self._plain_words:
            text = re.sub(rf"\b{ours}(?=s?\b)", plain, text)
        return text

    @cached_property
    def _plain_words(self) -> list[tuple[str, str]]:
        """A word stays if the world's own names use it, since a sentence may hold those."""
        names = str([self.names, self.actions, self.own_actions])
        return [pair for pair in (("cell", "state"), ("arrow", "choice")) if pair[0] not in names]

    def entry(self, table: str, state: int, action: int | None = None) -> str:
        """A table's entry as it is shown, such as U(1,1), U(cool) or Q((1,1),↑)."""
        actions = () if action is None else (self.arrow(action, state),)
        return entry_name(table, self.symbol(state), *actions)

    def action_named(self, symbols: str, state: int) -> int | None:
        """The action of this state whose entry stands in some symbols, if any does."""
        return next((a for a in range(self.n_actions) if self.entry("", state, a) in symbols), None)

    def state(self, cell: Cell) -> int:
        """The state of a cell, or -1 if the agent never stands there."""
        (x, y), (height, width) = cell, self.state_at.shape
        return int(self.state_at[height - y, x - 1]) if 0 < x <= width and 0 < y <= height else -1

    def by_state(self, grid: np.ndarray) -> np.ndarray:
        """Values by state, from a grid whose top row is first."""
        return np.asarray(grid[len(grid) - self.xy[1], self.xy[0] - 1])

    @cached_property
    def is_on_the_map(self) -> Bools:
        """By state: False where the cell is a wall at this stage of a changing world."""
        return np.asarray(self.by_state(self.state_at) >= 0)

    def to_grid(self, values: Floats) -> Floats:
        """Values by state as rows from the top, with NaN where the agent never stands."""
        return np.where(self.state_at >= 0, values[self.state_at], np.nan)


def entry_name(table: str, *keys: str) -> str:
    """Coordinates alone need no second pair of brackets."""
    is_bracketed = len(keys) == 1 and keys[0][0] + keys[0][-1] == "()"
    return table + (keys[0] if is_bracketed else f"({','.join(keys)})")


# Where exits are learned, leaving one is a move like any other, as in Berkeley's CS188.
#
# Agents then move in a model with one more state, x, which is its only exit and is worth 0. Each of
# the map's exits is a state whose one action pays the exit's utility and leads to x. The true
# utilities are the same in both models, so solvers and planners keep to the plain one.

EXIT_ACTION = 0
"""The number of an exit's one action."""


def with_exit_moves(model: Model) -> Model:
    end, leaves = model.n_states, np.append(model.is_exit, True)[:, None]

    def longer(by_state: np.ndarray) -> np.ndarray:
        return np.concatenate([by_state, np.zeros_like(by_state[:1])])

    return replace(
        model,
        dest=np.where(leaves, end, longer(model.dest)),
        pay=np.where(leaves, longer(model.exit_utility)[:, None], longer(model.pay)),
        kind=longer(model.kind),
        is_exit=np.arange(end + 1) == end,
        exit_utility=np.zeros(end + 1),
        xy=longer(model.xy.T).T,
        bumps=longer(model.bumps),
        payoff=longer(model.payoff),
        without_reward_noise=model.without_reward_noise
        and with_exit_moves(model.without_reward_noise),
        end=end,
        learned_exits=frozenset(np.flatnonzero(model.is_exit).tolist()),
        cache={},
    )


def _as_list(numbers: Floats | Ints) -> list[Any]:
    """Flat, with one object for each distinct number. That takes a third of the memory."""
    distinct, places = np.unique(numbers.ravel(), return_inverse=True)
    return list(distinct.astype(object)[places])
