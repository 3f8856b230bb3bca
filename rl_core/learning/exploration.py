"""How an active learner chooses: greedily, at random, ε-greedily, by softmax, or by f(u, n)."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from rl_core.arrays import TIE, Bools, Floats
from rl_core.exact.solution import solve
from rl_core.learning.epsilon import EPSILON
from rl_core.learning.explanation import Piece, Update
from rl_core.learning.learner import Learner, has_own_act
from rl_core.learning.ops import Each
from rl_core.learning.softmax import drawn, softmax
from rl_core.learning.step_size import StepSize, schedule_in, step_size_in
from rl_core.numbers import brief
from rl_core.settings import Setting
from rl_core.worlds.world import World

WAYS = ("greedy", "random", "epsilon", "optimistic", "softmax", "bonus")
WAY_OF = {
    "epsilon": "epsilon",
    "r_plus": "optimistic",
    "n_e": "optimistic",
    "temperature": "softmax",
    "k": "bonus",
}
"""The way to which each setting belongs."""
BY_TRIES = ("optimistic", "bonus")
"""The ways that have an exploration function f(u, n)."""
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


TEMPERATURE = Setting(
    "temperature", 0.1, "With explore=softmax, τ: chances go as exp(Q/τ)", low=0.001
)


class _BonusSetting(Setting):
    def parse(self, value: object) -> float:
        """A student's class may say `k = 5` for a count of its own, so that stays an int."""
        number = self.number(value)
        return int(number) if number.is_integer() else number


K = _BonusSetting("k", 1, "With explore=bonus, f(u, n) = u + k/(n+1)", low=0, step=0.5)


def exploration_settings(default: str) -> tuple[Setting, ...]:
    return (
        Setting("explore", default, "How it chooses its actions", choices=WAYS),
        EPSILON,
        R_PLUS,
        N_E,
        TEMPERATURE,
        K,
    )


def explores_in_batches(typed: Mapping[str, str]) -> bool:
    """A batch's runs are at different trials, and numpy's exp may not round as Python's does."""
    return typed.get("explore") != "softmax" and not schedule_in(typed.get("epsilon"))


def default_r_plus(world: World) -> float:
    """Twice the largest finite optimal utility, and at least 1."""
    u = solve(world).u
    return max(2 * float(u[np.isfinite(u)].max(initial=0)), 1.0)


def exploration_function(learner: "ActiveLearner", u: Each, n: Each) -> Each:
    """f(u, n): what an action looks worth, if its value is u after n tries."""
    if learner.explore == "optimistic":
        return optimism(learner, u, n)
    return u + learner.k / (n + 1) if learner.explore == "bonus" else u


def with_bonus(update: Update, k: float, n: float) -> Update:
    """A backup, with + k/(N+1) written after it."""
    bonus = (Piece.sign(" + "), Piece("k"), Piece.sign(" / ("), Piece("N"), Piece.sign(" + 1)"))
    return replace(
        update,
        working=update.working + "".join(piece.working for piece in bonus),
        numbers=(*update.numbers, k, n),
        value=update.value + k / (n + 1),
        pieces=(*update.pieces, *bonus),
    )


def optimism(learner: "ActiveLearner", u: Each, n: Each) -> Each:
    """An action looks as good as can be until it is well tried."""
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
    temperature: float
    k: float
    epsilon_schedule: StepSize | None = None

    def make_tables(self) -> None:
        self.choose_among, self.chances_among = self.setup.ops.choose, self.setup.ops.chances
        if self.explore == "optimistic" and self.r_plus == "auto":
            self.r_plus = default_r_plus(self.setup.world)
        if schedule := step_size_in(getattr(self, "epsilon", None)):
            self.epsilon_schedule, self.epsilon = schedule, schedule(1)

    def act(self, s: Each, coin: Each, die: Each) -> Each:
        if self.explore == "softmax":
            return drawn(softmax(self.read_action_values(s), self.temperature), coin)
        return self.choose_among(self.read_action_values(s), coin < chance_of_random(self), die)

    def read_action_values(self, s: Each) -> Each:
        """What each action in `s` looks worth, optimism or bonus included."""
        raise NotImplementedError

    def _still_optimistic(self, tries: Floats) -> Bools:
        floor = ~np.tile(self.setup.model.is_exit, self.setup.ops.runs)
        return (tries < self.n_e) & floor[:, None]

    def read_variant(self) -> str:
        if has_own_act(type(self)):
            return ""
        if self.explore == "optimistic":
            return f"optimistic: R+ {brief(self.r_plus)}, Ne {self.n_e}"
        if self.explore == "softmax":
            return f"softmax: τ {self.temperature:.3g}"
        if self.explore == "bonus":
            return f"bonus: k {self.k:g}"
        if self.explore != "epsilon":
            return self.explore
        schedule = f"{self.epsilon_schedule}, now " if self.epsilon_schedule else ""
        return f"ε {schedule}{self.epsilon:.3g}"

    def read_reason(self, s: int, a: int, coin: float) -> str:
        if coin < chance_of_random(self):
            return "At random" if self.explore == "random" else "Exploring (ε)"
        values = list(self.read_action_values(s))
        if self.explore == "softmax":
            return f"By chance ({softmax(values, self.temperature)[a]:.0%})"
        if self.explore == "optimistic" and values[a] == self.r_plus:
            return "Optimistic (R+)"
        ties = sum(value >= values[a] - TIE for value in values)
        best = "Best with bonus" if self.explore == "bonus" else "Best"
        return f"Tie of {ties}" if ties > 1 else f"{best} ({brief(values[a])})"
