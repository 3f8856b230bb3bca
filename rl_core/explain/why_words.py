"""The sentences in which `why.py` gives a shortfall, its cause and the evidence."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from math import floor, inf, isfinite, isnan, log10
from typing import TYPE_CHECKING

import numpy as np

from rl_core.explain.acting import FEW_TRIES, Habits
from rl_core.numbers import brief, counted
from rl_core.solver.exit_chances import random_walk_to_a_reward

if TYPE_CHECKING:
    from rl_core.explain.why import Cause, Evidence, Suspect

CAUSES = {
    "no-reward": "Nothing to learn from yet",
    "unexplored": "Too few tries",
    "noisy": "Noisy estimates",
    "slow": "Steps too small",
    "optimistic": "Too much optimism",
    "on-policy": "It allows for its own exploring",
    "features": "Poor features",
    "diverged": "Diverged",
    "endless": "No reason to hurry",
    "rule": "A mistake in its code",
    "acting": "It does not follow its arrows",
}
"""Each with its heading."""
NO_CAUSE = {
    "too-early": "Too early to say",
    "unexplained": "No cause shows",
    "given": "The given table is off",
    "no-truth": "Nothing to hold it against",
}
_WAYS = {"softmax": "by a softmax", "optimistic": "only by optimism", "bonus": "only by its bonus"}


def told(cause: Cause, evidence: Evidence, is_first: bool) -> str:
    name, suspect = cause
    heading = {**CAUSES, **NO_CAUSE}[name]
    if name == "unexplored" and evidence.wastes_tries(suspect):
        heading += " that count"
    elif name == "no-reward" and not evidence.is_all_zero:
        heading = "It has not found its goal"
    elif name == "on-policy" and not evidence.blame.is_short:
        heading = f"No fault: {heading.lower()}"
    sentences = [heading]
    if is_first and (suspect or name in ("on-policy", "endless")):
        sentences.append(_shortfall(evidence))
    if suspect:
        sentences += [_estimate(name, suspect, evidence), *_grounds(name, suspect, evidence)]
    else:
        sentences += _OF_THE_WHOLE_RUN[name](evidence)
    return evidence.model.worded(" ".join(f"{sentence}." for sentence in sentences if sentence))


def figure(number: float, digits: int = 3) -> str:
    """To about so many digits, with no more decimals than that unless it is tiny."""
    if not (isfinite(number) and abs(number) >= 1e-5):
        return f"{number:.0e}" if number and isfinite(number) else brief(number)
    first = floor(log10(abs(number)))
    return brief(number, max(digits - 1 - first, 0) if first >= 0 else max(digits, 1 - first))


def _roughly(number: float) -> str:
    return f"{float(f'{number:.2g}'):,.0f}"


def _share_of_moves(chance: float) -> str:
    return (
        f"{min(chance, 1):.0%} of its moves"
        if chance > 0.2
        else f"1 move in {_roughly(1 / chance)}"
    )


def _shortfall(evidence: Evidence) -> str:
    reading, blame = evidence.reading, evidence.blame
    if reading.passive:
        return f"Its RMS error is {figure(blame.error)}"
    if not blame.loses:
        return f"Its arrows do well, but its values along them are off by {figure(blame.error)}"
    where = evidence.model.name(int(blame.strict_walk.losses().argmax()))
    subject, loses = ("Its policy", "loses") if reading.learns_chances else ("Its arrows", "lose")
    if blame.is_stuck or blame.goes_round:
        return f"{subject} can get stuck at {where} until cut off"
    return f"{subject} {loses} {figure(reading.policy_loss)} a trial, most at {where}"


# Causes that lie in one estimate.


def _estimate(cause: str, suspect: Suspect, evidence: Evidence) -> str:
    model, s, a = evidence.model, suspect.s, suspect.a
    what = model.name(s) if a is None else f"{model.arrow(a, s)} in {model.name(s)}"
    if evidence.reading.learns_chances:
        chance = evidence.reading.chances.item(s, a or 0)
        share = "under 0.1%" if chance < 0.001 else f"{brief(100 * chance, int(chance < 0.1))}%"
        return f"It gives the best action, {what}, a chance of {share}"
    digits = 5 if figure(suspect.estimate) == figure(suspect.target) else 3
    estimate, target = figure(suspect.estimate, digits), figure(suspect.target, digits)
    if model.is_exit[s]:
        return f"It values the exit {what} at {estimate}, though that pays {target}"
    by = []
    if a is not None and evidence.blame.q is None:  # it has only the state's utility
        what, by = model.name(s), [model.arrow(a, s)]
    if cause == "optimistic":
        return f"It values {what} at {estimate}, but it is truly worth {target}"
    way = " and ".join([*by, "the next cells"])
    return f"It values {what} at {estimate}, but by {way} it is worth {target}"


def label(suspect: Suspect, evidence: Evidence) -> str:
    """What is wrong with the estimate, short enough for its cell."""
    arrow = "" if suspect.a is None else f"{evidence.model.arrow(suspect.a, suspect.s)} "
    if evidence.reading.learns_chances:
        return f"{arrow}too rare"
    return f"{arrow}too {'low' if suspect.estimate < suspect.target else 'high'}"


def _grounds(cause: str, suspect: Suspect, evidence: Evidence) -> list[str]:
    run = evidence.run
    if cause == "too-early":
        since = " since the world changed" * bool(run.tries.first_trial)
        had = f"It has had {counted(run.trials - run.tries.first_trial, run.unit)}{since}"
        return [had + ", and is still optimistic about that" * evidence.is_hopeful_of(suspect)]
    if cause == "optimistic" and evidence.hope == "initial":
        return [f"Its values began as high as {figure(run.highest_start)}, and are still sinking"]
    if cause == "optimistic":
        return ["Its bonus has piled up in its values"]
    if cause == "given":
        untouched = "An entry stays at 0 until it is tried, with something to learn from it"
        return [untouched * (not suspect.estimate), "A table does not show how it was learned"]
    if run.spec.plans:
        return ["Yet it has stopped"]
    if cause == "features":
        at_best = f"is off by {figure(evidence.error_of_best_fit)}"
        at_best = "has wrong arrows" if evidence.loss_of_best_fit else at_best
        return [f"Its weights have to serve other cells too, and even their best fit {at_best}"]
    tried, step = _tries(suspect, evidence), figure(suspect.step, 2)
    if cause == "unexplored":
        return [tried, _why_so_few(suspect, evidence)]
    if evidence.reading.learns_chances:
        return [f"{tried}, and its chances have not yet settled"]
    takes_whole_steps = evidence.reading.solves or evidence.reading.alpha == "1"
    if cause == "slow" and takes_whole_steps and run.tries.first_trial:
        return [f"{tried}, but its model still counts the moves from before"]
    if cause == "slow":
        is_small = f"is only {step}" if suspect.step else "has died away"
        return [f"{tried}, but its step size {is_small}"]
    if cause == "noisy" and suspect.step > 1.01:
        return [f"{tried}, but each update moves it by {step} times its error, and overshoots"]
    if cause == "noisy":
        vary = f"{tried}, and returns vary by ±{figure(suspect.spread, 2)}"
        kept = (2 - suspect.step) / suspect.step
        last = "the last" if kept < 1.5 else f"about the last {_roughly(kept)}"
        return [vary, f"A step size of {step} keeps only {last}" * (kept <= suspect.tries)]
    if isnan(suspect.step):
        return [f"{tried}, but its updates aim at something else than the true values"]
    if not suspect.step:
        return [f"{tried}, but a reward does not move it at all"]
    return [f"{tried}, and neither luck nor its step size explains the gap"]


def _tries(suspect: Suspect, evidence: Evidence) -> str:
    did, tries = "been there" if suspect.a is None else "tried that", evidence.run.tries
    if not suspect.tries:
        return f"It has never {did}"
    count = int(tries.since_the_change()[suspect.s, suspect.a].sum())
    since = " since the world changed" * bool(tries.first_trial)
    if suspect.lately < FEW_TRIES <= count:
        count, since = suspect.lately, f" since trial {tries.lately_from:,}"
    if not count:
        return f"It has not {did}{since}"
    times = {1: "once", 2: "twice"}.get(count, f"{count:,} times")
    return f"It has {did} {'only ' * (count < FEW_TRIES)}{times}{since}"


def _why_so_few(suspect: Suspect, evidence: Evidence) -> str:
    if evidence.wastes_tries(suspect):
        return "But a try counts only if every later move of its trial is greedy"
    if evidence.run.is_given:
        return "The given trials choose its moves"
    if evidence.reading.passive:
        return "Its policy seldom comes there" * (2 * suspect.tries < evidence.run.trials)
    how = _how_it_chooses(evidence)
    if suspect.is_on_its_route:
        return how
    return f"{how}, and its route does not pass there" if how else "Its route does not pass there"


def _how_it_chooses(evidence: Evidence) -> str:
    run, habits, parts = evidence.run, evidence.reading.habits, []
    if habits.last_explored:
        parts.append(f"has hardly explored since move {habits.last_explored:,}")
    elif habits.last_explored == 0 or habits.epsilon == 0:
        parts.append("never explores" if habits.by_design or habits.last_explored == 0 else "")
    elif habits.epsilon:
        parts.append(f"explores on {_share_of_moves(habits.epsilon)}")
    elif not run.spec.has_own_act and (way := _WAYS.get(getattr(run.learner, "explore", ""))):
        parts.append(f"explores {way}")
    if run.spec.has_own_act:
        parts += _ruts(habits, evidence)
    parts = [part for part in parts if part]
    listed = " and ".join(filter(None, (", ".join(parts[:-1]), *parts[-1:])))
    return listed and f"It {listed}"


def _ruts(habits: Habits, evidence: Evidence) -> list[str]:
    model, ruts = evidence.model, []
    taken = evidence.run.tries.in_all()[~model.is_exit].sum(axis=0)
    if habits.breaks_ties_by is not None:
        ruts.append(
            f"always takes the {'last' if habits.breaks_ties_by else 'first'} of tied actions"
        )
    if taken.max() > 0.9 * taken.sum():
        share = floor(100 * taken.max() / taken.sum())
        ruts.append(f"has chosen {model.arrow(int(taken.argmax()))} on {share}% of its moves")
    elif taken.sum() > 50 * model.n_actions and not taken.all():
        ruts.append(
            f"never takes {' or '.join(map(model.arrow, np.flatnonzero(taken == 0).tolist()))}"
        )
    elif habits.never_explores_by:
        ruts.append(f"never explores by {' or '.join(map(model.arrow, habits.never_explores_by))}")
    return ruts


# Causes that lie in the run as a whole.


def _no_reward(evidence: Evidence) -> list[str]:
    run, limit = evidence.run, evidence.reading.world.max_moves
    met = "reached no exit" if run.total_return else "met no reward"
    moves, a_trial = random_walk_to_a_reward(evidence.model, any_exit=bool(run.total_return))
    if isfinite(moves):
        walk = f"A random walk takes about {_roughly(moves)} moves to find one"
        walk += f", and a trial is cut off at {limit:,}" * (a_trial > limit)
    else:
        walk = "No moves lead to one"
    how = "" if run.is_given else _how_it_chooses(evidence)
    return [f"In {counted(run.moves, 'move')} it has {met}", how, walk]


def _on_policy(evidence: Evidence) -> list[str]:
    epsilon = evidence.blame.aim.epsilon and evidence.reading.habits.epsilon  # the aim's is rounded
    how = (
        f"makes {_share_of_moves(epsilon)} at random" if epsilon else "picks its actions by chance"
    )
    suits = f"It {how}, and its arrows suit an agent that does"
    if evidence.blame.errs_in_choice and (price := evidence.blame.loss_by_exploring):
        return [suits, f"Even the best arrows for such an agent lose {figure(price)}"]
    return [suits, "That is what it aims at"]


def _endless(evidence: Evidence) -> list[str]:
    return ["Moves there are free and the discount is 1, so going round looks as good as leaving"]


def _acting(evidence: Evidence) -> list[str]:
    return [_against_its_arrows(evidence.reading.habits)]


def _against_its_arrows(habits: Habits) -> str:
    if habits.takes_the_worst:
        return "It mostly takes the action that it values least"
    if habits.shuns_its_arrows:
        return "It takes its best action less often than a random walk would"
    lately = f"Lately about {_share_of_moves(habits.epsilon or 1)} have been as good as random"
    return lately + ", and that share has grown as it learned" * (habits.trend > 0)


def faults_in_acting(
    habits: Habits, name_of: Callable[[int], str], meant: Sequence[float]
) -> list[str]:
    """It is no fault to move at random less and less, or wholly, or as often as was `meant`."""
    now = habits.epsilon or 0
    is_meant = (
        abs(now - 1) < 0.04 or min(meant, default=inf) - 0.04 < now < max(meant, default=0) + 0.04
    )
    is_a_walk = habits.trend < 0 or (is_meant and not habits.trend)
    faults = [] if habits.follows_its_arrows or is_a_walk else [f"{_against_its_arrows(habits)}."]
    if habits.never_explores_by:
        faults.append(
            f"Its exploring never picks {' or '.join(map(name_of, habits.never_explores_by))}."
        )
    return faults


def _diverged(evidence: Evidence) -> list[str]:
    reading = evidence.reading
    table = reading.u[:, None] if reading.q is None else reading.q
    sizes = np.where(evidence.model.is_exit[:, None], 0, np.nan_to_num(abs(table), nan=np.inf))
    s, a = divmod(int(sizes.argmax()), sizes.shape[1])
    value = f"is {figure(table[s, a])}, which no utility here could be"
    told = value if isfinite(table[s, a]) else "has overflowed"
    return [f"An estimate for {evidence.model.name(s)} {told}"]


def _no_truth(evidence: Evidence) -> list[str]:
    if evidence.reading.off_its_policy:
        return ["Driven moves are not its policy's"]
    return ["The start's true utility is infinite"]


_OF_THE_WHOLE_RUN = {
    "no-reward": _no_reward,
    "on-policy": _on_policy,
    "endless": _endless,
    "acting": _acting,
    "rule": lambda evidence: [mistake.removesuffix(".") for mistake in evidence.run.mistakes],
    "diverged": _diverged,
    "no-truth": _no_truth,
}
