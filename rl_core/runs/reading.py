"""A learner's estimates at one moment, beside the truth."""

from __future__ import annotations

import copy
from functools import cached_property
from typing import TYPE_CHECKING

import numpy as np

from rl_core.arrays import Bools, Floats, Ints, Weights, best_of, shares
from rl_core.explain.why import Diagnosis, Finding, diagnose
from rl_core.learners.parts.policy_learner import PolicyLearner
from rl_core.learners.parts.step_size import step_size_in
from rl_core.numbers import fixed
from rl_core.runs import metrics
from rl_core.solver.solution import Solution
from rl_core.solver.truth import truth_for
from rl_core.worlds.values import Values

if TYPE_CHECKING:
    from rl_core.runs.run import Run

DIVERGED = 1000
"""An estimate has diverged when it is this many times the most that a trial could earn or lose."""


class Reading(Values):
    def __init__(self, run: Run) -> None:
        learner, estimates, initial = run.learner, run.estimates(), run.initial
        self._run = copy.copy(run)  # the run itself would make a cycle, which is slow to be freed
        self.is_past = False
        """Whether the run has gone on since."""
        self.world, self.passive = learner.setup.world, learner.passive
        self.model = model = self.world.model
        self._plans = learner.setup.plans
        worlds = (*learner.setup.earlier_worlds, self.world)
        largest = [1.0, *(each.largest_return for each in worlds)]
        largest += [] if initial is None else [float(np.nanmax(np.abs(initial)))]
        # Features may overshoot without harm. Divergence is exponential, so it soon shows.
        self._limit = np.inf if learner.solves else DIVERGED * max(largest)
        self.is_answer = learner.knows_the_answer
        """Whether its estimates are the truth itself."""
        self.n: Ints = run.visits()
        """Visits, by state."""
        self.is_given: Bools = np.zeros(model.n_states, bool)
        """The states for which an initial table says more than one number for all would."""
        if initial is not None and (initial.ndim > 2 or np.ptp(model.by_state(initial))):
            self.is_given = np.count_nonzero(model.by_state(np.atleast_3d(initial)), axis=1) > 0
        self.has_utilities = estimates.u is not None
        self.u = np.zeros(model.n_states) if estimates.u is None else estimates.u
        self.q = estimates.q
        """[state, action], if the learner keeps them."""
        self.optimistic = estimates.optimistic
        self.weights: Weights = estimates.policy
        """The policy, in proportion to `chances`. Booleans, if its choices are equally likely."""
        self.off_its_policy = self.passive and any(number <= run.moves for number in run.driven)
        """A passive learner that a person has steered is not learning the policy's utilities."""
        self.solves = learner.solves
        self.learns_chances = isinstance(learner, PolicyLearner)
        self.habits, self.aim = run.habits(), run.aim(estimates=estimates)
        self.has_a_known_target = run.on_policy is not None or run.spec.is_built_in
        """False for a student's rule that reads neither the best next Q, nor its own choice."""
        self.variant = learner.read_variant()
        alpha = getattr(learner, "alpha", "") if run.spec.uses_alpha else ""
        self.alpha = f"{alpha:.6g}" if isinstance(alpha, float) else str(step_size_in(alpha) or "")
        """Its step size now, if it has one."""
        self.learns_exits = learner.setup.model.end >= 0 and not self.is_answer
        """Whether its entries for the exits are estimates like any others."""
        if not (learner.solves or self.learns_exits) and self.has_utilities:
            self._show_exits(initial)

    def _show_exits(self, initial: Floats | None) -> None:
        """Show the utilities of visited exits, for which the learner's own tables hold 0."""
        model, exits = self.model, np.flatnonzero(self.model.is_exit)
        unmet = 0.0 if initial is None else model.by_state(np.atleast_3d(initial))[exits, 0]
        self.u[exits] = np.where(self.n[exits] > 0, model.exit_utility[exits], unmet)
        if self.q is not None:
            self.q[exits] = self.u[exits, None]

    def __getstate__(self) -> dict[str, object]:
        return {name: part for name, part in vars(self).items() if name != "_run"}

    def __repr__(self) -> str:
        scores = {
            "RMS error": self.rms_error,
            "policy loss": None if self.passive else self.policy_loss,
        }
        told = (f"{name} {fixed(score, 4)}" for name, score in scores.items() if score is not None)
        return f"{super().__repr__()}\n{', '.join(told)}".rstrip()

    @cached_property
    def best(self) -> Bools:
        """The likeliest actions."""
        return self.weights if self.weights.dtype == bool else best_of(self.weights)

    @cached_property
    def chances(self) -> Floats:
        """[state, action]: the policy by which it is judged."""
        return shares(self.weights)

    @property
    def has_error(self) -> bool:
        return self.has_utilities and not self.off_its_policy

    @cached_property
    def truth(self) -> Solution:
        """What it is trying to learn."""
        return truth_for(self.world, self.aim)

    @cached_property
    def steady_truth(self) -> Solution:
        """Its truth, or the optimum where that moves as it learns."""
        return truth_for(self.world, self.aim.steady)

    @property
    def visits(self) -> list[list[int | None]]:
        """Each cell's count of visits, top row first."""
        return self.by_cell(self.n.tolist().__getitem__)

    @property
    def action_values(self) -> list[list[dict[str, float] | None]] | None:
        """Each cell's Q by action, top row first. A planner's Q is a look ahead from its U.

        An exit has the one action "exit" where exits are learned, and otherwise none.
        """
        model, q = self.model, self.q
        if q is None and self._plans:
            q = model.averaged.look_ahead(self.u)
        if q is None:
            return None
        rows, exit_actions = q.tolist(), ("exit",) if self.world.exits == "learned" else ()
        return self.by_cell(
            lambda s: dict(
                zip(
                    exit_actions if model.is_exit[s] else model.actions_in(s), rows[s], strict=False
                )
            )
        )

    @cached_property
    def diverged(self) -> bool:
        """Whether its numbers have left the range that any utility could have."""
        floor = ~self.model.is_exit & np.isfinite(self.steady_truth.u)
        if np.isnan(self.u).any() or np.isinf(self.u[floor]).any():
            return True
        sizes = abs(self.u if self.q is None else self.q)
        if self.optimistic is not None:
            sizes[self.optimistic] = 0
        return bool((~(sizes <= self._limit))[floor].any())

    @property
    def errors(self) -> Floats:
        """Estimate minus truth, by state."""
        wrong = self.u != self.truth.u
        return np.subtract(self.u, self.truth.u, out=np.zeros_like(self.u), where=wrong)

    @cached_property
    def rms_error(self) -> float | None:
        if not self.has_error:
            return None
        error = float(metrics.rms_error(self.world, self.aim, self.u[None], self.truth.u)[0])
        return None if np.isnan(error) else error

    @cached_property
    def policy_loss(self) -> float:
        return float(metrics.policy_loss(self.world, self.weights[None])[0])

    @property
    def why(self) -> list[Finding]:
        """Why it is short of its truth, the weightiest cause first. Empty if it has arrived."""
        return self.diagnosis.findings

    @cached_property
    def diagnosis(self) -> Diagnosis:
        return diagnose(self._run.replayed() if self.is_past else self._run, self)
