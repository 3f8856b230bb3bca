"""Active adaptive dynamic programming, with an exploration function (Russell & Norvig).

U(s) ← max over a of f( R(s,a) + γ Σ M(s,a,s') U(s'), N(s,a) )
"""

import numpy as np

from rl_core.arrays import Floats, Ints
from rl_core.learning.explanation import Explanation, Update, backup
from rl_core.learning.exploration import ActiveLearner, exploration_settings
from rl_core.learning.ops import Each
from rl_core.learning.successors import Successors
from rl_core.settings import Setting

SWEEPS = Setting("sweeps", 2, "Sweeps of value iteration after each move", 1, 1000, 1, whole=True)
RESTART_EVERY = 100
MAX_FRESH_SWEEPS = 400


class ActiveADP(ActiveLearner):
    """Counts where each action leads, and plans in that model after every move."""

    title = "Active ADP"
    settings = (*exploration_settings("optimistic"), SWEEPS)
    batches = True
    sweeps: int

    def prepare(self) -> None:
        states, actions, array = self.n_states, self.n_actions, self.ops.array
        self.u, self.q = array(states), array(actions, states)
        self.n, self.earned = array(actions, states), array(actions, states)
        self.counts = array(4, actions, states)
        # The model that is planned in. To f's R+ it gives a reward of R+ and no successors.
        self.r, self.m = array(actions, states), array(4, actions, states)
        self.successors = Successors(self.model, self.ops)
        first = np.arange(self.ops.runs)[:, None] * states
        self.dest = (self.model.dest.T[:, None] + first).reshape(4, -1)
        if self.is_optimist:
            self.u[:] = self.q[:] = self.r[:] = self.r_plus

    def start_from(self, u: Floats) -> None:
        super().start_from(u)
        if not self.is_optimist:
            self.q[:] = self.r[:] = self.u

    def action_values(self, s: Each) -> Each:
        return self.ops.column(self.q, s)

    def meet_exit(self, s: Each, utility: Each) -> None:
        self.u[s] = self.r[:, s] = utility

    def learn(self, s: Each, a: Each, r: Each, s2: Each) -> None:
        self.n[a, s] += 1
        self.earned[a, s] += r
        self.counts[self.successors.slot(s, s2), a, s] += 1
        n = self.n[a, s]
        self.r[a, s] = self.earned[a, s] / n
        self.m[:, a, s] = self.counts[:, a, s] / n
        if self.is_optimist:
            self.r[a, s] = self.f(self.r[a, s], n)
            self.m[:, a, s] *= n >= self.n_e
        if self.gamma == 1:
            # A loop that costs nothing keeps any stale value alive, so start again from zero.
            stale = (r == 0) & ((n == self.n_e) | (n % RESTART_EVERY == 0))
            if self.ops.any(stale):
                self._solve_afresh(np.extract(stale, s) // self.n_states)
        self.last = s
        self._before, self.q[:], self.u[:] = self._sweep(self.r, self.m, self.u, self.sweeps)

    def _sweep(self, r: Floats, m: Floats, u: Floats, times: int) -> tuple[Floats, Floats, Floats]:
        """Value iteration. Gives the last sweep's U(s') by slot, and its Q and U."""
        for _ in range(times):
            next_u = u.take(self.dest[:, : len(u)])
            q = r + self.gamma * np.einsum("kas,ks->as", m, next_u)
            u = np.maximum.reduce(q)
        return next_u, q, u

    def _solve_afresh(self, runs: Ints) -> None:
        states = (runs[:, None] * self.n_states + np.arange(self.n_states)).ravel()
        r, m, u = self.r[:, states], self.m[:, :, states], np.zeros(len(states))
        for _ in range(MAX_FRESH_SWEEPS // 8):
            before, u = u, self._sweep(r, m, u, 8)[2]
            if np.array_equal(before, u):
                break
        self.u[states] = u

    def q_values(self) -> Floats:
        return np.array(self.q).T

    def tries(self) -> Floats:
        return np.array(self.n).T

    def learned_model(self, s: int) -> tuple[Floats, Floats]:
        n = np.maximum(self.n[:, s], 1)
        return self.earned[:, s] / n, (self.counts[:, :, s] / n).T

    def solved_a_move(self) -> int:
        return self.sweeps * int((~self.model.is_exit).sum())

    def explain(self, u: Floats) -> Explanation:
        s = int(self.last)
        a = int(self.q[:, s].argmax())
        arrow, n = self.model.arrow(a), self.n[a, s]
        here = f"U{'+' * self.is_optimist}{self.model.name(s)}"
        value = "f( R + γ Σ M U+(s'), N )" if self.is_optimist else "R + γ Σ M U(s')"
        rule = f"max over a of  {value}, now {arrow}"
        if self.is_optimist and n < self.n_e:
            working = f"R+, as {arrow} has had {{}} of its {{}} tries"
            return Explanation((Update(here, rule, working, (n, self.n_e), u[s]),))
        if n == 0:
            return Explanation((Update(here, rule, f"what untried {arrow} starts at", (), u[s]),))
        outcomes = zip(self.m[:, a, s], self._before[:, s], strict=True)
        return Explanation((backup(here, rule, self.r[a, s], self.gamma, outcomes, u[s]),))
