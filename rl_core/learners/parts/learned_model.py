"""Models that are learned by counting where moves lead."""

from typing import Self

import numpy as np

from rl_core.arrays import Floats, Ints
from rl_core.learners.parts.explanation import by_next_state
from rl_core.learners.parts.learner import Setup
from rl_core.learners.parts.ops import Each
from rl_core.mdp import first_alike
from rl_core.solver.graph import Graph


class Successors:
    """Gives each possible next state of a state a slot, so counts need no states x states table.

    The slots come from the true model, but a learner uses only what it has counted in them.
    """

    def __init__(self, setup: Setup) -> None:
        world, ops = setup.world, setup.ops
        mdp = setup.model.averaged
        if "successors" not in mdp.cache:
            dest = np.hstack([w.agents_model.averaged.dest for w in (world, *world.later)])
            mdp.cache["successors"] = Graph(_distinct_successors(dest), mdp.xy)
        self.graph: Graph = mdp.cache["successors"]
        self.width = self.graph.dest.shape[1]
        # As offsets, so that they hold for every run of a batch.
        self._offsets = ops.constant(self.graph.dest - np.arange(mdp.n_states)[:, None])
        self._position = ops.position

    def __deepcopy__(self, memo: object) -> Self:
        return self

    def slot(self, s: Each, s2: Each) -> Each:
        return self._position(self._offsets, s, self.width, s2 - s)

    def by_next_state(self, s: int, by_slot: Floats) -> dict[int, float]:
        return by_next_state(self.graph.dest[s], by_slot)


def _distinct_successors(dest: Ints) -> Ints:
    """Each state's distinct next states, as [state, slot], padded with the state itself."""
    is_new = first_alike(dest) == np.arange(dest.shape[1])
    slot = is_new.cumsum(axis=1) - 1
    successors = np.repeat(np.arange(len(dest))[:, None], slot.max() + 1, axis=1)
    successors[np.nonzero(is_new)[0], slot[is_new]] = dest[is_new]
    return successors


class LearnedModel:
    """R(s,a), M(s,a,s') and N(s,a). Its arrays are [action, state], with runs end to end."""

    def __init__(self, setup: Setup) -> None:
        model, array, self.successors = setup.model, setup.ops.array, Successors(setup)
        shape, width = (model.n_actions, model.n_states), self.successors.width
        self.tries, self.reward, self._earned = array(*shape), array(*shape), array(*shape)
        self.chances, self._counts = array(width, *shape), array(width, *shape)
        first = np.arange(setup.ops.runs)[:, None] * model.n_states
        self._dest = (self.successors.graph.dest.T[:, None] + first).reshape(width, -1)
        setup.ops.constants.append(self._dest)
        self._end, self._any = model.end, setup.ops.any
        self.last_u: Floats = np.zeros(0)
        """[slot, state]: the utilities that `expected` last read."""
        self.outdated: set[int] = set()
        """Cells that have become exits, or ceased to be. Their counts reset at the next visit."""

    def count(self, s: Each, a: Each, r: Each, s2: Each) -> None:
        if self.outdated:
            self._start_afresh(s)
        self.tries[a, s] = n = self.tries[a, s] + 1
        self._earned[a, s] = earned = self._earned[a, s] + r
        self._counts[self.successors.slot(s, s2), a, s] += 1
        self.reward[a, s] = earned / n
        self.chances[:, a, s] = self._counts[:, a, s] / n
        if self._end >= 0 and self._any(leaves := s2 % (self._end + 1) == self._end):
            exits = np.extract(leaves, s)  # an exit's one action is known after one try
            self.reward[:, exits], self.tries[:, exits] = np.extract(leaves, r), np.inf

    def add_exit(self, s: Each, utility: Each) -> None:
        """Record `s` as an exit: every action there pays `utility` and has no next state."""
        if self.outdated:
            self._start_afresh(s)
        self.reward[:, s], self.tries[:, s] = utility, np.inf

    def _start_afresh(self, s: int) -> None:
        if s in self.outdated:
            self.outdated.remove(s)
            for table in (self.tries, self.reward, self._earned, self.chances, self._counts):
                table[..., s] = 0

    def expected(self, u: Floats) -> Floats:
        """Σ M(s,a,s') U(s')"""
        self.last_u = u.take(self._dest, mode="wrap")  # "wrap" is quickest: no bounds error
        total: Floats = np.einsum("kas,ks->as", self.chances, self.last_u)
        return total

    def part(self, states: Ints) -> "LearnedModel":
        """The model of only some runs of a batch, for planning. `states` must be whole runs."""
        part = object.__new__(LearnedModel)
        # Indexing would give arrays whose states lie far apart, and sweeps would be slow on them.
        part.tries, part.reward = self.tries.take(states, -1), self.reward.take(states, -1)
        part.chances = self.chances.take(states, -1)
        part._dest = self._dest[:, : len(states)].copy()
        return part
