"""Solves x = b + P x in long decimals, at nearly the speed of floats.

Floats solve it, decimals measure what is left over, and floats solve for that in turn (iterative
refinement). Each round adds several digits.
"""

from decimal import Decimal, getcontext

import numpy as np

from rl_core.exact.decimals import Numbers, rounding_in
from rl_core.exact.elimination import Elimination
from rl_core.exact.graph import Graph

MAX_MOVES = 1e12
"""Over longer trials than this a round adds no digits, so all the work is done in decimals."""


class Refinement:
    def __init__(self, graph: Graph, chance: Numbers, leak: Numbers) -> None:
        """Takes what `Elimination` does."""
        self._graph, self._chance, self._leak = graph, chance, leak
        self._rough = Elimination(graph, chance.astype(float), leak.astype(float))
        too_long = self._rough.solve(np.ones(leak.shape)).max() > MAX_MOVES
        self._direct = Elimination(graph, chance, leak) if too_long else None

    def solve(self, b: Numbers) -> Numbers:
        if self._direct:
            return self._direct.solve(b)
        to_decimals = np.frompyfunc(getcontext().create_decimal_from_float, 1, 1)
        x: Numbers = b * Decimal(0)
        left_over = b
        good_enough = rounding_in(b) / 10**5
        while size := abs(left_over).max():
            step = size * to_decimals(self._rough.solve((left_over / size).astype(float)))
            x = x + step
            if abs(step).max() <= good_enough * max(abs(x).max(), abs(b).max()):
                break
            onward = (self._chance * (x[:, self._graph.dest] - x[..., None])).sum(axis=2)
            left_over = b - self._leak * x + onward
        return x
