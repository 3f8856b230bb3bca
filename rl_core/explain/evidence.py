"""The facts from which `why.py` picks a cause: a run's tries, its optimism and its features."""

from __future__ import annotations

from functools import cached_property
from typing import TYPE_CHECKING, Any, NamedTuple

from rl_core.arrays import Floats, Ints, best_of
from rl_core.explain.acting import TryCounts
from rl_core.explain.blame import Blame
from rl_core.learners.parts.linear_learner import LinearLearner
from rl_core.learners.parts.q_learner import QLearner
from rl_core.solver.truth import Aim, judged_states

if TYPE_CHECKING:
    from rl_core.runs.reading import Reading
    from rl_core.runs.run import Run

FEW_TRIALS = 10


class Suspect(NamedTuple):
    """One estimate, and the evidence about it. It has no action if it is a utility or an exit's."""

    s: int
    a: int | None
    tries: int
    since_the_change: int
    lately: int
    is_on_its_route: bool
    is_still_optimistic: bool
    """Whether the exploration function still puts R+ in its place."""
    estimate: float = 0.0
    target: float = 0.0


class Evidence(Blame):
    """The sums of `Blame`, with what only the run and its learner can tell."""

    def __init__(self, run: Run, reading: Reading) -> None:
        self.run, self.model, learner = run, reading.model, run.learner
        q = learner.read_q()[: self.model.n_states] if isinstance(learner, QLearner) else None
        super().__init__(reading, Aim() if reading.learns_chances else run.aim(now=True), q)
        self.has_changed = run.tries.first_trial > 0
        self.trials = run.trials - run.tries.first_trial
        """Since the world last changed."""
        self.is_early = self.trials < FEW_TRIALS

    @cached_property
    def settings(self) -> dict[str, Any]:
        """Those that its code takes notice of."""
        values = self.run.spec.values(self.run.whole_world)
        return {key: value for key, value in values.items() if self.run.spec.heeds(key)}

    @cached_property
    def tries(self) -> TryCounts:
        return self.run.tries.counts()

    def suspect(self, s: int, a: int, estimate: float = 0.0, target: float = 0.0) -> Suspect:
        action = None if self.reading.passive or self.model.is_exit[s] else a
        tries, since_the_change, lately = (int(counts[s, action].sum()) for counts in self.tries)
        is_on_its_route, optimistic = bool(self.walk.d[s].sum() > 0.1), self.reading.optimistic
        is_optimistic = optimistic is not None and bool(optimistic[s, action or 0])
        counts = tries, since_the_change, lately
        return Suspect(s, action, *counts, is_on_its_route, is_optimistic, estimate, target)

    # Optimism.

    @cached_property
    def most_worth(self) -> float:
        """The largest true value, or 0, where estimates usually start."""
        return float(self.true_values.max(initial=0))

    def is_above_the_truth(self, value: float) -> bool:
        """Whether it is well above every true value."""
        return value > self.most_worth + self.small_error

    @cached_property
    def began_high(self) -> bool:
        return not self.run.spec.plans and self.is_above_the_truth(self.run.highest_start)

    @cached_property
    def bonus(self) -> str:
        """The setting of any bonus in its targets. A high start is blamed before a bonus is."""
        run, bonus = self.run, self.run.learner.bonus_in_target
        is_used = bonus and not self.began_high and not run.spec.why_unused(bonus, run.whole_world)
        return bonus if is_used and getattr(run.learner, bonus) else ""

    # What features can and cannot do.

    def _nearest(self, wanted: Floats, counts: Ints | int = 1) -> Floats:
        learner = self.run.learner
        assert isinstance(learner, LinearLearner)
        return learner.read_nearest(wanted, counts * judged_states(self.world, self.aim)[:, None])

    @cached_property
    def error_of_best_fit(self) -> float:
        """An active learner's values matter only as far as it tries them."""
        counts = 1 if self.reading.passive else self.tries.lately + 1
        return self.rms(self._nearest(self.true_values, counts) - self.true_values)

    @cached_property
    def best_fit_has_wrong_arrows(self) -> bool:
        """Whether they would lose at least half as much as its own do."""
        if not self.errs_in_choice:
            return False
        return self.loss_of(best_of(self._nearest(self.true_values))) > max(self.own_loss / 2, 0)

    @property
    def has_poor_features(self) -> bool:
        return isinstance(self.run.learner, LinearLearner) and (
            self.best_fit_has_wrong_arrows or self.error_of_best_fit > self.small_error / 5
        )

    @cached_property
    def gaps_in_reach(self) -> Floats:
        """How much of each gap a change of the weights could close, while it serves the rest. Each
        estimate counts by its recent tries, as it does in the learner's own updates."""
        lately = self.tries.lately
        counts = lately.sum(axis=1, keepdims=True) if self.reading.passive else lately
        return self._nearest(self.gaps, counts + 1)
