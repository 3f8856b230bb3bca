"""Each cause that `why.py` can find, with its grounds in words and its usual remedy."""

from __future__ import annotations

from collections.abc import Mapping
from math import isfinite, isnan
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from rl_core.explain import why_words as words
from rl_core.explain.acting import FEW_TRIES
from rl_core.explain.evidence import Evidence, Suspect
from rl_core.explain.why_words import figure, roughly
from rl_core.learners.parts.linear_learner import LinearLearner
from rl_core.learners.parts.step_size import Constant, Schedule
from rl_core.numbers import counted
from rl_core.solver.exit_chances import random_walk_to_a_reward

if TYPE_CHECKING:
    from rl_core.runs.learner_spec import LearnerSpec
    from rl_core.runs.run import Run


class Remedy(NamedTuple):
    advice: str = ""
    settings: Mapping[str, object] = {}
    rule: str = ""
    """Another learner to put in its place."""

    def applied_to(self, run: Run) -> tuple[str, LearnerSpec | None]:
        """The advice, and a learner that follows it, if it has settings or a rule to offer.

        Settings that a student's code would ignore go to the nearest built-in learner.
        """
        spec, world = run.spec, run.whole_world
        if not (self.settings or self.rule):
            return self.advice, None
        if rule := self.rule or spec.nearest_rule:
            spec = spec.in_place(rule)
        if spec.is_recorded or not all(map(spec.heeds, self.settings)):
            spec = spec.in_place(_plain_rule(run))
        texts = {
            key: f"{value:.2g}" if isinstance(value, float) else str(value)
            for key, value in self.settings.items()
            if spec.heeds(key)
        }
        for key, text in texts.items():
            spec = spec.with_setting(key, text)
        spec = spec.tidied(world)
        if spec == run.spec.tidied(world):  # it follows the advice already
            return MORE_TRIALS.advice, None
        # The step size is the advice, so it is shown even if it is the default.
        return self.advice, spec.with_setting("alpha", texts["alpha"]) if "alpha" in texts else spec


def _plain_rule(run: Run) -> str:
    return "td" if run.learner.passive else "sarsa" if run.on_policy else "q-learning"


class Cause(NamedTuple):
    name: str | None
    """None if it only says that no cause shows."""
    heading: str
    grounds: list[str]
    """Sentences without their full stops. Empty ones are left out."""
    remedy: Remedy = Remedy()
    suspect: Suspect | None = None


SHRINKING = "10/(9+n)"
MORE_TRIALS = Remedy("Give it more trials")
A_DISCOUNT = Remedy("Try a discount", {"discount": 0.95})
MORE_WEIGHTS = Remedy("Try a weight for each cell", {"features": "cells", "alpha": SHRINKING})

# Causes that lie in one estimate.


def unexplored(evidence: Evidence, suspect: Suspect) -> Cause:
    run, tried = evidence.run, words.tries(evidence, suspect)
    if run.learner.weighs_by_chances and suspect.lately >= FEW_TRIES:
        but = "But a try counts only if every later move of its trial is greedy"
        remedy = Remedy("Try a rule that learns from every move", rule="q-learning")
        return Cause("unexplored", "Too few tries that count", [tried, but], remedy, suspect)
    if run.is_given:
        why = "The given trials choose its moves"
    elif evidence.reading.passive:
        why = "Its policy seldom comes there" * (2 * suspect.tries < run.trials)
    else:
        why = words.how_it_chooses(evidence)
        if not suspect.is_on_its_route:
            why += f"{', and its' if why else 'Its'} route does not pass there"
    remedy = _more_exploring(evidence, is_far=not suspect.is_on_its_route)
    return Cause("unexplored", "Too few tries", [tried, why], remedy, suspect)


def _more_exploring(evidence: Evidence, is_far: bool = False) -> Remedy:
    """A little more ε does not take an agent to a place that `is_far` from its route."""
    run, reading, settings = evidence.run, evidence.reading, evidence.settings
    advice, epsilon = "Try exploring more", reading.habits.epsilon or 0.0
    if reading.learns_chances:
        return _smaller_steps(evidence)
    if reading.passive or run.is_given or epsilon > 0.9:
        return MORE_TRIALS
    if evidence.has_changed and settings.get("bonus") == 0 and settings.get("planning"):
        return Remedy("Try a bonus for actions long untried", {"bonus": 0.001})
    is_optimistic = settings.get("explore") == "optimistic"
    if is_optimistic and settings["r_plus"] != "auto" and settings["r_plus"] < evidence.most_worth:
        return Remedy("Try an R+ above every true value", {"r_plus": "auto"})
    if reading.solves and not evidence.has_changed:
        if is_optimistic:
            return Remedy(advice, {"n_e": 4 * settings["n_e"]})
        return Remedy("Try optimism", {"explore": "optimistic"})
    if run.on_policy and evidence.loss_by_exploring:
        return Remedy("Try a rule whose values do not pay for its exploring", rule="q-learning")
    if not (epsilon >= 0.3 or (epsilon and is_far)):
        return Remedy(advice, {"explore": "epsilon", "epsilon": 0.3})
    if run.on_policy:
        return Remedy("Try a rule that can explore freely", {"explore": "random"}, "q-learning")
    return Remedy(advice, {"explore": "random"})


def _smaller_steps(evidence: Evidence) -> Remedy:
    """For a policy of chances."""
    alpha = evidence.settings.get("alpha")
    advice = "Try more trials with smaller steps, so that its chances harden later"
    return Remedy(advice, {"alpha": alpha / 10} if isinstance(alpha, Constant) else {})


def noisy(evidence: Evidence, suspect: Suspect, step: float, spread: float) -> Cause:
    """`spread` is the standard deviation of the returns that follow the suspect."""
    tried, size, kept = words.tries(evidence, suspect), figure(step, 2), (2 - step) / step
    if step > 1.01:
        grounds = [f"{tried}, but each update moves it by {size} times its error, and overshoots"]
    else:
        last = "the last" if kept < 1.5 else f"about the last {roughly(kept)}"
        forgets = f"A step size of {size} keeps only {last}" * (kept <= suspect.tries)
        grounds = [f"{tried}, and returns vary by ±{figure(spread, 2)}", forgets]
    remedy = Remedy("Try steps that shrink with the tries n", {"alpha": SHRINKING})
    # A Decay does not count as shrinking: it has a floor, or else stops too soon.
    if evidence.reading.solves or type(evidence.settings.get("alpha")) is Schedule:
        remedy = MORE_TRIALS
    return Cause("noisy", "Noisy estimates", grounds, remedy, suspect)


def slow(evidence: Evidence, suspect: Suspect, step: float) -> Cause:
    reading, alpha = evidence.reading, evidence.settings.get("alpha")
    if evidence.has_changed and (reading.solves or reading.alpha == "1"):
        but = "its model still counts the moves from before"
    else:
        but = f"its step size is only {figure(step, 2)}" if step else "its step size has died away"
    larger = min(max(5 * (alpha if isinstance(alpha, Constant) else step), 0.1), 1.0)
    remedy = MORE_TRIALS if reading.solves else Remedy("Try larger steps", {"alpha": larger})
    grounds = [f"{words.tries(evidence, suspect)}, but {but}"]
    return Cause("slow", "Steps too small", grounds, remedy, suspect)


def unsettled(evidence: Evidence, suspect: Suspect) -> Cause:
    """`slow`, for a policy of chances. An actor can learn no faster than its critic."""
    steps = {key: evidence.settings.get(key) for key in ("alpha", "beta")}
    small = [(step, key) for key, step in steps.items() if isinstance(step, Constant) and step < 1]
    larger = {key: min(max(5 * step, 0.05), 1.0) for step, key in sorted(small)[:1]}
    grounds = [f"{words.tries(evidence, suspect)}, and its chances have not yet settled"]
    return Cause("slow", "Steps too small", grounds, Remedy("Try larger steps", larger), suspect)


def optimistic(evidence: Evidence, s: int, a: int) -> Cause:
    run, most, place = evidence.run, evidence.most_worth, (s, 0 if evidence.q is None else a)
    grounds = "Its bonus has piled up in its values"
    if evidence.began_high:
        grounds = f"Its values began as high as {figure(run.highest_start)}, and are still sinking"
        remedy = Remedy("Start its values lower", {"initial": most})
    elif evidence.world.discount == 1 and run.cut_off:
        advice = "Try a discount, so that its bonus cannot pile up round a loop"
        remedy = Remedy(advice, {"discount": 0.9})
    else:
        excess = max(evidence.reading.u.max() / most, 2) if most else 10
        smaller = evidence.settings[evidence.bonus] / (5 * excess)
        remedy = Remedy("Try a smaller bonus", {evidence.bonus: smaller})
    estimate, truth = evidence.estimates.item(place), evidence.true_values.item(place)
    suspect = evidence.suspect(s, a, estimate, truth)
    return Cause("optimistic", "Too much optimism", [grounds], remedy, suspect)


def features(evidence: Evidence, suspect: Suspect) -> Cause:
    is_off = f"is off by {figure(evidence.error_of_best_fit)}"
    at_best = "has wrong arrows" if evidence.best_fit_has_wrong_arrows else is_off
    grounds = [f"Its weights have to serve other cells too, and even their best fit {at_best}"]
    return Cause("features", "Poor features", grounds, MORE_WEIGHTS, suspect)


# Causes that lie in the run as a whole.


def no_reward(evidence: Evidence) -> Cause:
    run, reading, limit = evidence.run, evidence.reading, evidence.world.max_moves
    met = "reached no exit" if run.total_return else "met no reward"
    moves, a_trial = random_walk_to_a_reward(evidence.model, any_exit=bool(run.total_return))
    if isfinite(moves):
        walk = f"A random walk takes about {roughly(moves)} moves to find one"
        walk += f", and a trial is cut off at {limit:,}" * (a_trial > limit)
    else:
        walk = "No moves lead to one"
    how = "" if run.is_given else words.how_it_chooses(evidence)
    is_all_zero = not (run.total_return or reading.u.any())
    if is_all_zero and not run.spec.has_own_act:  # its actions all tie, so it is a random walk
        advice = "Start its values high, so that it tries new ways"
        high = Remedy(advice, {"initial": evidence.most_worth})
        remedy = high if run.spec.keeps_q else MORE_TRIALS
    elif reading.habits.breaks_ties_by is not None:
        advice = "Try breaking ties at random, and exploring for longer"
        remedy = Remedy(advice, {"explore": "epsilon"})
    else:
        remedy = _more_exploring(evidence)
    heading = "Nothing to learn from yet" if is_all_zero else "It has not found its goal"
    grounds = [f"In {counted(run.moves, 'move')} it has {met}", how, walk]
    return Cause("no-reward", heading, grounds, remedy)


def on_policy(evidence: Evidence) -> Cause:
    reading, settings = evidence.reading, evidence.settings
    how = "picks its actions by chance"
    if epsilon := evidence.aim.epsilon and reading.habits.epsilon:  # the aim's is rounded
        how = f"makes {words.share_of_moves(epsilon)} at random"
    grounds = [f"It {how}, and its arrows suit an agent that does", "That is what it aims at"]
    if evidence.errs_in_choice and (price := evidence.loss_by_exploring):
        grounds[1] = f"Even the best arrows for such an agent lose {figure(price)}"
    if settings.get("explore") == "softmax":
        cooler = max(settings["temperature"] / 4, 0.001)
        remedy = Remedy("Try exploring less", {"temperature": cooler})
    elif reading.aim.epsilon:
        # From where it is now: more exploring at first would leave its values far too low.
        falling = f"{10 * evidence.aim.epsilon:.2g}/(9+n)"
        remedy = Remedy("Let its exploring die away", {"explore": "epsilon", "epsilon": falling})
    else:  # its exploring is dying away already
        remedy = MORE_TRIALS
    subject = "It" if evidence.is_short else "No fault: it"
    return Cause("on-policy", f"{subject} allows for its own exploring", grounds, remedy)


def diverged(evidence: Evidence) -> Cause:
    reading, model = evidence.reading, evidence.model
    table = reading.u[:, None] if reading.q is None else reading.q
    sizes = np.where(model.is_exit[:, None], 0, np.nan_to_num(abs(table), nan=np.inf))
    s, a = divmod(int(sizes.argmax()), sizes.shape[1])
    value = f"is {figure(table[s, a])}, which no utility here could be"
    told = value if isfinite(table[s, a]) else "has overflowed"
    if reading.learns_chances:
        remedy = _smaller_steps(evidence)
    elif isinstance(evidence.run.learner, LinearLearner):
        remedy = MORE_WEIGHTS
    elif evidence.settings.get("traces") == "accumulating":
        remedy = Remedy("Try traces that cannot pile up", {"traces": "replacing"})
    else:
        remedy = _a_check(evidence.run.spec)
    return Cause("diverged", "Diverged", [f"An estimate for {model.name(s)} {told}"], remedy)


def _a_check(spec: LearnerSpec) -> Remedy:
    is_a_class = not (spec.is_built_in or spec.is_recorded)
    return Remedy("See what gridlab check says of its rule" * is_a_class)


def rule(evidence: Evidence) -> Cause:
    run = evidence.run
    remedy = Remedy("Mend the rule", rule=run.spec.nearest_rule or _plain_rule(run))
    mistakes = [mistake.removesuffix(".") for mistake in run.mistakes]
    return Cause("rule", "A mistake in its code", mistakes, remedy)


def acting(evidence: Evidence) -> Cause:
    habits = evidence.reading.habits
    shuns = habits.shuns_its_arrows
    advice = "Take the best action, except when exploring" if shuns else "Explore less"
    grounds, remedy = [words.against_its_arrows(habits)], Remedy(advice, {"explore": "epsilon"})
    return Cause("acting", "It does not follow its arrows", grounds, remedy)


_FREE = "Moves there are free and the discount is 1, so going round looks as good as leaving"
ENDLESS = Cause("endless", "No reason to hurry", [_FREE], A_DISCOUNT)

# Where no cause shows.

_NO_TRUTH = "Nothing to hold it against"
DRIVEN = Cause(None, _NO_TRUTH, ["Driven moves are not its policy's"])
INFINITE_TRUTH = Cause(None, _NO_TRUTH, ["The start's true utility is infinite"], A_DISCOUNT)


def too_early(evidence: Evidence, suspect: Suspect) -> Cause:
    unit = evidence.run.unit
    had = f"It has had {counted(evidence.trials, unit)}{words.since_the_change(evidence)}"
    had += ", and is still optimistic about that" * suspect.is_still_optimistic
    return Cause(None, "Too early to say", [had], Remedy(f"Give it more {unit}s"), suspect)


def given(suspect: Suspect) -> Cause:
    untouched = "An entry stays at 0 until it is tried, with something to learn from it"
    grounds = [untouched * (not suspect.estimate), "A table does not show how it was learned"]
    return Cause(None, "The given table is off", grounds, suspect=suspect)


def unexplained(evidence: Evidence, suspect: Suspect, step: float = 0.0) -> Cause:
    spec, tried = evidence.run.spec, words.tries(evidence, suspect)
    if spec.plans:
        grounds = "Yet it has stopped"
    elif isnan(step):
        grounds = f"{tried}, but its updates aim at something else than the true values"
    elif not step:
        grounds = f"{tried}, but a reward does not move it at all"
    else:
        grounds = f"{tried}, and neither luck nor its step size explains the gap"
    return Cause(None, "No cause shows", [grounds], _a_check(spec), suspect)
