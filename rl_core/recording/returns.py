"""Reads a rule that updates toward the rewards of several moves: Monte Carlo, or n-step TD."""

from collections.abc import Iterator
from itertools import pairwise, product

import numpy as np

from rl_core.arrays import Bools, Floats, Ints
from rl_core.recording.fitting import DISCOUNTS, ENOUGH, EXACT, TELLING, course_of, likeliest
from rl_core.recording.record import Moves, count_so_far
from rl_core.recording.rule import Rule, Steps
from rl_core.recording.updates import MAX, NEXT, UTILITY, Updates

MOST_MOVES, MOST_IN_A_BATCH = 8000, 200_000


def monte_carlo(moves: Moves) -> Rule | None:
    """For a table that changes only when a trial has ended."""
    t = _whole_trials(moves)
    entry, end = moves.entry[t], moves.end_of_trial[t]
    old, new = moves.held(entry, end), moves.held(entry, end, after=True)
    keys = moves.trial * moves.stretch.size + moves.entry
    is_first = moves.is_first_visit
    is_last = count_so_far(keys[::-1])[::-1] == 1
    trials_with_it = np.zeros(len(moves), int)
    trials_with_it[is_first] = count_so_far(moves.entry[is_first])
    later = np.argsort(keys, kind="stable")  # a trial's later visits share its first visit's count
    trials_with_it[later] = trials_with_it[later[is_first[later]]][np.cumsum(is_first[later]) - 1]
    orders = {"moves": t, "visits": count_so_far(moves.entry)[t], "first visits": trials_with_it[t]}

    change, is_plain = new - old, ~moves.is_created(entry, end) & np.isfinite(new)
    only_visit = is_plain & is_first[t] & is_last[t]
    some, learns = np.flatnonzero(only_visit & (change != 0)), np.isin(end, moves.updated_after)
    for mistake, returns in _returns(moves, t) if len(some) >= ENOUGH else ():
        is_added = np.isclose(returns[some], change[some, None], rtol=1e-6, atol=0).mean(axis=0)
        is_of_totals = bool(is_added.max() > 0.99 and (old[some] != 0).mean() > 0.5)
        if is_of_totals:
            best = int(is_added.argmax())
        else:
            best = likeliest(change, (returns[some] - old[some, None]).T, orders, some)
        errors = returns[:, best] - old * (not is_of_totals)
        rounding = 100 * moves.stretch.precision * (abs(old) + abs(returns[:, best])) + 1e-300
        course = course_of(change, errors, rounding, only_visit & learns, orders)
        # Where only the last move pays, a sum that starts at the first looks like a discount of 0.
        if (best or mistake) and course and course.share_of_misfits <= 10 * EXACT:
            break
    else:
        return None

    # Where all of an entry's visits in a trial have one return, there is no telling which it took.
    pairs, g = np.unique(keys[t], return_inverse=True)[1], returns[:, best]
    means = (np.bincount(pairs, g) / np.bincount(pairs))[pairs]

    def uses(which: Bools) -> bool:
        """Whether entries that a trial came to more than once moved toward this visit's return."""
        among = which[t] & is_plain & learns & (abs(g - means) > TELLING * rounding)
        return bool(among.sum() >= 5 and course.allows(errors)[among].mean() > 0.9)

    first = uses(is_first)
    last_visit = "It takes the return from an entry's last visit in a trial, and not its first."
    return Rule(
        _monte_carlo_names(moves),
        float(DISCOUNTS[best]),
        mistakes=mistake or (last_visit,) * (not first and uses(is_last)),
        is_of_totals=is_of_totals,
        steps=Steps() if is_of_totals else course.steps,
        settings=(("visits", "first"),) * first,
    )


def in_a_batch(moves: Moves) -> Rule | None:
    """For a table that is set only now and then, to the mean returns of all the trials so far."""
    last = int(moves.updated_after[-1])
    if last > MOST_IN_A_BATCH:
        return None
    t = np.arange(last + 1)
    entries, entry = np.unique(moves.entry[t], return_inverse=True)
    held = moves.held(entries, np.full_like(entries, last), after=True)
    _, returns = next(_returns(moves, t))
    every_visit = np.ones(len(t), bool)
    for settings, counts in (((), every_visit), ((("visits", "first"),), moves.is_first_visit[t])):
        totals = np.array([np.bincount(entry, each * counts) for each in returns.T])
        fits = np.isclose(totals / np.bincount(entry, counts), held, rtol=1e-5).all(axis=1)
        if fits.sum() == 1:
            return Rule(_monte_carlo_names(moves), DISCOUNTS[fits].item(), settings=settings)
    return None


def _monte_carlo_names(moves: Moves) -> tuple[str]:
    return ("monte-carlo" if moves.stretch.width > 1 else "lms",)


def _returns(moves: Moves, t: Ints) -> Iterator[tuple[tuple[str, ...], Floats]]:
    """[move, discount]: the returns, and then what usual mistakes give in their place."""
    backward, ones = range(len(t))[::-1], np.ones(len(DISCOUNTS))
    forward = "It sums G = r + γ G from a trial's first move on, where the rule starts at its last."
    swapped = "It sums G + γ r, where the rule has r + γ G."
    for mistake, order, starts, of_r, of_g in (
        ((), backward, moves.is_last, ones, DISCOUNTS),
        ((forward,), backward[::-1], moves.is_first, ones, DISCOUNTS),
        ((swapped,), backward, moves.is_last, DISCOUNTS, ones),
    ):
        returns, is_start = moves.r[t, None] * of_r, starts[t].tolist()
        for earlier, place in pairwise(order):
            if not is_start[place]:
                returns[place] += of_g * returns[earlier]
        yield mistake, returns


def with_moves_left_over(moves: Moves, when: Ints, changed: Ints) -> Rule | None:
    """For a table whose entries change in trials that never came to them."""
    first_visits = np.zeros(moves.stretch.size, int)
    entries, firsts = np.unique(moves.entry, return_index=True)
    first_visits[entries] = firsts
    if (first_visits[changed] > when)[:2000].any():
        return None
    mistake = "From the second trial on, it learns again from the moves of earlier trials."
    return Rule(mistakes=(mistake,))


def _whole_trials(moves: Moves) -> Ints:
    """The moves of some trials that changed the table, spread through the run."""
    ends = np.unique(moves.end_of_trial[moves.updated_after])
    lengths = np.bincount(moves.trial)[moves.trial[ends]]
    ends = ends[lengths <= max(np.median(lengths), MOST_MOVES / 20)]
    count = int(MOST_MOVES / np.bincount(moves.trial)[moves.trial[ends]].mean()) + 1
    chosen = ends[np.unique(np.geomspace(1, len(ends), 2 * count).astype(int)) - 1]
    return np.flatnonzero(np.isin(moves.end_of_trial, chosen))[: 2 * MOST_MOVES]


def n_steps(updates: Updates, n: int) -> Rule | None:
    """ΔQ = α [ r + γ r' + ... + γ^n X - Q ], where X is of the state that n moves lead to."""
    moves, t = updates.moves, updates.t
    reached = np.minimum(t + n - 1, len(moves) - 2)
    is_inside = (t + n <= moves.end_of_trial[t]) & ~updates.is_idle
    rewards = moves.r[np.minimum(t[:, None] + np.arange(n), len(moves) - 1)]
    row = moves.rows(moves.s2[reached], updates.when)
    readings = (
        {UTILITY: row[:, 0]}
        if row.shape[1] == 1
        else {NEXT: row[np.arange(len(t)), moves.a[reached + 1]], MAX: row.max(axis=1)}
    )
    some = np.flatnonzero(is_inside & (updates.change != 0))[:400]
    ways = product((n, n - 1, n + 1, 1, 0), readings.items())
    for last, (reads, x) in ways if len(some) >= ENOUGH else ():
        powers: Floats = DISCOUNTS[:, None] ** np.array([*range(n), last])
        terms = np.column_stack([rewards, x])
        causes = powers @ terms[some].T - updates.old[some]
        best = likeliest(updates.change, causes, updates.orders, some)
        errors = terms @ powers[best] - updates.old
        rounding = updates.precision * (abs(terms).sum(axis=1) + abs(updates.old)) + 1e-300
        course = course_of(updates.change, errors, rounding, is_inside, updates.orders)
        if course and course.share_of_misfits <= EXACT:
            mistake = f"After {n} rewards it weighs the estimate by γ^{last}, and not by γ^{n}."
            names = {UTILITY: ("n-step-td",), NEXT: ("n-step-sarsa",)}.get(reads, ())
            remarks = (f"It is {n}-step Q-learning, which gridlab does not have.",) * (not names)
            return Rule(
                names,
                float(DISCOUNTS[best]),
                lag=updates.lag,
                mistakes=(mistake,) * (last != n),
                steps=course.steps,
                settings=(("n", n),),
                remarks=remarks,
            )
    return None
