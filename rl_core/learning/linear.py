"""What linear learners start with: weights `w[i]` in place of a table, and features `x`."""

from collections.abc import Iterator, Mapping
from typing import Any, Self

import numpy as np

from rl_core.arrays import Floats
from rl_core.learning import features
from rl_core.learning.explanation import Explanation, Piece
from rl_core.learning.features import FEATURES, Features
from rl_core.learning.layers import Layer
from rl_core.learning.learner import Learner, Setup
from rl_core.learning.least_squares import least_squares
from rl_core.learning.ops import Table
from rl_core.learning.passive import PassiveLearner
from rl_core.learning.q_learner import QLearner
from rl_core.learning.step_size import StepSize, StepSizeSetting
from rl_core.learning.truth import judged_states, truth_for
from rl_core.learning.weight_update import WeightUpdate, td_error, written_out
from rl_core.learning.weighted import NamedWeights, WeightedQ, WeightedU
from rl_core.numbers import fixed
from rl_core.worlds.world import World

LINEAR_ALPHA = StepSizeSetting(
    "alpha", "0.02", "The step size; n counts visits. Too large a step makes the weights diverge"
)


class LinearLearner(Learner):
    """Its features have a row for each estimate. A subclass may give its own, in `features`."""

    features: Any
    """The setting's value, or a student's method."""
    alpha: StepSize
    w: list[float]
    _last: WeightUpdate | None = None
    _x: Features
    _exits: tuple[int, ...] = ()
    _world_of_x: World | None = None
    _fit: tuple[object, Floats] | None = None

    def __init_subclass__(cls) -> None:
        super().__init_subclass__()
        # `explain` writes out the book's rule. A student's own rule is left to the recorder.
        if "learn" in vars(cls) and not cls.__module__.startswith("rl_core."):
            cls.explain = vars(cls).get("explain")  # type: ignore[method-assign, assignment]

    @classmethod
    def made(cls, setup: Setup, settings: Mapping[str, object]) -> Self:
        learner = super().made(setup, settings)
        learner._work_out_features()  # last, as a student's may need what `prepare` makes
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
            self._x = self._for_rows(features.built_in(self.features, self.setup.world.model))
            if model.end >= 0:  # in a world that changes, each keeps the number of its weight
                self._exits = tuple(dict.fromkeys((*self._exits, *sorted(model.learned_exits))))
                self._x = self._x.with_exits(self._exits, model)
        self._world_of_x = self.setup.world
        self.w.extend([0.0] * (self._x.count - len(self.w)))

    def _own_row(self, s: int, *a: int) -> object:
        """A student's `features` is never asked about an exit."""
        if s in self.setup.model.learned_exits:
            return {features.exit_feature(s, self.setup.model): 1}
        return {} if self.is_exit(s) else self.features(s, *a)

    def note_move(self, s: int, a: int, r: float, s2: int) -> None:
        """Before an update, so that it can be shown afterwards."""
        old = {i: self.w[i] for i, _ in self.x[self._row(s, a)]}
        self._last = WeightUpdate(s, a, r, s2, self.alpha, old, self._x, self.setup.model)

    def start_from(self, u: Floats) -> None:
        """As near to these utilities as its features allow."""
        floor = self._by_row(~self.setup.model.is_exit)
        self.w[:] = least_squares(self.x, self._by_row(u), floor).tolist()

    def read_weights(self) -> Mapping[str, float]:
        return NamedWeights(self.x, self.w)

    def read_variant(self) -> str:
        own = "own features" if callable(self.features) else f"features {self.features}"
        return ", ".join(filter(None, (own, super().read_variant())))

    def read_best_fit(self) -> Floats:
        """Its utilities under the weights that bring its estimates closest to the truth."""
        world = self.setup.world
        if self._fit is None or self._fit[0] is not world:
            truth = truth_for(world, self.passive)
            wanted = np.ravel(truth.u if self.passive else truth.q)
            judged = self._by_row(judged_states(world, self.passive)) & np.isfinite(wanted)
            wanted, judged = (np.pad(p, (0, len(self.x.index) - len(p))) for p in (wanted, judged))
            fitted = self.x.times(least_squares(self.x, wanted, judged))
            u = fitted.reshape(self.n_states, -1).max(axis=1)[: world.model.n_states]
            self._fit = world, np.where(world.model.is_exit, world.model.exit_utility, u)
        return self._fit[1].copy()

    def read_layer_moved(self) -> Layer:
        """How far the last update moved each cell's estimate, whether it was visited or not."""
        last, moved = self._last, np.zeros(len(self.w))
        x = last.x if last else self.x
        for i, old in last.old.items() if last else ():
            moved[i] = self.w[i] - old
        rows = self._row(np.arange(self.n_states), last.a if last else 0)
        by_state = np.where(self.setup.model.is_exit, np.nan, x.times(moved)[rows])
        title = f"change in {self._symbol('s', last.arrow)}" if last else "change"
        return Layer(title, by_state, "difference")

    def read_layer_best_fit(self) -> Layer:
        return Layer("best fit", self.read_best_fit(), "utility", is_truth=True)

    def explain(self, u: Floats) -> Explanation:
        if (last := self._last) is None:
            return Explanation()
        model, x, s, s2, old_w = last.model, last.x, last.s, last.s2, self.w[:]
        for i, old in last.old.items():
            old_w[i] = old
        row, symbol = self._row(s, last.a), self._symbol(model.name(s), last.arrow)
        before, after = x.dot(row, old_w), x.dot(row, self.w)
        next_symbol, next_value = self._next(s2, x, old_w)
        here, there = Piece(symbol, read=(s,)), Piece(next_symbol, read=(s2,))
        error = td_error(last, (here, before), (there, next_value))
        alpha = last.alpha(self._count(s, last.a))
        updates = tuple(
            written_out(last, x.name(i), old_w[i], alpha, error, x_i, self.w[i])
            for i, x_i in x[row]
        )
        note = f"{symbol} = Σ w_i x_i moved by {after - before:+z.2g}, to {fixed(after)}."
        return Explanation(updates, note)

    # What differs between estimates of states, and of states and actions.

    def _row(self, s: Any, a: int) -> Any:
        raise NotImplementedError

    def _by_row(self, by_state: Any) -> Any:
        return by_state.repeat(len(self.x.index) // self.n_states)

    def _for_rows(self, of_states: Features) -> Features:
        raise NotImplementedError

    def _own_features(self) -> Iterator[object]:
        raise NotImplementedError

    def _count(self, s: int, a: int) -> float:
        raise NotImplementedError

    def _symbol(self, cell: str, arrow: str) -> str:
        raise NotImplementedError

    def _next(self, s2: int, x: Features, w: list[float]) -> tuple[str, float]:
        """What the rule takes the next state to be worth, and its symbol."""
        raise NotImplementedError


class LinearPassiveLearner(LinearLearner, PassiveLearner):
    """Reads `u[s]` from its weights. `x[s]` has each (i, x_i) of a state."""

    settings = (FEATURES, LINEAR_ALPHA)

    def make_tables(self) -> None:
        super().make_tables()
        self.n = self.by_state()

    @property
    def u(self) -> Table:
        return WeightedU(self.x, self.w)

    def _row(self, s: Any, a: int) -> Any:
        return s

    def _for_rows(self, of_states: Features) -> Features:
        return of_states

    def _own_features(self) -> Iterator[object]:
        return map(self._own_row, range(self.n_states))

    def _count(self, s: int, a: int) -> float:
        return float(self.n[s])

    def _symbol(self, cell: str, arrow: str) -> str:
        return f"U({cell.strip('()')})"

    def _next(self, s2: int, x: Features, w: list[float]) -> tuple[str, float]:
        return f"U{self.setup.model.name(s2)}", x.dot(s2, w)


class LinearQLearner(LinearLearner, QLearner):
    """Reads `q[s][a]` from its weights. `x_of(s, a)` has each (i, x_i) of a state and action."""

    settings = (FEATURES, *QLearner.settings, LINEAR_ALPHA)

    @property
    def q(self) -> Table:
        return WeightedQ(self.x, self.w, self.n_actions)

    def x_of(self, s: int, a: int) -> list[tuple[int, float]]:
        return self.x[self._row(s, a)]

    def _row(self, s: Any, a: int) -> Any:
        return s * self.n_actions + a

    def _for_rows(self, of_states: Features) -> Features:
        return of_states.for_each_action(self.setup.model)

    def _own_features(self) -> Iterator[object]:
        for s in range(self.n_states):
            for a in range(self.n_actions):
                yield self._own_row(s, a)

    def _count(self, s: int, a: int) -> float:
        return float(self.n[s][a])

    def _symbol(self, cell: str, arrow: str) -> str:
        return f"Q({cell},{arrow})"

    def _next(self, s2: int, x: Features, w: list[float]) -> tuple[str, float]:
        best = max(WeightedQ(x, w, self.n_actions)[s2])
        return f"max Q({self.setup.model.name(s2)},·)", best
