"""On-policy Monte Carlo control (Sutton & Barto, section 5.4).

Q(s,a) ← Q(s,a) + α(N(s,a)) [ G - Q(s,a) ]
where G = r + γ G' is the return that followed. With α = 1/n, Q is the mean of those returns.
By default only the first visit to a pair in each trial counts.

It acts ε-greedily in Q, so that better values make a better policy.
"""

from rl_core.learners.parts import about
from rl_core.learners.parts.own_views import Layer, moves_by_cell
from rl_core.learners.parts.q_learner import QLearner
from rl_core.learners.parts.visits import CHECK_OF_MEANS, VISITS, first_visits, sheet_of_returns


class MonteCarlo(QLearner):
    """At a trial's end, moves each action's value toward the return that followed it."""

    title, family = "Monte Carlo control", about.Q_VALUES
    settings = (VISITS,)
    check = CHECK_OF_MEANS
    on_policy, keeps_moves_in = True, "trial"
    visits = "first"

    def prepare(self) -> None:
        self.trial: list[tuple[int, int, float]] = []

    def learn(self, s: int, a: int, r: float, s2: int) -> None:
        self.trial.append((s, a, r))

    def end_trial(self, s: int) -> None:
        q, n, trial = self.q, self.n, self.trial
        first_visit = first_visits((s, a) for s, a, r in trial) if self.visits == "first" else {}
        # 0 at an exit. If the trial was cut off for its length, Σ π Q stands for what was to come.
        g = self.dot(self.pi(s), q[s])
        for t in range(len(trial) - 1, -1, -1):
            s, a, r = trial[t]
            g = r + self.gamma * g
            if self.visits == "every" or t == first_visit[s, a]:
                n[s][a] += 1.0
                q[s][a] += self.alpha(n[s][a]) * (g - q[s][a])
        self.trial = []

    def read_variant(self) -> str:
        return f"{self.visits} visit, {super().read_variant()}"

    def read_layer_waiting(self) -> Layer:
        return moves_by_cell("waiting moves", self.trial, self.n_states)

    def read_sheet(self) -> about.Sheet:
        equation = "Q(s,a) ← Q(s,a) + α [ G - Q(s,a) ]"
        return sheet_of_returns(equation, {"q": "Q"}, self.visits, "cell and action")
