"""Chances in proportion to exp(preference), and drawing an action by its chance."""

from collections.abc import Sequence
from math import exp

import numpy as np

from rl_core.arrays import Floats


def softmax(preferences: Sequence[float], temperature: float = 1.0) -> list[float]:
    top, weights, total = max(preferences), [], 0.0
    for h in preferences:
        # Less the largest, so that nothing overflows. Values that have diverged all tie.
        weights.append(weight := exp((h - top) / temperature) if h < top else 1.0)
        total += weight
    return [weight / total for weight in weights]


def softmax_of_rows(preferences: Floats) -> Floats:
    """The same for a whole table of [state, action]."""
    by_action = np.asfortranarray(preferences)  # which makes `max` and `sum` quick
    weights = np.exp(by_action - by_action.max(axis=1, keepdims=True))
    chances: Floats = weights / weights.sum(axis=1, keepdims=True)
    return chances


def drawn(chances: Sequence[float], coin: float) -> int:
    """The action on whose share of 0 to 1 the coin falls."""
    for a, chance in enumerate(chances):
        coin -= chance
        if coin < 0:
            return a
    return int(np.argmax(chances))  # their sum's rounding has left a little of the coin
