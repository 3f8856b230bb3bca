"""What linear learners start with: weights `w[i]` in place of a table, and features `x`."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import product
from typing import Any, Self

import numpy as np

from rl_core.arrays import Floats, Weights
from rl_core.learners.parts import features
from rl_core.learners.parts.features import Features, least_squares
from rl_core.learners.parts.learner import Learner, Setup
from rl_core.learners.parts.own_views import Layer
from rl_core.learners.parts.step_size import StepSize, StepSizeSetting
from rl_core.solver.truth import Aim, judged_states, truth_for
from rl_core.worlds.world import World

# Stand-ins for a linear learner's tables, which work out each entry when it is read.


@dataclass(slots=True)
class WeightedU:
    """`u[s]` is Σ w_i x_i(s)."""

    x: Features
    w: list[float]

    def __getitem__(self, s: int) -> float:
        return self.x.dot(s, self.w)

    def __array__(self, dtype: object = None, copy: object = None) -> Floats:
        return self.x.times(self.w)


@dataclass(slots=True)
class WeightedQ:
    """`q[s][a]` is Σ w_i x_i(s,a)."""

    x: Features
    w: list[float]
    n_actions: int

    def __getitem__(self, s: int) -> list[float]:
        dot, w, first = self.x.dot, self.w, s * self.n_actions
        return [dot(row, w) for row in range(first, first + self.n_actions)]

    def __array__(self, dtype: object = None, copy: object = None) -> Floats:
        return self.x.times(self.w).reshape(-1, self.n_actions)


class NamedWeights(Mapping[str, float]):
    """The weights by feature name. There may be many, so the names are made on first use."""

    def __init__(self, x: Features, w: list[float]) -> None:
        self._x, self._w = x, w[:]

    @cached_property
    def _by_name(self) -> dict[str, float]:
        return {self._x.name(i): weight for i, weight in enumerate(self._w)}

    def __getitem__(self, name: str) -> float:
        return self._by_name[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._by_name)

    def __len__(self) -> int:
        return len(self._w)

    def __repr__(self) -> str:
        return repr(self._by_name)


# The base classes.

LINEAR_ALPHA = StepSizeSetting(
    "alpha", "0.02", "The step size; n counts visits. Too large a step makes the weights diverge"
)


class LinearLearner(Learner):
    """A mix-in, for a passive learner or a Q learner. Its features have a row for each estimate.

    A subclass may give its own, in `features`.
    """

    features: Any
    """The setting's value, or a student's method."""
    alpha: StepSize
    w: list[float]
    _x: Features
    _exits: tuple[int, ...] = ()
    _world_of_x: World | None = None
    _fit: tuple[object, Floats] | None = None

    @classmethod
    def made(cls, setup: Setup, settings: Mapping[str, object]) -> Self:
        learner = super().made(setup, settings)
        learner._work_out_features()  # last, as a student's `features` may rely on `prepare`
        return learner

    def make_tables(self) -> None:
        super().make_tables()
        self.w = [0.0]  # it grows when the features are known
        self.setup.ops.tables.append(self.w)

    @property
    def x(self) -> Features:
        if self._world_of_x is not self.setup.world:  # exits may have moved
            self._work_out_features()
        return self._x

    def _work_out_features(self) -> None:
        model = self.setup.model
        if callable(self.features):
            known = map(self._x.name, range(self._x.count)) if self._world_of_x else ()
            self._x = features.from_dicts(self._own_features(), known)
        else:
            of_states = features.built_in(self.features, self.setup.world.model)
            self._x = of_states if self.passive else of_states.for_each_action(model)
            if model.end >= 0:  # an exit keeps its weight's index when the world changes
                self._exits = tuple(dict.fromkeys((*self._exits, *sorted(model.learned_exits))))
                self._x = self._x.with_exits(self._exits, model)
        self._world_of_x = self.setup.world
        self.w.extend([0.0] * (self._x.count - len(self.w)))

    def _own_features(self) -> Iterator[object]:
        """A row for each estimate. A student's `features` is never asked about an exit."""
        model = self.setup.model
        for s, a in product(range(self.n_states), range(self._width)):
            if s in model.learned_exits:
                yield {features.exit_feature(s, model): 1}
            elif self.is_exit(s):
                yield {}
            else:
                yield self.features(s) if self.passive else self.features(s, a)

    @property
    def _width(self) -> int:
        """How many estimates, and so rows of features, a state has."""
        return 1 if self.passive else self.n_actions

    def start_from(self, u: Floats) -> None:
        """Set the weights to the least-squares fit of these utilities, or Q values."""
        floor = ~self.setup.model.is_exit.repeat(self._width)
        wanted = u.ravel() if u.ndim > 1 else u.repeat(self._width)
        self.w[:] = least_squares(self.x, wanted, floor).tolist()

    def forget_cell(self, s: int) -> None:
        """Also zero a learned exit's own weight, left over if the cell was an exit before."""
        super().forget_cell(s)
        for i, _ in self.x[s * self._width]:
            self.w[i] = 0.0

    def read_weights(self) -> Mapping[str, float]:
        return NamedWeights(self.x, self.w)

    def read_feature_names(self) -> Callable[[int], str] | None:
        return self.x.name if len(self.w) == self.x.count else None

    def read_variant(self) -> str:
        own = "own features" if callable(self.features) else f"features {self.features}"
        return ", ".join(filter(None, (own, super().read_variant())))

    def read_nearest(self, wanted: Floats, counts: Weights) -> Floats:
        """The nearest table to `wanted` that its features can make, with each entry counted so many
        times. Tables are [state, action], and a passive learner's have one column."""
        x, counts = self.x, np.where(np.isfinite(wanted), counts, 0)
        by_row = (np.pad(part.ravel(), (0, len(x.index) - part.size)) for part in (wanted, counts))
        return x.times(least_squares(x, *by_row))[: wanted.size].reshape(wanted.shape)

    def read_best_fit(self) -> Floats:
        """Its utilities under the weights that bring its estimates closest to the truth."""
        world, aim = self.setup.world, Aim(self.passive)
        if self._fit is None or self._fit[0] is not world:
            truth = truth_for(world, aim)
            wanted = truth.u[:, None] if self.passive else truth.q
            u = self.read_nearest(wanted, judged_states(world, aim)[:, None]).max(axis=1)
            self._fit = world, np.where(world.model.is_exit, world.model.exit_utility, u)
        return self._fit[1].copy()

    def read_layer_moved(self, changes: Sequence[tuple[int, float]] = (), a: int = 0) -> Layer:
        """How far the last move's changes to the weights moved each cell, visited or not."""
        moved, model = np.zeros(self.x.count), self.setup.model
        for i, change in changes if len(self.w) == len(moved) else ():
            moved[i] += change
        by_row = self.x.times(moved).reshape(-1, self._width)
        by_state = np.where(model.is_exit, np.nan, by_row[:, 0 if self.passive else a])
        symbol = "U(s)" if self.passive else f"Q(s,{model.arrow(a)})"
        return Layer(f"change in {symbol}" if changes else "change", by_state, "difference")

    def read_layer_best_fit(self) -> Layer:
        return Layer("best fit", self.read_best_fit(), "utility", is_truth=True)
