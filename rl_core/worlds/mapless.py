"""A world without a map: named states, and a list of outcomes for each of their actions.

Its states count as one row of cells, in the order written. So tables, JSON, the cursor and pins
need no second way to say where a state is.
"""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from rl_core.errors import InputError, located, quoted
from rl_core.numbers import counted, exact
from rl_core.settings import Setting
from rl_core.worlds.grid import FLOOR, START, Grid
from rl_core.worlds.model import Model
from rl_core.worlds.transitions import with_reward_noise
from rl_core.worlds.world import MAX_MOVES, MAX_OUTCOMES, WORLD_SETTINGS, World

MAX_STATES = 5_000
MAX_ACTIONS = 9
"""As on a map. The die that breaks ties needs a number of faces that every count divides."""
MAX_OUTCOMES_A_STATE = 500
LONGEST_NAME = 40
SETTINGS = ("discount", "policy", "reward_noise", "exits")
"""Those of a world's settings that mean something without a map."""


class Result(NamedTuple):
    """One thing that may come of an action."""

    chance: float
    to: str
    reward: float


class State(NamedTuple):
    name: str
    actions: tuple[str, ...] = ()
    """An exit has none."""
    results: tuple[tuple[Result, ...], ...] = ()
    """[action]"""


@dataclass(frozen=True, repr=False)
class MaplessWorld(World):
    """`grid`, `actions` and `cell_names` follow from `states` and `start`."""

    grid: Grid = ()
    step_reward: float = 0.0
    noise: float = 0.0
    rewards: str = "entering"
    states: tuple[State, ...] = ()
    start: tuple[str, ...] = ()
    """The states in which a trial may begin. With none, that is any but an exit."""

    has_map = False

    def __post_init__(self) -> None:
        if self.changes:
            self.need_a_map("a change during a run")
        self._check_states()
        starts, orders = set(self.start), {state.actions for state in self.states} - {()}
        row = (START if s.name in starts else FLOOR if s.actions else 0.0 for s in self.states)
        numbered = tuple(f"action {a + 1}" for a in range(len(min(orders))))
        derived = {
            "grid": (tuple(row),),
            "actions": min(orders) if len(orders) == 1 else numbered,
            "cell_names": {state.name: (x, 1) for x, state in enumerate(self.states, 1)},
        }
        for name, value in derived.items():
            object.__setattr__(self, name, value)
        self._parse_settings(MAX_MOVES, *self.settings.values())
        if self.policy == "neighbours":
            self.need_a_map("the policy neighbours")

    @property
    def settings(self) -> Mapping[str, Setting]:
        return {name: WORLD_SETTINGS[name] for name in SETTINGS}

    @cached_property
    def model(self) -> Model:
        model = _compiled(self)
        return with_reward_noise(model, self.reward_noise) if self.reward_noise else model

    def __repr__(self) -> str:
        """Its settings, and each state's actions."""
        rows = (f"{state.name}: {', '.join(state.actions) or 'exit'}" for state in self.states)
        return "\n".join([self.heading, *rows])

    def _check_states(self) -> None:
        if len(self.states) > MAX_STATES:
            raise InputError(f"{len(self.states):,} states is past the limit of {MAX_STATES:,}")
        if not (first := next((state for state in self.states if state.actions), None)):
            raise InputError("no state has an action, so there is nowhere to start")
        _check_names("state", [state.name for state in self.states])
        for state in self.states:
            with located(f"state {quoted(state.name)}"):
                _check_actions(state, first)
        with located("start", "start"):
            _check_names("state", self.start)
            if exits := {*self.start} & {state.name for state in self.states if not state.actions}:
                raise InputError(f"{quoted(min(exits))} has no actions, so it is an exit")
        # `luck.Mover` has an entry for each action of each kind of state, and each distinct chance.
        kinds = set(map(_chances_of, self.states))
        sums = {p for kind in kinds for chances in kind for p in np.cumsum(chances).tolist()}
        if len(kinds) * len(first.actions) * len(sums) > MAX_OUTCOMES:
            raise InputError(
                f"its states have too many different chances: {len(sums):,}, "
                f"in {len(kinds):,} kinds of state"
            )


def _check_names(kind: str, names: Iterable[str]) -> None:
    seen = set()
    for name in names:
        if not (0 < len(name) <= LONGEST_NAME and name.isprintable() and name == name.strip()):
            raise InputError(
                f"the {kind} {quoted(name)} needs a name of 1 to {LONGEST_NAME} printable "
                "characters, with no space at either end"
            )
        if name in seen:
            raise InputError(f"the {kind} {quoted(name)} is given twice")
        seen.add(name)


def _check_actions(state: State, first: State) -> None:
    count = len(state.actions)
    if count > MAX_ACTIONS:
        raise InputError(f"{count:,} actions is past the limit of {MAX_ACTIONS}")
    if count not in (0, len(first.actions)):
        raise InputError(
            f"it has {counted(count, 'action')}, and {quoted(first.name)} has "
            f"{len(first.actions)}; every state but an exit needs the same number"
        )
    if (outcomes := sum(map(len, state.results))) > MAX_OUTCOMES_A_STATE:
        raise InputError(f"{outcomes:,} outcomes is past the limit of {MAX_OUTCOMES_A_STATE}")
    _check_names("action", state.actions)
    for action, results in zip(state.actions, state.results, strict=True):
        with located(f"action {quoted(action)}"):
            check_chances(result.chance for result in results)


def check_chances(chances: Iterable[float]) -> None:
    if (total := round(sum(chances), 12)) != 1:
        advice = '; a third can be written "1/3"' if abs(total - 1) < 0.02 else ""
        raise InputError(f"the chances add up to {exact(total)}, not 1{advice}")


def _chances_of(state: State) -> tuple[tuple[float, ...], ...]:
    return tuple(tuple(result.chance for result in results) for results in state.results)


def _compiled(world: MaplessWorld) -> Model:
    """A state's outcomes are those of its first action, then of its second, and so on."""
    states, number = world.states, {state.name: s for s, state in enumerate(world.states)}
    shape = len(states), max(sum(map(len, state.results)) for state in states)
    dest, pay = np.indices(shape)[0], np.zeros(shape)
    kind, kinds = np.zeros(len(states), np.intp), dict[tuple[tuple[float, ...], ...], int]()
    for s, state in enumerate(states):
        if results := [result for of_action in state.results for result in of_action]:
            dest[s, : len(results)] = [number[result.to] for result in results]
            pay[s, : len(results)] = [result.reward for result in results]
            kind[s] = kinds.setdefault(_chances_of(state), len(kinds))
    chances = np.zeros((len(kinds), len(world.actions), shape[1]))
    for table, by_action in zip(chances, kinds, strict=True):
        actions = np.repeat(np.arange(len(by_action)), [*map(len, by_action)])
        table[actions, np.arange(len(actions))] = np.concatenate(by_action)
    is_exit, everywhere = np.array([not state.actions for state in states]), np.arange(len(states))
    return Model(
        dest=dest,
        pay=pay,
        chances=chances,
        kind=kind,
        is_exit=is_exit,
        exit_utility=np.zeros(len(states)),
        discount=world.discount,
        xy=np.stack([everywhere + 1, np.ones_like(everywhere)]),
        starts=np.sort([number[name] for name in world.start] or everywhere[~is_exit]),
        draw_order=np.argsort(chances == 0, axis=2, kind="stable"),
        state_at=everywhere[None],
        actions=world.actions,
        headings=[[""] * shape[1]] * len(kinds),
        bumps=np.zeros(shape, bool),
        payoff=np.zeros(len(states)),
        has_map=False,
        names={s: name for name, s in number.items()},
        own_actions={
            s: state.actions
            for s, state in enumerate(states)
            if state.actions not in ((), world.actions)
        },
    )
