"""Long decimals, for the few questions that a float's sixteen digits cannot settle.

The solvers run unchanged on arrays of Decimal. So they write their constants as whole numbers,
which mix with both floats and Decimals.
"""

import sys
from contextlib import AbstractContextManager
from dataclasses import replace
from decimal import MAX_EMAX, MIN_EMIN, Context, Decimal, getcontext, localcontext
from fractions import Fraction
from functools import lru_cache
from typing import Any

import numpy as np
from numpy.typing import NDArray

from rl_core.arrays import Floats
from rl_core.mdp import MDP

Numbers = NDArray[Any]
"""Floats, or Decimals."""

SPARE_DIGITS = 20
"""The last digits of a long decimal, which rounding may spoil."""


def rounding_in(numbers: Numbers) -> Any:
    """Relative differences below this are rounding, not reward."""
    if numbers.dtype != object:
        return 1e-11
    return Decimal(10) ** (SPARE_DIGITS - getcontext().prec)


def enough_digits(mdp: MDP, moves: float) -> AbstractContextManager[Context]:
    """A context precise enough to see one reward in a sum over `moves`, or after long bad luck.

    Up to about 150 states, that is the unluckiest path. Larger worlds have a budget, which finds a
    gain that takes 10^40 times as many moves as the best policy so far.
    """
    if mdp.discount < 1:
        wait = -np.log10(1 - mdp.discount)
    else:
        rarest = mdp.chances[mdp.chances > 0].min() / mdp.n_actions
        wait = min(-np.log10(rarest) * mdp.n_states, max(40_000 / mdp.n_states, 20))
    sizes = np.log10(abs(np.append(mdp.pay[mdp.pay != 0], 1)))
    digits = SPARE_DIGITS + 20 + int(wait + np.log10(max(moves, 1)) + np.ptp(sizes))
    return localcontext(Context(digits, Emin=MIN_EMIN, Emax=MAX_EMAX))


def as_meant(number: float) -> Decimal:
    """What a person means by a float: a tenth by 0.1, a third by 0.3333333333333333."""
    typed = Decimal(repr(float(number)))
    if len(typed.as_tuple().digits) > 15:
        simple = Fraction(number).limit_denominator(10**7)
        if simple.denominator > 1 and abs(simple - Fraction(number)) < 3e-16 * max(abs(number), 1):
            return Decimal(simple.numerator) / simple.denominator
    return typed


@lru_cache(maxsize=16)
def one_minus(discount: float) -> float:
    """In floats alone, 1 - 0.999999999 is wrong in its eighth digit."""
    return float(1 - as_meant(discount))


def meant_by(numbers: Floats) -> Numbers:
    distinct, which = np.unique(numbers, return_inverse=True)
    return np.array([as_meant(number) for number in distinct])[which.reshape(numbers.shape)]


def in_decimals(mdp: MDP) -> MDP:
    chances = meant_by(mdp.chances)
    return replace(
        mdp,
        pay=meant_by(mdp.pay),
        chances=chances / chances.sum(axis=2, keepdims=True),
        exit_utility=meant_by(mdp.exit_utility),
        discount=as_meant(mdp.discount),  # type: ignore[arg-type]
    )


def in_floats(numbers: Numbers) -> Floats:
    """A number too large for a float becomes the largest: it is not infinite."""
    floats: Floats = np.clip(numbers.astype(float), -sys.float_info.max, sys.float_info.max)
    return floats
