"""Which visits count, for a learner that goes back through each finished trial."""

from collections.abc import Hashable, Iterable

from rl_core.learners.parts.about import AT_THE_END, RETURN, Check, Sheet
from rl_core.settings import Setting

VISITS = Setting(
    "visits",
    "every",
    "Whether every visit in a trial counts, or only the first",
    choices=("every", "first"),
)
CHECK_OF_MEANS = Check(
    ("alpha", "visits"), "the oldest move first", has_cut_offs=False, averages=True
)


def first_visits(places: Iterable[Hashable]) -> dict[Hashable, int]:
    """The time t of the first visit to each state, or to each (state, action)."""
    first: dict[Hashable, int] = {}
    for t, place in enumerate(places):
        first.setdefault(place, t)
    return first


def sheet_of_returns(equation: str, values: dict[str, str], visits: str, place: str) -> Sheet:
    first = f"Only a trial's first visit to each {place} counts."
    counts = first if visits == "first" else "Every visit counts."
    words = f"{AT_THE_END} Work back from the trial's last move. {counts}"
    return Sheet((equation, RETURN), words, values)
