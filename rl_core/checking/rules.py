"""Which built-in learners a file can be checked against, and how much room each leaves."""

from dataclasses import dataclass

from rl_core.checking.cases import CASES, Case
from rl_core.checking.endings import Endings, after_a_cut_off, in_the_other_order, no_others
from rl_core.errors import InputError, quoted
from rl_core.runs.spec import LearnerSpec, parse_learner


@dataclass(frozen=True)
class Rule:
    open_settings: tuple[str, ...]
    """Those that a student may choose, unless they are given with the rule's name."""
    endings: Endings = no_others
    has_cut_offs: bool = True
    """Whether the books say enough about a trial that is cut off to hold a student to it."""
    has_steep_rewards: bool = True
    """Not where they would overflow a softmax that is written as the books write it."""
    averages: bool = False
    """Whether its estimates are means of returns, which leaves less room in the step size."""
    tolerance: float = 1e-5
    """As a share of the largest estimate. It leaves room for 32-bit floats."""

    @property
    def cases(self) -> list[Case]:
        cases = [case for case in CASES if self.has_cut_offs or not case.cuts_off]
        return [case for case in cases if self.has_steep_rewards or not case.is_steep]


ROUGHLY = 2e-3
"""For rules that drop faint traces, and for equations that a student may solve by sweeps."""
_TRACES = ("alpha", "lambda", "traces")
_MEANS = Rule(("alpha", "visits"), in_the_other_order, has_cut_offs=False, averages=True)

RULES = {
    "lms": _MEANS,
    "td": Rule(("alpha",)),
    "adp": Rule(("model",), has_cut_offs=False, tolerance=ROUGHLY),
    "q-learning": Rule(("alpha",)),
    "sarsa": Rule(("alpha",), after_a_cut_off),
    "expected-sarsa": Rule(("alpha", "epsilon")),
    "monte-carlo": _MEANS,
    "n-step-td": Rule(("alpha", "n")),
    "td-lambda": Rule(_TRACES, tolerance=ROUGHLY),
    "sarsa-lambda": Rule(_TRACES, after_a_cut_off, tolerance=ROUGHLY),
    "linear-td": Rule(("alpha", "features")),
    "linear-q": Rule(("alpha", "features")),
    "actor-critic": Rule(("alpha", "beta"), has_steep_rewards=False),
    "value-iteration": Rule(("order",)),
    "policy-evaluation": Rule(("order",)),
}

WHY_NOT = {
    "optimal": "it is given the answer, and learns nothing",
    "active-adp": "its values depend on how far it plans after a move, which the books leave open",
    "dyna-q": "it replays moves at random, so two correct ones differ",
    "double-q": "it picks a table and breaks ties at random, so two correct ones differ",
    "prioritized-sweeping": "the order of its queue depends on ties, so two correct ones differ",
    "reinforce": "its result depends on the order of a trial's updates, so two correct ones differ",
    "policy-iteration": "its steps depend on ties and on how it solves, so two correct ones differ",
}


def parse_against(text: str) -> LearnerSpec:
    """A built-in learner that can be checked against, with any settings that a file must have."""
    against = parse_learner(text, allow_code=False) if ".py" not in text else None
    if against is None:
        raise InputError(f"--against takes a built-in learner, not the file {quoted(text)}")
    if against.name not in RULES:
        raise InputError(
            f"nothing can be checked against {against.name}: {WHY_NOT[against.name]}. "
            f"Set the two side by side with gridlab compare"
        )
    for key in against.world_settings:
        raise InputError(f"{against.name}: {key} is a world's setting, and check picks the worlds")
    return against
