"""The expected discounted tries d(s,a) of an agent that keeps to one policy."""

import numpy as np

from rl_core.arrays import Floats, shares
from rl_core.solver.graph import graph_of
from rl_core.solver.linear_equations import Equations
from rl_core.worlds.world import World


class Visits:
    """Every sum here is finite. Where trials would be endless, or far outlast `max_moves`, each
    move has a chance of 1 in `max_moves` of being the last, which stands for the cut-off."""

    def __init__(self, world: World, policy: Floats, is_too_long: bool = False) -> None:
        """`is_too_long` saves a solve, if it is known that trials far outlast `max_moves`."""
        self.world, self.mdp = world, (mdp := world.model.averaged)
        self.policy = np.where(mdp.is_exit[:, None], np.eye(1, mdp.n_actions), policy)
        """An exit has one action, 0."""
        self._chances = mdp.under(self.policy)
        self.is_cut_off = np.full(mdp.n_states, is_too_long)
        if mdp.discount == 1 and not is_too_long:
            can_end = graph_of(mdp).leading_to(self._chances[None] > 0, mdp.is_exit[None])
            self.is_cut_off = ~can_end[0]
        self._solve()
        if self.d.sum() > 10 * world.max_moves + 1000 and mdp.discount == 1:
            self.is_cut_off = np.ones(mdp.n_states, bool)
            self._solve()

    def _solve(self) -> None:
        mdp, world = self.mdp, self.world
        self._going_on: Floats = (
            mdp.discount * (1 - self.is_cut_off / world.max_moves) * ~mdp.is_exit
        )
        chances = self._chances * self._going_on[:, None]
        self._equations = Equations(graph_of(mdp), chances[None], 1 - self._going_on[None])
        self.d = self.starting(shares(np.bincount(world.model.starts, minlength=mdp.n_states)))
        """[state, action], in one trial from the world's start."""

    def starting(self, starts: Floats) -> Floats:
        """[state, action]: the expected tries, if so many trials start in each state."""
        return self._equations.visits_from(starts)[:, None] * self.policy

    def total(self, by_state: Floats) -> Floats:
        """From each state, the expected sum of what each visit pays."""
        total: Floats = self._equations.solve(by_state[None])[0]
        return total

    def backup(self, u: Floats) -> Floats:
        """As `MDP.backup`, but allowing for the cut-off."""
        mdp = self.mdp
        onward = mdp.reward + self._going_on[:, None] * mdp.expected(u[mdp.dest])
        return np.where(mdp.is_exit[:, None], mdp.exit_utility[:, None], onward)
