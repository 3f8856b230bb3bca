"""What the keys do that step, rewind, play and replay."""

from dataclasses import replace
from functools import partial
from operator import attrgetter

from rl_core.runs.run import Run
from rl_core.runs.spec import LearnerSpec
from rl_core.settings import as_text
from rl_core.worlds.world import World
from tui.state.lab import Lab
from tui.state.player import SPEEDS
from tui.state.scenario import Advance, Position


def go_to(lab: Lab, position: Position) -> None:
    lab.player.playing = False
    lab.change(position=position, experiment=0)


def step_moves(lab: Lab, count: int) -> None:
    _advance(lab, Advance(moves=count, shows_turns=lab.scenario.plans))


def step_trials(lab: Lab, count: int) -> None:
    _advance(lab, Advance(trials=count, shows_turns=lab.scenario.plans and count == 1))


def _advance(lab: Lab, advance: Advance) -> None:
    lab.pause()
    lab.show(replace(lab.scenario, experiment=0).advanced(advance))


def restart(lab: Lab) -> None:
    """A student's file is read again, so that a mend can be tried at once."""

    def take_up_the_files(_: object) -> None:
        learners = tuple(spec.reloaded() for spec in lab.scenario.learners)
        for spec in filter(attrgetter("source"), learners):
            lab.roster.remember(spec)
        lab.stopped = {}
        lab.change(driven={}, learners=learners, position=(0, 0))

    go_to(lab, (0, 0))
    if any(spec.source for spec in lab.scenario.learners):
        lab.ask(partial(_try_to_reload, lab.scenario.learners), take_up_the_files)
    else:
        take_up_the_files(None)


def _try_to_reload(learners: tuple[LearnerSpec, ...], run: Run | None) -> None:
    """In the worker first, where a file that never finishes loading can be stopped."""
    for spec in learners:
        spec.reloaded()


def play_or_pause(lab: Lab) -> None:
    if lab.player.playing:
        lab.pause()
    else:
        lab.change(experiment=0, before=None)
        lab.player.play(lab.clock())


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
