"""Planners know the world and never move. A "trial" is a sweep, and a "move" is one cell of it."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from rl_core.arrays import Bools, Floats, Ints, Weights, shares
from rl_core.exact.improvement import Appraisal, appraise
from rl_core.exact.proof import proven
from rl_core.learning.backups import best_backup, true_backup
from rl_core.learning.explanation import Explanation, Update
from rl_core.learning.learner import Learner, as_array
from rl_core.learning.ops import Table
from rl_core.learning.passive import policy_followed
from rl_core.learning.policy_learner import checked_chances
from rl_core.learning.sweep_order import in_reading_order
from rl_core.worlds.world import World

States = Ints | slice


class Planner(Learner):
    """Keeps its estimates in `u[s]`. Its arrows are greedy in them, unless it has `chances`."""

    def sweep(self) -> bool | None:
        """Update every state. It may say whether it is done; if not, it is when `u` stays put."""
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
            vars(self).pop("pi", None)  # it is the world's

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
    _evaluated: Appraisal | None = None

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
            return [slice(None)]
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

    def solve(self, pi: Bools) -> Floats:
        """The U for which U = R + γ P U under this policy, infinite or not."""
        found = appraise(self.setup.world.model.averaged, pi, allowed=np.ones_like(pi))
        if found.improved is pi:  # unless the gain is one that floats cannot see
            found = replace(found, improved=proven(self.setup.world.model.averaged, found).policy)
        self._evaluated, self._last_u = replace(found, followed=None), found.u
        return found.u

    def greedy(self) -> Bools:
        """The actions with the largest R + γ Σ P U under the last U. On a tie, π stays."""
        assert self._evaluated
        return self._evaluated.improved

    def read_policy(self) -> Weights | None:
        return self.pi if "pi" in vars(self) else super().read_policy()

    def read_variant(self) -> str:
        return "in place" if self.order == "in-place" else ""

    def read_cost(self) -> int:
        return 1

    def read_backup(self, s: int, u: Floats) -> Explanation:
        model, seen = self.setup.world.model, self._last_u
        if self.order == "in-place":  # the states before it had their new values already
            seen = np.concatenate([self.u[:s], seen[s:]])
        if model.is_exit[s]:
            worth = model.exit_utility.item(s)
            update = Update(f"U{model.name(s)}", "the exit's own utility", "{}", (worth,), worth, s)
        elif self._evaluated:
            old, new = (
                "".join(map(model.arrow, np.flatnonzero(pi[s]).tolist()))
                for pi in (self._evaluated.policy, self.pi)
            )
            verdict = "which stays best" if old == new else f"and {new} is better"
            rule = f"R + γ Σ P U(s'), solved under {old}, {verdict}"
            update = true_backup(model, s, shares(self._evaluated.policy[s]), seen, rule)
        elif self.passive:
            update = true_backup(model, s, self.pi[s], seen, "R + γ Σ P(s'|s,π) U(s')")
        else:
            update = best_backup(model, s, seen)
        return Explanation((update,))
