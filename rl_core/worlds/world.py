"""A world as a person describes it: a map and its settings. `transitions.py` has its outcomes."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import Any, ClassVar, Self

from rl_core.arrays import Floats
from rl_core.errors import InputError, located, quoted, unknown
from rl_core.numbers import counted, exact
from rl_core.plotting import PlotsAGrid, png_of
from rl_core.settings import Setting
from rl_core.worlds.grid import (
    ARROW_OF,
    DIRECTIONS,
    FLOOR,
    MAX_SIDE,
    START,
    STEP_OF,
    WALL,
    Cell,
    Grid,
    Mark,
    Special,
    cell_name,
    check_size,
    mark_text,
)
from rl_core.worlds.model import Model, with_exit_moves
from rl_core.worlds.policies import POLICY_NAMES, Policy, fitted_policy, parse_policy
from rl_core.worlds.transitions import compile_world, count_outcomes

# What becomes different in a world after some trials.

AFTER_TRIALS = Setting("after_trials", 1, "The trials before a change", low=1, whole=True)
MAX_CHANGES = 100
MAX_CHANGED_CELLS = 1_000_000
"""The map's cells times its changes. Each change is a world to compile and solve."""


@dataclass(frozen=True)
class Change:
    """A change to a world after some trials. A field that is None stays as it was."""

    after_trials: int
    grid: Grid | None = None
    step_reward: float | None = None
    noise: float | None = None
    wind: tuple[int, ...] | None = None

    @property
    def parts(self) -> dict[str, object]:
        """What it sets, by the names of a world's fields."""
        return {name: value for name in CHANGEABLE if (value := getattr(self, name)) is not None}


CHANGEABLE = tuple(field.name for field in fields(Change)[1:])


# The world itself.

STEP_REWARD = Setting("step_reward", -0.04, "What a move on plain floor pays", step=0.01)
NOISE = Setting(
    "noise", 0.2, "The chance that a move slips", 0, 1, worth_trying="0,0.1,0.2,0.3,0.4"
)
DISCOUNT = Setting(
    "discount",
    1.0,
    "γ: what a reward is worth one move later",
    0,
    1,
    step=0.01,
    worth_trying="0.5,0.7,0.9,0.95,0.99",
)
REWARDS = Setting(
    "rewards",
    "leaving",
    "Whether a move pays for the cell that it leaves or enters",
    choices=("leaving", "entering"),
)
POLICY = Setting("policy", "optimal", "What passive learners follow", choices=POLICY_NAMES)
SLIPS = Setting(
    "slips", "sideways", "Which way a slip goes", choices=("sideways", "any", "back", "stay")
)
GUSTS = Setting(
    "gusts", False, "Whether the wind varies by one cell either way", choices=("false", "true")
)
REWARD_NOISE = Setting("reward_noise", 0.0, "Each move pays this much more or less", 0, step=0.1)
EXITS = Setting(
    "exits",
    "known",
    "Whether an exit's utility is known on arrival, or learned by one more move",
    choices=("known", "learned"),
)
WORLD_SETTINGS = {
    s.name: s
    for s in (STEP_REWARD, NOISE, DISCOUNT, REWARDS, POLICY, SLIPS, GUSTS, REWARD_NOISE, EXITS)
}
MAX_MOVES = Setting("max_moves", 10_000, "Where a trial is cut off", 1, 1_000_000, whole=True)
WIND = Setting("wind", 0, "Cells pushed upward", -MAX_SIDE, MAX_SIDE, whole=True)
MAX_OUTCOMES = 6_000_000
"""The most outcomes in all. Only a large map with long lists of `outcomes` comes near it."""


@dataclass(frozen=True, repr=False)
class World(PlotsAGrid):
    """A checked, unchanging world. Most fields are keys of a world file."""

    grid: Grid
    name: str = field(default="world", compare=False)
    description: str = ""
    source: str = ""
    step_reward: float = float(STEP_REWARD.default)
    noise: float = float(NOISE.default)
    discount: float = float(DISCOUNT.default)
    rewards: str = str(REWARDS.default)
    policy: Policy = str(POLICY.default)
    max_moves: int = int(MAX_MOVES.default)
    bump_reward: float | None = None
    actions: tuple[str, ...] = DIRECTIONS
    slips: str = str(SLIPS.default)
    wind: tuple[int, ...] = ()
    gusts: bool = False
    reward_noise: float = 0.0
    exits: str = str(EXITS.default)
    cells: Mapping[str, Special] = field(default_factory=dict, hash=False)
    changes: tuple[Change, ...] = ()
    """In order. The other fields are the world as it begins, and `after` gives it later on."""
    other_grids: tuple[Grid, ...] = field(default=(), compare=False)
    """More maps whose cells are states too, so that states keep their numbers, as in `after`."""
    legend: Mapping[str, Mark] = field(default_factory=dict, compare=False)
    """What the marks in its file meant. `grid` holds the meanings."""
    cell_names: Mapping[str, Cell] = field(default_factory=dict, compare=False)
    """Its states' names, or the letters that stood once in its file's map for some other mark."""
    settings_from: str = field(default="", compare=False)
    """The built-in world whose settings a bare map brought with it."""

    has_map: ClassVar[bool] = True
    """False for a `MaplessWorld`."""

    def __post_init__(self) -> None:
        check_size(self.width, self.height)
        self._parse_settings(*self.settings.values(), MAX_MOVES)
        self._check_marks()
        self._check_cells()
        self._check_policy()
        if self.wind and len(self.wind) != self.width:
            raise InputError(f"wind has {len(self.wind)} numbers for {self.width} columns", "wind")
        if (outcomes := count_outcomes(self) * self.width * self.height) > MAX_OUTCOMES:
            raise InputError(
                f"{outcomes:,} outcomes is past the limit of {MAX_OUTCOMES:,}", "cells"
            )
        if self.changes:
            self._check_changes()

    @property
    def settings(self) -> Mapping[str, Setting]:
        """Those of `WORLD_SETTINGS` that it has."""
        return WORLD_SETTINGS

    def need_a_map(self, what: str) -> None:
        if not self.has_map:
            raise InputError(f"{what} needs a map, and {self.name} has states in place of one")

    def worded(self, text: str) -> str:
        """Like `Model.worded`, but a map need not be compiled for it."""
        return text if self.has_map else self.model.worded(text)

    @property
    def width(self) -> int:
        return len(self.grid[0]) if self.grid else 0

    @property
    def height(self) -> int:
        return len(self.grid)

    @cached_property
    def marks(self) -> frozenset[Mark]:
        """The marks that the map uses."""
        return frozenset().union(*self.grid)

    @property
    def first_start(self) -> Cell:
        """The first start in reading order. Unlike `model.starts`, it needs no compiling."""
        starts = {START} if START in self.marks else set(filter(self.is_floor, self.marks))
        top, row = next(pair for pair in enumerate(self.grid) if not starts.isdisjoint(pair[1]))
        return min(row.index(mark) for mark in starts.intersection(row)) + 1, self.height - top

    @property
    def labels(self) -> tuple[object, ...]:
        """The fields that the screen shows but that `==` ignores."""
        return self.name, self.cell_names, self.settings_from

    @cached_property
    def model(self) -> Model:
        return compile_world(self)

    @cached_property
    def largest_return(self) -> float:
        """The most that a trial could earn or lose."""
        model = self.model
        moves = self.max_moves if self.discount == 1 else 1 / (1 - self.discount)
        return float(moves * abs(model.pay).max() + abs(model.payoff).max())

    @cached_property
    def agents_model(self) -> Model:
        """The model in which agents move. Where exits are learned, it has one more state."""
        return with_exit_moves(self.model) if self.exits == "learned" else self.model

    @property
    def grids_at_other_times(self) -> tuple[Grid, ...]:
        return self.other_grids or tuple(change.grid for change in self.changes if change.grid)

    @cached_property
    def later(self) -> list["World"]:
        """The world after each of its changes. Its states keep their numbers."""
        grids = (self.grid, *self.grids_at_other_times) if self.grids_at_other_times else ()
        parts: dict[str, Any] = {"changes": (), "other_grids": grids}
        worlds = []
        for change in self.changes:
            parts |= change.parts
            with located(f"the change after {counted(change.after_trials, 'trial')}", "change"):
                policy = fitted_policy(self.policy, self, parts.get("grid", self.grid))
                worlds.append(replace(self, **parts, policy=policy))
        return worlds

    def after(self, trials: int) -> "World":
        """The world once so many trials are done, which is the world of the next trial."""
        count = sum(change.after_trials <= trials for change in self.changes)
        return self.later[count - 1] if count else self

    def __contains__(self, cell: Cell) -> bool:
        return 1 <= cell[0] <= self.width and 1 <= cell[1] <= self.height

    def __getitem__(self, cell: Cell) -> Mark:
        return self.grid[self.height - cell[1]][cell[0] - 1]

    def __iter__(self) -> Iterator[Cell]:
        """Every cell, in reading order."""
        return ((x, y) for y in range(self.height, 0, -1) for x in range(1, self.width + 1))

    def __repr__(self) -> str:
        """Its settings and its map."""
        texts = {mark: mark_text(mark) for mark in self.marks}
        width = max(map(len, texts.values()))
        rows = (" ".join(texts[mark].rjust(width) for mark in row) for row in self.grid)
        return "\n".join([self.heading, *rows])

    def _repr_png_(self) -> bytes | None:
        return png_of(self)

    @property
    def heading(self) -> str:
        borrowed = self.settings_from and f" (with {self.settings_from}'s settings as defaults)"
        parts = [
            *[f"step reward {exact(self.step_reward)}", f"noise {self.noise:.6g}"] * self.has_map,
            f"discount {exact(self.discount)}",
            *[f"rewards on {self.rewards}"] * self.has_map,
            f"policy {self.policy_name}",
            *([f"slips {self.slips}"] if self.slips != SLIPS.default else []),
            *(["gusts"] if self.gusts else []),
            *([f"reward noise {exact(self.reward_noise)}"] if self.reward_noise else []),
            *(["exits learned"] if self.exits == "learned" else []),
            *(f"a change after {counted(c.after_trials, 'trial')}" for c in self.changes[:3]),
        ]
        return f"{self.name}{borrowed}: {', '.join(parts)}"

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __getstate__(self) -> dict[str, object]:
        worked_out = ("model", "agents_model", "later")
        return {key: value for key, value in vars(self).items() if key not in worked_out}

    @property
    def policy_name(self) -> str:
        return self.policy if isinstance(self.policy, str) else "drawn" if self.has_map else "given"

    def special(self, cell: Cell) -> Special | None:
        mark = self[cell]
        return self.cells.get(mark) if isinstance(mark, str) else None

    def cell_named(self, letter: str) -> Cell:
        """The cell of a letter that stands once in the map."""
        if letter in self.cell_names:
            return self.cell_names[letter]
        rows = ((self.height - top, row) for top, row in enumerate(self.grid) if letter in row)
        cells = [(x, y) for y, row in rows for x, mark in enumerate(row, 1) if mark == letter]
        if len(cells) != 1:
            raise InputError(f"{letter} names no cell: a name is a letter that is on the map once")
        return cells[0]

    @cached_property
    def letter_at(self) -> dict[Cell, str]:
        """The other way round from `cell_names`."""
        return {cell: letter for letter, cell in self.cell_names.items()}

    def name_of(self, cell: Cell) -> str:
        """Its name or letter, or else its coordinates. Unlike `model.name`, it needs no state."""
        return self.letter_at.get(cell) or cell_name(cell)

    def reward_of(self, special: Special) -> float:
        return self.step_reward if special.reward is None else special.reward

    def can_stand(self, mark: Mark) -> bool:
        special = self.cells.get(mark) if isinstance(mark, str) else None
        return mark != WALL and not (special and special.back_to_start)

    def is_floor(self, mark: Mark) -> bool:
        """Whether the agent chooses an action on this mark."""
        return isinstance(mark, str) and self.can_stand(mark)

    def is_ever_floor(self, cell: Cell) -> bool:
        return cell in self and any(self.is_floor(world[cell]) for world in (self, *self.later))

    def with_settings(self, **settings: object) -> "World":
        """A copy with other settings, given as values or as text: `noise=0, policy="random"`."""
        changes: dict[str, object] = {}
        for name, value in settings.items():
            if name not in WORLD_SETTINGS:
                raise unknown("world setting", name, self.settings)
            if name not in self.settings:
                self.need_a_map(name)
            if name == "policy":
                changes[name] = value if isinstance(value, tuple) else parse_policy(value, self)
            else:
                changes[name] = WORLD_SETTINGS[name].parse(value)
        if all(getattr(self, name) == value for name, value in changes.items()):
            return self
        return replace(self, **changes)  # type: ignore[arg-type]

    def to_arrays(self) -> tuple[Floats, Floats]:
        """Dense P[a, s, s'] and R[s, a] for other solvers. See `MDP.to_arrays`."""
        return self.model.to_arrays()

    def _parse_settings(self, *settings: Setting) -> None:
        for setting in settings:
            if setting is not POLICY:
                object.__setattr__(self, setting.name, setting.parse(getattr(self, setting.name)))

    def _check_changes(self) -> None:
        changes = tuple(sorted(self.changes, key=lambda change: change.after_trials))
        object.__setattr__(self, "changes", changes)
        most = min(MAX_CHANGES, MAX_CHANGED_CELLS // (self.width * self.height))
        if len(changes) > most:
            raise InputError(f"{len(changes)} changes is past this map's limit of {most}", "change")
        for before, change in zip((None, *changes), changes, strict=False):
            when = counted(int(AFTER_TRIALS.number(change.after_trials)), "trial")
            if before and before.after_trials == change.after_trials:
                raise InputError(f"there are two changes after {when}", "change")
            if change.grid and [*map(len, change.grid)] != [self.width] * self.height:
                size = f"{self.width}x{self.height}"
                raise InputError(f"the map after {when} must be {size}, as the first is", "change")
        _ = self.later  # each is checked as it is made

    def _check_marks(self) -> None:
        if any(len(row) != self.width for row in self.grid):
            raise InputError("the map's rows differ in length", "map")
        for mark in self.marks - {FLOOR, WALL, START, *self.cells}:
            if isinstance(mark, str):
                raise InputError(f"unknown mark {quoted(mark)}", "map")
        if not any(self.is_floor(mark) for mark in self.marks):
            raise InputError("the map has no floor to start on", "map")
        if not self.actions or not set(self.actions) <= set(STEP_OF):
            raise InputError(f"actions must be some of {', '.join(STEP_OF)}", "actions")

    def _check_cells(self) -> None:
        for letter, special in self.cells.items():
            if problem := self._problem_with(special, is_used=letter in self.marks):
                raise InputError(f"cells.{letter} {problem}", f"cells.{letter}")

    def _problem_with(self, special: Special, is_used: bool) -> str:
        ways = [key for key in ("back_to_start", "jump_to", "outcomes") if getattr(special, key)]
        if len(ways) > 1:
            return f"has both {ways[0]} and {ways[1]}"
        if not is_used:
            return ""
        if special.back_to_start and sum(row.count(START) for row in self.grid) != 1:
            return "goes back to the start, so the map needs exactly one S"
        for outcome in special.outcomes:
            if outcome.action not in self.actions:
                return f"has outcomes for {outcome.action}, which is not one of the world's actions"
        verb = "jumps" if special.jump_to else "has an outcome that leads"
        for target in filter(None, (special.jump_to, *(o.to for o in special.outcomes))):
            if target not in self:
                return f"{verb} to {cell_name(target)}, which is off the map"
            if not self.can_stand(self[target]):
                obstacle = "a wall" if self[target] == WALL else "a back_to_start cell"
                return f"{verb} to {cell_name(target)}, which is {obstacle}"
        return ""

    def _check_policy(self) -> None:
        if isinstance(self.policy, str):
            POLICY.parse(self.policy)
            return
        if [len(row) for row in self.policy] != [self.width] * self.height:
            raise InputError("the policy and the map differ in size", "policy")
        allowed = [ARROW_OF[action] for action in self.actions]
        for cell, arrows in zip(self, (a for row in self.policy for a in row), strict=True):
            if self.is_floor(self[cell]) and not (arrows and set(arrows) <= set(allowed)):
                needs = " ".join(allowed)
                raise InputError(f"the policy needs one of {needs} in {cell_name(cell)}", "policy")
