"""SARSA (Sutton & Barto, section 6.4).

Q(s,a) ← Q(s,a) + α(N(s,a)) [ r + γ Q(s',a') - Q(s,a) ]
"""

from rl_core.learners.parts import about
from rl_core.learners.parts.ops import Each
from rl_core.learners.parts.q_learner import QLearner

NEXT_ACTION = (
    "a' is the action of the next move, so each update is made one move late, "
    "or at once if the trial has ended."
)


class Sarsa(QLearner):
    """Learns from the action that it really takes next, so each update is one move late."""

    title, family = "SARSA", about.Q_VALUES
    check = about.Check(("alpha",), "any next action")
    on_policy, keeps_moves_in = True, "waiting"
    batches = True

    def prepare(self) -> None:
        self.waiting: tuple[Each, Each, Each] | None = None

    def learn(self, s: Each, a: Each, r: Each, s2: Each) -> None:
        if self.waiting:  # this move's s and a are the s' and a' of the move before
            last_s, last_a, last_r = self.waiting
            self.update(last_s, last_a, last_r, self.q[s][a])
        self.waiting = s, a, r

    def end_trial(self, s: Each) -> None:
        if self.waiting:  # no a' follows: 0 at an exit, or after a cut-off the mean over π
            self.update(*self.waiting, self.dot(self.pi(s), self.q[s]))
        self.waiting = None

    def update(self, s: Each, a: Each, r: Each, next_q: Each) -> None:
        q, n = self.q, self.n
        n[s][a] += 1.0
        q[s][a] += self.alpha(n[s][a]) * (r + self.gamma * next_q - q[s][a])

    def read_sheet(self) -> about.Sheet:
        equation = "Q(s,a) ← Q(s,a) + α [ r + γ Q(s',a') - Q(s,a) ]"
        return about.Sheet((equation,), NEXT_ACTION, {"q": "Q"})
