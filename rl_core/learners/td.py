"""Temporal-difference learning (Russell & Norvig; Sutton & Barto, section 6.1).

U(s) ← U(s) + α(N(s)) [ r + γ U(s') - U(s) ]

At an exit, U(s') is 0 and r includes what the exit is worth.
"""

from rl_core.learners.parts import about
from rl_core.learners.parts.ops import Each
from rl_core.learners.parts.passive_learner import PassiveLearner
from rl_core.learners.parts.step_size import ALPHA, StepSize


class TD(PassiveLearner):
    """Nudges each cell that it leaves toward the reward plus the next estimate."""

    title, family = "TD", about.PASSIVE
    settings = (ALPHA,)
    check = about.Check(("alpha",))
    batches = True  # the same lines serve arrays, with an entry for Each of many runs
    alpha: StepSize

    def prepare(self) -> None:
        self.n = self.by_state()

    def learn(self, s: Each, a: Each, r: Each, s2: Each) -> None:
        u, n = self.u, self.n
        n[s] += 1.0
        u[s] += self.alpha(n[s]) * (r + self.gamma * u[s2] - u[s])

    def read_sheet(self) -> about.Sheet:
        return about.Sheet(("U(s) ← U(s) + α [ r + γ U(s') - U(s) ]",), "", {"u": "U"})
