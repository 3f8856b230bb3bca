"""Which learners can be set as an exercise, and why the others cannot."""

from rl_core.errors import InputError
from rl_core.learning.about import Sheet
from rl_core.learning.learner import Learner
from rl_core.runs.spec import LearnerSpec


def why_no_updates(spec: LearnerSpec) -> str:
    """Why none of its moves has an update to ask for, or "" if they do."""
    if spec.kind.knows_the_answer:
        return "it knows the answer, and learns nothing"
    if spec.plans:
        return "it makes no moves; 'gridlab train --trace' prints the working of its sweeps"
    return "it solves for every cell at once after each move" if spec.kind.solves else ""


def rule_of(spec: LearnerSpec, learner: Learner) -> Sheet:
    not_ours = "a sheet can state only a built-in rule; try --quiz in the app"
    sheet = why_no_updates(spec) or (learner.read_sheet() if spec.is_built_in else not_ours)
    if isinstance(sheet, str):
        raise InputError(f"{spec.name} cannot be set as an exercise: {sheet}")
    return sheet
