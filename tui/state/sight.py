"""What may be shown while the truth is hidden. Every part of the screen asks here."""

from typing import NamedTuple

from rl_core.exact.solution import Solution
from rl_core.runs.reading import Reading
from rl_core.worlds.world import World
from tui.state.views import View


class Sight(NamedTuple):
    shows_truth: bool = True
    """The exact answers, the true chances, and all that is worked out from them."""

    def truth_of(self, reading: Reading | None) -> Solution | None:
        return reading.truth if reading and self.shows_truth else None

    def shows_estimates_of(self, reading: Reading | None) -> bool:
        """Not those of a learner that knows the answer."""
        return self.shows_truth or not (reading and reading.is_answer)

    def shows_view(self, view: View, reading: Reading | None = None) -> bool:
        if view.needs_truth:
            return self.shows_truth
        return view.scale == "count" or self.shows_estimates_of(reading)

    def shows_q_of(self, keeps_q: bool) -> bool:
        """Not where it would be worked out from U, by the true chances."""
        return self.shows_truth or keeps_q

    def shows_arrows_of(self, reading: Reading) -> bool:
        follows_the_best = reading.passive and _is_optimal(reading.world)
        return self.shows_truth or not (reading.is_answer or follows_the_best)

    def shows_metric(self, metric: str) -> bool:
        return self.shows_truth or metric.removeprefix("mean_") in ("return", "moves")


def _is_optimal(world: World) -> bool:
    return world.policy == "optimal"
