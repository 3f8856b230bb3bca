"""Planners know the world and never move. A "trial" is a sweep, and a "move" is one cell of it."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from rl_core.arrays import Floats, Ints, Weights, shares
from rl_core.learners.parts.explanation import Explanation, Update
from rl_core.learners.parts.learner import Learner
from rl_core.learners.parts.ops import Table
from rl_core.learners.parts.passive_learner import policy_followed
from rl_core.learners.parts.policy_learner import checked_chances
from rl_core.learners.parts.state_tables import as_array
from rl_core.mdp import MDP
from rl_core.settings import Setting
from rl_core.worlds.world import World

# The order in which a sweep updates its states, as groups that are each updated at once.

ORDER = Setting(
    "order",
    "together",
    "Whether updates read the last sweep's values, or the newest, in reading order",
    choices=("together", "in-place"),
)


def in_reading_order(mdp: MDP) -> list[Ints]:
    """Groups of states to update at once, with the same result as one state at a time.

    On a plain grid they are diagonals. A state comes after the earlier states that it reads, and
    not before the earlier ones that read it, since they must find its old value.
    """
    if "reading order" not in mdp.cache:
        turn = [0] * mdp.n_states
        for s, reads in enumerate(mdp.dest.tolist()):
            for s2 in reads:
                if s2 < s and turn[s] <= turn[s2]:
                    turn[s] = turn[s2] + 1
            for s2 in reads:
                if s2 > s and turn[s2] < turn[s]:
                    turn[s2] = turn[s]
        ends = np.cumsum(np.bincount(turn))
        mdp.cache["reading order"] = np.split(np.argsort(turn, kind="stable"), ends[:-1])
    groups: list[Ints] = mdp.cache["reading order"]
    return groups


# The base class.

States = Ints | slice
ALL = slice(None)


class Planner(Learner):
    """Keeps its estimates in `u[s]`. Its arrows are greedy in them, unless it has `chances`."""

    def sweep(self) -> bool | None:
        """Update every state. Return whether it is done, or None to stop once `u` settles."""
        raise NotImplementedError

    def outcomes(self, s: int, a: int) -> list[tuple[float, int, float]]:
        """Each (chance, s', r). As for a learner, r includes the discounted utility of an exit."""
        utility = self.setup.world.model.exit_utility
        if self.setup.world.model.is_exit[s]:
            return [(1.0, s, 0.0)]
        outcomes = self.setup.world.model.averaged.outcomes(s, a)
        return [(p, s2, float(r + self.gamma * utility[s2])) for p, s2, r in outcomes]

    @cached_property
    def pi(self) -> Table:
        """π(a|s) as `pi[s][a]`. At first it is the world's policy."""
        return shares(policy_followed(self))

    def move_to(self, world: World) -> None:
        super().move_to(world)
        if self.passive:
            vars(self).pop("pi", None)  # so that it is read again from the new world

    def read_utilities(self) -> Floats:
        return as_array(self.u, "u", self.setup.world.model.n_states)

    def read_policy(self) -> Weights | None:
        """None if it has no policy of its own."""
        if hasattr(type(self), "chances"):
            states = range(self.setup.world.model.n_states)
            return np.array([checked_chances(self, s) for s in states])
        return policy_followed(self) if self.passive else None


class WholeTablePlanner(Planner):
    """A planner on arrays. Here an exit is a state that pays its utility, and leads nowhere."""

    solves = True
    order = "together"

    def make_tables(self) -> None:
        self.u = np.zeros(self.n_states)
        self._take_up_the_rewards()

    def move_to(self, world: World) -> None:
        self.u = self.u.copy()
        super().move_to(world)
        self._take_up_the_rewards()

    def _take_up_the_rewards(self) -> None:
        mdp = self.setup.world.model.averaged
        self.r = np.asfortranarray(
            np.where(mdp.is_exit[:, None], mdp.exit_utility[:, None], mdp.reward)
        )
        """R(s,a)"""

    def groups(self) -> Sequence[States]:
        """Begins a sweep. Each group of states is to be updated at once, and the groups in turn."""
        self._last_u = self.u.copy()
        if self.order == "together":
            return [ALL]
        return in_reading_order(self.setup.world.model.averaged)

    def expected(self, u: Floats, s: States) -> Floats:
        """Σ P(s'|s,a) U(s') for a group of states, as [state, action]."""
        mdp = self.setup.world.model.averaged
        if isinstance(s, slice):
            total = mdp.expected(u[mdp.dest])
        else:
            total = np.einsum("sao,so->sa", mdp.chances.take(mdp.kind[s], axis=0), u[mdp.dest[s]])
        total[mdp.is_exit[s]] = 0.0
        return total

    def read_policy(self) -> Weights | None:
        return self.pi if "pi" in vars(self) else super().read_policy()

    def read_variant(self) -> str:
        return "in place" if self.order == "in-place" else ""

    def read_cost(self) -> int:
        return 1

    def read_backup(self, s: int, u: Floats) -> Explanation:
        model = self.setup.world.model
        if not model.is_exit[s]:
            return Explanation((self.read_update(s),))
        worth, rule = model.exit_utility.item(s), "the exit's own utility"
        return Explanation((Update(model.entry("U", s), rule, "{}", (worth,), worth, s),))

    def read_update(self, s: int) -> Update:
        """The last sweep's update of a state that is not an exit."""
        raise NotImplementedError

    def seen_by(self, s: int) -> Floats:
        """The utilities that the last sweep read for this state."""
        if self.order == "in-place":  # the states before it had their new values already
            return np.concatenate([self.u[:s], self._last_u[s:]])
        last: Floats = self._last_u
        return last
