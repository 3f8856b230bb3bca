"""The learners on offer, with any settings that the user has given them since."""

from collections.abc import Iterable
from itertools import chain

from rl_core.learners import LEARNERS
from rl_core.learners.parts.about import FAMILIES, OTHERS
from rl_core.runs.learner_spec import LearnerSpec, parse_learner

NUMBERED = {
    "Optimal": "optimal",
    "LMS": "lms",
    "TD": "td",
    "Passive ADP": "adp",
    "Random ADP": "active-adp:explore=random",
    "Greedy ADP": "active-adp:explore=greedy",
    "Optimistic ADP": "active-adp",
    "Q-learning": "q-learning",
    "Value iteration": "value-iteration",
}
"""The lecture's order, for the keys 1 to 9."""


def family_of(spec: LearnerSpec) -> str:
    if spec.name in NUMBERED.values():
        return "The lecture's"
    return spec.kind.family if spec.is_built_in else OTHERS


def _place(spec: LearnerSpec) -> tuple[str, str]:
    explore = dict(spec.typed).get("explore", "")
    return spec.name, explore if spec.name == "active-adp" and explore != "optimistic" else ""


class Roster:
    def __init__(self, first: Iterable[LearnerSpec]) -> None:
        by_family = sorted(LEARNERS, key=lambda name: FAMILIES.index(LEARNERS[name].family))
        specs = map(parse_learner, chain(NUMBERED.values(), by_family))
        self._specs = {_place(spec): spec for spec in specs}
        for spec in first:
            self.remember(spec)

    @property
    def specs(self) -> list[LearnerSpec]:
        return list(self._specs.values())

    def index(self, spec: LearnerSpec) -> int:
        return list(self._specs).index(_place(spec)) if _place(spec) in self._specs else -1

    def remember(self, spec: LearnerSpec) -> None:
        self._specs[_place(spec)] = spec.without(*spec.world_settings)

    def show_runs(self, runs: Iterable[LearnerSpec]) -> None:
        """A watched program's runs, in place of any earlier ones."""
        self._specs = {place: spec for place, spec in self._specs.items() if not spec.is_recorded}
        self._specs |= {_place(spec): spec for spec in runs}
