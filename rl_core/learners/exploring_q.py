"""Q-learning with an exploration function f (Berkeley's CS188).

Q(s,a) ← Q(s,a) + α(N(s,a)) [ r + γ max over a' of f(Q(s',a'), N(s',a')) - Q(s,a) ]
where f(u, n) = u + k/(n+1), so that an untried action has a bonus of k

It takes the action with the largest f, as `q-learning:explore=bonus` does. But here f is in the
target too, so the bonus spreads back to the actions that lead toward untried ones.
"""

from dataclasses import replace

from rl_core.learners.parts import about
from rl_core.learners.parts.learner import CellKnowledge
from rl_core.learners.parts.q_learner import QLearner
from rl_core.numbers import written
from rl_core.settings import Setting

K = Setting("k", 1, "The bonus in f(u, n) = u + k/(n+1)", low=0, worth_trying="0,0.1,0.3,1,3")


class ExploringQ(QLearner):
    """Q-learning that counts on a bonus for the next cell's little-tried actions."""

    title, family = "Exploring Q", about.Q_VALUES
    settings = (K,)
    check = about.Check(("alpha", "k"))
    on_policy, bonus_in_target = False, "k"
    explore = "bonus"

    def learn(self, s: int, a: int, r: float, s2: int) -> None:
        q, n = self.q, self.n
        n[s][a] += 1.0
        q[s][a] += self.alpha(n[s][a]) * (r + self.gamma * self.max_f(s2) - q[s][a])

    def max_f(self, s: int) -> float:
        if self.is_exit(s):  # the trial is over, and there is nothing left to try
            return 0.0
        q, n, k = self.q, self.n, self.k
        best: float = max(q[s][a] + k / (n[s][a] + 1) for a in range(self.n_actions))
        return best

    def read_cell(self, s: int) -> CellKnowledge:
        return replace(super().read_cell(s), worth=self.max_f(s))

    def read_sheet(self) -> about.Sheet:
        return about.Sheet(
            (
                "Q(s,a) ← Q(s,a) + α [ r + γ max f(s',·) - Q(s,a) ]",
                "f(s,a) = Q(s,a) + k / (N(s,a) + 1)",
            ),
            f"For each move, first add 1 to N(s,a). The bonus is k = {written(self.k)}, and "
            "max f(s',·) is the largest f in s'. Where a trial ends, there is no bonus.",
            {"q": "Q", "n": "N"},
            counting="n is N(s,a), with the present move counted.",
        )
