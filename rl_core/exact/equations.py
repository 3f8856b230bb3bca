"""Solves x = b + P x by a `Reduction` where that pays, and front by front elsewhere."""

import numpy as np

from rl_core.exact.decimals import Numbers
from rl_core.exact.elimination import Elimination
from rl_core.exact.graph import Graph
from rl_core.exact.reduction import Reduction, reduced
from rl_core.exact.refinement import Refinement

LARGE = 500
"""With fewer states than this, fronts are quick enough."""


class Equations:
    """Each copy's way depends on it alone, so a run has the same digits in a batch as by itself."""

    def __init__(self, graph: Graph, chance: Numbers, leak: Numbers) -> None:
        """`chance` [copy, state, outcome] and `leak` [copy, state] sum to 1 for each state."""
        self._parts: list[tuple[slice | list[int], Reduction | Elimination | Refinement]] = []
        rest = list(range(len(chance)))
        if len(graph.dest) >= LARGE:
            tried = [reduced(graph, *copy) for copy in zip(chance, leak, strict=True)]
            self._parts += [([k], reduction) for k, reduction in enumerate(tried) if reduction]
            rest = [k for k in rest if not tried[k]]
        if rest:
            by_fronts = Refinement if chance.dtype == object else Elimination
            copies = rest if self._parts else slice(None)
            self._parts.append((copies, by_fronts(graph, chance[copies], leak[copies])))

    def solve(self, b: Numbers) -> Numbers:
        """x [copy, state]. With one copy of the chain, `b` may still have many rows."""
        if len(self._parts) == 1:
            return self._parts[0][1].solve(b)
        x = np.empty(b.shape, np.result_type(b, float))
        for copies, part in self._parts:
            x[copies] = part.solve(b[copies])
        return x
