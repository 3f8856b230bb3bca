"""Picks a stretch of a run in which much is learned, and has the real learner work it.

The learner's values are rounded first, and again after each move. So it works from the very
numbers that a student has, and the key needs no second copy of any rule.
"""

import random
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from rl_core.arrays import Floats
from rl_core.errors import InputError
from rl_core.learners.parts.about import Sheet
from rl_core.learners.parts.explanation import Update
from rl_core.learners.parts.learner import Learner
from rl_core.numbers import counted
from rl_core.runs.learner_spec import LearnerSpec
from rl_core.runs.run import NO_LIMIT, Move, Run
from rl_core.runs.training import start
from rl_core.worlds.world import World
from tui.homework.arithmetic import can_be_worked, is_a_close_call, learns, rounded

# Which learners can be set as an exercise, and why the others cannot.


def why_no_updates(spec: LearnerSpec) -> str:
    """Why this learner has no update to ask for, or "" if it has."""
    if spec.kind.knows_the_answer:
        return "it knows the answer, and learns nothing"
    if spec.plans:
        is_set = spec.is_built_in and "read_sheet" in vars(spec.kind)
        return "" if is_set else "'gridlab train --trace' prints the working of its sweeps"
    return "it solves for every state at once after each move" if spec.kind.solves else ""


def rule_of(spec: LearnerSpec, learner: Learner) -> Sheet:
    not_ours = "a sheet can state only a built-in rule; try --quiz in the app"
    sheet = why_no_updates(spec) or (learner.read_sheet() if spec.is_built_in else not_ours)
    if isinstance(sheet, str):
        raise InputError(f"{spec.name} cannot be set as an exercise: {sheet}")
    return sheet


# Picking and working the moves.

STARTING_DECIMALS = 2
MOST_MOVES, MOST_UPDATES = 40, 120
MOST_MOVES_BEFORE = 100_000
LARGEST_SIDE = 25
LATER_TRIALS = (0, 1, 2, 3, 5, 8, 13, 21, 34, 55, 89, 144)
"""Where rewards are rare, it takes many trials before most moves teach anything."""


@dataclass(frozen=True)
class Step:
    move: Move
    worth_at_the_end: float | None
    """The value of the state reached, if this move ends a trial."""
    updates: tuple[Update, ...]
    before: Any
    after: Any
    """The learner, on either side of the move."""
    is_cut_off: bool = False

    @property
    def ends_trial(self) -> bool:
        return self.worth_at_the_end is not None


@dataclass(frozen=True)
class Exercise:
    world: World
    spec: LearnerSpec
    seed: int
    rule: Sheet
    steps: list[Step]

    @property
    def learner(self) -> Any:
        """The learner as the sheet begins."""
        return self.steps[0].before

    @property
    def updates(self) -> list[Update]:
        return [update for step in self.steps for update in step.updates]

    @property
    def share_learned(self) -> float:
        changes = sum(learns(update, self.rule.decimals) for update in self.updates)
        return changes / max(len(self.updates), 1)

    @property
    def merit(self) -> float:
        """A score up to 1, for updates that learn, no idle last moves, and a variety of cells."""
        used = max((i for i, step in enumerate(self.steps, 1) if step.updates), default=0)
        cells = len({step.move.s for step in self.steps})
        variety = min(cells / min(len(self.steps), 3), 1)
        return self.share_learned * used / len(self.steps) * (3 + variety) / 4


def check_size(world: World) -> None:
    if world.has_map and max(world.width, world.height) > LARGEST_SIDE:
        raise InputError(
            f"a map of {world.width}x{world.height} does not fit on a sheet; "
            f"the limit is {LARGEST_SIDE}x{LARGEST_SIDE}"
        )


def given_exercise(run: Run, trials: int, moves: int | None) -> Exercise:
    """A run of given trials, from its beginning to the end of so many trials or moves."""
    check_size(run.world)
    spec, rule = run.spec, rule_of(run.spec, run.learner)
    whole = run.copy().advance(trials, moves or MOST_MOVES + 1)
    if moves and whole.moves < moves:
        raise InputError(f"the given trials have only {counted(whole.moves, 'move')}")
    if whole.moves > MOST_MOVES:
        raise InputError(f"a sheet holds {MOST_MOVES} moves; give --moves or --trials for fewer")
    if whole.cut_off and spec.kind.keeps_moves_in:
        raise InputError(f"{spec.name} waits for later moves, so each trial must reach its end")
    if not (exercise := _worked(run, rule, whole.moves)):
        raise InputError("in these trials the world changes, or the values diverge")
    if not 0 < len(exercise.updates) <= MOST_UPDATES:
        made = counted(len(exercise.updates), "update")
        raise InputError(f"{spec.name} makes {made} here, and a sheet holds 1 to {MOST_UPDATES}")
    return exercise


def pick_exercise(
    world: World, spec: LearnerSpec, seed: int, moves: int, initial: Floats | None = None
) -> Exercise:
    check_size(world)
    run = start(world, spec, seed, initial=initial)
    rule, found, too_long = rule_of(spec, run.learner), [], False
    for beginning in _beginnings(run, moves):
        exercise = _worked(beginning, rule, moves)
        if exercise and len(exercise.updates) > MOST_UPDATES:
            too_long = True
        elif exercise and exercise.share_learned:
            found.append(exercise)
            if exercise.merit == 1:
                break
    if found:
        return max(found, key=lambda exercise: exercise.merit)
    if too_long:
        raise InputError(
            f"{spec.name} makes over {MOST_UPDATES} updates in {counted(moves, 'move')}; "
            "ask for fewer moves"
        )
    raise InputError(
        f"with seed {seed}, found no {counted(moves, 'move')} in a row on which {spec.name} learns "
        f"anything to {rule.decimals} decimals; try more moves, another seed, or another world"
    )


def _beginnings(fresh: Run, moves: int) -> Iterator[Run]:
    """Copies of the run to start a sheet from. The first trials are a last resort."""
    luck = random.Random(fresh.seed)
    first = luck.randint(3, 8)
    for trials in ([first + later for later in LATER_TRIALS], [0, 1, 2]):
        run = fresh.copy()
        for trial in trials:
            run.advance(trial - run.trials, MOST_MOVES_BEFORE - run.moves)
            scout = run.copy().advance(moves=moves - 1).advance(1, MOST_MOVES_BEFORE // 10)
            up_to_an_end = scout.moves - run.moves - moves
            for skipped in dict.fromkeys((luck.randint(0, up_to_an_end), up_to_an_end, 0)):
                yield run.copy().advance(moves=skipped)
            if run.moves >= MOST_MOVES_BEFORE:
                break


def _worked(run: Run, rule: Sheet, moves: int) -> Exercise | None:
    """Work `moves` moves from here. None if anything happens that a sheet could not describe.

    Given trials cannot be passed over for others, so they may be cut off, or have a close call.
    """
    run.take_change()
    run.explaining = NO_LIMIT
    _keep_only_tables(run.learner, rule)
    _round_values(run.learner, rule, rule.decimals if run.is_given else STARTING_DECIMALS)
    world, before, steps = run.world, run.copy().learner, []
    for _ in range(moves):
        trials, cut_off = run.trials, run.cut_off
        move = run.step().last_move()
        is_cut_off = run.cut_off > cut_off
        if move is None or run.world is not world or (is_cut_off and not run.is_given):
            return None
        # Double Q also keeps the mean of its tables, which only chooses its actions.
        symbols = tuple(rule.values.values())
        updates = tuple(u for u in run.explain().updates if u.target.startswith(symbols))
        if not all(map(can_be_worked, updates)):
            return None
        if not run.is_given and any(is_a_close_call(u, rule.decimals) for u in updates):
            return None
        _round_values(run.learner, rule, rule.decimals)
        worth = _worth_after(move, world) if run.trials > trials and not is_cut_off else None
        steps.append(Step(move, worth, updates, before, run.copy().learner, is_cut_off))
        before = steps[-1].after
    return Exercise(world, run.spec, run.seed, rule, steps)


def _worth_after(move: Move, world: World) -> float:
    """A move out of an exit has its payoff as the reward, and nothing follows it."""
    return 0.0 if world.model.is_exit[move.s] else float(world.model.exit_utility[move.s2])


def _keep_only_tables(learner: Any, rule: Sheet) -> None:
    """Clear pending moves, traces and memories, so that the learner can begin a trial here."""
    tables = {name: getattr(learner, name) for name in (*rule.values, *rule.counts)}
    learner.prepare()
    for name, table in tables.items():
        setattr(learner, name, table)


def _round_values(learner: Any, rule: Sheet, decimals: int) -> None:
    for name in rule.values:
        table = getattr(learner, name)
        for row in table if isinstance(table[0], list) else [table]:
            for at, value in enumerate(row):
                row[at] = value and rounded(value, decimals)
