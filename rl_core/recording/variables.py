"""Mistakes that updates alone cannot show: a program's variables and resets give them away."""

from collections.abc import Callable
from dataclasses import replace
from math import isclose

from rl_core.recording.fitting import ENOUGH
from rl_core.recording.record import Moves, Record
from rl_core.recording.rule import Rule
from rl_core.worlds.world import World


def with_its_variables(rule: Rule, record: Record) -> Rule:
    """A step of 0.9 is no mistake, unless the program has an `alpha` of 0.1. And so on."""
    own, discount, mistakes = rule.all_settings, rule.discount or 0, []
    slips: dict[str, tuple[Callable[[float, float], bool], str]] = {
        "discount": (
            lambda used, named: used == 1 and 0 < named < 1,
            "It never uses γ: its discount is 1",
        ),
        "alpha": (
            lambda used, named: isclose(used, 1 - named),
            "It swaps α and 1 - α: its step is {:.6g}",
        ),
        "lambda": (
            lambda used, named: used == 1 or isclose(used * discount, named, rel_tol=1e-3),
            "Its traces fade by only one of γ and λ, which makes its λ {:.3g}",
        ),
        "n": (lambda used, named: abs(used - named) == 1, "It is out by one: it takes {} steps"),
    }
    for setting, (is_a_slip, words) in slips.items():
        used, named = own.get(setting), record.notes.get(setting, [])
        if isinstance(used, int | float) and not any(
            isclose(used, x, rel_tol=1e-3) for _, x in named
        ):
            mistakes += [
                f"{words.format(used)}, though {name} is {value:.6g}."
                for name, value in named
                if is_a_slip(used, value)
            ][:1]
    alphas, discounts = record.values_named("alpha"), record.values_named("discount")
    match own.get("alpha"), own.get("lambda"):
        case float(step), float(fading) if step not in alphas:
            if any(isclose(step, alpha * discount * fading, rel_tol=1e-3) for alpha in alphas):
                mistakes.append("It fades its traces before it uses them, so its step is α γ λ.")
    if own.get("alpha") in discounts - alphas and discount in alphas - discounts:
        mistakes.append("It uses its α as the discount, and its γ as the step size.")
    # An ε that nobody would type is what is left when the chances are scaled to sum to 1.
    epsilon, total = own.get("epsilon"), discount / (max(discounts, default=0) or 1)
    is_scaled = isinstance(epsilon, float) and epsilon != round(epsilon, 4)
    if is_scaled and len(discounts) == 1 and not isclose(total, 1, rel_tol=1e-4):
        mistakes.append(f"Its chances for the actions in s' sum to {total:.4g}, and not to 1.")
    epsilons = tuple(record.values_named("epsilon"))
    return replace(rule, mistakes=rule.mistakes or tuple(mistakes), epsilons=epsilons)


def with_its_resets(rule: Rule, record: Record, moves: Moves, world: World | None) -> Rule:
    trials, resets = int(moves.is_first.sum()), max(record.notes.get("resets", [0]))
    sites = moves.stretch.sites
    reseeded = [count for site, count in record.notes.get("reseeded", ()) if site in sites]
    has_luck = world and (len(world.model.starts) > 1 or world.model.chances.max(axis=2).min() < 1)
    if trials == 1 and resets > len(record.trial_places) + ENOUGH:
        mistake = f"It resets {resets:,} times, but moves in only one trial, as if still done."
    elif has_luck and max(reseeded, default=0) >= max(trials / 3, ENOUGH):
        mistake = "It resets with the same seed for every trial, so its luck repeats."
    else:
        return rule
    return replace(rule, mistakes=(mistake, *rule.mistakes))
