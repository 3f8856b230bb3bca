"""Stand-ins for a linear learner's tables, which work out each entry when it is read."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property

from rl_core.arrays import Floats
from rl_core.learning.features import Features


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
    """There may be a great many, so they are named only if someone looks."""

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
