"""SARSA (Sutton & Barto, section 6.4).

Q(s,a) ← Q(s,a) + α(N(s,a)) [ r + γ Q(s',a') - Q(s,a) ]
"""

from rl_core.learning.ops import Each
from rl_core.learning.q_learner import QLearner


class Sarsa(QLearner):
    """Learns from the action that it really takes next, so each update is one move late."""

    title = "SARSA"
    on_policy = True
    batches = True

    def prepare(self) -> None:
        self.waiting: tuple[Each, Each, Each] | None = None

    def learn(self, s: Each, a: Each, r: Each, s2: Each) -> None:
        if self.waiting:  # this move's s and a are the s' and a' of the move before
            self.update(*self.waiting, self.q[s][a])
        self.waiting = s, a, r

    def end_trial(self, s: Each) -> None:
        if self.waiting:  # no a' follows: 0 at an exit, or after a cut-off the mean over π
            self.update(*self.waiting, self.dot(self.pi(s), self.q[s]))
        self.waiting = None

    def update(self, s: Each, a: Each, r: Each, next_q: Each) -> None:
        q, n = self.q, self.n
        n[s][a] += 1.0
        q[s][a] += self.alpha(n[s][a]) * (r + self.gamma * next_q - q[s][a])
