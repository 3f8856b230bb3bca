"""What policy-gradient learners start with: a preference θ for each action in each state.

π(a|s) = exp θ(s,a) / Σ over b of exp θ(s,b)
"""

from typing import ClassVar

import numpy as np

from rl_core.learning.learner import Estimates
from rl_core.learning.policy_learner import PolicyLearner
from rl_core.learning.softmax import drawn, softmax, softmax_of_rows
from rl_core.learning.step_size import StepSize, StepSizeSetting
from rl_core.settings import Setting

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
