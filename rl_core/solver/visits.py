"""The expected discounted visits d(s) to each state, for an agent that keeps to one policy."""

import numpy as np

from rl_core.arrays import Floats
from rl_core.mdp import MDP
from rl_core.solver.elimination import Elimination
from rl_core.solver.graph import graph_of


class Visits:
    """Every sum here is finite. From a state where trials would outlast `max_moves` on average,
    each move has a chance of 1 in `max_moves` of being the last, which stands for the cut-off."""

    def __init__(self, mdp: MDP, policy: Floats, max_moves: int) -> None:
        self.mdp, self.policy = mdp, policy
        self._chances = mdp.under(policy)
        stuck = np.zeros(mdp.n_states, bool)
        if mdp.discount == 1:
            stuck = ~graph_of(mdp).leading_to(self._chances[None] > 0, mdp.is_exit[None])[0]
        self.is_cut_off = stuck
        self._eliminate(max_moves)
        if (too_long := self.total(np.ones(mdp.n_states)) > 10 * max_moves + 1000).any():
            self.is_cut_off = stuck | too_long
            self._eliminate(max_moves)

    def _eliminate(self, max_moves: int) -> None:
        mdp = self.mdp
        self.discount: Floats = mdp.discount * (1 - self.is_cut_off / max_moves) * ~mdp.is_exit
        """By state: the weight of all that follows a move from there."""
        chances = self._chances * self.discount[:, None]
        self._equations = Elimination(graph_of(mdp), chances[None], 1 - self.discount[None])

    def backup(self, u: Floats) -> Floats:
        """As `MDP.backup`, but allowing for the cut-off."""
        mdp = self.mdp
        onward = mdp.reward + self.discount[:, None] * mdp.expected(u[mdp.dest])
        return np.where(mdp.is_exit[:, None], mdp.exit_utility[:, None], onward)

    def starting(self, starts: Floats) -> Floats:
        """[state, action]: the expected tries, if so many trials start in each state."""
        return self._equations.visits_from(starts)[:, None] * self.policy

    def total(self, by_state: Floats) -> Floats:
        """From each state, the expected sum of what each visit pays."""
        total: Floats = self._equations.solve(by_state[None])[0]
        return total
