"""Searches of a graph beside its transitive closure."""

import numpy as np
import pytest

from rl_core.solver.graph import Graph


def closure(dest, possible):
    """[from, to], by squaring."""
    reach = np.eye(len(dest))
    states, outcomes = np.nonzero(possible)
    reach[states, dest[states, outcomes]] = 1
    for _ in range(len(dest).bit_length()):
        reach = np.sign(reach @ reach)
    return reach > 0


@pytest.mark.parametrize("stride", [2, 200])  # long paths, and short ones
@pytest.mark.parametrize("density", [0.3, 0.5, 0.9])
def test_searches_find_what_the_closure_does(stride, density):
    rng, size = np.random.default_rng(0), 200
    dest = (np.arange(size)[:, None] + rng.integers(-stride, stride + 1, (size, 3))) % size
    graph = Graph(dest, np.zeros((2, size), int))
    possible, goals = rng.random((4, size, 3)) < density, rng.random((4, size)) < 0.05
    leading = graph.leading_to(possible, goals)
    reachable = graph.reachable(possible, np.flatnonzero(goals))
    anchors = graph.one_of_each_loop(possible, np.ones_like(goals))
    for copy in range(4):
        reach = closure(dest, possible[copy])
        assert (leading[copy] == reach[:, goals[copy]].any(axis=1)).all()
        assert (reachable[copy] == reach[goals[copy]].any(axis=0)).all()
        looping = (reach <= reach.T).all(axis=1)
        assert looping[anchors[copy]].all()
        assert (reach[looping][:, anchors[copy]].sum(axis=1) == 1).all()
