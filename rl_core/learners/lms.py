"""Least mean squares, or direct utility estimation (Russell & Norvig).

U(s) = the average reward-to-go G over every visit to s, where G = r + γ G'
"""

from collections import Counter

from rl_core.arrays import Floats
from rl_core.learning.explanation import Explanation, Update
from rl_core.learning.learner import PassiveLearner
from rl_core.numbers import brief, counted


class LMS(PassiveLearner):
    """At a trial's end, adds each visit's reward-to-go to its cell's average."""

    title = "LMS"

    def prepare(self) -> None:
        self.n = self.ops.table(self.n_states)
        self.total = self.ops.table(self.n_states)
        self.waiting: list[tuple[int, float]] = []

    def learn(self, s: int, a: int, r: float, s2: int) -> None:
        self.waiting.append((s, r))

    def end_trial(self, s: int) -> None:
        u, n, total, gamma = self.u, self.n, self.total, self.gamma
        to_go = u[s]
        self.last = self.waiting, to_go
        for s, r in reversed(self.waiting):
            to_go = r + gamma * to_go
            n[s] += 1
            total[s] += to_go
            u[s] = total[s] / n[s]
        self.waiting = []

    def explain(self, u: Floats) -> Explanation:
        if self.waiting:
            visits = Counter(s for s, _ in self.waiting)
            count = counted(len(self.waiting), "visit")
            note = f"Nothing to learn yet: {count} waiting for the trial's end."
            return Explanation(note=note, badges={s: f"{n} waiting" for s, n in visits.items()})
        trial, to_go = self.last
        samples: dict[int, list[float]] = {}
        for s, r in reversed(trial):
            to_go = r + self.gamma * to_go
            samples.setdefault(s, []).append(to_go)
        return Explanation(
            tuple(self._average(s, new) for s, new in samples.items()),
            "Backward pass: each visit's reward-to-go G joins its cell's average.",
            {s: f"G {brief(new[-1], 2)}" for s, new in samples.items()},
        )

    def _average(self, s: int, new: list[float]) -> Update:
        shown = new if len(new) <= 4 else [sum(new)]
        working = "( {}" + " + {}" * len(shown) + " ) / {}"
        numbers = (self.total[s] - sum(new), *shown, self.n[s])
        return Update(
            f"U{self.model.name(s)}", "( sum so far + G ) / N", working, numbers, self.u[s]
        )
