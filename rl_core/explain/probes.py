"""Learns how a rule behaves by feeding made-up moves to a copy of it, whatever its code is like."""

from __future__ import annotations

import copy
import re
from contextlib import AbstractContextManager, nullcontext, suppress
from operator import attrgetter
from typing import TYPE_CHECKING

import numpy as np

from rl_core.arrays import Floats
from rl_core.learners.parts.learner import Learner, copy_memo, mentions, teach
from rl_core.learners.parts.ops import Ops
from rl_core.learners.parts.planner import Planner
from rl_core.learners.parts.q_learner import QLearner
from rl_core.learners.parts.state_tables import as_array
from rl_core.side_effects import unnoticed
from rl_core.worlds.world import World

if TYPE_CHECKING:
    from rl_core.runs.learner_spec import LearnerSpec


def _unseen(spec: LearnerSpec, seed: int = 0) -> AbstractContextManager[None]:
    return nullcontext() if spec.is_built_in else unnoticed(seed)


def step_size_at(learner: Learner, spec: LearnerSpec, s: int, a: int) -> float:
    """How far the estimate for `s` and `a` would move for each unit of its next reward."""
    model = learner.setup.model
    _, s2, r = max(model.outcomes(s, a))
    utility = model.exit_utility.item(s2) if model.is_exit[s2] else None
    estimates = []
    learner.setup.ops.put_back()  # or each copy of a large table would be slow
    for reward in (r, r + 1):
        with _unseen(spec):
            twin = copy.deepcopy(learner, copy_memo(learner, spec.is_built_in))
            teach(twin, s, a, reward, s2, utility, ends=True)
            estimates.append(_estimate(twin, s, a))
    return estimates[1] - estimates[0]


def _estimate(learner: Learner, s: int, a: int) -> float:
    if isinstance(learner, QLearner):
        return learner.read_q().item(s, a)
    u = learner.read_estimates().u
    return 0.0 if u is None else u.item(s)


_looked_at: set[LearnerSpec] = set()
"""Those that `adopt_its_table` has tried. A class may fail under one setting and not another."""


def adopt_its_table(new: Learner, spec: LearnerSpec) -> None:
    """If a class learns in a table of its own, such as `self.Q`, make `q` or `u` stand for that."""
    kind, usual = spec.kind, "q" if spec.keeps_q else "u"
    world, model = new.setup.world, new.setup.model
    rules = (base for base in kind.__mro__ if ".learners.parts." not in base.__module__)
    if spec in _looked_at or hasattr(kind, usual) or mentions(rules, usual):
        return
    _looked_at.add(spec)
    shape = (model.n_states, model.n_actions)[: 1 + spec.keeps_q]
    if _tables_of(new, shape).keys() <= {usual, "n"}:
        return
    with _unseen(spec), suppress(Exception, SystemExit):  # its run will show any fault's line
        learner = spec.build(world, Ops(model.n_actions), 0)
        before = _tables_of(learner, shape)
        if isinstance(learner, Planner):
            learner.sweep()
        else:
            s, end = int(model.starts[0]), int(model.is_exit.argmax())
            for _ in range(20):  # double Q-learning picks a table at random
                teach(learner, s, learner.act(s, 0.5, 0), 0.37, end, None, ends=True)
        after = _tables_of(learner, shape)
        names = [name for name in after if ((after[name] - before.get(name, 0)) % 1).any()]
        named = [name for name in names if re.match(r"_*([qvu]|table)", name, re.IGNORECASE)]
        if usual not in names and (named or len(names) == 1):
            setattr(kind, usual, property(attrgetter((named or names)[0])))


def _tables_of(learner: Learner, shape: tuple[int, ...]) -> dict[str, Floats]:
    tables = {}
    for name, value in vars(learner).items():
        with suppress(TypeError, ValueError, LookupError):
            tables[name] = as_array(value, name, *shape)
    return tables


WARM_UP, ROUNDS = 30, 80
_on_policy: dict[LearnerSpec, bool | None] = {}


def is_on_policy(spec: LearnerSpec, world: World) -> bool | None:
    """For a Q learner of a student's. None if it is neither, or if that cannot be told.

    One action in s' pays 0, and the rest pay less. An off-policy rule takes no notice of how much
    less. For an on-policy rule, Q(s,a) also depends on the way that the agent acts in s'.
    """
    if spec not in _on_policy:
        try:
            usual = _learned(spec, world)
            ways = ({"next_action": 0}, {"epsilon": 0.25}, {"seed": 1})
            if np.isclose(usual, _learned(spec, world, cost=2.0), rtol=1e-9):
                _on_policy[spec] = False
            else:
                differs = (not np.isclose(usual, _learned(spec, world, **way)) for way in ways)
                _on_policy[spec] = any(differs) or None
        except Exception:  # its code may not expect these moves, which is no fault of its own
            _on_policy[spec] = None
    return _on_policy[spec]


def _learned(
    spec: LearnerSpec,
    world: World,
    cost: float = 1.0,
    next_action: int = 1,
    epsilon: float = 0.5,
    seed: int = 0,
) -> float:
    model = world.agents_model
    is_last = model.is_exit | np.append(world.model.is_exit, True)[: model.n_states]
    s, s2, end = np.argsort(is_last, kind="stable")[:3].tolist()
    for key, value in {"explore": "epsilon", "epsilon": str(epsilon)}.items():
        if key in spec.values(world):
            spec = spec.with_setting(key, value)
    with _unseen(spec, seed):
        learner = spec.build(world, Ops(model.n_actions), seed)
        for number in range(WARM_UP + ROUNDS):
            for b in range(model.n_actions):
                if b == next_action and number >= WARM_UP:
                    teach(learner, s, 0, 0.0, s2, None, ends=False)
                teach(learner, s2, b, -cost if b else 0.0, end, None, ends=True)
        return _estimate(learner, s, 0)
