"""Two sums that say where a learner loses, and which of its estimates is to blame.

d(s,a) is a policy's expected discounted tries, and g(s,a) is what an estimate aims at (its Bellman
backup) minus the estimate. d* is of the best policy, and d of the learner's arrows.

loss = Σ d(s,a) [ U*(s) - Q*(s,a) ]
loss ≤ Σ d*(s,a) g(s,a) - Σ d(s,a) g(s,a)

So a learner loses by rating the best way too low, or its own way too high. A passive learner's
error from any state is exactly Σ d g.
"""

from __future__ import annotations

from functools import cached_property
from math import sqrt
from typing import TYPE_CHECKING

import numpy as np

from rl_core.arrays import Floats, Weights, shares
from rl_core.solver.graph import graph_of
from rl_core.solver.solution import Solution, solve
from rl_core.solver.truth import Aim, judged_states, truth_for
from rl_core.solver.visits import Visits
from rl_core.worlds.world import World

if TYPE_CHECKING:
    from rl_core.runs.reading import Reading

SMALL_LOSS, SMALL_VALUE_ERROR, SMALL_ERROR = 0.02, 0.1, 0.05
"""An active learner's loss and error are small within the first two shares of what is at stake. A
passive learner's error is small within the third share of the utilities' own size."""


class Walk(Visits):
    """The first sum, over one policy's visits."""

    def losses(self) -> Floats:
        """By state: its share of the first sum."""
        u = finite(solve(self.world).u, self.world)
        by_state: Floats = (self.d * (u[:, None] - self.backup(u))).sum(axis=1)
        return by_state.clip(0)

    def regret(self, arrows: Weights, truth: Solution) -> float:
        """The first sum by any truth's Q. It leaves out what a trial loses by being cut off."""
        q = finite(truth.q, self.world)
        return float(self.d.sum(axis=1) @ (q.max(axis=1) - (shares(arrows) * q).sum(axis=1)))


def finite(values: Floats, world: World) -> Floats:
    """With the most that a trial can earn or lose in place of anything larger."""
    return np.clip(values, -world.largest_return, world.largest_return)


class Blame:
    """Tables are [state, action], but a learner with no Q has estimates in one column."""

    def __init__(self, reading: Reading, aim: Aim, q: Floats | None) -> None:
        """`aim` is what its updates aim at now, and `q` is its table, without any optimism."""
        self.reading, self.aim, self.q = reading, aim, q
        self.world, self.mdp = reading.world, reading.model.averaged

    @cached_property
    def truth(self) -> Solution:
        is_the_same = self.aim.words == self.reading.aim.words
        return self.reading.truth if is_the_same else truth_for(self.world, self.aim)

    @cached_property
    def walk(self) -> Walk:
        """By its arrows, with any exploring that its updates allow for."""
        if not self.aim.explores:
            return self.strict_walk
        return Walk(self.world, self.aim.policy(self.reading.weights))

    @cached_property
    def strict_walk(self) -> Walk:
        return Walk(self.world, self.reading.chances, is_too_long=self.is_stuck)

    @cached_property
    def d_best(self) -> Floats:
        cache, aim = self.world.model.own_cache, self.aim.steady
        if cache.get("best tries", (None,))[0] != aim.epsilon:
            policy = aim.policy(truth_for(self.world, aim).best)
            cache["best tries"] = aim.epsilon, Walk(self.world, policy).d
        d: Floats = cache["best tries"][1]
        return d

    # How far short it is.

    @cached_property
    def at_stake(self) -> float:
        """The sum of the sizes of the rewards on the best way."""
        rewards = abs(self.mdp.backup(np.zeros(self.mdp.n_states)))
        return float((self.d_best * rewards).sum() or rewards.max())

    def is_a_loss(self, amount: float) -> bool:
        return amount > SMALL_LOSS * self.at_stake

    def loss_of(self, arrows: Weights) -> float:
        """What some other arrows would lose, or 0 if that is small."""
        loss = float(Walk(self.world, shares(arrows)).losses().sum())
        return loss if self.is_a_loss(loss) else 0.0

    @cached_property
    def loses(self) -> bool:
        """Against the optimum."""
        return not self.aim.passive and self.is_a_loss(self.reading.policy_loss)

    @property
    def is_stuck(self) -> bool:
        """Whether its arrows lose far more than any trial could before it is cut off."""
        return not self.aim.passive and self.reading.policy_loss > 10 * self.world.largest_return

    @cached_property
    def goes_round(self) -> bool:
        """Whether its arrows never lead from the start to an exit, though its truth's do."""
        if not self.loses:
            return False
        mdp, starts = self.mdp, self.world.model.starts
        can_end = graph_of(mdp).leading_to(
            mdp.under(self.reading.chances[None]) > 0, mdp.is_exit[None]
        )
        return bool(can_end[0, starts].mean() < 0.5 and not self.truth.endless[starts].any())

    @cached_property
    def own_loss(self) -> float:
        """What its choices lose by the standard of its own truth."""
        return (1 - self.aim.epsilon) * self.walk.regret(self.reading.weights, self.truth)

    @cached_property
    def loss_by_exploring(self) -> float:
        """What the arrows of its own truth lose, or 0 if that is small."""
        return self.loss_of(self.truth.best) if self.aim.explores else 0.0

    @cached_property
    def errs_in_choice(self) -> bool:
        # An agent that explores gets out of a loop, so that may cost it little.
        is_trapped = self.aim.explores and self.goes_round
        return self.loses and (self.is_a_loss(self.own_loss) or is_trapped)

    @property
    def only_dawdles(self) -> bool:
        """Whether each arrow is as good as any, so that what it loses is by never leaving."""
        walk = self.strict_walk
        is_cut_off = bool(walk.d[walk.is_cut_off].any())
        return is_cut_off and not self.is_a_loss(
            walk.regret(self.reading.weights, solve(self.world))
        )

    def rms(self, errors: Floats) -> float:
        """An active learner's entries count by the tries that its arrows would give them, since
        the value of an action that it will not take does no harm."""
        if self.aim.passive:
            weights = judged_states(self.world, self.aim)[:, None].astype(float)
        else:
            weights = self.walk.d * self.reading.best * ~self.mdp.is_exit[:, None]
        return sqrt(np.where(weights > 0, weights * errors**2, 0).sum() / (weights.sum() or 1))

    @cached_property
    def small_error(self) -> float:
        if not self.aim.passive:
            return SMALL_VALUE_ERROR * self.at_stake
        return SMALL_ERROR * (self.rms(self.true_values) or float(abs(self.mdp.reward).max()))

    @cached_property
    def error(self) -> float:
        return self.rms(self.errors)

    @property
    def errs_in_value(self) -> bool:
        return self.error > self.small_error + 1e-9

    @cached_property
    def is_short(self) -> bool:
        """Of its own truth, which for an on-policy learner is not the optimum."""
        if self.reading.learns_chances:
            return self.loses
        return self.errs_in_choice or self.errs_in_value

    # The second sum.

    @cached_property
    def estimates(self) -> Floats:
        mdp, reading = self.mdp, self.reading
        table = reading.u[:, None] if self.q is None else self.q
        if reading.learns_exits or (reading.passive and reading.solves):
            return table
        return np.where(mdp.is_exit[:, None], mdp.exit_utility[:, None], table)

    @cached_property
    def true_values(self) -> Floats:
        return finite(self.truth.u[:, None] if self.q is None else self.truth.q, self.world)

    @cached_property
    def errors(self) -> Floats:
        return self.true_values - self.estimates

    @cached_property
    def worth(self) -> Floats:
        """By state, what the learner takes it to be worth."""
        return self.estimates[:, 0] if self.q is None else self.aim.worth(self.estimates)

    @cached_property
    def gaps(self) -> Floats:
        """g. A passive learner's action is left to its policy, so it has one column."""
        targets = self.mdp.backup(self.worth)
        if self.aim.passive:
            targets = (self.walk.policy * targets).sum(axis=1, keepdims=True)
        return targets - self.estimates

    @cached_property
    def terms(self) -> Floats:
        if self.aim.passive:
            # If trials start in proportion to the errors, the sum is that of the squared errors.
            errors = np.where(judged_states(self.world, self.aim), self.errors[:, 0], 0)
            return np.asarray(self.walk.starting(errors).sum(axis=1, keepdims=True) * self.gaps)
        # Uncapped, the tries of arrows that go round a loop would always take the blame.
        d = np.minimum(self.walk.d, self.d_best.sum())
        too_low: Floats = (self.d_best if self.errs_in_choice else d) * self.gaps
        return too_low.clip(-d * self.gaps)

    @cached_property
    def spread(self) -> Floats:
        """The standard deviation of the return that follows each action."""
        model, policy = self.reading.model, self.walk.policy
        samples = model.pay + model.discount * finite(self.truth.u, self.world)[model.dest]
        means = model.expected(samples)
        by_outcome = (model.expected(samples**2) - means**2).clip(0) * ~model.is_exit[:, None]
        by_choice = (means - (policy * means).sum(axis=1, keepdims=True)) ** 2
        by_visit = (policy * (by_outcome + by_choice)).sum(axis=1)
        onward = self.walk.total(by_visit)
        if not self.aim.passive:  # arrows that go round a loop would add up a whole trial's worth
            onward = onward.clip(0, by_visit.max() * self.d_best.sum())
        after_an_action: Floats = by_outcome + model.expected(onward[model.dest])
        return (onward[:, None] if self.aim.passive else after_an_action) ** 0.5
