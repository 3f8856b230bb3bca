"""Learners that keep a policy of chances, and perhaps no values at all."""

from collections.abc import Sequence

import numpy as np

from rl_core.learning.layers import Layer
from rl_core.learning.learner import Estimates, Learner, as_array
from rl_core.learning.softmax import drawn


class PolicyLearner(Learner):
    """Acts by its own `chances`, and is judged by them. A critic may keep `u[s]` as well."""

    takes_initial = False

    def chances(self, s: int) -> Sequence[float]:
        """π(a|s), for each action."""
        raise NotImplementedError

    def make_tables(self) -> None:
        """It has none but its own."""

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
