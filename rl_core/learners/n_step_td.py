"""n-step TD (Sutton & Barto, section 7.1).

U(s) ← U(s) + α(visits to s) [ G - U(s) ]
where G = r + γ r' + ... + γ^n U(reached): the n rewards after s, and the estimate where they lead

With n = 1 it is TD. With n longer than the trial, G is the whole return.
"""

from rl_core.learners.parts import about
from rl_core.learners.parts.own_views import Layer, moves_by_cell
from rl_core.learners.parts.passive_learner import PassiveLearner
from rl_core.learners.parts.step_size import ALPHA, StepSize
from rl_core.numbers import counted
from rl_core.settings import Setting

N = Setting(
    "n",
    4,
    "Rewards that it waits for before it trusts an estimate",
    low=1,
    high=1000,
    step=1,
    whole=True,
)


class NStepTD(PassiveLearner):
    """Waits n moves, and then nudges a cell toward their rewards plus the estimate after them."""

    title, family = "n-step TD", about.PASSIVE
    settings = (ALPHA, N)
    check = about.Check(("alpha", "n"))
    keeps_moves_in, batches_settings = "waiting", True
    alpha: StepSize
    n: int

    def prepare(self) -> None:
        self.visits = self.by_state()
        self.waiting: list[tuple[int, float]] = []

    def learn(self, s: int, a: int, r: float, s2: int) -> None:
        self.waiting.append((s, r))
        if len(self.waiting) >= self.n:
            self.update_oldest(s2)

    def end_trial(self, s: int) -> None:
        while self.waiting:  # no more rewards will come, so these make do with fewer than n
            self.update_oldest(s)

    def update_oldest(self, reached: int) -> None:
        u, visits, gamma = self.u, self.visits, self.gamma
        rewards: float = 0
        for _, r in reversed(self.waiting):
            rewards = r + gamma * rewards
        g = rewards + gamma ** len(self.waiting) * u[reached]
        s, _ = self.waiting.pop(0)
        visits[s] += 1.0
        u[s] += self.alpha(visits[s]) * (g - u[s])

    def read_variant(self) -> str:
        return f"n {self.n}"

    def read_layer_waiting(self) -> Layer:
        return moves_by_cell("waiting moves", self.waiting, self.n_states)

    def read_sheet(self) -> about.Sheet:
        return about.Sheet(
            ("U(s) ← U(s) + α [ G - U(s) ]", "G = r + γ [ r + γ [ ... ] ] + γ^k U(reached)"),
            f"G takes the k rewards of {counted(self.n, 'move')} from s, and then the U of the "
            "cell reached, so each update waits for those moves. When a trial ends, the waiting "
            "cells are updated in order, each with the rewards that there are.",
            {"u": "U"},
            {"visits": "N"},
        )
