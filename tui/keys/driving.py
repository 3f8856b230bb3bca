"""The driving mode: a person chooses the actions."""

from rl_core.errors import InputError
from tui.keys.stepping import step_moves
from tui.state.lab import Lab
from tui.state.scenario import check_action


def toggle_driving(lab: Lab) -> None:
    if not lab.scenario.driving:
        _check_drivable(lab)
    lab.layers = []
    lab.pause()
    lab.change(driving=not lab.scenario.driving, experiment=0)


def drive(lab: Lab, direction: str) -> None:
    """A driven move starts a new future, so any later ones are forgotten."""
    _check_drivable(lab)
    action = check_action(direction, lab.scenario.world)
    lab.once_shown(lambda: _make_move(lab, action))


def _make_move(lab: Lab, action: str) -> None:
    run = lab.snapshot.progress
    if run is None:
        raise InputError(lab.snapshot.error)
    if len({each.progress.moves for each in lab.snapshots if each.progress}) > 1:
        restart_key = lab.keys["restart"]
        raise InputError(
            f"These learners have gone different ways. {restart_key} restarts them together."
        )
    earlier = {number: way for number, way in lab.scenario.driven.items() if number <= run.moves}
    lab.change(driven={**earlier, run.moves + 1: action})
    step_moves(lab, 1)


def _check_drivable(lab: Lab) -> None:
    if lab.scenario.learner.plans:
        raise InputError("A planner has no agent to drive. Pick a learner first.")
    if lab.scenario.given:
        raise InputError(
            f"Given trials cannot be driven. {lab.keys['given_trials']} puts them away."
        )
