"""How an active learner chooses: greedily, at random, ε-greedily, or by optimism."""

import numpy as np

from rl_core.arrays import TIE, Bools, Floats
from rl_core.exact.solution import solve
from rl_core.learning.learner import Learner, has_own_act
from rl_core.learning.ops import Each
from rl_core.numbers import brief
from rl_core.settings import Setting
from rl_core.worlds.world import World

WAYS = ("greedy", "random", "epsilon", "optimistic")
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
    return (
        Setting("explore", default, "How it chooses its actions", choices=WAYS),
        EPSILON,
        R_PLUS,
        N_E,
    )


def default_r_plus(world: World) -> float:
    """Twice the largest finite optimal utility, and at least 1."""
    u = solve(world).u
    return max(2 * float(u[np.isfinite(u)].max(initial=0)), 1.0)


def optimism(learner: "ActiveLearner", u: Each, n: Each) -> Each:
    """The exploration function f: an action looks as good as can be until it is well tried."""
    untried = n < learner.n_e
    if type(untried) is not np.ndarray:
        return learner.r_plus if untried else u
    np.putmask(u, untried, learner.r_plus)  # an array here is always a fresh one
    return u


def chance_of_random(learner: "ActiveLearner") -> float:
    explore = learner.explore
    if explore == "epsilon":
        return learner.epsilon
    if explore not in WAYS:
        raise TypeError(
            f"gridlab reads self.explore as one of {', '.join(WAYS)}; that name is taken"
        )
    return 1.0 if explore == "random" else 0.0


class ActiveLearner(Learner):
    """Chooses its own actions by their values. It reads its settings afresh for each move."""

    explore: str
    epsilon: float
    r_plus: Each
    n_e: int

    def make_tables(self) -> None:
        self.choose_among = self.setup.ops.choose
        if self.explore == "optimistic" and self.r_plus == "auto":
            self.r_plus = default_r_plus(self.setup.world)

    def act(self, s: Each, coin: Each, die: Each) -> Each:
        return self.choose_among(self.read_action_values(s), coin < chance_of_random(self), die)

    def read_action_values(self, s: Each) -> Each:
        """What each action in `s` looks worth, optimism included."""
        raise NotImplementedError

    def _still_optimistic(self, tries: Floats) -> Bools:
        floor = ~np.tile(self.setup.world.model.is_exit, self.setup.ops.runs)
        return (tries < self.n_e) & floor[:, None]

    def read_variant(self) -> str:
        if has_own_act(type(self)):
            return ""
        if self.explore == "optimistic":
            return f"optimistic: R+ {brief(self.r_plus)}, Ne {self.n_e}"
        return f"ε {self.epsilon:.3g}" if self.explore == "epsilon" else self.explore

    def read_reason(self, s: int, a: int, coin: float) -> str:
        if coin < chance_of_random(self):
            return "At random" if self.explore == "random" else "Exploring (ε)"
        values = list(self.read_action_values(s))
        if self.explore == "optimistic" and values[a] == self.r_plus:
            return "Optimistic (R+)"
        ties = sum(value >= values[a] - TIE for value in values)
        return f"Tie of {ties}" if ties > 1 else f"Best ({brief(values[a])})"
