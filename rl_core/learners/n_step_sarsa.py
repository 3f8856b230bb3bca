"""n-step SARSA (Sutton & Barto, section 7.2).

Q(s,a) ← Q(s,a) + α(tries of a in s) [ G - Q(s,a) ]
where G = r + γ r' + ... + γ^n Q(reached, taken): the n rewards from s, and the value of the action
that it takes where they lead

With n = 1 it is SARSA. With n longer than the trial, G is the whole return.
"""

from rl_core.learners.n_step_td import N
from rl_core.learners.parts import about
from rl_core.learners.parts.own_views import Layer, moves_by_cell
from rl_core.learners.parts.q_learner import QLearner
from rl_core.numbers import counted


class NStepSarsa(QLearner):
    """Waits n moves, and then nudges an action toward their rewards plus the next one's value."""

    title, family = "n-step SARSA", about.Q_VALUES
    settings = (N,)
    check = about.Check(("alpha", "n"), has_cut_offs=False)
    on_policy, keeps_moves_in = True, "waiting"

    def make_tables(self) -> None:
        super().make_tables()
        self.steps, self.n = self.n, self.by_action()  # a Q learner counts its tries in `n`

    def prepare(self) -> None:
        self.waiting: list[tuple[int, int, float]] = []

    def learn(self, s: int, a: int, r: float, s2: int) -> None:
        if len(self.waiting) == self.steps:  # this move's s and a are what the oldest waited for
            self.update_oldest(self.q[s][a])
        self.waiting.append((s, a, r))

    def end_trial(self, s: int) -> None:
        while self.waiting:  # no action follows: 0 at an exit, or after a cut-off the mean over π
            self.update_oldest(self.dot(self.pi(s), self.q[s]))

    def update_oldest(self, next_q: float) -> None:
        q, n, gamma = self.q, self.n, self.gamma
        rewards: float = 0
        for _, _, r in reversed(self.waiting):
            rewards = r + gamma * rewards
        g = rewards + gamma ** len(self.waiting) * next_q
        s, a, _ = self.waiting.pop(0)
        n[s][a] += 1.0
        q[s][a] += self.alpha(n[s][a]) * (g - q[s][a])

    def read_variant(self) -> str:
        return f"n {self.steps}, {super().read_variant()}"

    def read_layer_waiting(self) -> Layer:
        return moves_by_cell("waiting moves", self.waiting, self.n_states)

    def read_sheet(self) -> about.Sheet:
        return about.Sheet(
            ("Q(s,a) ← Q(s,a) + α [ G - Q(s,a) ]", "G = r + γ [ r + γ [ ... ] ] + γ^k Q(next)"),
            f"G takes the k rewards of {counted(self.steps, 'move')} from s, and then the Q of the "
            "next move's cell and action, so each update is made with that next move. When a trial "
            "ends, the waiting moves are updated in order, each with the rewards that there are.",
            {"q": "Q"},
        )
