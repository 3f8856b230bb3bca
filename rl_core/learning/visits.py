"""Which visits count, for a learner that goes back through each finished trial."""

from collections import Counter
from collections.abc import Hashable, Iterable

from rl_core.settings import Setting

VISITS = Setting(
    "visits",
    "every",
    "Whether every visit in a trial counts, or only the first",
    choices=("every", "first"),
)


class Visits:
    """A trial's visits to states, or to (state, action) pairs."""

    def __init__(self, visited: Iterable[Hashable]) -> None:
        self._left = Counter(visited)

    def has_no_more(self, place: Hashable) -> bool:
        """Whether this visit is the first. Ask once for each, going back through the trial."""
        self._left[place] -= 1
        return not self._left[place]
