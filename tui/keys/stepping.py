"""What the keys do that step, rewind, play and replay."""

from rl_core.settings import as_text
from rl_core.worlds.world import World
from tui.state.lab import Lab
from tui.state.player import SPEEDS
from tui.state.scenario import Position, in_its_trial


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
    trials, move = in_its_trial(lab.player.goal)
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


def toggle_from_now_on(lab: Lab) -> None:
    lab.from_now_on = not lab.from_now_on
    when = (
        "apply from the trial at which they are made"
        if lab.from_now_on
        else "replay from the start"
    )
    lab.say(f"Edits and the world's settings now {when}.")


def toggle_slips(lab: Lab) -> None:
    """Gusts go and come with them, so that moves are certain or they are not."""
    present = _chance_in(lab.scenario.panels_world_now)
    settings = dict.fromkeys(present, 0.0) or _chance_at_stake(lab)
    for name in settings:
        lab.check_for_panels_own(name)
    lab.chance_turned_off = present or lab.chance_turned_off
    for name, value in settings.items():
        text = as_text(bool(value) if name == "gusts" else value)
        if name in lab.scenario.learner.world_settings:
            lab.set_learner(lab.scenario.learner.with_setting(name, text))
        else:
            lab.change(world=lab.revised(lab.scenario.world_now.with_settings(**{name: text})))


def what_slips_toggle(lab: Lab) -> str:
    """The word for it, "slips" or "gusts", or "" where no move could go differently."""
    world = lab.scenario.panels_world_now
    if lab.scenario.given or not any(
        world.is_floor(mark) and _leaves_a_move_to_the_world(world, str(mark))
        for mark in world.marks
    ):
        return ""
    return "slips" if "noise" in _chance_at_stake(lab) else "gusts"


def _chance_at_stake(lab: Lab) -> dict[str, float]:
    return (
        _chance_in(lab.scenario.panels_world_now)
        or lab.chance_turned_off
        or _chance_in(lab.scenario.original)
        or {"noise": World.noise}
    )


def _chance_in(world: World) -> dict[str, float]:
    """The settings that make its moves uncertain."""
    settings = {"noise": world.noise, "gusts": world.gusts and any(world.wind)}
    return {name: value for name, value in settings.items() if value}


def _leaves_a_move_to_the_world(world: World, mark: str) -> bool:
    """A cell's own outcomes never slip."""
    own = world.cells[mark].outcomes if mark in world.cells else ()
    return not {outcome.action for outcome in own} >= set(world.actions)
