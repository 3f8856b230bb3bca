"""Which built-in learners a file can be checked against, and in which cases."""

from rl_core.checking.cases import CASES, Case
from rl_core.errors import InputError, quoted
from rl_core.learning.about import Check
from rl_core.runs.spec import LearnerSpec, parse_learner


def check_of(against: LearnerSpec) -> Check:
    if isinstance(check := against.kind.check, str):
        raise InputError(
            f"nothing can be checked against {against.name}: {check}. "
            f"Set the two side by side with gridlab compare"
        )
    return check


def cases_for(check: Check) -> list[Case]:
    cases = [case for case in CASES if check.has_cut_offs or not case.cuts_off]
    return [case for case in cases if check.has_steep_rewards or not case.is_steep]


def parse_against(text: str) -> LearnerSpec:
    """A built-in learner that can be checked against, with any settings that a file must have."""
    against = parse_learner(text, allow_code=False) if ".py" not in text else None
    if against is None:
        raise InputError(f"--against takes a built-in learner, not the file {quoted(text)}")
    check_of(against)
    for key in against.world_settings:
        raise InputError(f"{against.name}: {key} is a world's setting, and check picks the worlds")
    return against
