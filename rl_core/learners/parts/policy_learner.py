"""Learners that keep a policy of chances, and perhaps no values at all."""

from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from rl_core.learners.parts.exploration import drawn, softmax, softmax_of_rows
from rl_core.learners.parts.learner import Estimates, Learner
from rl_core.learners.parts.own_views import Layer
from rl_core.learners.parts.state_tables import as_array
from rl_core.learners.parts.step_size import StepSize, StepSizeSetting
from rl_core.settings import Setting


class PolicyLearner(Learner):
    """Acts by its own `chances`, and is judged by them. A critic may keep `u[s]` as well."""

    takes_initial: ClassVar[bool | str] = False

    def chances(self, s: int) -> Sequence[float]:
        """π(a|s), for each action."""
        raise NotImplementedError

    def make_tables(self) -> None:
        """No table is made by default: a subclass makes those that it needs."""

    def act(self, s: int, coin: float, die: int) -> int:
        return drawn(checked_chances(self, s), coin)

    def read_estimates(self) -> Estimates:
        policy = np.array([checked_chances(self, s) for s in range(self.setup.model.n_states)])
        u = as_array(self.u, "u", len(policy)) if hasattr(self, "u") else None
        return Estimates(u, policy)

    def read_reason(self, s: int, a: int, coin: float) -> str:
        return f"By chance ({checked_chances(self, s)[a]:.0%})"

    def read_layer_chances(self) -> Layer:
        likeliest = self.read_estimates().policy.max(axis=1)
        return Layer("top chance", np.where(self.setup.model.is_exit, np.nan, likeliest))


def checked_chances(learner: Learner, s: int) -> list[float]:
    # Through the class, in case a table of the learner's has the same name.
    chances = list(map(float, type(learner).chances(learner, s)))  # type: ignore[attr-defined]
    count = learner.setup.model.n_actions
    if not (len(chances) == count and min(chances) >= 0 and abs(sum(chances) - 1) < 1e-6):
        line = type(learner).chances.__code__.co_firstlineno  # type: ignore[attr-defined]
        raise ValueError(
            f"chances, at line {line}, must give {count} numbers that add up to 1, not {chances}"
        )
    return chances


# What policy-gradient learners start with: a preference θ for each action in each state.
#
# π(a|s) = exp θ(s,a) / Σ over b of exp θ(s,b)

POLICY_ALPHA = StepSizeSetting(
    "alpha", "0.1", "The step size of the preferences θ; n counts visits"
)
BETA = StepSizeSetting(
    "beta", "0.1", "The step size of the utilities U; n counts visits", needs=("baseline", "true")
)
SOFTMAX = "π(s,b) = exp θ(s,b) / Σ exp θ(s,·)"
GRADIENT_IN_WORDS = (
    "Every action b in s is updated, with π as it was before any of them. I is 1 for the action "
    "taken, and 0 for the others. t counts a trial's moves from 0."
)


class SoftmaxLearner(PolicyLearner):
    """Keeps its preferences in `theta[s][a]`, and has `n[s]` for counting visits."""

    settings: ClassVar[tuple[Setting, ...]] = (POLICY_ALPHA, BETA)
    alpha: StepSize
    beta: StepSize
    baseline: bool
    """Whether it learns `u[s]`, against which to judge its actions."""

    def make_tables(self) -> None:
        self.theta, self.u, self.n = self.by_action(), self.by_state(), self.by_state()

    def chances(self, s: int) -> list[float]:
        return softmax(self.theta[s])

    def gradient_of_ln_pi(self, s: int, a: int) -> list[tuple[int, float]]:
        """∇ ln π(a|s): for each action b, its slope in θ(s,b). Other states' θ have no effect."""
        if s in self.setup.model.learned_exits:  # its one action is certain, whatever θ is
            return []
        pi = self.worked_out("pi", {s: self.chances(s)})[s]
        slopes = [(a, 1 - pi[a])]
        for b, p in enumerate(pi):
            if b != a:
                slopes.append((b, 0 - p))
        return slopes

    def act(self, s: int, coin: float, die: int) -> int:
        return drawn(self.chances(s), coin)

    def read_estimates(self) -> Estimates:
        u = np.array(self.u) if self.baseline else None
        return Estimates(u, softmax_of_rows(self.setup.ops.whole(self.theta)))
