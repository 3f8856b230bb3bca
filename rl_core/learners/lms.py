"""Least mean squares, or direct utility estimation (Russell & Norvig).

U(s) = the mean, over every visit to s, of the reward-to-go G = r + γ G'

It is Sutton & Barto's Monte Carlo prediction (section 5.1), which may count only a trial's first
visit. Any α but 1/n gives their U(s) ← U(s) + α [ G - U(s) ], in which old trials fade (6.1).
"""

from dataclasses import replace

from rl_core.learning.passive import PassiveLearner
from rl_core.learning.step_size import ALPHA, StepSize, step_size_in
from rl_core.learning.visits import VISITS, Visits


class LMS(PassiveLearner):
    """At a trial's end, adds each visit's reward-to-go to its cell's average."""

    title = "LMS"
    settings = (VISITS, replace(ALPHA, default="1/n", slippery_default=None))
    visits: str
    alpha: StepSize

    def prepare(self) -> None:
        self.n = self.by_state()
        self.trial: list[tuple[int, float]] = []
        self.is_mean = str(step_size_in(self.alpha)) == "1/n"

    def learn(self, s: int, a: int, r: float, s2: int) -> None:
        self.trial.append((s, r))

    def end_trial(self, s: int) -> None:
        u, n, gamma, is_mean = self.u, self.n, self.gamma, self.is_mean
        earlier = Visits(s for s, r in self.trial) if self.visits == "first" else None
        # At an exit this is 0, since the last r includes the payoff. After a cut-off, it stands
        # for what was still to come.
        g = u[s]
        for s, r in reversed(self.trial):
            g = r + gamma * g
            if earlier is None or earlier.has_no_more(s):
                n[s] += 1.0
                u[s] += (g - u[s]) / n[s] if is_mean else self.alpha(n[s]) * (g - u[s])
        self.trial = []

    def read_variant(self) -> str:
        return "first visit" if self.visits == "first" else ""
