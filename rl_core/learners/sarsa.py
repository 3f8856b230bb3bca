"""SARSA (Sutton & Barto, section 6.4).

Q(s,a) ← Q(s,a) + α(N(s,a)) [ r + γ Q(s',a') - Q(s,a) ]
"""

from rl_core.arrays import Floats
from rl_core.learning.explanation import Explanation
from rl_core.learning.ops import Each
from rl_core.learning.q_learner import QLearner


class Sarsa(QLearner):
    """Learns from the action that it really takes next, so each update is one move late."""

    title = "SARSA"

    def prepare(self) -> None:
        self.waiting: tuple[int, int, float] | None = None
        self.before_last: tuple[Each, ...] = ()

    def learn(self, s: int, a: int, r: float, s2: int) -> None:
        # This move's s and a are the s' and a' of the move before.
        self.last = ()
        if self.waiting:
            self.update(*self.waiting, next_value=self.q[s][a])
        self.waiting = s, a, r

    def end_trial(self, s: int) -> None:
        """No action follows. At an exit all are worth the same; at a cut-off, take their mean."""
        self.before_last = self.last
        if self.waiting:
            self.update(*self.waiting, next_value=self.expected_value(s))
        self.waiting = None

    def next_value(self, s: int) -> float:
        return float(self.expected_value(s))

    def explain(self, u: Floats) -> Explanation:
        if not self.waiting:
            earlier = [self.describe("Q(s',a')", self.before_last)] if self.before_last else []
            return Explanation((*earlier, self.describe("U(s')")))
        note = "This move's own update waits until the next action a' is known."
        updates = (self.describe("Q(s',a')"),) if self.last else ()
        return Explanation(updates, note, {self.waiting[0]: "waiting"})
