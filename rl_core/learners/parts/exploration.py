"""How an active learner chooses: greedily, at random, ε-greedily, by softmax, or by f(u, n)."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from math import exp
from typing import TYPE_CHECKING, Any

import numpy as np

from rl_core.arrays import Floats
from rl_core.errors import InputError, quoted
from rl_core.learners.parts.about import Sheet
from rl_core.learners.parts.explanation import Piece, Update, working_of
from rl_core.learners.parts.ops import Each
from rl_core.learners.parts.step_size import SCHEDULES, Schedule, schedule_in
from rl_core.numbers import written
from rl_core.settings import Setting
from rl_core.solver.solution import solve
from rl_core.worlds.world import World

if TYPE_CHECKING:
    from rl_core.learners.parts.q_learner import QLearner


# ε, the chance of a random action: a constant, or a schedule in the trial's number n.

_USUAL_SCHEDULES = ("1/n", "10/(9+n)", "100/(99+n)")


class EpsilonSetting(Setting):
    def parse(self, value: object) -> float | Schedule:
        if schedule := schedule_in(value):
            return schedule
        try:
            return self.number(value)
        except InputError:
            message = f"{self.name} must be {self.range}, not {quoted(value)}"
            raise InputError(message, self.name) from None

    @property
    def range(self) -> str:
        return f"from 0 to 1: a constant, or a falling {SCHEDULES}"

    def nudged(self, text: str, direction: int) -> str:
        if not schedule_in(text):
            return super().nudged(text, direction)
        return Setting(self.name, text, self.help, choices=_USUAL_SCHEDULES).nudged(text, direction)


EPSILON = EpsilonSetting(
    "epsilon",
    0.1,
    "With explore=epsilon, the chance of a random action; n counts trials",
    0,
    1,
    slippery_default=0.3,
    needs=("explore", "epsilon"),
    worth_trying="0,0.03,0.1,0.3,1",
)


def follow_schedule(learner: Any, trial: int) -> None:
    """Set ε for a trial after the first. `epsilon` stays a plain number, which is quick to read."""
    if schedule := learner.epsilon_schedule:
        if learner.epsilon == schedule(trial - 1):
            learner.epsilon = schedule(trial)
        else:  # the learner has set its own
            learner.epsilon_schedule = None


# Chances in proportion to exp(preference), and drawing an action by its chance.


def softmax(preferences: Sequence[float], temperature: float = 1.0) -> list[float]:
    top, weights, total = max(preferences), [], 0.0
    for h in preferences:
        # Subtract the largest, so that nothing overflows. Values that have diverged all tie.
        weights.append(weight := exp((h - top) / temperature) if h < top else 1.0)
        total += weight
    return [weight / total for weight in weights]


def softmax_of_rows(preferences: Floats) -> Floats:
    """The softmax of each row of a table of [state, action]."""
    by_action = np.asfortranarray(preferences)  # which makes `max` and `sum` quick
    weights = np.exp(by_action - by_action.max(axis=1, keepdims=True))
    chances: Floats = weights / weights.sum(axis=1, keepdims=True)
    return chances


def drawn(chances: Sequence[float], coin: float) -> int:
    """Sample an action from `chances`, using `coin`, a uniform number from 0 to 1."""
    for a, chance in enumerate(chances):
        coin -= chance
        if coin < 0:
            return a
    return int(np.argmax(chances))  # rounding left the sum of the chances just under 1


# The ways to explore.

WAYS = ("greedy", "random", "epsilon", "optimistic", "softmax", "bonus")
BY_EPSILON = ("greedy", "random", "epsilon")
"""The ways that take the best action, or by some chance any at all."""
BY_TRIES = ("optimistic", "bonus")
"""The ways that have an exploration function f(u, n)."""
R_PLUS = Setting(
    "r_plus",
    "auto",
    "R+, the value of an action that is still optimistic",
    step=0.5,
    needs=("explore", "optimistic"),
    worth_trying="0.5,1,2,4,8",
)
N_E = Setting(
    "n_e",
    5,
    "Ne, the tries for which an action stays optimistic",
    low=1,
    step=1,
    whole=True,
    slippery_default=60,
    needs=("explore", "optimistic"),
)


TEMPERATURE = Setting(
    "temperature",
    0.1,
    "With explore=softmax, τ: chances go as exp(Q/τ)",
    low=0.001,
    needs=("explore", "softmax"),
)


class _BonusSetting(Setting):
    def parse(self, value: object) -> float:
        """A student's class may say `k = 5` for a count of its own, so that stays an int."""
        number = self.number(value)
        return int(number) if number.is_integer() else number


K = _BonusSetting(
    "k", 1, "With explore=bonus, f(u, n) = u + k/(n+1)", low=0, step=0.5, needs=("explore", "bonus")
)


def exploration_settings(default: str) -> tuple[Setting, ...]:
    return (
        Setting("explore", default, "How it chooses its actions", choices=WAYS),
        EPSILON,
        R_PLUS,
        N_E,
        TEMPERATURE,
        K,
    )


def default_r_plus(world: World) -> float:
    """Twice the largest finite optimal utility, and at least 1."""
    u = solve(world).u
    return max(2 * float(u[np.isfinite(u)].max(initial=0)), 1.0)


def exploration_function(learner: QLearner, u: Each, n: Each) -> Each:
    """f(u, n): what an action looks worth, if its value is u after n tries."""
    if learner.explore != "optimistic":
        return u + learner.k / (n + 1) if learner.explore == "bonus" else u
    untried = n < learner.n_e  # an action is worth R+ until it has been tried Ne times
    if type(untried) is not np.ndarray:
        return learner.r_plus if untried else u
    np.putmask(u, untried, learner.r_plus)  # safe in place: an array here is always a copy
    return u


def with_bonus(update: Update, k: float, n: float) -> Update:
    """A backup, with + k/(N+1) written after it."""
    bonus = (Piece.sign(" + "), Piece("k"), Piece.sign(" / ("), Piece("N"), Piece.sign(" + 1)"))
    return replace(
        update,
        working=update.working + working_of(bonus),
        numbers=(*update.numbers, k, n),
        value=update.value + k / (n + 1),
        pieces=(*update.pieces, *bonus),
    )


def chance_of_random(learner: QLearner) -> float:
    explore = learner.explore
    if explore == "epsilon":
        return learner.epsilon
    if explore not in WAYS:
        raise TypeError(
            f"gridlab reads self.explore as one of {', '.join(WAYS)}; that name is taken"
        )
    return 1.0 if explore == "random" else 0.0


def sheet_with_chances(sheet: Sheet, learner: QLearner) -> Sheet | str:
    """For a rule that reads its actions' chances: its sheet with those too, or why it has none."""
    if learner.explore in BY_TRIES:
        cause = "its chances depend on every action's tries"
        return f"with explore={learner.explore}, {cause}; use explore=epsilon"
    if learner.epsilon_schedule:
        return "its chances would change from trial to trial; give epsilon as a constant"
    if learner.explore == "softmax":
        chances = f"The chances go as exp(Q/τ), with τ = {written(learner.temperature)}."
    else:
        chances = (
            f"All actions share ε = {written(chance_of_random(learner))} equally, "
            "and those with the largest Q also share 1 - ε."
        )
    return replace(sheet, words=f"{sheet.words} {chances}")
