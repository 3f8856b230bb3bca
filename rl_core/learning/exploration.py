"""How an active learner chooses: greedily, at random, ε-greedily, or by optimism."""

import numpy as np

from rl_core.arrays import TIE, Bools, Floats, best_of
from rl_core.exact.solution import solve
from rl_core.learning.learner import Learner
from rl_core.learning.ops import Each
from rl_core.numbers import brief
from rl_core.settings import Setting
from rl_core.worlds.world import World

EPSILON = Setting(
    "epsilon",
    0.1,
    "With explore=epsilon, the chance of a random action",
    0,
    1,
    slippery_default=0.3,
)
R_PLUS = Setting("r_plus", "auto", "R+, the value of an action that is still optimistic", step=0.5)
N_E = Setting(
    "n_e",
    5,
    "Ne, the tries for which an action stays optimistic",
    low=1,
    step=1,
    whole=True,
    slippery_default=60,
)


def exploration_settings(default: str) -> tuple[Setting, ...]:
    ways = ("greedy", "random", "epsilon", "optimistic")
    return (
        Setting("explore", default, "How it chooses its actions", choices=ways),
        EPSILON,
        R_PLUS,
        N_E,
    )


def default_r_plus(world: World) -> float:
    """Twice the largest finite optimal utility, and at least 1."""
    u = solve(world).u
    return max(2 * float(u[np.isfinite(u)].max(initial=0)), 1.0)


class ActiveLearner(Learner):
    """Chooses its own actions, by the values that it has learned for them."""

    explore: str
    epsilon: float
    r_plus: Each
    n_e: int
    _choice: tuple[Each, Each] | None = None

    def _allocate(self) -> None:
        self.is_optimist = self.explore == "optimistic"
        self.chance_of_random = {"random": 1.0, "epsilon": self.epsilon}.get(self.explore, 0.0)
        if self.is_optimist and self.r_plus == "auto":
            self.r_plus = default_r_plus(self.world)

    def f(self, u: Each, n: Each) -> Each:
        """The exploration function: an action looks as good as can be until it is well tried."""
        return self.ops.where(n < self.n_e, self.r_plus, u)

    def action_values(self, s: Each) -> Each:
        """What each action in `s` looks worth, optimism included."""
        raise NotImplementedError

    def act(self, s: Each, coin: Each, die: Each) -> Each:
        values, at_random = self.action_values(s), coin < self.chance_of_random
        self._choice = values, at_random
        return self.ops.choose(values, at_random, die)

    def q_values(self) -> Floats:
        raise NotImplementedError

    def tries(self) -> Floats:
        raise NotImplementedError

    def policy(self) -> Bools:
        return best_of(self.q_values())

    def optimistic(self) -> Bools | None:
        if not self.is_optimist:
            return None
        floor = ~np.tile(self.model.is_exit, self.ops.runs)
        return (self.tries() < self.n_e) & floor[:, None]

    def variant(self) -> str:
        if self.is_optimist:
            return f"optimistic: R+ {brief(self.r_plus)}, Ne {self.n_e}"
        return f"ε {brief(self.epsilon)}" if self.explore == "epsilon" else self.explore

    def why(self, a: int) -> str:
        if self._choice is None:
            return super().why(a)
        values, at_random = self._choice
        if at_random:
            return "At random" if self.explore == "random" else "Exploring (ε)"
        if self.is_optimist and values[a] == self.r_plus:
            return "Optimistic (R+)"
        ties = sum(value >= values[a] - TIE for value in values)
        return f"Tie of {ties}" if ties > 1 else f"Best ({brief(values[a])})"
