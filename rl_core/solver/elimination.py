"""Solves x = b + P x directly, for many copies of one graph at once.

States are eliminated a group, or front, at a time (see `graph.py`). A state's chance of leaving is
always a sum of chances, never 1 minus its chance of staying (Grassmann, Taksar and Heyman, 1985).
That keeps the digits even under a policy that takes 10^30 moves to find an exit.
"""

import numpy as np

from rl_core.arrays import Floats
from rl_core.solver.graph import Graph

MAX_SAFE_VISITS = 1e4
"""Past this many expected visits, LAPACK's subtractions cost too many digits."""
LEAST_LEAK = 1e-270
"""In floats, a trial that would take more than 10^270 moves stops there, so no sum overflows."""


class Elimination:
    def __init__(self, graph: Graph, chance: Floats, leak: Floats) -> None:
        """`chance` [copy, state, outcome] and `leak` [copy, state] sum to 1 for each state."""
        copies = len(chance)
        by_edge = graph.merged(chance).reshape(copies, -1)
        leak = np.maximum(leak[..., None], 0 if leak.dtype == object else LEAST_LEAK)
        waiting: list[Floats | None] = []
        used = np.count_nonzero(by_edge, axis=0)
        self._lone_visits = np.ones_like(leak)
        self._steps = []
        for front in graph.fronts:
            children = [waiting.pop() for _ in front.children]
            if all(child is None for child in children) and not used[front.edges].any():
                # No move touches these states, as in most of a model that is still being learned.
                self._lone_visits[:, front.own] = 1 / leak[:, front.own]
                waiting.append(None)
                continue
            n, width = len(front.own), len(front.own) + len(front.rest)
            p: Floats = np.zeros((copies, width * width), chance.dtype)
            p[:, front.places] = by_edge[:, front.edges]
            p = p.reshape(copies, width, width)
            for places, child in zip(reversed(front.children), children, strict=True):
                if child is not None:
                    p[:, places[:, None], places] += child
            visits, through, remaining = _eliminate(p, leak[:, front.own], n)
            leak[:, front.rest] += through @ leak[:, front.own]
            waiting.append(remaining)
            self._steps.append((front.own, front.rest, visits, through, p[:, :n, n:].copy()))

    def solve(self, b: Floats) -> Floats:
        """x [copy, state]. With one copy of the graph, `b` may still have many rows."""
        x = b[..., None] * self._lone_visits
        for own, rest, _, through, _ in self._steps[:-1]:
            x[:, rest] += through @ x[:, own]
        for own, rest, visits, _, out in reversed(self._steps):
            x[:, own] = visits @ (x[:, own] + out @ x[:, rest])
        return x[..., 0]

    def visits_from(self, starts: Floats) -> Floats:
        """For one copy: the expected visits to each state, if so many trials start in each.

        That is x = starts + x P, so it takes the steps of `solve` from the other side.
        """
        x = starts.astype(float)
        for own, rest, visits, _, out in self._steps:
            x[own] = x[own] @ visits[0]
            x[rest] += x[own] @ out[0]
        for own, rest, _, through, _ in reversed(self._steps[:-1]):
            x[own] += x[rest] @ through[0]
        x *= self._lone_visits[0, :, 0]
        return x


def _eliminate(p: Floats, leak: Floats, n: int) -> tuple[Floats, Floats, Floats]:
    """Remove the first n states.

    Gives the visits among them, the visits that one step from each other state leads to, and the
    chances among the other states.
    """
    out = p[:, :n, n:]
    visits = _visits(p[:, :n, :n], leak + out.sum(axis=2, keepdims=True))
    through = p[:, n:, :n] @ visits
    return visits, through, p[:, n:, n:] + through @ out


def _visits(p: Floats, leak: Floats) -> Floats:
    """The inverse of I - p: expected visits to each state, from each state."""
    n = p.shape[1]
    if n <= 1:
        return 1 / leak[:, :, :n]
    if p.dtype == object:
        return _visits_by_halves(p, leak)
    matrix, diagonal = -p, np.arange(n)
    matrix[:, diagonal, diagonal] = 0.0
    # A tiny excess on the diagonal keeps rounding from making the matrix singular.
    matrix[:, diagonal, diagonal] = leak[..., 0] - matrix.sum(axis=2) * (1 + 4e-16)
    # Transposed and tapered, each pivot is its column's largest, so LAPACK swaps no rows. Then it
    # only adds terms of one sign, and a state that cannot be reached gets exactly no visits.
    taper = 1 - diagonal / (2 * n)
    try:
        visits: Floats = (
            np.linalg.inv((matrix * taper).swapaxes(1, 2)).swapaxes(1, 2) * taper[:, None]
        )
    except np.linalg.LinAlgError:
        return _visits_by_halves(p, leak)
    unsafe = ~(np.abs(visits).max(axis=(1, 2)) < MAX_SAFE_VISITS)
    if unsafe.any():
        visits[unsafe] = _visits_by_halves(p[unsafe], leak[unsafe])
    return visits


def _visits_by_halves(p: Floats, leak: Floats) -> Floats:
    n = p.shape[1] // 2
    first, through, remaining = _eliminate(p, leak[:, :n], n)
    second = _visits(remaining, leak[:, n:] + through @ leak[:, :n])
    across = first @ p[:, :n, n:] @ second
    visits = np.empty_like(p, order="C")
    visits[:, :n, :n], visits[:, :n, n:] = first + across @ through, across
    visits[:, n:, :n], visits[:, n:, n:] = second @ through, second
    return visits
