"""A learner's estimates at one moment, beside the truth."""

from functools import cached_property, lru_cache
from types import CodeType

import numpy as np

from rl_core.arrays import Bools, Floats, Ints, Weights, best_of, shares
from rl_core.learners.parts.learner import Estimates, Learner
from rl_core.learners.parts.step_size import step_size_in
from rl_core.numbers import fixed
from rl_core.runs import metrics
from rl_core.solver.solution import Solution, truth_for
from rl_core.worlds.values import Values
from rl_core.worlds.world import World

DIVERGED = 1000
"""An estimate has diverged when it is this many times the most that a trial could earn or lose."""


def _largest_return(world: World) -> float:
    model = world.model
    if "largest return" not in model.solutions:
        moves = world.max_moves if model.discount == 1 else 1 / (1 - model.discount)
        model.solutions["largest return"] = moves * abs(model.pay).max() + abs(model.payoff).max()
    return float(model.solutions["largest return"])


@lru_cache(maxsize=32)
def _mentions_alpha(kind: type) -> bool:
    """Whether a class's code uses `alpha`. One may inherit a step size and never use it."""

    def mentions(code: object) -> bool:
        return isinstance(code, CodeType) and (
            "alpha" in code.co_names or any(map(mentions, code.co_consts))
        )

    methods = (method for base in kind.__mro__ for method in vars(base).values())
    return any(mentions(getattr(method, "__code__", None)) for method in methods)


class Reading(Values):
    def __init__(
        self,
        learner: Learner,
        estimates: Estimates,
        visits: Ints,
        initial: Floats | None,
        was_driven: bool,
    ) -> None:
        self.world, self.passive = learner.setup.world, learner.passive
        self.model = model = self.world.model
        self._plans = learner.setup.plans
        largest = [*map(_largest_return, (*learner.setup.earlier_worlds, self.world)), 1.0]
        largest += [] if initial is None else [float(np.nanmax(np.abs(initial)))]
        # Features may overshoot without harm. Divergence is exponential, so it soon shows.
        self._limit = np.inf if learner.solves else DIVERGED * max(largest)
        self.is_answer = learner.knows_the_answer
        """Whether its estimates are the truth itself."""
        self.n: Ints = visits
        """Visits, by state."""
        self.has_utilities = estimates.u is not None
        self.u = np.zeros(model.n_states) if estimates.u is None else estimates.u
        self.q = estimates.q
        """[state, action], if the learner keeps them."""
        self.optimistic = estimates.optimistic
        self.weights: Weights = estimates.policy
        """The policy, in proportion to `chances`. Booleans, if its choices are equally likely."""
        self.off_its_policy = self.passive and was_driven
        """A passive learner that a person has steered is not learning the policy's utilities."""
        self.variant = learner.read_variant()
        kind: type = type(learner)
        alpha = getattr(learner, "alpha", "") if _mentions_alpha(kind) else ""
        self.alpha = f"{alpha:.6g}" if isinstance(alpha, float) else str(step_size_in(alpha) or "")
        """Its step size now, if it has one."""
        self.learns_exits = learner.setup.model.end >= 0 and not self.is_answer
        """Whether its entries for the exits are estimates like any others."""
        if not (learner.solves or self.learns_exits) and self.has_utilities:
            self._show_exits(initial)

    def _show_exits(self, initial: Floats | None) -> None:
        """Show the utilities of visited exits, for which the learner's own tables hold 0."""
        model, exits = self.model, np.flatnonzero(self.model.is_exit)
        unmet = 0.0 if initial is None else model.by_state(np.asarray(initial))[exits]
        self.u[exits] = np.where(self.n[exits] > 0, model.exit_utility[exits], unmet)
        if self.q is not None:
            self.q[exits] = self.u[exits, None]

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
        return truth_for(self.world, self.passive)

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
                zip(exit_actions if model.is_exit[s] else model.actions, rows[s], strict=False)
            )
        )

    @cached_property
    def diverged(self) -> bool:
        """Whether its numbers have left the range that any utility could have."""
        floor = ~self.model.is_exit & np.isfinite(self.truth.u)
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
        error = float(metrics.rms_error(self.world, self.passive, self.u[None])[0])
        return error if self.has_error and not np.isnan(error) else None

    @cached_property
    def policy_loss(self) -> float:
        return float(metrics.policy_loss(self.world, self.weights[None])[0])
