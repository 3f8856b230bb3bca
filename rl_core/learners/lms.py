"""Least mean squares, or direct utility estimation (Russell & Norvig).

U(s) = the mean, over every visit to s, of the reward-to-go G = r + γ G'
"""

from rl_core.learning.passive import PassiveLearner


class LMS(PassiveLearner):
    """At a trial's end, adds each visit's reward-to-go to its cell's average."""

    title = "LMS"

    def prepare(self) -> None:
        self.n = self.by_state()
        self.trial: list[tuple[int, float]] = []

    def learn(self, s: int, a: int, r: float, s2: int) -> None:
        self.trial.append((s, r))

    def end_trial(self, s: int) -> None:
        u, n, gamma = self.u, self.n, self.gamma
        # At an exit this is 0, since the last r includes the payoff. After a cut-off, it stands
        # for what was still to come.
        g = u[s]
        for s, r in reversed(self.trial):
            g = r + gamma * g
            n[s] += 1.0
            u[s] += (g - u[s]) / n[s]
        self.trial = []
