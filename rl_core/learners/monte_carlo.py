"""On-policy Monte Carlo control (Sutton & Barto, section 5.4).

Q(s,a) ← Q(s,a) + α(N(s,a)) [ G - Q(s,a) ]
where G = r + γ G' is the return that followed. With α = 1/n, Q is the mean of those returns.
By default only the first visit to a pair in each trial counts.

It acts ε-greedily in Q, so that better values make a better policy.
"""

from rl_core.learning.layers import Layer
from rl_core.learning.q_learner import QLearner
from rl_core.learning.sparse_layers import moves_by_cell
from rl_core.learning.visits import VISITS, Visits


class MonteCarlo(QLearner):
    """At a trial's end, moves each action's value toward the return that followed it."""

    title = "Monte Carlo"
    settings = (VISITS,)
    on_policy = True
    visits = "first"

    def prepare(self) -> None:
        self.trial: list[tuple[int, int, float]] = []

    def learn(self, s: int, a: int, r: float, s2: int) -> None:
        self.trial.append((s, a, r))

    def end_trial(self, s: int) -> None:
        q, n = self.q, self.n
        earlier = Visits((s, a) for s, a, r in self.trial) if self.visits == "first" else None
        # 0 at an exit. If the trial was cut off for its length, Σ π Q stands for what was to come.
        g = self.dot(self.pi(s), q[s])
        for s, a, r in reversed(self.trial):
            g = r + self.gamma * g
            if earlier is None or earlier.has_no_more((s, a)):
                n[s][a] += 1.0
                q[s][a] += self.alpha(n[s][a]) * (g - q[s][a])
        self.trial = []

    def read_variant(self) -> str:
        return f"{self.visits} visit, {super().read_variant()}"

    def read_layer_waiting(self) -> Layer:
        return moves_by_cell("waiting moves", self.trial, self.n_states)
