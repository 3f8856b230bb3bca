"""The usual remedy for each cause: advice, and a learner that follows it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import TYPE_CHECKING, Any

from rl_core.learners.parts.linear_learner import LinearLearner
from rl_core.learners.parts.step_size import Constant, Schedule

if TYPE_CHECKING:
    from rl_core.explain.why import Cause, Evidence
    from rl_core.runs.learner_spec import LearnerSpec

Remedy = tuple[str, dict[str, object]]
"""The advice, and the settings that follow it. With none, there is no learner to offer."""
MORE_TRIALS: Remedy = ("Give it more trials", {})
RULE = "rule"
"""Among the settings, this names another learner."""
SHRINKING = "10/(9+n)"


def remedy_for(cause: Cause, evidence: Evidence) -> tuple[str, LearnerSpec | None]:
    """Settings that a student's code would ignore go to the nearest built-in learner."""
    run, reading = evidence.run, evidence.reading
    spec, world = run.spec, run.whole_world
    values = {key: value for key, value in spec.values(world).items() if spec.heeds(key)}
    advice, settings = _usual(cause, values, evidence)
    if not (settings or cause.name == "rule"):
        return advice, None
    plain = "td" if reading.passive else "sarsa" if run.on_policy else "q-learning"
    if rule := settings.pop(RULE, spec.nearest_rule):
        spec = spec.in_place(str(rule))
    if spec.is_recorded or not all(map(spec.heeds, settings)):
        spec = spec.in_place(plain)
    texts = {
        key: f"{value:.2g}" if isinstance(value, float) else str(value)
        for key, value in settings.items()
        if spec.heeds(key)
    }
    for key, text in texts.items():
        spec = spec.with_setting(key, text)
    spec = spec.tidied(world)
    if spec == run.spec.tidied(world):  # it follows the advice already
        return MORE_TRIALS[0], None
    # The step size is the advice, so it is shown even if it is the default.
    return advice, spec.with_setting("alpha", texts["alpha"]) if "alpha" in texts else spec


def _usual(cause: Cause, values: Mapping[str, Any], evidence: Evidence) -> Remedy:
    run, reading = evidence.run, evidence.reading
    name, alpha = cause.name, values.get("alpha")
    if name == "too-early":
        return f"Give it more {run.unit}s", {}
    if name == "given" or (name == "no-truth" and reading.off_its_policy):
        return "", {}
    if name == "optimistic":
        return _less_optimism(values, evidence)
    if name == "rule":
        return "Mend the rule", {}
    if name in ("endless", "no-truth"):
        return "Try a discount", {"discount": 0.95}
    if name == "acting":
        shuns = reading.habits.shuns_its_arrows
        advice = "Take the best action, except when exploring" if shuns else "Explore less"
        return advice, {"explore": "epsilon"}
    if name == "no-reward" and evidence.is_all_zero and not run.spec.has_own_act:
        # Its actions all tie, so it walks at random already.
        advice = "Start its values high, so that it tries new ways"
        return (advice, {"initial": evidence.most_worth}) if run.spec.keeps_q else MORE_TRIALS
    if reading.learns_chances:
        return _for_a_policy(name, values)
    if name in ("no-reward", "unexplored"):
        return _explore_more(cause, values, evidence)
    if name == "on-policy" and values.get("explore") == "softmax":
        return "Try exploring less", {"temperature": max(values["temperature"] / 4, 0.001)}
    if name == "on-policy" and reading.aim.epsilon:
        # From where it is now: more exploring at first would leave its values far too low.
        falling = f"{10 * evidence.blame.aim.epsilon:.2g}/(9+n)"
        return "Let its exploring die away", {"explore": "epsilon", "epsilon": falling}
    if name == "on-policy":  # its exploring is dying away already
        return MORE_TRIALS
    if name == "features" or (name == "diverged" and isinstance(run.learner, LinearLearner)):
        return "Try a weight for each cell", {"features": "cells", "alpha": SHRINKING}
    if name == "diverged" and values.get("traces") == "accumulating":
        return "Try traces that cannot pile up", {"traces": "replacing"}
    if name in ("diverged", "unexplained"):
        return "See what gridlab check says of its rule" * (
            not (run.spec.is_built_in or run.spec.is_recorded)
        ), {}
    if reading.solves:
        return MORE_TRIALS
    assert cause.suspect
    if name == "slow":
        step = alpha if isinstance(alpha, Constant) else cause.suspect.step
        return "Try larger steps", {"alpha": min(max(5 * step, 0.1), 1.0)}
    if type(alpha) is Schedule:  # a Decay has a floor, or else stops too soon
        return MORE_TRIALS
    return "Try steps that shrink with the tries n", {"alpha": SHRINKING}


def _less_optimism(values: Mapping[str, Any], evidence: Evidence) -> Remedy:
    reading, setting, most = evidence.reading, evidence.hope, evidence.most_worth
    if setting == "initial":
        return "Start its values lower", {setting: most}
    if reading.world.discount == 1 and evidence.run.cut_off:
        return "Try a discount, so that its bonus cannot pile up round a loop", {"discount": 0.9}
    excess = max(reading.u.max() / most, 2) if most else 10
    return "Try a smaller bonus", {setting: values[setting] / (5 * excess)}


def _for_a_policy(cause: str, values: Mapping[str, Any]) -> Remedy:
    steps = {key: values[key] for key in ("alpha", "beta") if isinstance(values.get(key), Constant)}
    if cause == "slow":  # an actor can learn no faster than its critic
        key = min(steps, key=steps.__getitem__, default="")
        can_grow = key and steps[key] < 1
        return "Try larger steps", {key: min(max(5 * steps[key], 0.05), 1.0)} if can_grow else {}
    settings: dict[str, object] = {"alpha": steps["alpha"] / 10} if "alpha" in steps else {}
    return "Try more trials with smaller steps, so that its chances harden later", settings


def _explore_more(cause: Cause, values: Mapping[str, Any], evidence: Evidence) -> Remedy:
    run, reading = evidence.run, evidence.reading
    advice, epsilon = "Try exploring more", reading.habits.epsilon or 0.0
    has_changed = run.tries.first_trial > 0
    if cause.name == "no-reward" and reading.habits.breaks_ties_by is not None:
        return "Try breaking ties at random, and exploring for longer", {"explore": "epsilon"}
    if evidence.wastes_tries(cause.suspect):
        return "Try a rule that learns from every move", {RULE: "q-learning"}
    if reading.passive or run.is_given or epsilon > 0.9:
        return MORE_TRIALS
    if has_changed and values.get("bonus") == 0 and values.get("planning"):
        return "Try a bonus for actions long untried", {"bonus": 0.001}
    is_optimistic = values.get("explore") == "optimistic"
    if is_optimistic and values["r_plus"] != "auto" and values["r_plus"] < evidence.most_worth:
        return "Try an R+ above every true value", {"r_plus": "auto"}
    if reading.solves and not has_changed:
        if is_optimistic:
            return advice, {"n_e": 4 * values["n_e"]}
        return "Try optimism", {"explore": "optimistic"}
    if run.on_policy and evidence.blame.loss_by_exploring:
        return "Try a rule whose values do not pay for its exploring", {RULE: "q-learning"}
    # A little more ε does not take an agent far from its route.
    is_far = cause.suspect and not cause.suspect.is_on_its_route
    if not (epsilon >= 0.3 or (epsilon and is_far)):
        return advice, {"explore": "epsilon", "epsilon": 0.3}
    if run.on_policy:
        return "Try a rule that can explore freely", {RULE: "q-learning", "explore": "random"}
    return advice, {"explore": "random"}
