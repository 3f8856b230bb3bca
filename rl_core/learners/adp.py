"""Passive adaptive dynamic programming (Russell & Norvig).

U(s) = R(s) + γ Σ M(s,s') U(s'), solved for all cells at once
"""

import numpy as np

from rl_core.arrays import Floats, in_groups, shares
from rl_core.exact.chain import Chain, Rewards, follow
from rl_core.learning.explanation import Explanation, backup
from rl_core.learning.learner import PassiveLearner
from rl_core.learning.ops import Each
from rl_core.learning.successors import Successors
from rl_core.settings import Setting

MODEL = Setting(
    "model", "known", "Whether the chances M are given, or counted", choices=("known", "learned")
)


class ADP(PassiveLearner):
    """Solves the equations between neighbouring cells, with the rewards seen so far."""

    title = "ADP"
    settings = (MODEL,)
    takes_initial = False
    batches = True

    def prepare(self) -> None:
        self.n = self.ops.table(self.n_states)
        self.earned = self.ops.table(self.n_states)
        self.counts = self.ops.table(self.n_states * 4)
        self.successors = Successors(self.model, self.ops)
        self.known = follow(self.model, self._given[None])[0]
        self.ops.constants.append(self.known)

    def learn(self, s: Each, a: Each, r: Each, s2: Each) -> None:
        """Only counts. The equations are solved when someone asks for the utilities."""
        self.n[s] += 1
        self.earned[s] += r
        if self.chosen["model"] == "learned":
            self.counts[4 * s + self.successors.slot(s, s2)] += 1
        self.last = s

    def utilities(self) -> Floats:
        mean_reward = np.divide(self.earned, np.maximum(self.n, 1))
        reward = (mean_reward + self.u).reshape(-1, self.n_states)  # u holds the exits met
        if self.chosen["model"] == "known":
            return self.known.utilities(Rewards.of(reward)).ravel()
        counts = np.reshape(self.counts, (-1, self.n_states, 4))
        groups = zip(in_groups(counts), in_groups(reward), strict=True)
        return np.concatenate([self._solve(shares(n), r) for n, r in groups]).ravel()

    def _solve(self, m: Floats, reward: Floats) -> Floats:
        chain = Chain(self.model.graph, m, self.gamma)
        if self.gamma == 1:
            # Cells with no way out seen yet have no finite answer, so they stay at 0.
            reward = np.where(chain.trapped, 0.0, reward)
        return chain.utilities(Rewards.of(reward))

    def learned_model(self, s: int) -> tuple[Floats, Floats]:
        if self.chosen["model"] == "known":
            m = self.model.graph.merged_at(s, self.known.chance[0, s])
        else:
            m = shares(np.array(self.counts[4 * s : 4 * s + 4]))
        return np.array([self.earned[s] / max(self.n[s], 1)]), m[None]

    def solved_a_move(self) -> int:
        return int((~self.model.is_exit).sum())

    def variant(self) -> str:
        return f"{self.chosen['model']} model"

    def explain(self, u: Floats) -> Explanation:
        s = int(self.last)
        (reward,), (m,) = self.learned_model(s)
        outcomes = list(zip(m, u[self.model.dest[s]], strict=True))
        here = f"U{self.model.name(s)}"
        if not np.isclose(u[s], reward + self.gamma * sum(p * v for p, v in outcomes if p)):
            return Explanation(note=f"No way out of this loop is known yet, so {here} stays at 0.")
        rule = f"R + γ Σ M U(s'), solved for all cells with the {self.variant()}"
        return Explanation((backup(here, rule, reward, self.gamma, outcomes, u[s]),))
