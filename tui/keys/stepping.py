"""What the keys do that step, rewind, play and replay."""

from rl_core.numbers import exact
from rl_core.worlds.world import World
from tui.state.lab import Lab
from tui.state.player import SPEEDS
from tui.state.scenario import Position


def go_to(lab: Lab, position: Position, mark_turns: bool = False) -> None:
    for timeline in lab.player.timelines:
        timeline.before = timeline.arrows() if mark_turns else None
    lab.player.playing = False
    lab.change(position=position, experiment=0)


def step_moves(lab: Lab, count: int) -> None:
    trials, move = lab.player.goal
    go_to(lab, (trials, move + count), mark_turns=lab.scenario.plans)


def step_trials(lab: Lab, count: int) -> None:
    """Back from the middle of a trial is to its start."""
    trials, move = lab.player.goal
    target = trials if count < 0 < move else max(trials + count, 0)
    go_to(lab, (target, 0), mark_turns=lab.scenario.plans and count == 1)


def restart(lab: Lab) -> None:
    """A student's file is read again, so that a mend can be tried at once."""
    go_to(lab, (0, 0))
    learners = tuple(spec.reloaded() for spec in lab.scenario.learners)
    for spec in learners:
        if spec.source:
            lab.roster.remember(spec)
    lab.change(driven={}, learners=learners, position=(0, 0))


def play_or_pause(lab: Lab) -> None:
    if lab.player.playing:
        lab.player.stop()
    else:
        go_to(lab, lab.player.goal)
        lab.player.play()


def change_speed(lab: Lab, by: int) -> None:
    lab.player.speed = min(max(lab.player.speed + by, 0), len(SPEEDS) - 1)
    rate = lab.player.moves_a_second
    lab.say(f"Speed: {rate:,} moves a second" if rate else "Speed: flat out")


def toggle_slips(lab: Lab) -> None:
    scenario, noise = lab.scenario, lab.timeline.world.noise
    usual = lab.last_noise or scenario.original.noise or World.noise
    lab.last_noise = noise or lab.last_noise
    if "noise" in scenario.learner.world_settings:
        lab.set_learner(scenario.learner.with_setting("noise", exact(0 if noise else usual)))
    else:
        lab.change(world=scenario.world.with_settings(noise=0 if noise else usual))
