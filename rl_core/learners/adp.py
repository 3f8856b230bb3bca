"""Passive adaptive dynamic programming (Russell & Norvig).

U(s) = R(s) + γ Σ M(s,s') U(s')

That is one linear equation for each cell, and all are solved at once. R(s) is the mean reward so
far. M is given, or with model=learned it is the share of the moves from s that have led to s'.
"""

from dataclasses import replace

import numpy as np

from rl_core.arrays import Floats, in_groups, shares
from rl_core.learners.parts import about
from rl_core.learners.parts.explanation import Explanation, backup, by_next_state
from rl_core.learners.parts.learned_model import Successors
from rl_core.learners.parts.learner import CellKnowledge, Estimates
from rl_core.learners.parts.ops import Each
from rl_core.learners.parts.passive_learner import PassiveLearner, policy_followed
from rl_core.settings import Setting
from rl_core.solver.markov_chain import Chain, Rewards, follow
from rl_core.worlds.world import World

MODEL = Setting(
    "model", "known", "Whether the chances M are given, or counted", choices=("known", "learned")
)


class ADP(PassiveLearner):
    """Solves the equations between neighbouring cells, with the rewards seen so far."""

    title, family = "ADP", about.PASSIVE
    settings = (MODEL,)
    check = about.Check(("model",), has_cut_offs=False, tolerance=about.ROUGHLY)
    solves = batches = True
    takes_initial = False
    model: str

    def make_tables(self) -> None:
        super().make_tables()
        self.n, self.earned = self.by_state(), self.by_state()
        if self.model == "learned":
            self.next = Successors(self.setup)
            self.led_to = self.setup.ops.table(self.next.graph.dest.size)
        else:
            self._take_up_the_true_chances()

    def learn(self, s: Each, a: Each, r: Each, s2: Each) -> None:
        self.n[s] += 1.0
        self.earned[s] += r
        if self.model == "learned":
            self.led_to[s * self.next.width + self.next.slot(s, s2)] += 1.0

    def meet_exit(self, s: Each, utility: Each) -> None:
        """An exit is a cell that pays its utility, and leads nowhere."""
        self.earned[s] = utility

    def utilities(self) -> Floats:
        """The same as solving after every move, but done only when someone looks."""
        r = np.divide(self.earned, np.maximum(self.n, 1)).reshape(-1, self.n_states)
        if self.model == "known":
            return self.true_equations.utilities(Rewards.of(r)).ravel()
        groups = zip(in_groups(self.counts()), in_groups(r), strict=True)  # of runs, in a batch
        return np.concatenate([self.solve(shares(counts), r) for counts, r in groups]).ravel()

    def solve(self, m: Floats, r: Floats) -> Floats:
        """The U for which U = R + γ M U."""
        equations = Chain(self.next.graph, m, self.gamma)
        if self.gamma == 1:  # cells with no way out seen yet have no finite answer, and stay at 0
            r = np.where(equations.trapped, 0.0, r)
        return equations.utilities(Rewards.of(r))

    def counts(self) -> Floats:
        """[run, s, slot of s']"""
        return np.asarray(self.led_to).reshape((-1, *self.next.graph.dest.shape))

    # When the world changes.

    def move_to(self, world: World) -> None:
        was_exit = self.setup.world.model.is_exit
        super().move_to(world)
        for s in np.flatnonzero(was_exit & ~world.model.is_exit).tolist():
            self.forget_cell(s)
        if self.model == "known":
            self._take_up_the_true_chances()

    def _take_up_the_true_chances(self) -> None:
        policy = policy_followed(self).astype(float)
        self.true_equations, _ = follow(self.setup.model.averaged, policy[None])

    def forget_cell(self, s: int) -> None:
        self.n[s] = self.earned[s] = 0.0
        for slot in range(self.next.width) if self.model == "learned" else ():
            self.led_to[s * self.next.width + slot] = 0.0

    # How it is shown.

    def read_estimates(self) -> Estimates:
        return replace(super().read_estimates(), u=self.utilities())

    def read_cell(self, s: int) -> CellKnowledge:
        reward = np.array([self.earned[s] / max(self.n[s], 1)])
        return CellKnowledge(None, reward, [self._m(s)], is_counted=self.model == "learned")

    def read_variant(self) -> str:
        return f"{self.model} model"

    def read_backup(self, s: int, u: Floats) -> Explanation:
        model, reward = self.setup.world.model, self.earned[s] / self.n[s]
        rule = model.worded(f"R + γ Σ M U(s'), solved for all cells with the {self.read_variant()}")
        update = backup(model, s, rule, reward, self._m(s), u, ("M", "U"))
        may_be_held_at_0 = self.model == "learned" and self.gamma == 1 and reward and not u[s]
        if may_be_held_at_0 and Chain(self.next.graph, shares(self.counts()), 1).trapped[0, s]:
            note = f"No way out of this loop is known yet, so {update.target} stays at 0."
            return Explanation(note=note)
        return Explanation((update,))

    def _m(self, s: int) -> dict[int, float]:
        """M(s,s'), by s'."""
        if self.model == "known":
            return by_next_state(
                self.true_equations.graph.dest[s], self.true_equations.chance[0, s]
            )
        counts = [self.led_to[s * self.next.width + slot] for slot in range(self.next.width)]
        return self.next.by_next_state(s, shares(np.array(counts)))
