"""Least mean squares, or direct utility estimation (Russell & Norvig).

U(s) = the mean, over every visit to s, of the reward-to-go G = r + γ G'

It is Sutton & Barto's Monte Carlo prediction (section 5.1), which may count only a trial's first
visit. Any α but 1/n gives their U(s) ← U(s) + α [ G - U(s) ], in which old trials fade (6.1).
"""

from dataclasses import replace

from rl_core.learners.parts import about
from rl_core.learners.parts.passive_learner import PassiveLearner
from rl_core.learners.parts.step_size import ALPHA, StepSize, step_size_in
from rl_core.learners.parts.visits import CHECK_OF_MEANS, VISITS, first_visits, sheet_of_returns


class LMS(PassiveLearner):
    """At a trial's end, adds each visit's reward-to-go to its cell's average."""

    title, family = "LMS", about.PASSIVE
    settings = (VISITS, replace(ALPHA, default="1/n", slippery_default=None))
    check = CHECK_OF_MEANS
    keeps_moves_in, batches_settings = "trial", True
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
        trial, every_visit_counts = self.trial, self.visits == "every"
        first_visit = {} if every_visit_counts else first_visits(s for s, r in trial)
        # At an exit this is 0, since the last r includes the payoff. After a cut-off, it stands
        # for what was still to come.
        g = u[s]
        for t in range(len(trial) - 1, -1, -1):
            s, r = trial[t]
            g = r + gamma * g
            if every_visit_counts or t == first_visit[s]:
                n[s] += 1.0
                u[s] += (g - u[s]) / n[s] if is_mean else self.alpha(n[s]) * (g - u[s])
        self.trial = []

    def read_variant(self) -> str:
        return "first visit" if self.visits == "first" else ""

    def read_sheet(self) -> about.Sheet:
        return sheet_of_returns("U(s) ← U(s) + α [ G - U(s) ]", {"u": "U"}, self.visits, "cell")
