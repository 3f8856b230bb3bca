"""Eligibility traces: how large a share of each error a place gets, for its recent visits."""

from collections.abc import Iterable
from typing import Any

from rl_core.learning.layers import Layer
from rl_core.learning.learner import Learner
from rl_core.learning.sparse_layers import largest_by_cell
from rl_core.settings import Setting

LAMBDA = Setting("lambda", 0.5, "λ: after each move, a trace fades to γ λ of itself", 0, 1, 0.1)
TRACES = Setting(
    "traces",
    "accumulating",
    "Whether a visit adds 1 to a trace, or sets it to 1",
    choices=("accumulating", "replacing"),
)
FADED = 1e-4
"""A smaller trace is dropped, so that a move costs the same however large the world is."""

Place = Any
"""A state, or a (state, action) pair."""


class Traces:
    """E, for the places that have a trace. They are kept in the order of their last visits."""

    def __init__(self) -> None:
        self.e: dict[Place, float] = {}
        self._ended: dict[Place, float] = {}

    def fade(self, factor: float) -> None:
        e = self.e
        for place, trace in [*e.items()]:
            e[place] = trace = factor * trace
            if trace < FADED:
                del e[place]

    def visit(self, place: Place, kind: str) -> None:
        before = self.e.pop(place, 0.0)
        self.e[place] = before + 1.0 if kind == "accumulating" else 1.0

    def items(self) -> Iterable[tuple[Place, float]]:
        """Each place with its trace, the latest first."""
        return reversed(self.e.items())

    def clear(self) -> None:
        self._ended, self.e = self.e, {}

    def by_state(self) -> Iterable[tuple[int, float]]:
        """Between trials, as the last one left them."""
        for place, trace in (self.e or self._ended).items():
            yield place[0] if isinstance(place, tuple) else place, trace


class WithTraces(Learner):
    """Adds the traces `e` to a learner whose settings include LAMBDA and TRACES."""

    traces: str

    def make_tables(self) -> None:
        super().make_tables()
        self.e = Traces()
        self.lambda_: float = getattr(self, "lambda")  # Python keeps that word for itself

    def read_variant(self) -> str:
        kind = "replacing" if self.traces == "replacing" else ""
        return ", ".join(filter(None, (f"λ {self.lambda_:g}", kind, super().read_variant())))

    def read_layer_trace(self) -> Layer:
        return largest_by_cell("trace", self.e.by_state(), self.n_states)
