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
        g = u[s]  # 0 at an exit; after a cut-off, the estimate of what was still to come
        for s, r in reversed(self.trial):
            g = r + gamma * g
            n[s] += 1.0
            u[s] += (g - u[s]) / n[s]
        self.trial = []
