"""Why a learner is short of its truth: the causes that the evidence shows, the weightiest first.

`blame.py` finds the estimates that matter most. Each one's tries and step size then give its cause,
and `why_words.py` puts that in words.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from math import isnan, sqrt
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rl_core.arrays import TIE, Floats, Ints, best_of, shares
from rl_core.explain import why_words
from rl_core.explain.acting import FEW_TRIES
from rl_core.explain.blame import Blame, Walk
from rl_core.explain.remedies import remedy_for
from rl_core.learners.parts.linear_learner import LinearLearner
from rl_core.learners.parts.q_learner import QLearner
from rl_core.solver.truth import Aim, judged_states
from rl_core.worlds.grid import Cell

if TYPE_CHECKING:
    from rl_core.runs.learner_spec import LearnerSpec
    from rl_core.runs.reading import Reading
    from rl_core.runs.run import Run

FEW_TRIALS = 10
USUAL_STEP, LARGE_STEP = 0.05, 0.2
WITHIN_CHANCE = 3.5
"""In standard deviations."""
MOST_SUSPECTS, MINOR = 6, 0.3
"""A term or a cause is left out if it weighs less than `MINOR` times the weightiest."""


@dataclass(frozen=True)
class Finding:
    cause: str | None
    """None where the evidence shows no cause, as when it is too early to say."""
    text: str
    """Its first sentence is a heading."""
    cell: Cell | None
    action: str | None
    """With `cell`, the estimate that is most to blame."""
    advice: str
    remedy: LearnerSpec | None
    """A learner that follows the advice."""

    def __str__(self) -> str:
        return f"{self.text} {self.what_to_try}".strip()

    @property
    def what_to_try(self) -> str:
        return f"{self.advice}: {self.remedy}" if self.remedy else self.advice and f"{self.advice}."


class Diagnosis(NamedTuple):
    findings: list[Finding]
    """Empty if the learner has arrived."""
    measure: str
    """The word loss, or error for a learner whose arrows lose nothing to speak of."""
    by_state: Floats
    culprit: Mapping[int, str]
    """The state of the estimate that is most to blame, if any, with a word on what is wrong."""


class Suspect(NamedTuple):
    """One estimate, and the evidence about it. It has no action if it is a utility or an exit's."""

    s: int
    a: int | None
    tries: int
    lately: int
    is_on_its_route: bool
    estimate: float = 0.0
    target: float = 0.0
    step: float = 0.0
    spread: float = 0.0
    """The standard deviation of the returns that follow it."""


class Cause(NamedTuple):
    name: str
    suspect: Suspect | None = None


def diagnose(run: Run, reading: Reading) -> Diagnosis:
    with np.errstate(all="ignore"), run.spec.guard():  # its numbers may be anything
        evidence = Evidence(run, reading)
        causes = evidence.causes()
        findings = [evidence.finding(cause, not place) for place, cause in enumerate(causes)]
        culprit = {each.s: why_words.label(each, evidence) for _, each in causes[:1] if each}
        return Diagnosis(findings, *evidence.picture(), culprit)


class Evidence:
    """A run as it stands, and what follows from that about each possible cause."""

    def __init__(self, run: Run, reading: Reading) -> None:
        self.run, self.reading, self.model = run, reading, reading.model
        learner, aim = run.learner, Aim() if reading.learns_chances else run.aim(now=True)
        q = learner.read_q()[: self.model.n_states] if isinstance(learner, QLearner) else None
        self.blame = Blame(reading, aim, q)

    def picture(self) -> tuple[str, Floats]:
        """`Diagnosis.measure` and `Diagnosis.by_state`."""
        reading, blame = self.reading, self.blame
        if not reading.passive and (blame.loses or not blame.is_short):
            losses = blame.strict_walk.losses()
            return "loss", np.where(losses > TIE * blame.at_stake, losses, 0)
        counts = judged_states(blame.world, blame.aim) & reading.has_error
        counts &= reading.passive | (blame.strict_walk.d.sum(axis=1) > 0)
        return "error", np.where(counts, abs(blame.true_values.max(axis=1) - reading.u), 0)

    def finding(self, cause: Cause, is_first: bool) -> Finding:
        name, suspect = cause
        cell = suspect and self.model.cell(suspect.s)
        action = (
            None
            if not suspect or suspect.a is None
            else self.model.actions_in(suspect.s)[suspect.a]
        )
        shown = name if name in why_words.CAUSES else None
        text = why_words.told(cause, self, is_first)
        return Finding(shown, text, cell, action, *remedy_for(cause, self))

    def causes(self) -> list[Cause]:
        """After the first, those that only say that there is no cause are left out."""
        if self.run.has_a_grave_mistake:  # no setting would help until that is mended
            return [Cause("rule")]
        causes = [Cause("rule")] * bool(self.run.mistakes) + self._causes_in_its_run()
        return [*causes[:1], *(cause for cause in causes[1:] if cause.name in why_words.CAUSES)]

    def _causes_in_its_run(self) -> list[Cause]:
        reading, blame = self.reading, self.blame
        if reading.is_answer:
            return []
        if reading.diverged:
            return [Cause("diverged")]
        if reading.off_its_policy or np.isinf(reading.steady_truth.u[self.model.starts]).any():
            return [Cause("no-truth")]
        if self.run.has_met_no_reward and (blame.is_short or blame.loses):
            return [(self._inflated() if self._has_a_bonus else None) or Cause("no-reward")]
        is_short = blame.is_short if self.run.aims_at_the_truth else blame.errs_in_choice
        causes = self._causes_in_its_estimates() if is_short else []
        if blame.loses and blame.only_dawdles:
            causes.append(Cause("endless"))
        if self._suits_its_exploring:
            is_weightiest = blame.loss_by_exploring > blame.own_loss and not blame.errs_in_value
            causes.insert(0 if is_weightiest else int(is_short), Cause("on-policy"))
        if not reading.habits.follows_its_arrows:
            causes.insert(0 if reading.habits.shuns_its_arrows else len(causes), Cause("acting"))
        return causes

    @property
    def _suits_its_exploring(self) -> bool:
        """Whether its arrows lose by being right for an agent that explores, or nearly right."""
        blame = self.blame
        if not (blame.loses and blame.aim.explores) or blame.goes_round or self.run.mistakes:
            return False
        return not blame.errs_in_choice or bool(blame.loss_by_exploring and not blame.errs_in_value)

    def _causes_in_its_estimates(self) -> list[Cause]:
        """The estimates that `Blame.terms` blames most, grouped by their causes."""
        if self.reading.learns_chances:
            return [self._cause_in_its_chances()]
        if inflated := self._inflated():
            return [inflated]
        terms = np.nan_to_num(self.blame.terms)
        largest = np.argsort(-terms, axis=None, kind="stable")[:MOST_SUSPECTS].tolist()
        weights: dict[str, float] = {}
        causes: dict[str, Cause] = {}
        for place in largest:
            if not causes or terms.flat[place] > MINOR * terms.max():
                cause = self._cause_of(*divmod(place, terms.shape[1]))
                weights[cause.name] = weights.get(cause.name, 0.0) + terms.flat[place]
                causes.setdefault(cause.name, cause)
        first, *others = sorted(weights, key=lambda name: -weights[name])
        others = [name for name in others if {name, first} != {"noisy", "slow"}]  # opposite advice
        return [causes[first], *(causes[n] for n in others if weights[n] > MINOR * weights[first])]

    def _cause_in_its_chances(self) -> Cause:
        """A `PolicyLearner` has no Q to blame, so this looks at the state where it loses most."""
        s = int(self.blame.walk.losses().argmax())
        suspect = self._suspect(s, a := int(self.blame.truth.best[s].argmax()))
        if self._is_early:
            return Cause("too-early", suspect)
        has_hardened = self.reading.chances[s, a] < 0.2 / self.model.n_actions
        return Cause("unexplored" if has_hardened else "slow", suspect)

    def _cause_of(self, s: int, a: int) -> Cause:
        run, reading, blame = self.run, self.reading, self.blame
        column = min(a, blame.estimates.shape[1] - 1)
        estimate, gap = blame.estimates.item(s, column), blame.gaps.item(s, a)
        suspect = self._suspect(s, a)._replace(estimate=estimate, target=estimate + gap)
        if not run.moves and reading.is_given.any():
            return Cause("given", suspect)
        if run.spec.plans or self._is_early:
            return Cause("unexplained" if run.spec.plans and run.ended else "too-early", suspect)
        is_shared = self.has_poor_features and not self.model.is_exit[s]
        if is_shared and (self.loss_of_best_fit or self._gaps_in_reach[s, a] / gap < 0.5):
            return Cause("features", suspect)

        if run.learner.weighs_by_chances:  # most of its tries may count for nothing
            return Cause("unexplored", suspect)
        tries, is_a_mean = suspect.tries, reading.solves or not suspect.tries
        step = 1 / (tries + 1) if is_a_mean else run.step_size_at(s, a)
        if isnan(step):
            name = "unexplored" if suspect.lately < FEW_TRIES else "unexplained"
            return Cause(name, suspect._replace(step=step))
        # About how far luck alone would throw the estimate. It is less if the learner bootstraps.
        swing = blame.spread.item(s, a) * sqrt(_share_of_variance(step, tries))
        is_luck = abs(gap) < WITHIN_CHANCE * swing
        is_all_luck = is_luck and abs(blame.errors[s, a]) < WITHIN_CHANCE * swing
        # Whichever is further short of the usual is to blame: the tries, or the step.
        has_few_tries = suspect.lately / FEW_TRIES <= min(max(step, 0) / USUAL_STEP, 1)
        has_few_tries |= self.is_hopeful_of(suspect)
        # A gap that had lasted through many steps would have moved the estimate much further.
        is_closing = 0 < suspect.lately * step * abs(gap) < 3 * (abs(estimate) + abs(gap))
        if step >= 2 or (is_all_luck and (step * tries > 10 or not has_few_tries)):
            name = "noisy"
        elif has_few_tries:
            is_next = suspect.is_on_its_route and not reading.passive and reading.best[s, a]
            name = "too-early" if is_next else "unexplored"
        elif self._is_held_up(gap, blame.errors.item(s, column)):
            return self._optimism_at(s, a)
        elif (is_closing and step <= LARGE_STEP) or (run.spec.is_built_in and not step):
            name = "slow"
        elif is_luck or (run.spec.is_built_in and step > LARGE_STEP and swing > TIE):
            name = "noisy"  # with a large step, one rare outcome can throw a right rule far
        elif is_shared:
            name = "features"
        else:
            name = "too-early" if is_closing else "unexplained"
        return Cause(name, suspect._replace(step=step, spread=blame.spread.item(s, a)))

    def wastes_tries(self, suspect: Suspect | None) -> bool:
        """Whether it has had many tries, to which importance sampling may give no weight."""
        return self.run.learner.weighs_by_chances and bool(suspect and suspect.lately >= FEW_TRIES)

    @property
    def is_all_zero(self) -> bool:
        """Whether it has earned nothing, and has no estimate but 0."""
        return not (self.run.total_return or self.reading.u.any())

    @property
    def _is_early(self) -> bool:
        return self.run.trials - self.run.tries.first_trial < FEW_TRIALS

    @cached_property
    def _tries(self) -> tuple[Ints, Ints]:
        return self.run.tries.in_all(), self.run.tries.lately()

    def _suspect(self, s: int, a: int) -> Suspect:
        action = None if self.reading.passive or self.model.is_exit[s] else a
        tries, lately = (int(counts[s, action].sum()) for counts in self._tries)
        return Suspect(s, action, tries, lately, bool(self.blame.walk.d[s].sum() > 0.1))

    # Optimism.

    @cached_property
    def most_worth(self) -> float:
        """The largest true value, or 0, where estimates usually start."""
        return float(self.blame.true_values.max(initial=0))

    @cached_property
    def hope(self) -> str:
        """The setting that lifts its estimates above every true value, if one does."""
        run, bonus = self.run, self.run.learner.bonus_in_target
        if run.spec.plans:
            return ""
        if run.highest_start > self.most_worth + self.blame.small_error:
            return "initial"
        is_used = bonus and not run.spec.why_unused(bonus, run.whole_world)
        return bonus if is_used and getattr(run.learner, bonus) else ""

    @property
    def _has_a_bonus(self) -> bool:
        return self.hope not in ("", "initial")

    def _inflated(self) -> Cause | None:
        """The highest estimate on its route, if hope has lifted it above every true value."""
        if not self.hope or self._is_early:
            return None
        values = np.where(self.blame.walk.d > 0.1, self.blame.estimates, -np.inf)
        s, a = divmod(int(values.argmax()), values.shape[1])
        is_inflated = values[s, a] > self.most_worth + self.blame.small_error
        return self._optimism_at(s, a) if is_inflated else None

    def _optimism_at(self, s: int, a: int) -> Cause:
        place = s, 0 if self.blame.q is None else a
        estimate, truth = self.blame.estimates.item(place), self.blame.true_values.item(place)
        return Cause("optimistic", self._suspect(s, a)._replace(estimate=estimate, target=truth))

    def _is_held_up(self, gap: float, error: float) -> bool:
        """A bonus keeps an estimate above its backup, however large the steps are."""
        return self._has_a_bonus and max(gap, error) < 0 and not self.run.tries.first_trial

    def is_hopeful_of(self, suspect: Suspect) -> bool:
        """Whether its exploration function still puts R+ in that estimate's place."""
        optimistic = self.reading.optimistic
        return optimistic is not None and bool(optimistic[suspect.s, suspect.a or 0])

    # What features can and cannot do.

    def _nearest(self, wanted: Floats, counts: Ints) -> Floats:
        learner, blame = self.run.learner, self.blame
        assert isinstance(learner, LinearLearner)
        counted = judged_states(blame.world, blame.aim)
        return learner.read_nearest(wanted, counts * counted[:, None])

    @cached_property
    def error_of_best_fit(self) -> float:
        """An active learner's values matter only as far as it tries them."""
        counts = np.ones((1, 1), int) if self.reading.passive else self._tries[1] + 1
        return self.blame.rms(
            self._nearest(self.blame.true_values, counts) - self.blame.true_values
        )

    @cached_property
    def loss_of_best_fit(self) -> float:
        """What the arrows of the best fit would lose, or 0 if that is much less than its own do."""
        blame = self.blame
        if not blame.errs_in_choice:
            return 0.0
        arrows = best_of(self._nearest(blame.true_values, np.ones((1, 1), int)))
        loss = float(Walk(blame.world, shares(arrows)).losses().sum())
        return loss if blame.is_a_loss(loss) and loss > blame.own_loss / 2 else 0.0

    @property
    def has_poor_features(self) -> bool:
        is_linear = isinstance(self.run.learner, LinearLearner)
        return is_linear and bool(
            self.loss_of_best_fit or self.error_of_best_fit > self.blame.small_error / 5
        )

    @cached_property
    def _gaps_in_reach(self) -> Floats:
        """How much of each gap a change of the weights could close, while it serves the rest. Each
        estimate counts by its recent tries, as it does in the learner's own updates."""
        counts = (
            self._tries[1].sum(axis=1, keepdims=True) if self.reading.passive else self._tries[1]
        )
        return self._nearest(self.blame.gaps, counts + 1)


def _share_of_variance(step: float, tries: int) -> float:
    """An estimate's variance, as a share of one sample's."""
    if not 0 < step < 2:
        return 0.0
    has_forgotten_its_start = step * tries > 0.9
    return max(step / (2 - step), has_forgotten_its_start / max(tries, 1))
