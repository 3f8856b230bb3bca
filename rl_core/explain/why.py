"""Why a learner is short of its truth: the causes that the evidence shows, the weightiest first.

`blame.py` finds the estimates that matter most. Here each one's tries and step size give its cause,
and `causes.py` has that cause's words and remedy.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from math import isnan, sqrt
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rl_core.arrays import TIE, Floats
from rl_core.explain import causes, why_words
from rl_core.explain.acting import FEW_TRIES
from rl_core.explain.causes import Cause
from rl_core.explain.evidence import Evidence
from rl_core.solver.truth import judged_states
from rl_core.worlds.grid import Cell

if TYPE_CHECKING:
    from rl_core.runs.learner_spec import LearnerSpec
    from rl_core.runs.reading import Reading
    from rl_core.runs.run import Run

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


def diagnose(run: Run, reading: Reading) -> Diagnosis:
    with np.errstate(all="ignore"), run.spec.guard():  # its numbers may be anything
        evidence = Evidence(run, reading)
        found = [causes.rule(evidence)] if run.mistakes else []
        if not run.has_a_grave_mistake:  # or no setting would help until that is mended
            found += _causes_in_its_run(evidence)
        findings = [
            _finding(evidence, cause, is_first=not place)
            for place, cause in enumerate(found)
            if cause.name or not place
        ]
        suspect = found[0].suspect if found else None
        culprit = {suspect.s: why_words.label(evidence, suspect)} if suspect else {}
        return Diagnosis(findings, *_picture(evidence), culprit)


def _finding(evidence: Evidence, cause: Cause, is_first: bool) -> Finding:
    model, sentences, cell, action = evidence.model, [cause.heading], None, None
    if is_first and (cause.suspect or cause.name in ("on-policy", "endless")):
        sentences.append(why_words.shortfall(evidence))
    if suspect := cause.suspect:
        sentences.append(why_words.estimate(evidence, suspect, cause.name == "optimistic"))
        cell = model.cell(suspect.s)
        action = None if suspect.a is None else model.actions_in(suspect.s)[suspect.a]
    text = " ".join(f"{sentence}." for sentence in (*sentences, *cause.grounds) if sentence)
    advice_and_learner = cause.remedy.applied_to(evidence.run)
    return Finding(cause.name, model.worded(text), cell, action, *advice_and_learner)


def _picture(evidence: Evidence) -> tuple[str, Floats]:
    """`Diagnosis.measure` and `Diagnosis.by_state`."""
    reading = evidence.reading
    if not reading.passive and (evidence.loses or not evidence.is_short):
        losses = evidence.strict_walk.losses()
        return "loss", np.where(losses > TIE * evidence.at_stake, losses, 0)
    counts = judged_states(evidence.world, evidence.aim) & reading.has_error
    counts &= reading.passive | (evidence.strict_walk.d.sum(axis=1) > 0)
    return "error", np.where(counts, abs(evidence.true_values.max(axis=1) - reading.u), 0)


def _causes_in_its_run(evidence: Evidence) -> list[Cause]:
    run, reading = evidence.run, evidence.reading
    if reading.is_answer:
        return []
    if reading.diverged:
        return [causes.diverged(evidence)]
    if reading.off_its_policy:
        return [causes.DRIVEN]
    if np.isinf(reading.steady_truth.u[evidence.model.starts]).any():
        return [causes.INFINITE_TRUTH]
    if run.has_met_no_reward and (evidence.is_short or evidence.loses):
        return [(_inflated(evidence) if evidence.bonus else None) or causes.no_reward(evidence)]
    is_short = evidence.is_short if run.aims_at_the_truth else evidence.errs_in_choice
    found = _causes_in_its_estimates(evidence) if is_short else []
    if evidence.loses and evidence.only_dawdles:
        found.append(causes.ENDLESS)
    if evidence.loses and evidence.aim.explores and not (evidence.goes_round or run.mistakes):
        # Do its arrows lose by being right for an agent that explores, or nearly right?
        price = 0.0 if evidence.errs_in_value else evidence.loss_by_exploring
        if price or not evidence.errs_in_choice:
            is_weightiest = not is_short or price > max(evidence.own_loss, 0)
            found.insert(0 if is_weightiest else 1, causes.on_policy(evidence))
    if not reading.habits.follows_its_arrows:
        found.insert(0 if reading.habits.shuns_its_arrows else len(found), causes.acting(evidence))
    return found


def _causes_in_its_estimates(evidence: Evidence) -> list[Cause]:
    """The estimates that `Blame.terms` blames most, grouped by their causes."""
    if evidence.reading.learns_chances:
        return [_cause_in_its_chances(evidence)]
    if inflated := _inflated(evidence):
        return [inflated]
    terms = np.nan_to_num(evidence.terms)
    weights: dict[str, float] = {}
    found: dict[str, Cause] = {}
    for place in np.argsort(-terms, axis=None, kind="stable")[:MOST_SUSPECTS].tolist():
        if not found or terms.flat[place] > MINOR * terms.max():
            cause = _cause_at(evidence, *divmod(place, terms.shape[1]))
            found.setdefault(name := cause.name or cause.heading, cause)
            weights[name] = weights.get(name, 0.0) + terms.flat[place]
    first, *others = sorted(weights, key=lambda name: -weights[name])
    others = [name for name in others if {name, first} != {"noisy", "slow"}]  # opposite advice
    return [found[first], *(found[n] for n in others if weights[n] > MINOR * weights[first])]


def _cause_in_its_chances(evidence: Evidence) -> Cause:
    """A `PolicyLearner` has no Q to blame, so this looks at the state where it loses most."""
    s = int(evidence.walk.losses().argmax())
    suspect = evidence.suspect(s, a := int(evidence.truth.best[s].argmax()))
    if evidence.is_early:
        return causes.too_early(evidence, suspect)
    has_hardened = evidence.reading.chances[s, a] < 0.2 / evidence.model.n_actions
    return (causes.unexplored if has_hardened else causes.unsettled)(evidence, suspect)


def _inflated(evidence: Evidence) -> Cause | None:
    """The highest estimate on its route, if optimism has lifted it above every true value."""
    if evidence.is_early or not (evidence.began_high or evidence.bonus):
        return None
    values = np.where(evidence.walk.d > 0.1, evidence.estimates, -np.inf)
    s, a = divmod(int(values.argmax()), values.shape[1])
    return causes.optimistic(evidence, s, a) if evidence.is_above_the_truth(values[s, a]) else None


def _cause_at(evidence: Evidence, s: int, a: int) -> Cause:
    """What keeps one estimate from its Bellman backup."""
    run, reading, column = evidence.run, evidence.reading, 0 if evidence.q is None else a
    estimate, gap = evidence.estimates.item(s, column), evidence.gaps.item(s, a)
    suspect = evidence.suspect(s, a, estimate, estimate + gap)
    if not run.moves and reading.is_given.any():
        return causes.given(suspect)
    if run.spec.plans and run.ended:
        return causes.unexplained(evidence, suspect)
    if run.spec.plans or evidence.is_early:
        return causes.too_early(evidence, suspect)
    is_shared = evidence.has_poor_features and not evidence.model.is_exit[s]
    if is_shared and (
        evidence.best_fit_has_wrong_arrows or evidence.gaps_in_reach[s, a] / gap < 0.5
    ):
        return causes.features(evidence, suspect)

    if run.learner.weighs_by_chances:  # most of its tries may count for nothing
        return causes.unexplored(evidence, suspect)
    tries, error = suspect.tries, evidence.errors.item(s, column)
    step = 1 / (tries + 1) if reading.solves or not tries else run.step_size_at(s, a)
    if isnan(step):
        if suspect.lately < FEW_TRIES:
            return causes.unexplored(evidence, suspect)
        return causes.unexplained(evidence, suspect, step)
    # About how far luck alone would throw the estimate. It is less if the learner bootstraps.
    spread = evidence.spread.item(s, a)
    swing = spread * sqrt(_share_of_variance(step, tries))
    is_luck = abs(gap) < WITHIN_CHANCE * swing
    is_all_luck = is_luck and abs(error) < WITHIN_CHANCE * swing
    # Whichever is further short of the usual is to blame: the tries, or the step.
    has_few_tries = suspect.lately / FEW_TRIES <= min(max(step, 0) / USUAL_STEP, 1)
    has_few_tries |= suspect.is_still_optimistic
    # A gap that had lasted through many steps would have moved the estimate much further.
    is_closing = 0 < suspect.lately * step * abs(gap) < 3 * (abs(estimate) + abs(gap))
    if step >= 2 or (is_all_luck and (step * tries > 10 or not has_few_tries)):
        return causes.noisy(evidence, suspect, step, spread)
    if has_few_tries:
        is_next = suspect.is_on_its_route and not reading.passive and reading.best[s, a]
        return (causes.too_early if is_next else causes.unexplored)(evidence, suspect)
    # A bonus keeps an estimate above its backup, however large the steps are.
    if evidence.bonus and max(gap, error) < 0 and not evidence.has_changed:
        return causes.optimistic(evidence, s, a)
    if (is_closing and step <= LARGE_STEP) or (run.spec.is_built_in and not step):
        return causes.slow(evidence, suspect, step)
    # With a large step, one rare outcome can throw a right rule far.
    if is_luck or (run.spec.is_built_in and step > LARGE_STEP and swing > TIE):
        return causes.noisy(evidence, suspect, step, spread)
    if is_shared:
        return causes.features(evidence, suspect)
    if is_closing:
        return causes.too_early(evidence, suspect)
    return causes.unexplained(evidence, suspect, step)


def _share_of_variance(step: float, tries: int) -> float:
    """An estimate's variance, as a share of one sample's."""
    if not 0 < step < 2:
        return 0.0
    has_forgotten_its_start = step * tries > 0.9
    return max(step / (2 - step), has_forgotten_its_start / max(tries, 1))
