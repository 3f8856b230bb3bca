"""Eligibility traces: how large a share of each error a place gets, for its recent visits."""

from collections.abc import Iterable
from typing import Any

from rl_core.learners.parts.own_views import Layer, largest_by_cell
from rl_core.numbers import written
from rl_core.settings import Setting

LAMBDA = Setting(
    "lambda",
    0.5,
    "λ: after each move, a trace fades to γ λ of itself",
    0,
    1,
    0.1,
    worth_trying="0,0.2,0.4,0.6,0.8,0.9",
)
TRACES = Setting(
    "traces",
    "accumulating",
    "Whether a visit adds 1 to a trace, or sets it to 1",
    choices=("accumulating", "replacing"),
    needs_some="lambda",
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

    def layer(self, n_states: int) -> Layer:
        """The traces by cell. Between trials, they are shown as the last trial left them."""
        traces = (self.e or self._ended).items()
        by_state = ((at[0] if isinstance(at, tuple) else at, trace) for at, trace in traces)
        return largest_by_cell("trace", by_state, n_states)


def traces_variant(lambda_: float, kind: str) -> str:
    return f"λ {lambda_:g}" + ", replacing" * (kind == "replacing")


def traces_in_words(lambda_: float, kind: str, trace: str) -> str:
    """The rule for traces, as a worksheet states it. `trace` is the visited entry's symbol."""
    visit = f"set {trace} to 1" if kind == "replacing" else f"add 1 to {trace}"
    return (
        f"λ = {written(lambda_)}. Every trace E is 0 when a trial begins. For each δ, multiply "
        f"every trace by γ λ, and drop any under {FADED}. Then {visit}, and update every entry "
        "that has a trace."
    )


def counted_by_error(count: str) -> str:
    return f"For each δ, first add 1 to {count}. Each entry's α takes that entry's own count as n."
