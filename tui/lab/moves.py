"""What the keys do that step, rewind, drive and look around."""

from rl_core.directions import DIRECTIONS, STEPS
from rl_core.errors import InputError
from rl_core.numbers import exact
from rl_core.world import World
from tui.lab.lab import Lab
from tui.lab.player import SPEEDS
from tui.lab.scenario import Position, check_action, usual_chart
from tui.names import CHARTS, MAX_PINS, VIEWS


def go_to(lab: Lab, position: Position, mark_turns: bool = False) -> None:
    for timeline in lab.player.timelines:
        timeline.before = timeline.observe()[0] if mark_turns else None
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
    go_to(lab, (0, 0))
    lab.change(driven={})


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


def next_view(lab: Lab) -> None:
    needs_truth = ("error", "truth") if lab.scenario.hide_truth else ()
    lab.change(view=after(lab.scenario.view, VIEWS, needs_truth))


def next_chart(lab: Lab) -> None:
    scenario = lab.scenario
    skipped = () if scenario.pins and not scenario.experiment else ("cells",)
    lab.change(chart=after(scenario.chart, CHARTS, skipped))


def after(current: str, names: tuple[str, ...], skipped: tuple[str, ...]) -> str:
    at = names.index(current) + 1
    return next(name for name in names[at:] + names[:at] if name not in skipped)


def move_cursor(lab: Lab, direction: int) -> None:
    """The first press shows the cursor on the start, and moves it from there."""
    world = lab.scenario.world
    x, y = lab.scenario.cursor or world.model.cell(world.model.starts[0])
    target = (x + STEPS[direction][0], y + STEPS[direction][1])
    lab.change(cursor=target if target in world else (x, y))


def toggle_pin(lab: Lab) -> None:
    scenario = lab.scenario
    cell = scenario.cursor
    if cell is None or not scenario.world.is_floor(scenario.world[cell]):
        raise InputError("Move the cursor to a floor cell with the arrows, and then pin it.")
    others = tuple(pin for pin in scenario.pins if pin != cell)
    pins = others if cell in scenario.pins else (*others, cell)[-MAX_PINS:]
    lab.change(pins=pins, chart=usual_chart(pins))


def toggle_driving(lab: Lab) -> None:
    if not lab.scenario.driving:
        _check_drivable(lab)
    lab.layers = []
    lab.player.stop()
    lab.change(driving=not lab.scenario.driving, experiment=0)


def drive(lab: Lab, direction: int) -> None:
    """A driven move starts a new future, so any later ones are forgotten."""
    _check_drivable(lab)
    action = check_action(DIRECTIONS[direction], lab.scenario.world)
    lab.player.stop()
    lab.work()
    run = lab.timeline.run
    if run is None:
        raise InputError(lab.timeline.error or "The world is still being solved.")
    if len({line.run.moves for line in lab.player.timelines if line.run}) > 1:
        restart_key = lab.keys["restart"]
        raise InputError(
            f"These learners have gone different ways. {restart_key} restarts them together."
        )
    earlier = {number: way for number, way in lab.scenario.driven.items() if number <= run.moves}
    lab.change(driven={**earlier, run.moves + 1: action})
    go_to(lab, (run.trials, run.move + 1))


def _check_drivable(lab: Lab) -> None:
    if lab.scenario.learner.plans:
        raise InputError("A planner has no agent to drive. Pick a learner first.")
    if lab.scenario.given:
        raise InputError(
            f"Given trials cannot be driven. {lab.keys['given_trials']} puts them away."
        )
