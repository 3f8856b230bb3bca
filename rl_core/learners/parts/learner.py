"""The base class of learners, and helpers that inspect one. docs/extending.md is the contract."""

import copy
import random
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from keyword import iskeyword
from types import CodeType
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from rl_core.arrays import Bools, Floats, Weights
from rl_core.errors import InputError
from rl_core.learners.parts.about import OTHERS, Check, Sheet
from rl_core.learners.parts.explanation import Explanation
from rl_core.learners.parts.ops import Each, Ops, Table, overwrite
from rl_core.learners.parts.state_tables import first_entries, forget, set_to_zero
from rl_core.settings import Setting
from rl_core.worlds.grid import Cell
from rl_core.worlds.model import Model
from rl_core.worlds.world import World

TAKEN = ("setup", "act", "learn", "end_trial", "prepare", "meet_exit", "sweep")
"""The names that a learner may not give to a setting or a table."""


class Setup(NamedTuple):
    world: World
    ops: Ops
    seed: int
    plans: bool = False
    earlier_worlds: tuple[World, ...] = ()
    first_entries: Mapping[Any, Any] = {}
    """The learner's initial table entries for the cells that will become exits."""

    @property
    def model(self) -> Model:
        """The model whose states index the learner's tables."""
        return self.world.model if self.plans else self.world.agents_model


@dataclass(frozen=True)
class Estimates:
    """What a learner believes. In a batch, its runs lie end to end."""

    u: Floats | None
    policy: Weights
    """[state, action]: in proportion to the chances."""
    q: Floats | None = None
    optimistic: Bools | None = None
    """[state, action]: which values are still R+, if it explores that way."""

    def of_the_map(self, setup: Setup) -> "Estimates":
        """The estimates without the end state x, which follows a learned exit and is no cell."""
        if setup.model.end < 0:
            return self

        def cut(table: Any) -> Any:
            rest = table.shape[1:]
            return table.reshape(setup.ops.runs, -1, *rest)[:, : setup.model.end].reshape(-1, *rest)

        return Estimates(*(None if part is None else cut(part) for part in vars(self).values()))  # type: ignore[arg-type]


@dataclass(frozen=True)
class CellKnowledge:
    """A learner's counts and model for one state, by action. A passive learner has one row."""

    tries: Floats | None = None
    rewards: Floats | None = None
    chances: list[dict[int, float]] | None = None
    """The probability of each next state."""
    worth: float | None = None
    """What its updates take this state to be worth, if it learns Q with no model."""
    is_counted: bool = False
    """Whether the chances are its own counts, and not the world's."""


class Learner:
    """A run calls `act`, then `learn`, and after a trial's last move `end_trial`.

    The last reward of a trial includes the exit's discounted utility, and the exit's own entry
    stays 0. Where exits are learned, that holds of the state x: see `worlds/model.py`.
    """

    title: ClassVar[str] = ""
    family: ClassVar[str] = OTHERS
    settings: ClassVar[tuple[Setting, ...]] = ()
    """Added to those that it inherits. Each becomes an attribute."""
    check: ClassVar[Check | str] = "it does not say how a student's version may differ from it"
    """How a file is checked against it, or why none can be."""
    on_policy: ClassVar[bool | None] = None
    """For a Q learner, whether its target is what it would do next, or what is best."""
    keeps_moves_in: ClassVar[str] = ""
    """The attribute in which a built-in rule keeps moves that it has yet to learn from."""
    passive: ClassVar[bool] = False
    """Whether it estimates the utilities of the world's policy, and not the optimal ones."""
    knows_the_answer: ClassVar[bool] = False
    takes_initial: ClassVar[bool | str] = True
    """Whether it can start from given utilities, or the setting that must be on for that."""
    weighs_by_chances: ClassVar[bool] = False
    """Whether it uses importance sampling, and so reads the chances with which it acts."""
    bonus_in_target: ClassVar[str] = ""
    """The setting of any bonus that its updates add to the rewards."""
    solves: ClassVar[bool] = False
    """Whether it works out whole tables at once. Then a Bellman backup explains it."""
    batches: ClassVar[bool] = False
    """Whether a built-in rule also holds for arrays of runs. See `ops.py`."""
    batches_settings: ClassVar[bool] = False
    """Whether the rule also holds for arrays of α and λ. See `experiments/batch_of_settings.py`."""
    meet_exit: ClassVar[Callable[..., None] | None] = None
    """A method `meet_exit(s, utility)`, to be told an exit's utility apart from the reward."""

    setup: Setup
    n_states: int
    n_actions: int
    gamma: float
    u: Table
    max: Callable[[Each], Each]
    dot: Callable[[Each, Each], Each]

    def __init_subclass__(cls) -> None:
        own = vars(cls).get("settings", ())
        own = (own,) if isinstance(own, Setting) else own
        if not all(isinstance(setting, Setting) for setting in own):
            raise TypeError("settings must be a tuple of rl_core.Setting")
        for setting in own:
            if setting.name in (*TAKEN, "u", "q"):
                raise TypeError(
                    f"the name {setting.name} is taken; call that setting something else"
                )
        settings = {s.name: s for s in (*super(cls, cls).settings, *own)}  # type: ignore[misc]
        # `epsilon = 0.2` in the class is that setting's default. Any other value removes it.
        for name in settings.keys() & vars(cls).keys():
            if settings[name].allows(value := vars(cls)[name]):
                settings[name] = replace(settings[name], default=value, slippery_default=None)
            else:
                del settings[name]
        cls.settings = tuple(settings.values())

    @classmethod
    def made(cls, setup: Setup, settings: Mapping[str, object]) -> Self:
        learner, world = cls.__new__(cls), setup.world
        given = {
            **{"world": world, "model": setup.model, "gamma": world.discount},
            **{"n_states": setup.model.n_states, "n_actions": world.model.n_actions},
            **{"max": setup.ops.max, "dot": setup.ops.dot},
        }
        # What the class itself defines, such as gamma = 0.9, is not overwritten.
        attributes = {name: value for name, value in given.items() if not hasattr(cls, name)}
        for name, value in {**attributes, **settings, "setup": setup}.items():
            setattr(learner, name, value)
            if iskeyword(name):  # code cannot say `self.lambda`, so add `self.lambda_`
                setattr(learner, f"{name}_", value)
        learner.make_tables()
        learner.__init__()  # type: ignore[misc]
        learner.prepare()
        for name in TAKEN:
            # Avoid vars(learner): after it, Python 3.11 reads the attributes more slowly.
            found = getattr(learner, name, setup)
            if getattr(found, "__func__", found) is not getattr(cls, name, setup):
                raise AttributeError(f"gridlab itself uses self.{name}; choose another name")
        if world.changes and not cls.solves:
            states = {s for pair in pairwise([world, *world.later]) for s in new_exits(*pair)}
            learner.setup = setup._replace(first_entries=first_entries(learner, states))
        return learner

    def prepare(self) -> None:
        """Make any tables that the rule needs beyond its estimates."""

    def act(self, s: Each, coin: Each, die: Each) -> Each:
        """Choose an action. `coin` is uniform from 0 to 1, and `die` is a whole number."""
        raise NotImplementedError

    def learn(self, s: Each, a: Each, r: Each, s2: Each) -> None:
        """Action `a` in `s` paid `r` and led to `s2`."""

    def end_trial(self, s: int) -> None:
        """The trial ended in `s`: at an exit, or cut off."""

    def by_state(self) -> Table:
        """A new table of zeros, to be read as `table[s]`."""
        return self.setup.ops.table(self.setup.model.n_states)

    def by_action(self) -> Table:
        """A new table of zeros, to be read as `table[s][a]`."""
        return self.setup.ops.rows(self.setup.model.n_states)

    def worked_out(self, name: str, table: Table) -> Table:
        """For a table whose entries are worked out when they are read, as from weights. An equation
        then calls an entry by this name, and does not spell out the sum behind it."""
        return table

    def cell(self, s: int) -> Cell:
        """A state's (x, y)."""
        return self.setup.model.cell(s)

    def is_exit(self, s: int) -> bool:
        return bool(self.setup.model.is_exit[s])

    @cached_property
    def random(self) -> random.Random:
        """Random numbers that rewind with the run."""
        return random.Random(self.setup.seed)

    # The methods below are for the base classes. Those that start with read_ change nothing.

    def make_tables(self) -> None:
        if not is_property(self, "u"):
            self.u = self.by_state()

    def start_from(self, u: Floats) -> None:
        check_that_kept(self, "u")
        overwrite(self.u, np.tile(u, self.setup.ops.runs))

    def move_to(self, world: World) -> None:
        """Switch to a changed world, forgetting only the cells that have become exits."""
        before = self.setup
        self.setup = before._replace(
            world=world, earlier_worlds=(*before.earlier_worlds, before.world)
        )
        for name in ("world", "model"):
            if getattr(self, name, None) is getattr(before, name):
                setattr(self, name, getattr(self.setup, name))
        for s in new_exits(before.world, world):
            self.forget_cell(s)

    def forget_cell(self, s: int) -> None:
        """Reset what was learned and counted in `s`, which has become an exit."""
        forget(self, s, self.setup.first_entries)
        clear_exit(self, s)

    def read_estimates(self) -> Estimates:
        raise NotImplementedError

    def read_cell(self, s: int) -> CellKnowledge:
        return CellKnowledge()

    def read_variant(self) -> str:
        """A few words on the settings that matter most."""
        return ""

    def read_weights(self) -> Mapping[str, float]:
        """A linear learner's weights, by the names of their features."""
        return {}

    def read_feature_names(self) -> Callable[[int], str] | None:
        """For a linear learner: a function that names feature i, and so `w[i]` in an equation."""
        return None

    def read_sheet(self) -> Sheet | str:
        """Its rule as a worksheet states it, or why it has no such form."""
        return "its rule has no form for a sheet"

    def read_note(self) -> str:
        """Words to add to the equations of the move that it has just learned from."""
        return ""

    def read_reason(self, s: int, a: int, coin: float) -> str:
        """Why `act` has just chosen as it did."""
        return "Its own choice"

    def read_backup(self, s: int, u: Floats) -> Explanation:
        """For a learner that `solves`: the backup that gave `u[s]`."""
        raise NotImplementedError

    def read_cost(self) -> int:
        """For a learner that `solves`: how many estimates it works out for each move."""
        return int((~self.setup.world.model.is_exit).sum())


def teach(
    learner: Any, s: int, a: int | None, r: float, s2: int, utility: float | None, ends: bool
) -> None:
    """Tell the learner of one move. `utility` is that of `s2` if it is an exit, or else None."""
    if utility is not None:
        if learner.meet_exit:
            learner.meet_exit(s2, utility)
        else:
            r = r + learner.gamma * utility
    learner.learn(s, a, r, s2)
    if ends:
        learner.end_trial(s2)


def copy_memo(learner: Learner, is_built_in: bool) -> dict[int, Any]:
    """A memo that makes `copy.deepcopy` quick."""
    memo = learner.setup.ops.copies()
    if is_built_in and learner.keeps_moves_in:
        moves = getattr(learner, learner.keeps_moves_in)  # they never change, and may be a million
        memo[id(moves)] = copy.copy(moves)
    return memo


def new_exits(before: World, after: World) -> list[int]:
    if before.grid is after.grid:
        return []
    states: list[int] = np.flatnonzero(after.model.is_exit & ~before.model.is_exit).tolist()
    return states


def is_property(learner: Learner, name: str) -> bool:
    """Whether `name` is a property, as a table that is worked out from weights is."""
    return isinstance(getattr(type(learner), name, None), property)


def clear_exit(learner: Learner, s: int) -> None:
    """Set the exit's entries in `u` and `q` to 0, whatever the tables were filled with."""
    for name in ("u", "q"):
        table = vars(learner).get(name)
        if isinstance(table, dict) or (isinstance(table, list | np.ndarray) and s < len(table)):
            set_to_zero(table, s, learner.setup.model.n_actions, is_q=name == "q")


def check_that_kept(learner: Learner, name: str) -> None:
    if getattr(learner, name) is not getattr(learner, name):
        raise InputError(
            f"self.{name} is worked out when it is read, so it takes no initial values"
        )


def has_own_act(kind: type[Learner]) -> bool:
    return not getattr(kind.act, "__module__", "").startswith("rl_core.")


def has_own_rule(kind: type[Learner]) -> bool:
    """Whether a class of a student's has replaced any method that may bear on what is learned."""
    theirs = [base for base in kind.__mro__[:-1] if not base.__module__.startswith("rl_core.")]
    ours = next(base for base in kind.__mro__ if base not in theirs)
    return any(
        (name in TAKEN or callable(getattr(ours, name, None)))
        and not name.startswith(("read_", "__"))
        for base in theirs
        for name in vars(base)
    )


def mentions(classes: Iterable[type], name: str) -> bool:
    """Whether any method of these classes uses an attribute of this name."""

    def is_in(code: object) -> bool:
        return isinstance(code, CodeType) and (
            name in code.co_names or any(map(is_in, code.co_consts))
        )

    methods = (method for kind in classes for method in vars(kind).values())
    return any(is_in(getattr(method, "__code__", None)) for method in methods)
