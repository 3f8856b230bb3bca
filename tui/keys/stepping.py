"""The keys that step, rewind, play and drive the runs, switch slips on or off, and run the quiz."""

from dataclasses import replace
from functools import partial
from operator import attrgetter

from rl_core.errors import InputError
from rl_core.runs.learner_spec import LearnerSpec
from rl_core.runs.run import Run
from rl_core.settings import as_text
from rl_core.worlds.world import World
from tui.lab.lab import Lab
from tui.lab.player import SPEEDS
from tui.lab.quiz import MOST_SKIPPED, AnswerLine, Quiz, QuizQuestion, next_question, run_of
from tui.lab.scenario import Advance, Position, check_action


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
    """Go back to the start, and reload any student's file so that a fix can be tried at once."""

    def take_up_the_files(_: object) -> None:
        learners = tuple(spec.reloaded() for spec in lab.scenario.learners)
        for spec in filter(attrgetter("source"), learners):
            lab.roster.remember(spec)
        lab.stopped = {}
        lab.change(driven={}, learners=learners, position=(0, 0))

    go_to(lab, (0, 0))
    if lab.watching and any(spec.is_recorded for spec in lab.scenario.learners):
        lab.watching.run_again()
    if any(spec.source for spec in lab.scenario.learners):
        lab.ask(partial(_try_to_reload, lab.scenario.learners), take_up_the_files)
    else:
        take_up_the_files(None)


def _try_to_reload(learners: tuple[LearnerSpec, ...], run: Run | None) -> None:
    """Reload in the worker first, where a file that never finishes loading can be stopped."""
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
    lab.scenario.world.need_a_map("A change during a run")
    lab.from_now_on = not lab.from_now_on
    when = (
        "apply from the trial at which they are made"
        if lab.from_now_on
        else "replay from the start"
    )
    lab.say(f"Edits and the world's settings now {when}.")


def toggle_slips(lab: Lab) -> None:
    """Turn slips and gusts off or on together, so that moves are either certain or not."""
    lab.scenario.world.need_a_map("Turning slips on or off")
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
    """What the slips key would switch: "slips", "gusts", or "" if it would change no move."""
    world = lab.scenario.panels_world_now
    if (
        lab.scenario.given
        or lab.scenario.learner.is_recorded
        or not world.has_map
        or not any(
            world.is_floor(mark) and _leaves_a_move_to_the_world(world, str(mark))
            for mark in world.marks
        )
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
    """The settings that make the world's moves uncertain."""
    settings = {"noise": world.noise, "gusts": world.gusts and any(world.wind)}
    return {name: value for name, value in settings.items() if value}


def _leaves_a_move_to_the_world(world: World, mark: str) -> bool:
    """Whether any action can slip in this kind of cell. Those with their own outcomes cannot."""
    own = world.cells[mark].outcomes if mark in world.cells else ()
    return not {outcome.action for outcome in own} >= set(world.actions)


# The driving mode: a person chooses the actions.


def toggle_driving(lab: Lab) -> None:
    if not lab.scenario.driving:
        _check_drivable(lab)
    lab.layers = []
    lab.pause()
    lab.change(driving=not lab.scenario.driving, experiment=0)


def toggle_race(lab: Lab) -> None:
    """Start or end a race. It starts from move 1, unless the user has driven from there."""
    scenario = lab.scenario
    if scenario.race:
        lab.change(driving=False, hide_truth=False)
        return
    _check_drivable(lab)
    lab.layers = []
    lab.pause()
    start = {} if 1 in scenario.driven else {"position": (0, 0), "driven": {}}
    cleared = {"focus": 0, "experiment": 0, "quiz": False, "cursor": None, "big_chart": False}
    alone = {"learners": (scenario.learner,), "chart": "return"}
    lab.change(race=True, driving=True, hide_truth=True, **alone, **cleared, **start)


def drive(lab: Lab, direction: str) -> None:
    """Make one move by hand. After a rewind, this discards any later driven moves."""
    _check_drivable(lab)
    action = check_action(direction, lab.scenario.world)
    lab.once_shown(lambda: _make_move(lab, action))


def act(lab: Lab, number: int) -> None:
    """Drive by an action's number, from 1, in a world without a map."""
    actions = lab.scenario.world.actions
    if number > len(actions):
        raise InputError(f"There is no action {number} here.")
    drive(lab, actions[number - 1])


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
    if lab.scenario.learner.is_recorded:
        raise InputError("A watched program has made its own moves.")
    if lab.scenario.given:
        raise InputError(
            f"Given trials cannot be driven. {lab.keys['given_trials']} puts them away."
        )


# Starting the quiz, and what the key for one move does in it.


def toggle_quiz(lab: Lab) -> None:
    if lab.scenario.quiz:
        lab.change(quiz=False)
        lab.say("The quiz is over.")
    elif reason := lab.scenario.why_no_quiz:
        raise InputError(f"No quiz: {reason}.")
    else:
        lab.quiz = Quiz()
        lab.change(quiz=True, experiment=0)


def move_or_ask(lab: Lab) -> None:
    if not lab.scenario.quiz:
        step_moves(lab, 1)
    elif lab.player.playing:
        lab.pause()
    else:
        lab.ask(next_question, partial(_ask, lab))


def _ask(lab: Lab, found: QuizQuestion | None) -> None:
    if found is None:
        step_moves(lab, MOST_SKIPPED)
        lab.say(f"{MOST_SKIPPED} moves had no update to ask for. {lab.keys['move']} looks further.")
        return

    question = found._replace(run=run_of(lab.scenario))

    def answer(text: str) -> None:
        if not text:
            raise InputError("Type the new value, as a number.")
        lab.quiz.answer(question, text)
        go_to(lab, question.after)

    go_to(lab, question.before)
    lab.quiz.question, lab.quiz.verdict = question, None
    lab.layers = [AnswerLine(answer)]
