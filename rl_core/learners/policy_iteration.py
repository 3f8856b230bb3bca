"""Policy iteration (Russell & Norvig; Sutton & Barto, section 4.3).

Solve U = R + γ P U for the policy, then take each cell's best action under U
"""

import numpy as np

from rl_core.arrays import Bools, Floats, shares
from rl_core.exact.improvement import appraise
from rl_core.exact.proof import proven
from rl_core.exact.solution import evaluate
from rl_core.learning.explanation import Update, true_backup
from rl_core.learning.planner import Planner
from rl_core.settings import Setting

START = Setting(
    "start", "random", "The first policy: random, or the world's own", choices=("random", "given")
)


class PolicyIteration(Planner):
    """Evaluates its policy exactly and improves it, until nothing improves."""

    title = "Policy iteration"
    settings = (START,)
    takes_initial = False
    start: str

    def prepare(self) -> None:
        if self.start == "given":
            self.arrows = evaluate(self.world).best.copy()

    def sweep(self) -> tuple[Floats, Bools]:
        appraisal = appraise(self.model, self.arrows, allowed=np.ones_like(self.arrows))
        if appraisal.improved is self.arrows:
            return appraisal.u, proven(self.model, appraisal).policy
        return appraisal.u, appraisal.improved

    def settled(self) -> bool:
        return np.array_equal(self.arrows, self.old_arrows)

    def working(self, s: int) -> Update:
        old, new = (
            "".join(map(self.model.arrow, np.flatnonzero(arrows[s]).tolist()))
            for arrows in (self.old_arrows, self.arrows)
        )
        verdict = "which stays best" if old == new else f"and {new} is better"
        rule = f"R + γ Σ P U(s'), solved under {old}, {verdict}"
        return true_backup(self.model, s, shares(self.old_arrows[s]), self.new_u, rule, self.u[s])
