"""Whether updates fit a target, with a step size that keeps to some course.

Any single update fits any target, by some step: Δ = α (target - old). But a real step size is
constant, or drifts one way with time or with the visits. Under a wrong target it jumps about.
"""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np

from rl_core.arrays import Bools, Floats, Ints
from rl_core.recording.rule import Steps

ENOUGH = 20
"""Updates that bear on a rule, before anything is said of it."""
DISCOUNTS = np.unique(
    [*np.arange(101) / 100, 0.618, 0.925, 0.975, 0.985, 0.995, 0.998, 0.999, 0.9999]
)
"""The discounts to try, where least squares cannot find one."""
EXACT = 0.001
"""The share of misfits that is put down to rounding."""
TELLING = 1000
"""An error bears on a step size if it is this many times the rounding."""


Orders = Mapping[str, Ints]
"""The counts that a step size may follow, such as "moves" and "visits". Each is by update."""


class Course(NamedTuple):
    """The course of one quantity, such as α, where each update has effect = quantity × cause."""

    effect: Floats
    rounding: Floats
    tested: Bools
    """By update: whether it bears on the quantity."""
    misfits: Bools
    low: Floats
    high: Floats
    """By update: the quantity lies between these."""
    by: str
    key: Ints
    """The order that it follows, by name and by update."""

    @property
    def share_of_misfits(self) -> float:
        return float(self.misfits.sum() / self.tested.sum())

    def allows(self, causes: Floats) -> Bools:
        """By update: whether another cause would give its effect, or any of [cause, update]."""
        effect, rounding = self.effect, 4 * self.rounding
        ends = self.low * causes, self.high * causes
        margin = rounding + 1e-4 * abs(effect) * (rounding > 1e-7 * abs(effect))
        fits = (np.minimum(*ends) - margin <= effect) & (effect <= np.maximum(*ends) + margin)
        return np.asarray(np.atleast_2d(fits).any(axis=0))

    @property
    def steps(self) -> Steps:
        fitting = np.flatnonzero(self.tested & ~self.misfits)
        fitting = fitting[np.argsort(self.key[fitting], kind="stable")]
        kept = fitting[np.unique(np.geomspace(1, len(fitting), 60).round().astype(int)) - 1]
        sizes = (self.low[kept] + self.high[kept]) / 2
        # At either end, the running median has only the update itself to go by.
        is_usual = np.isclose(self.low[fitting[3:-3]], np.median(sizes), rtol=2e-3, atol=0)
        is_constant = is_usual.mean() >= 1 - self.share_of_misfits
        sizes = np.full(len(kept), np.median(sizes)) if is_constant else sizes
        by = "moves" if is_constant or self.by == "moves" else "visits"
        return Steps(by, tuple(self.key[kept].tolist()), tuple(float(f"{x:.5g}") for x in sizes))


def course_of(
    effect: Floats, cause: Floats, rounding: Floats, among: Bools, orders: Orders
) -> Course | None:
    """In whichever order leaves the fewest misfits. None if too few updates bear on it."""
    tested = among & (abs(cause) > TELLING * rounding)
    if (count := tested.sum()) < ENOUGH:
        return None
    neighbours, tries = (np.arange(count) + np.arange(-3, 4)[:, None]).clip(0, count - 1), []
    for by, key in orders.items():
        order = np.flatnonzero(tested)[np.argsort(key[tested], kind="stable")]
        ratios, doubts = effect[order] / cause[order], rounding[order] / abs(cause[order])
        # A running median of 7 keeps a sequence that drifts one way, and drops what sticks out.
        usual, doubt = np.sort(ratios[neighbours.T])[:, 3], doubts[neighbours].max(axis=0)
        misfits = np.zeros(len(effect), bool)
        misfits[order] = abs(ratios - usual) > 2 * doubt
        tries.append((misfits, by, order, usual, doubt))
        if not misfits.any():
            break
    misfits, by, order, usual, doubt = min(tries, key=lambda each: each[0].sum())

    # An update that was not tested lies between the tested ones on either side of it.
    key = orders[by]
    before = (np.searchsorted(key[order], key, "left") - 1).clip(0)
    after = np.searchsorted(key[order], key, "right").clip(0, count - 1)
    low, high = np.minimum(usual[before], usual[after]), np.maximum(usual[before], usual[after])
    low[order] = high[order] = usual
    if np.ptp(usual) > 4 * np.median(doubt):  # it drifts, so it may go on beyond those tested
        high[key < key[order[0]]] = max(high.max(), 1.0)
        low[key > key[order[-1]]] = min(low.min(), 0.0)
    return Course(effect, rounding, tested, misfits, low, high, by, key)


def likeliest(effect: Floats, causes: Floats, orders: Orders, some: Ints) -> int:
    """Of many causes [candidate, each of some updates], that whose ratios wander the least."""
    ratios = np.arctan(np.nan_to_num(effect[some] / causes))  # so that none counts for much
    wandering = []
    for key in orders.values():
        ordered = ratios[:, np.argsort(key[some], kind="stable")]
        spread = abs(ordered).mean(axis=1) + 1e-300
        wandering.append(abs(np.diff(ordered, axis=1)).sum(axis=1) / spread)
    return int(np.min(wandering, axis=0).argmin())


def exact_weights(
    effect: Floats, terms: Floats, orders: Orders, some: Ints, precision: float
) -> Floats:
    """[window, term]: least squares over a few neighbouring updates, wherever it fits them exactly.

    Neighbours mostly share a step size, even if it varies.
    """
    size, found = terms.shape[1] + 3, [np.zeros((0, terms.shape[1]))]
    for key in orders.values() if len(some) >= size else ():
        starts = np.unique(np.linspace(0, len(some) - size, 120).astype(int))
        windows = some[np.argsort(key[some], kind="stable")][starts[:, None] + np.arange(size)]
        windows = windows[np.isfinite(terms[windows]).all(axis=(1, 2))]
        x, y = terms[windows], effect[windows, None]
        scale = abs(x).max(axis=1, keepdims=True) + 1e-300
        left, singular, right = np.linalg.svd(x / scale, full_matrices=False)
        is_determined = singular[:, -1] > precision**0.4
        inverse = right.swapaxes(1, 2) / np.where(singular > 0, singular, 1)[:, None]
        weights = inverse @ (left.swapaxes(1, 2) @ y) / scale.swapaxes(1, 2)
        size_of_terms = abs(x[..., 1:]).max(axis=(1, 2)) + abs(y).max(axis=(1, 2))
        is_exact = abs(x @ weights - y).max(axis=(1, 2)) < precision * size_of_terms
        is_telling = abs(y).max(axis=(1, 2)) > TELLING * precision * size_of_terms
        found.append(weights[is_determined & is_exact & is_telling, :, 0])
    return np.concatenate(found)
