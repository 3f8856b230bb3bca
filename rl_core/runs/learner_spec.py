"""Learners by name: `NAME`, or `NAME:key=value,key=value`."""

import re
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, ClassVar

import numpy as np

from rl_core.arrays import Floats
from rl_core.errors import InputError, located, quoted, unknown
from rl_core.explain.probes import adopt_its_table
from rl_core.learners import LEARNERS
from rl_core.learners.parts.learner import Learner, Setup, has_own_act
from rl_core.learners.parts.ops import Ops
from rl_core.learners.parts.own_views import layer_names
from rl_core.learners.parts.planner import Planner
from rl_core.learners.parts.q_learner import QLearner
from rl_core.learners.parts.step_size import Decay, StepSize, schedule_in, uses_alpha
from rl_core.runs import student_files
from rl_core.settings import Setting, split_at_commas
from rl_core.worlds.files.text import read_text
from rl_core.worlds.files.value_tables import as_table
from rl_core.worlds.world import NOISE, WORLD_SETTINGS, World

if TYPE_CHECKING:
    from rl_core.runs.run import Run

INITIAL = Setting("initial", 0, "Where its estimates start; it overrides --initial", step=0.5)


@dataclass(frozen=True)
class LearnerSpec:
    """A kind of learner and the settings typed for it, which may include the world's."""

    name: str
    kind: type[Learner] = field(repr=False)
    typed: tuple[tuple[str, str], ...] = ()
    source: str = field(default="", repr=False)
    """A student's file, as it was when loaded."""

    is_recorded: ClassVar[bool] = False

    def __str__(self) -> str:
        return f"{self.name}:{self.typed_text}" if self.typed else self.name

    @property
    def typed_text(self) -> str:
        """Such as `alpha=0.1,n=4`."""
        return ",".join(f"{key}={value}" for key, value in self.typed)

    def __reduce__(self) -> str | tuple[object, ...]:
        """A student's class cannot be pickled by name, so its source is pickled instead."""
        if self.source:
            return _from_source, (self.name, self.source, self.typed)
        return LearnerSpec, (self.name, self.kind, self.typed)

    def __deepcopy__(self, memo: object) -> "LearnerSpec":
        return self

    @property
    def plans(self) -> bool:
        return issubclass(self.kind, Planner)

    @property
    def keeps_q(self) -> bool:
        return issubclass(self.kind, QLearner) or self.kind.knows_the_answer

    @property
    def is_built_in(self) -> bool:
        return self.kind in LEARNERS.values()

    @property
    def batches(self) -> bool:
        """Whether it can run in a batch. Only built-in rules can, being tested both ways."""
        typed = dict(self.typed)
        if schedule_in(typed.get("epsilon")):  # a batch's runs are at different trials
            return False
        if typed.get("explore") == "softmax" or isinstance(schedule_in(typed.get("alpha")), Decay):
            return False  # numpy's exp and powers may not round as Python's do
        return self.is_built_in and vars(self.kind).get("batches", False)

    @property
    def layers(self) -> tuple[str, ...]:
        kind: type = self.kind
        return layer_names(kind)

    @property
    def uses_alpha(self) -> bool:
        kind: type = self.kind
        return uses_alpha(kind)

    @property
    def has_own_act(self) -> bool:
        return has_own_act(self.kind)

    @property
    def title(self) -> str:
        typed = dict(self.typed)
        titles = (s.title for s in self.kind.settings if s.title and s.parse(typed.get(s.name, 0)))
        return next(titles, vars(self.kind).get("title") or self.kind.__name__)

    @property
    def summary(self) -> str:
        return (self.kind.__doc__ or "").strip().partition("\n")[0]

    @property
    def settings(self) -> tuple[Setting, ...]:
        """Its class's, and `initial`, which gridlab applies for it unless the class has its own."""
        own = self.kind.settings
        offers_initial = self.kind.takes_initial and all(each.name != "initial" for each in own)
        return (*own, INITIAL) if offers_initial else own

    @property
    def takes_initial(self) -> bool:
        for setting in self.kind.settings:
            if setting.name == self.kind.takes_initial:
                return bool(setting.parse(dict(self.typed).get(setting.name, setting.default)))
        return bool(self.kind.takes_initial)

    def initial_in(self, world: World, shared: Floats | None) -> Floats | None:
        """The utilities that it starts from: its own, or else those given for all the learners."""
        own = dict(self.typed).get("initial")
        return (
            as_table(own, world)
            if own and self.takes_initial and INITIAL in self.settings
            else shared
        )

    @property
    def world_settings(self) -> dict[str, str]:
        own = [setting.name for setting in self.settings]
        return {key: value for key, value in self.typed if key not in own}

    def text_of(self, setting: Setting, world: World) -> str:
        return dict(self.typed).get(setting.name, setting.default_text(world.noise, world.has_map))

    def values(self, world: World) -> dict[str, object]:
        """The parsed values of the learner's own settings."""
        return {s.name: s.parse(self.text_of(s, world)) for s in self.kind.settings}

    def why_unused(self, key: str, world: World) -> str:
        """Why a setting, its own or the world's, cannot affect its runs. Empty if it can."""
        own = {setting.name: setting for setting in self.settings}
        texts = {name: self.text_of(setting, world) for name, setting in own.items()}
        if key not in own and key != "policy":
            return why_unused_in(world, key, self.world_settings.get("noise"))
        if own.get(key) is INITIAL and not self.takes_initial:
            return f"with {(switch := str(self.kind.takes_initial))}={texts[switch]}"
        if not self.is_built_in:  # a student's code may read anything
            return ""
        if key == "policy":
            is_followed = self.kind.passive or texts.get("start") == "given"
            return "" if is_followed else "without a passive learner, such as td"
        if (some := own[key].needs_some) and not self.values(world)[some]:
            return f"with {some}=0"
        other, needed = own[key].needs or ("", "")
        return f"without {other}={needed}" if texts.get(other, needed) != needed else ""

    def with_setting(self, key: str, value: str) -> "LearnerSpec":
        known = {**WORLD_SETTINGS, **{setting.name: setting for setting in self.settings}}
        key = "discount" if key == "gamma" and key not in known else key
        if key == "initial" and key not in known:
            raise InputError(f"{self.name} takes no initial utilities: it has none to correct")
        with located(self.name):
            if key not in known:
                raise unknown("setting", key, sorted(known, key=WORLD_SETTINGS.__contains__))
            if key != "policy":  # a map of arrows can only be checked against a world
                known[key].parse(value)
        value = ".".join(split_at_commas(value.strip().lower()))  # 0,5 is 0.5
        return replace(self, typed=tuple({**dict(self.typed), key: value}.items()))

    def without(self, *keys: str) -> "LearnerSpec":
        return replace(self, typed=tuple(pair for pair in self.typed if pair[0] not in keys))

    @property
    def nearest_rule(self) -> str:
        """The built-in learner that a watched program's numbers are nearest to, if any."""
        return ""

    def heeds(self, key: str) -> bool:
        """Whether a setting would reach the learner. A student's code may go its own way."""
        is_ignored = {
            "alpha": not self.uses_alpha,
            **dict.fromkeys(("explore", "epsilon"), self.has_own_act),
            "features": callable(getattr(self.kind, "features", None)),
        }
        if is_ignored.get(key):
            return False
        return key in WORLD_SETTINGS or any(each.name == key for each in self.settings)

    def in_place(self, name: str) -> "LearnerSpec":
        """A built-in learner, with this one's settings of the world."""
        return LearnerSpec(name, LEARNERS[name], tuple(self.world_settings.items()))

    def tidied(self, world: World) -> "LearnerSpec":
        """Without those of its own settings that are at their defaults, or have no effect."""
        typed, world = dict(self.typed), self.world_for(world)
        return self.without(
            *(
                each.name
                for each in self.kind.settings
                if typed.get(each.name) == each.default_text(world.noise, world.has_map)
                or self.why_unused(each.name, world)
            )
        )

    def world_for(self, world: World) -> World:
        return world.with_settings(**self.world_settings)

    def reloaded(self) -> "LearnerSpec":
        """The same spec, with the student's file read again."""
        if not self.source:
            return self
        spec = _from_source(self.name, read_text(self.name))
        for key, value in self.typed:
            spec = spec.with_setting(key, value)
        return spec

    def own_run(self, world: World) -> "Run | None":
        """For a learner whose run has been made already: see `recorded_run.py`."""
        return None

    def guard(self) -> AbstractContextManager[None]:
        """Inside this, a fault in a student's file becomes an error that names its line."""
        return student_files.errors_located_in(self.name) if self.source else nullcontext()

    def build(self, world: World, ops: Ops, seed: int, initial: Floats | None = None) -> Learner:
        values, initial = self.values(world), self.initial_in(world, initial)
        if self.is_built_in:
            values |= {k: v.__call__ for k, v in values.items() if isinstance(v, StepSize)}
        with self.guard():
            learner = self.kind.made(Setup(world, ops, seed, self.plans), values)
            if not (self.is_built_in or self.is_recorded):
                adopt_its_table(learner, self)
            if initial is not None:
                if not self.takes_initial:
                    raise InputError(f"{self.name} takes no initial utilities")
                if initial.ndim > 2 and not self.keeps_q:
                    raise InputError(f"{self.name} keeps no Q, so give it initial utilities")
                if initial.shape[:2] != (world.height, world.width):
                    raise InputError("the initial utilities and the map differ in size")
                model = learner.setup.model  # its end state, if it has one, is worth 0
                table = np.zeros((model.n_states, *initial.shape[2:]))
                table[: world.model.n_states] = world.model.by_state(initial)
                if not (learner.solves or learner.meet_exit):
                    table[model.is_exit] = 0
                learner.start_from(table)
        return learner


def why_unused_in(world: World, key: str, noise: str | None = None) -> str:
    """Why a setting of the world cannot affect it. `noise` is in place of the world's own."""
    is_noisy = world.noise if noise is None else NOISE.parse(noise)
    if key == "slips" and not (is_noisy or any(change.noise for change in world.changes)):
        return "without noise"
    if key == "gusts" and not any(any(each.wind) for each in (world, *world.later)):
        return "in a world with no wind"
    return ""


def _from_source(path: str, source: str, typed: tuple[tuple[str, str], ...] = ()) -> LearnerSpec:
    return LearnerSpec(path, student_files.load_class(path, source), typed, source)


AnyLearner = str | LearnerSpec | type[Learner]


def parse_learner(learner: AnyLearner, allow_code: bool = True) -> LearnerSpec:
    """A name with settings, the path of a `.py` file with settings, or a class."""
    if isinstance(learner, LearnerSpec):
        return learner
    if not isinstance(learner, str):
        return LearnerSpec(learner.__name__, learner)
    in_file = re.fullmatch(r"(.*\.py)(?::(.*))?", learner.strip())
    name, _, pairs = learner.strip().lower().partition(":")
    if in_file and not allow_code:
        raise InputError(f"{quoted(in_file[1])} is code, which only the command line may load")
    if in_file:
        spec, pairs = _from_source(in_file[1], read_text(in_file[1])), in_file[2] or ""
    elif name in LEARNERS:
        spec = LearnerSpec(name, LEARNERS[name])
    else:
        raise unknown("learner", name, LEARNERS)
    for pair in filter(str.strip, split_at_commas(pairs)):
        key, equals, value = pair.partition("=")
        key = key.strip().replace("-", "_")
        if not equals:
            raise InputError(f"{spec.name}: {quoted(pair)} should be key=value")
        if key in dict(spec.typed):
            raise InputError(f"{spec.name}: {key} is given twice")
        spec = spec.with_setting(key, value)
    return spec
