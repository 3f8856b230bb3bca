"""Features: the few numbers x_i by which a linear learner knows a state, or a state and action."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from math import isfinite
from numbers import Real
from typing import Self

import numpy as np

from rl_core.arrays import Floats, Ints, Weights
from rl_core.errors import InputError, quoted
from rl_core.settings import Setting
from rl_core.worlds.grid import cell_name
from rl_core.worlds.model import Model

FEATURES = Setting(
    "features",
    "xy",
    "1, x and y; those and the distance to the best exit; blocks of cells; or each cell",
    choices=("xy", "distance", "blocks", "cells"),
    mapless_default="cells",
)
BLOCKS_ACROSS = 10
"""Blocks are 2x2, or larger where a side of the map would have more of them than this."""
ROWS_KEPT = 50_000
"""The most rows to cache as lists, which are quicker to read than arrays but take more memory."""


@dataclass(eq=False)
class Features:
    """A row for each state, or for each state and action. A row lists only the features it has."""

    index: Ints
    """[row, slot]: the feature's number i."""
    value: Floats
    """[row, slot]: x_i, which is 0 in a slot that is not used."""
    count: int
    name: Callable[[int], str]
    _pairs: dict[int, list[tuple[int, float]]] = field(default_factory=dict, init=False)

    def __post_init__(self) -> None:
        # Column-major order, because `times` goes through them a slot at a time.
        self.index, self.value = np.asfortranarray(self.index), np.asfortranarray(self.value)

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def __getitem__(self, row: int) -> list[tuple[int, float]]:
        """Each (i, x_i) that is not 0."""
        if row not in self._pairs:
            if len(self._pairs) == ROWS_KEPT:
                self._pairs.clear()
            pairs = zip(self.index[row].tolist(), self.value[row].tolist(), strict=True)
            self._pairs[row] = [(i, x) for i, x in pairs if x]
        return self._pairs[row]

    def dot(self, row: int, w: Sequence[float]) -> float:
        """Σ w_i x_i"""
        total = 0.0
        for i, x in self._pairs.get(row) or self[row]:  # `get` saves a call if the row is cached
            total += w[i] * x
        return total

    def times(self, w: Sequence[float] | Floats) -> Floats:
        """Σ w_i x_i for every row."""
        weights, totals = np.asarray(w), np.zeros(len(self.index))
        with np.errstate(over="ignore", invalid="ignore"):  # weights can diverge
            for i, x in zip(self.index.T, self.value.T, strict=True):
                totals += weights.take(i) * x
        return totals

    def for_each_action(self, model: Model) -> "Features":
        """Each action gets its own copy of these features of states, and so its own weights."""
        n, slots = model.n_actions, self.index.shape[1]
        index = self.index[:, None, :] * n + np.arange(n)[:, None]
        return Features(
            index.reshape(-1, slots),
            self.value.repeat(n, axis=0),
            self.count * n,
            lambda i: f"{self.name(i // n)},{model.arrow(i % n)}",
        )

    def with_exits(self, exits: Sequence[int], model: Model) -> "Features":
        """For learned exits: each gets one feature of its own, and the end state gets none."""
        rows = len(self.index) // model.end
        below = (0, rows), (0, 0)
        index, value = np.pad(self.index, below), np.pad(self.value, below)
        for i, s in enumerate(exits, self.count):
            if s in model.learned_exits:
                index[s * rows : (s + 1) * rows, 0], value[s * rows : (s + 1) * rows, 0] = i, 1
        names = dict(enumerate((exit_feature(s, model) for s in exits), self.count))
        return Features(
            index, value, self.count + len(exits), lambda i: names.get(i) or self.name(i)
        )


def exit_feature(s: int, model: Model) -> str:
    return f"exit {model.name(s)}"


def built_in(kind: str, model: Model) -> Features:
    """An exit has no features, so it is worth 0 whatever the weights are."""
    if kind != "cells" and not model.has_map:
        raise InputError(
            f"features={kind} needs a map, and this world has none; try features=cells"
        )
    if kind in ("xy", "distance"):
        return _coordinates(model, with_distance=kind == "distance")
    has = (~model.is_exit[:, None]).astype(float)
    if kind == "cells":
        return Features(np.arange(model.n_states)[:, None], has, model.n_states, model.name)
    block, names = _blocks(model)
    return Features(block[:, None], has, len(names), names.__getitem__)


def _coordinates(model: Model, with_distance: bool) -> Features:
    (height, width), (x, y) = model.state_at.shape, model.xy
    columns = {"1": np.ones(model.n_states), "x": _scaled(x, 1, width), "y": _scaled(y, 1, height)}
    if with_distance:
        distance = _distance_to_best_exit(model)
        columns["distance"] = _scaled(distance, 0, distance.max())
    value = np.column_stack([*columns.values()]) * ~model.is_exit[:, None]
    index = np.broadcast_to(np.arange(len(columns)), value.shape)
    return Features(index, value, len(columns), [*columns].__getitem__)


def _scaled(numbers: Floats | Ints, low: float, high: float) -> Floats:
    """Scale to between -1 and 1, so that one step size serves in a world of any size.

    Features that are all positive rise and fall together, and their weights are slow to learn.
    """
    return np.asarray((2 * numbers - low - high) / (high - low or 1), dtype=float)


def _distance_to_best_exit(model: Model) -> Floats:
    """Straight-line distance to the best exit, or the nearest if several tie. 0 with no exit."""
    if not model.is_exit.any():
        return np.zeros(model.n_states)
    best = model.is_exit & (model.exit_utility == model.exit_utility[model.is_exit].max())
    nearest = np.full(model.n_states, np.inf)
    for place in model.xy.T[best]:
        np.minimum(nearest, np.hypot(*(model.xy - place[:, None])), out=nearest)
    return nearest


def _blocks(model: Model) -> tuple[Ints, list[str]]:
    """Each state's block, and each block's name, which is that of its lower left cell."""
    side = np.maximum(2, np.ceil(np.array(model.state_at.shape[::-1]) / BLOCKS_ACROSS)).astype(int)
    x, y = model.xy - (model.xy - 1) % side[:, None]
    _, first, block = np.unique(y * (x.max() + 1) + x, return_index=True, return_inverse=True)
    return block, [f"block {cell_name((int(x[s]), int(y[s])))}" for s in first]


def from_dicts(rows: Iterable[object], known: Iterable[str] = ()) -> Features:
    """Features from a student's {name: x} for each row. `known` names keep their indices."""
    numbers = {name: i for i, name in enumerate(known)}
    pairs = [
        [(numbers.setdefault(str(name), len(numbers)), x) for name, x in _checked(row).items()]
        for row in rows
    ]
    if not numbers:
        raise ValueError("features gave no feature at all")
    shape = len(pairs), max(map(len, pairs))
    index, value = np.zeros(shape, dtype=np.intp), np.zeros(shape)
    for row, slots in enumerate(pairs):
        for slot, (i, x) in enumerate(slots):
            index[row, slot], value[row, slot] = i, x
    return Features(index, value, len(numbers), [*numbers].__getitem__)


def _checked(row: object) -> Mapping[object, float]:
    if isinstance(row, Mapping) and all(
        isinstance(x, Real | np.bool_) and isfinite(x) for x in row.values()
    ):
        return row
    raise TypeError(
        f'features must return finite numbers by name, such as {{"x": 0.5}}, not {quoted(row)}'
    )


# The weights with which some features come closest to given values.

MOST_STEPS = 2000
CLOSE_ENOUGH = 1e-24
"""The fit stops when the squared gradient has shrunk to this share of its first value."""


def least_squares(x: Features, wanted: Floats, counts: Weights) -> Floats:
    """Minimises Σ (wanted - Σ w_i x_i)² over the rows, each counted so many times.

    By conjugate gradients, since with a feature for each cell the matrix that `np.linalg.lstsq`
    takes would not fit in memory. It needs about a step for each feature that overlaps others.
    """
    rows = counts > 0
    scale = np.sqrt(counts[rows], dtype=float)
    x = Features(x.index[rows], x.value[rows] * scale[:, None], x.count, x.name)

    def by_feature(by_row: Floats) -> Floats:
        return np.bincount(x.index.ravel("F"), (x.value * by_row).ravel("F"), x.count).astype(float)

    squares = by_feature(x.value)  # dividing by these puts all features on one scale
    squares[squares == 0] = 1.0
    unit = max(abs(wanted[rows]).max(initial=0), 1.0)  # so that no square overflows
    w, missed = np.zeros(x.count), wanted[rows] * scale / unit
    direction, first, last = np.zeros(x.count), 0.0, 1.0
    for _ in range(MOST_STEPS):
        gradient = by_feature(missed[:, None])
        size = float(gradient @ (gradient / squares))
        first = first or size
        if size <= CLOSE_ENOUGH * max(first, float(missed @ missed)):
            break
        direction, last = gradient / squares + size / last * direction, size
        effect = x.times(direction)
        step = size / (effect @ effect)
        w, missed = w + step * direction, missed - step * effect
    weights: Floats = w * unit
    return weights
