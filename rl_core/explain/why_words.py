"""The sentences that several causes share: on a shortfall, an estimate, and how an agent acts."""

from collections.abc import Callable, Sequence
from math import floor, inf, isfinite, log10

import numpy as np

from rl_core.explain.acting import FEW_TRIES, Habits
from rl_core.explain.evidence import Evidence, Suspect
from rl_core.numbers import brief

_WAYS = {"softmax": "by a softmax", "optimistic": "only by optimism", "bonus": "only by its bonus"}


def figure(number: float, digits: int = 3) -> str:
    """To about so many digits, with no more decimals than that unless it is tiny."""
    if not (isfinite(number) and abs(number) >= 1e-5):
        return f"{number:.0e}" if number and isfinite(number) else brief(number)
    first = floor(log10(abs(number)))
    return brief(number, max(digits - 1 - first, 0) if first >= 0 else max(digits, 1 - first))


def roughly(number: float) -> str:
    return f"{float(f'{number:.2g}'):,.0f}"


def share_of_moves(chance: float) -> str:
    if chance > 0.2:
        return f"{min(chance, 1):.0%} of its moves"
    return f"1 move in {roughly(1 / chance)}"


def since_the_change(evidence: Evidence) -> str:
    return " since the world changed" * evidence.has_changed


def shortfall(evidence: Evidence) -> str:
    reading = evidence.reading
    if reading.passive:
        return f"Its RMS error is {figure(evidence.error)}"
    if not evidence.loses:
        return f"Its arrows do well, but its values along them are off by {figure(evidence.error)}"
    where = evidence.model.name(int(evidence.strict_walk.losses().argmax()))
    subject, loses = ("Its policy", "loses") if reading.learns_chances else ("Its arrows", "lose")
    if evidence.is_stuck or evidence.goes_round:
        return f"{subject} can get stuck at {where} until cut off"
    return f"{subject} {loses} {figure(reading.policy_loss)} a trial, most at {where}"


# One estimate.


def estimate(evidence: Evidence, suspect: Suspect, against_the_truth: bool) -> str:
    """How far it is from its target, which is the truth or else its Bellman backup."""
    model, s, a = evidence.model, suspect.s, suspect.a
    what = model.name(s) if a is None else f"{model.arrow(a, s)} in {model.name(s)}"
    if evidence.reading.learns_chances:
        chance = evidence.reading.chances.item(s, a or 0)
        share = "under 0.1%" if chance < 0.001 else f"{brief(100 * chance, int(chance < 0.1))}%"
        return f"It gives the best action, {what}, a chance of {share}"
    digits = 5 if figure(suspect.estimate) == figure(suspect.target) else 3
    value, target = figure(suspect.estimate, digits), figure(suspect.target, digits)
    if model.is_exit[s]:
        return f"It values the exit {what} at {value}, though that pays {target}"
    way = "the next cells"
    if a is not None and evidence.q is None:  # it has only the state's utility
        what, way = model.name(s), f"{model.arrow(a, s)} and {way}"
    worth = "it is truly worth" if against_the_truth else f"by {way} it is worth"
    return f"It values {what} at {value}, but {worth} {target}"


def label(evidence: Evidence, suspect: Suspect) -> str:
    """What is wrong with the estimate, short enough for its cell."""
    arrow = "" if suspect.a is None else f"{evidence.model.arrow(suspect.a, suspect.s)} "
    if evidence.reading.learns_chances:
        return f"{arrow}too rare"
    return f"{arrow}too {'low' if suspect.estimate < suspect.target else 'high'}"


def tries(evidence: Evidence, suspect: Suspect) -> str:
    did = "been there" if suspect.a is None else "tried that"
    if not suspect.tries:
        return f"It has never {did}"
    count, since = suspect.since_the_change, since_the_change(evidence)
    if suspect.lately < FEW_TRIES <= count:
        count, since = suspect.lately, f" since trial {evidence.run.tries.lately_from:,}"
    if not count:
        return f"It has not {did}{since}"
    times = {1: "once", 2: "twice"}.get(count, f"{count:,} times")
    return f"It has {did} {'only ' * (count < FEW_TRIES)}{times}{since}"


# How an agent acts.


def how_it_chooses(evidence: Evidence) -> str:
    run, habits, parts = evidence.run, evidence.reading.habits, []
    if habits.last_explored:
        parts.append(f"has hardly explored since move {habits.last_explored:,}")
    elif habits.last_explored == 0 or (habits.by_design and habits.epsilon == 0):
        parts.append("never explores")
    elif habits.epsilon:
        parts.append(f"explores on {share_of_moves(habits.epsilon)}")
    elif not run.spec.has_own_act and (way := _WAYS.get(getattr(run.learner, "explore", ""))):
        parts.append(f"explores {way}")
    if run.spec.has_own_act:
        parts += _ruts(evidence)
    listed = " and ".join(filter(None, (", ".join(parts[:-1]), *parts[-1:])))
    return listed and f"It {listed}"


def _ruts(evidence: Evidence) -> list[str]:
    model, habits, ruts = evidence.model, evidence.reading.habits, []
    taken = evidence.tries.in_all[~model.is_exit].sum(axis=0)
    if habits.breaks_ties_by is not None:
        end = "last" if habits.breaks_ties_by else "first"
        ruts.append(f"always takes the {end} of tied actions")
    if taken.max() > 0.9 * taken.sum():
        share = floor(100 * taken.max() / taken.sum())
        ruts.append(f"has chosen {model.arrow(int(taken.argmax()))} on {share}% of its moves")
    elif taken.sum() > 50 * model.n_actions and not taken.all():
        untaken = np.flatnonzero(taken == 0).tolist()
        ruts.append(f"never takes {' or '.join(map(model.arrow, untaken))}")
    elif habits.never_explores_by:
        ruts.append(f"never explores by {' or '.join(map(model.arrow, habits.never_explores_by))}")
    return ruts


def against_its_arrows(habits: Habits) -> str:
    if habits.takes_the_worst:
        return "It mostly takes the action that it values least"
    if habits.shuns_its_arrows:
        return "It takes its best action less often than a random walk would"
    lately = f"Lately about {share_of_moves(habits.epsilon or 1)} have been as good as random"
    return lately + ", and that share has grown as it learned" * (habits.trend > 0)


def faults_in_acting(
    habits: Habits, name_of: Callable[[int], str], meant: Sequence[float]
) -> list[str]:
    """No fault: moving at random less and less, wholly, by a softmax, or as often as `meant`."""
    now = habits.epsilon or 0
    is_meant = (
        abs(now - 1) < 0.04 or min(meant, default=inf) - 0.04 < now < max(meant, default=0) + 0.04
    )
    is_a_walk = habits.trend < 0 or ((is_meant or habits.explores_by_value) and not habits.trend)
    faults = [] if habits.follows_its_arrows or is_a_walk else [f"{against_its_arrows(habits)}."]
    if never := habits.never_explores_by:
        faults.append(f"Its exploring never picks {' or '.join(map(name_of, never))}.")
    return faults
