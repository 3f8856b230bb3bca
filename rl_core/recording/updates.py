"""A sample of a record's updates, each with all that it may have read of the next state."""

from functools import cached_property

import numpy as np

from rl_core.arrays import Floats, Ints
from rl_core.recording.fitting import TELLING
from rl_core.recording.record import Moves, count_so_far

MAX, NEXT, EXPECTED = "max Q(s',·)", "Q(s',a')", "Σ π Q(s',·)"
DOUBLE, UTILITY = "Q2(s',a')", "U(s')"
NAMES = {
    MAX: "q-learning",
    NEXT: "sarsa",
    EXPECTED: "expected-sarsa",
    DOUBLE: "double-q",
    UTILITY: "td",
}
MEAN = "the mean of Q(s',·)"
BLOCKS, BLOCK = 40, 250


def sample_of(moves: Moves) -> Ints:
    """Blocks of moves through the run, closer together early on, when most is learned."""
    updated = np.unique(moves.updated_after)
    spaced = (np.linspace(0, 1, BLOCKS // 2), np.geomspace(1e-3, 1, BLOCKS // 2))
    starts = updated[(np.concatenate(spaced) * (len(updated) - 1)).astype(int)]
    starts = np.append(starts, np.linspace(updated[0], len(moves), BLOCKS // 4).astype(int))
    sample = np.unique((starts - 1).clip(0)[:, None] + np.arange(BLOCK))
    # Trials that are cut off may be rare, and rules differ there.
    cut_off = np.flatnonzero(moves.is_last & ~moves.is_terminal)[:-1]
    return np.union1d(sample[sample < len(moves) - 1], cut_off[:: len(cut_off) // 100 + 1])


class Updates:
    """Some moves, each with the numbers that its update may have read."""

    def __init__(
        self, moves: Moves, lag: int, first_visits: bool = False, is_shaped: bool = False
    ) -> None:
        """Each update comes `lag` moves after its move. `first_visits` is for traces, where only
        an entry's first visit in a trial is updated by α alone. `is_shaped` allows for a program's
        own rewards that depend on the two states."""
        self.moves, self.lag, self.precision = moves, lag, moves.stretch.precision
        t, size = sample_of(moves), moves.stretch.size
        when = np.minimum(t + lag, moves.end_of_trial[t])
        second = len(moves.stretch.tables) > 1
        table = (
            moves.held(moves.entry[t] + size, when, True) != moves.held(moves.entry[t] + size, when)
        ) * second
        entry = moves.entry[t] + size * table
        old, new = moves.held(entry, when), moves.held(entry, when, after=True)
        is_plain = ~moves.is_created(entry, when) & np.isfinite(old + new) & (abs(new) < 1e100)
        for other in (*range(-lag, 0), *range(1, lag + 1)):  # two updates may be made together
            is_plain &= moves.entry[(t + other).clip(0, len(moves) - 1)] != moves.entry[t]
        if second:  # where neither table changed, there is no telling which was updated
            is_plain &= new != old
        if first_visits:
            is_plain &= moves.is_first_visit[t]
        learns = np.isin(moves.trial[t], moves.trial[moves.updated_after])
        self.is_idle = ~learns[is_plain]
        """By update, as all these arrays are: whether it is in a trial that changed nothing."""
        t, when, table = (part[is_plain] for part in (t, when, table))
        self.t, self.when, self.table, self.old = t, when, table, old[is_plain]
        self.change = new[is_plain] - self.old
        self.r, self.is_terminal, self.is_last = moves.r[t], moves.is_terminal[t], moves.is_last[t]
        self.next_row = moves.rows(moves.s2[t], when, table)
        sizes = abs(self.old) + abs(self.r) + abs(self.next_row).max(axis=1)
        self.rounding = self.precision * sizes + 1e-300
        self.orders = {
            "moves": t,
            "visits": count_so_far(moves.entry)[t],
            "visits to s": count_so_far(moves.s)[t],
        }
        s, s2 = moves.s[t], moves.s2[t]
        self.is_bump = s == s2
        # As one whole number, since numpy sorts rows far more slowly.
        marks = np.unique(self.r, return_inverse=True)[1]
        for flag in (self.is_last, self.is_terminal, self.is_bump):
            marks = 2 * marks + flag
        marks = (marks << 32) + ((s << 16) + s2) * is_shaped
        self.kind: Ints = np.unique(marks, return_inverse=True)[1]
        """Alike moves share a number. If a program changes rewards, it changes theirs alike."""
        commonest = np.bincount(self.kind[~self.is_last & (self.change != 0)], minlength=1).argmax()
        self.is_usual = (self.kind == commonest) & ~self.is_idle & ~self.is_last
        """The updates to which a rule is first fitted. The other kinds are then held against it."""

    def readings(self) -> dict[str, Floats]:
        """Each X that a target r + γ X may have, by its symbols."""
        moves, t, row = self.moves, self.t, self.next_row
        own, each = moves.rows(moves.s[t], self.when, self.table), np.arange(len(t))
        if row.shape[1] == 1:
            return {UTILITY: row[:, 0]}
        found = {MAX: row.max(axis=1), NEXT: row[each, moves.a[t + 1]]}
        if len(moves.stretch.tables) > 1:
            other = moves.rows(moves.s2[t], self.when, 1 - self.table)
            # Among tied actions it may have picked any.
            is_best = row == row.max(axis=1, keepdims=True)
            picked = np.where(is_best, other, np.nan)
            self.is_usual &= np.fmin.reduce(picked, axis=1) == np.fmax.reduce(picked, axis=1)
            return {
                DOUBLE: other[each, row.argmax(axis=1)],
                "max Q1(s',·), of the table that it updates": row.max(axis=1),
                "max Q2(s',·), and so picks a' by Q2": other.max(axis=1),
                "Q1(s',a'), of the table that it updates, with a' picked by Q2": row[
                    each, other.argmax(axis=1)
                ],
            }
        return found | {
            "max Q(s,·)": own.max(axis=1),
            "min Q(s',·)": row.min(axis=1),
            MEAN: row.mean(axis=1),
            "Q(s',a)": row[each, moves.a[t]],
            "Q(s,a')": own[each, moves.a[t + 1]],
            "Q(s', the best action of s)": row[each, own.argmax(axis=1)],
            "argmax Q(s',·), an action's index": row.argmax(axis=1).astype(float),
        }

    @cached_property
    def telling(self) -> Ints:
        """The usual updates that changed their entries by far more than rounding could."""
        return np.flatnonzero(self.is_usual & (abs(self.change) > TELLING * self.rounding))
