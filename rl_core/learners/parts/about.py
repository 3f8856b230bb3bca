"""What a built-in learner declares beside its rule: its family, how it is checked, and its sheet.

The sheet is the rule as a worksheet states it. All three have defaults, so they are optional.
"""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Literal

PASSIVE, Q_VALUES = "Passive", "Q values"
LEARNED_MODEL, FEATURES = "Planning in a learned model", "Features"
POLICY_SEARCH, TRUE_MODEL, OTHERS = "Policy search", "Planning in the true model", "Others"
FAMILIES = (PASSIVE, Q_VALUES, LEARNED_MODEL, FEATURES, POLICY_SEARCH, TRUE_MODEL, OTHERS)
"""In the order of the app's list."""

ROUGHLY = 2e-3
"""A tolerance for rules that drop faint traces, and for equations that may be solved by sweeps."""


@dataclass(frozen=True)
class Check:
    """How much room `gridlab check` leaves a student's version of the rule."""

    open_settings: tuple[str, ...]
    """The settings that a student may choose, unless they are given with the rule's name."""
    may_end_with: Literal["", "any next action", "the oldest move first"] = ""
    """Another way to end a trial that is as right as the built-in learner's own."""
    has_cut_offs: bool = True
    """Whether the books say enough about a trial that is cut off to hold a student to it."""
    has_steep_rewards: bool = True
    """Whether to check with large rewards too. They would overflow a plain textbook softmax."""
    averages: bool = False
    """Whether its estimates are means of returns, which leaves less room in the step size."""
    tolerance: float = 1e-5
    """As a share of the largest estimate. It leaves room for 32-bit floats."""


@dataclass(frozen=True)
class Sheet:
    """The rule as a worksheet states it."""

    equations: tuple[str, ...]
    words: str
    values: Mapping[str, str]
    """The learner's tables of values, each with its symbol."""
    counts: Mapping[str, str] = field(default_factory=lambda: {"n": "N"})
    counting: str = "Before each update, add 1 to that entry's count N. Then n is the count."
    """What n is, for a step size that depends on it."""
    decimals: int = 3
    picks_a_table: bool = False
    """Whether a coin decides which table learns, so that the sheet has to say."""
    replays: str = ""
    """The learner's attribute, if any, that lists the remembered moves it has just replayed."""


# Words that several sheets share.
RETURN = "G = r + γ G'"
AT_THE_END = "Nothing is updated until a trial ends. G' is the G of the next move."
MAX_Q = "max Q(s',·) is the largest Q in s'."
ONE_BRACKET = "Work out the bracket once for each move, before any weight changes."


def sheet_of_sweeps(equation: str, order: str) -> Sheet:
    read = (
        "Every U(s') is the last sweep's."
        if order == "together"
        else "A sweep goes in the order of the answers, and each U(s') is the newest that there is."
    )
    q = "Q(s,a) = R(s,a) + γ Σ P(s'|s,a) U(s')"
    return Sheet((q, equation), f"R(s,a) is what a pays in s, on average. {read}", {"u": "U"})


def counted_by_move(count: str) -> str:
    return f"For each move, first add 1 to {count}. Then n is {count}."
