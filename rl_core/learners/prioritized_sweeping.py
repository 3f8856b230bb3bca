"""Prioritized sweeping (Sutton & Barto, section 8.4), with expected updates so that slips count.

δ(s,a) = Σ p [ r + γ max over a' of Q(s',a') ] - Q(s,a), over the outcomes seen, by their shares p
Q(s,a) ← Q(s,a) + α δ(s,a) for the pair with the largest |δ|, up to `planning` times a move,
while any is over the `threshold`

Each update may put the pairs that lead to s in error, so the work spreads backward from a surprise.
"""

from dataclasses import replace

from rl_core.learners.parts import about
from rl_core.learners.parts.own_views import Layer, largest_by_cell, moves_by_cell
from rl_core.learners.parts.priority_queue import PriorityQueue
from rl_core.learners.parts.q_learner import QLearner
from rl_core.learners.parts.replay_memory import TwoWayMemory
from rl_core.learners.parts.step_size import ALPHA
from rl_core.numbers import counted
from rl_core.settings import Setting

PLANNING = Setting(
    "planning",
    5,
    "The most updates after each move",
    1,
    1000,
    1,
    whole=True,
    worth_trying="2,5,10,20",
)
# Tiny, so that values which a new wall has made wrong fade all the way, and let the agent go.
THRESHOLD = Setting("threshold", 1e-12, "θ: only a larger error joins the queue", 0, step=1e-4)


class PrioritizedSweeping(QLearner):
    """Plans in a model of its own, and updates first whatever is most wrong."""

    title, family = "Prioritized sweeping", about.LEARNED_MODEL
    # A whole step, since the model has done the averaging already.
    settings = (replace(ALPHA, default=1, slippery_default=None), PLANNING, THRESHOLD)
    check = "the order of its queue depends on ties, so two correct ones differ"
    on_policy = False
    planning: int
    threshold: float

    def prepare(self) -> None:
        self.memory, self.queue = TwoWayMemory(self.setup), PriorityQueue()
        self.planned: list[tuple[int, int]] = []

    def learn(self, s: int, a: int, r: float, s2: int) -> None:
        q, n = self.q, self.n
        n[s][a] += 1.0
        self.memory.add(s, a, r, s2, self.setup.world)
        self.queue_if_wrong(s, a)
        planned: list[tuple[int, int]] = []
        while self.queue and len(planned) < self.planning:
            s, a = self.queue.pop()
            planned.append((s, a))
            q[s][a] += self.alpha(n[s][a]) * self.error(s, a)
            for pair in self.memory.leading_to(s):
                self.queue_if_wrong(*pair)
        self.planned = planned

    def error(self, s: int, a: int) -> float:
        q, gamma, target = self.q, self.gamma, 0
        for p, r, s2 in self.memory.outcomes(s, a):
            target += p * (r + gamma * max(q[s2]))
        delta: float = target - q[s][a]
        return delta

    def queue_if_wrong(self, s: int, a: int) -> None:
        if (priority := abs(self.error(s, a))) > self.threshold:
            self.queue.push((s, a), priority)

    def forget_cell(self, s: int) -> None:
        super().forget_cell(s)
        self.memory.forget(s)
        self.queue.drop(s)

    def read_variant(self) -> str:
        return f"planning {self.planning}, {super().read_variant()}"

    def read_note(self) -> str:
        if not self.planned:
            return "No error is over the threshold, so nothing is updated."
        return f"{counted(len(self.queue), 'pair')} left in the queue."

    def read_layer_priority(self) -> Layer:
        return largest_by_cell("priority", self.queue.by_state(), self.n_states)

    def read_layer_planned(self) -> Layer:
        return moves_by_cell("planned updates", self.planned, self.n_states)

    def read_sheet(self) -> about.Sheet | str:
        return "its updates depend on a model and a queue built from all its past moves"
