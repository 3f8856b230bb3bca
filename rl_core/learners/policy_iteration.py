"""Policy iteration (Russell & Norvig; Sutton & Barto, section 4.3).

Evaluation:   solve U(s) = R(s,π(s)) + γ Σ P(s'|s,π(s)) U(s') for all cells
Improvement:  π(s) ← the actions a with the largest R(s,a) + γ Σ P(s'|s,a) U(s')

With sweeps=K it is modified policy iteration. In place of solving, it sweeps that equation over
the cells K times, from the last U.
"""

import numpy as np

from rl_core.arrays import Bools, Floats, shares
from rl_core.learners.parts import about
from rl_core.learners.parts.explanation import Update, true_backup
from rl_core.learners.parts.planner import ALL, WholeTablePlanner
from rl_core.numbers import counted
from rl_core.settings import Setting
from rl_core.solver.markov_chain import follow
from rl_core.solver.policy_improvement import appraise, largest
from rl_core.solver.precision import proven

START = Setting(
    "start", "random", "The first policy: random, or the world's own", choices=("random", "given")
)
SWEEPS = Setting(
    "sweeps",
    0,
    "Sweeps in each evaluation; with 0 it solves exactly",
    low=0,
    high=1000,
    step=1,
    whole=True,
    worth_trying="1,2,5,10,20",
)


class PolicyIteration(WholeTablePlanner):
    """Evaluates its policy and improves it, until nothing improves."""

    title, family = "Policy iteration", about.TRUE_MODEL
    settings = (START, SWEEPS)
    check = "its steps depend on ties and on how it solves, so two correct ones differ"
    takes_initial = "sweeps"
    start: str
    sweeps: int

    def prepare(self) -> None:
        """π marks the actions that it takes, each as likely as the others."""
        self.pi = self.pi > 0 if self.start == "given" else np.ones_like(self.r, dtype=bool)

    def sweep(self) -> bool | None:
        self.old_pi = self.pi
        if self.sweeps:
            self.evaluate_by_sweeps(shares(self.pi))
        else:
            self.u = self.evaluate(self.pi)
        self.pi = self.improve(self.pi, self.u)
        is_stable = np.array_equal(self.pi, self.old_pi)
        return None if is_stable and self.sweeps else is_stable  # by sweeps, U must settle too

    def evaluate(self, pi: Bools) -> Floats:
        """Solves U = R + γ P U, one linear equation for each cell."""
        equations, rewards = follow(self.setup.world.model.averaged, pi[None])
        u: Floats = equations.utilities(rewards)[0]
        return u

    def evaluate_by_sweeps(self, chances: Floats) -> None:
        for _ in range(self.sweeps):
            for s in self.groups():
                q = self.r[s] + self.gamma * self.expected(self.u, s)
                self.u[s] = (chances[s] * q).sum(axis=1)

    def improve(self, pi: Bools, u: Floats) -> Bools:
        if np.isfinite(u).all():
            q = self.r + self.gamma * self.expected(u, ALL)
            # On a tie π stays, or it could go back and forth for ever.
            is_beaten = (pi & ~largest(q)).any(axis=1, keepdims=True)
            if is_beaten.any():
                return np.where(is_beaten, largest(q, stricter=10), pi)
        return pi if self.sweeps else self.improve_where_q_cannot_tell(pi)

    def improve_where_q_cannot_tell(self, pi: Bools) -> Bools:
        """Beyond the book, which has no infinite utilities, no loops that tie with an exit, and no
        gains too small for a float. The exact solver ranks actions in those cases."""
        mdp = self.setup.world.model.averaged
        found = appraise(mdp, pi, allowed=np.ones_like(pi))
        return proven(mdp, found).policy if found.improved is pi else found.improved

    def read_update(self, s: int) -> Update:
        model = self.setup.world.model
        old, new = (model.arrows(pi[s], s) for pi in (self.old_pi, self.pi))
        verdict = "which stays best" if old == new else f"and {new} is better"
        how, u = (f"sweep {self.sweeps}", self.seen_by(s)) if self.sweeps else ("solved", self.u)
        rule = f"R + γ Σ P U(s'), {how} under {old}, {verdict}"
        return true_backup(model, s, shares(self.old_pi[s]), u, rule)

    def read_variant(self) -> str:
        return f"{counted(self.sweeps, 'sweep')} an evaluation" if self.sweeps else ""

    def read_cost(self) -> int:
        return self.sweeps or 1
